package clsource

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/ptx"
)

// translator turns the instructions of one entry into statements.
type translator struct {
	entry              ptx.Entry
	parameters, shared *ptx.Layout
	// lanes is the local memory through which shuffles go.
	lanes *ptx.Variable
	// registers are in the order of their first use, and numbers has their places there.
	registers []ptx.Register
	numbers   map[ptx.Register]int
	// definitions has the instruction that writes a register, or nil if several do.
	definitions map[ptx.Register]*ptx.Instruction
	// openRoots counts the square roots that have been begun and not finished.
	openRoots int

	// The instruction in hand, and the first error.
	instruction ptx.Instruction
	err         error
}

func newTranslator(entry ptx.Entry) *translator {
	t := &translator{
		entry: entry, parameters: ptx.NewLayout(entry.Parameters...), shared: ptx.NewLayout(),
		lanes:   &ptx.Variable{Space: ptx.Shared, Size: 4 * mostThreads, Align: 4},
		numbers: map[ptx.Register]int{}, definitions: map[ptx.Register]*ptx.Instruction{},
	}
	for _, block := range entry.Blocks {
		for i := range block.Instructions {
			t.noteDefinitions(&block.Instructions[i])
		}
	}
	return t
}

func (t *translator) noteDefinitions(instruction *ptx.Instruction) {
	if len(instruction.Operands) == 0 {
		return
	}
	for _, operand := range elementsOf(instruction.Operands[0]) {
		if register, written := operand.(ptx.Register); written {
			if _, again := t.definitions[register]; again || instruction.Guard != nil {
				t.definitions[register] = nil
			} else {
				t.definitions[register] = instruction
			}
		}
	}
}

// definedBy returns the operands of the only instruction that writes an operand, if it has that opcode.
func (t *translator) definedBy(operand ptx.Operand, opcode ptx.Opcode) []ptx.Operand {
	register, _ := operand.(ptx.Register)
	if definition := t.definitions[register]; definition != nil && definition.Opcode == opcode {
		return definition.Operands
	}
	return nil
}

// failf returns no code, so that a rule can return its result.
func (t *translator) failf(format string, arguments ...any) string {
	if t.err == nil {
		t.err = fmt.Errorf("line %d: %s: %s", t.instruction.Line, t.instruction.Opcode, fmt.Sprintf(format, arguments...))
	}
	return ""
}

func (t *translator) body(reloads bool) (string, error) {
	var code strings.Builder
	for _, block := range t.entry.Blocks {
		if block.Label != "" {
			fmt.Fprintf(&code, "%s:;\n", t.label(block.Label))
		}
		instructions := block.Instructions
		if reloads {
			instructions = t.withReloads(block)
		}
		if reloads && slices.ContainsFunc(instructions, readsParameters) {
			code.WriteString("    parameters = afresh(given);\n")
		}
		for _, t.instruction = range instructions {
			statement := t.statement()
			if guard := t.instruction.Guard; guard != nil {
				statement = fmt.Sprintf("if (%s == %t) %s", t.variable(guard.Predicate), !guard.Negated, statement)
			}
			fmt.Fprintf(&code, "    %s\n", statement)
		}
	}
	if t.openRoots != 0 {
		t.failf("an approximate root is used outside square_root")
	}
	return code.String(), t.err
}

func (t *translator) label(operand ptx.Operand) string {
	label, _ := operand.(ptx.Label)
	number := slices.IndexFunc(t.entry.Blocks, func(b ptx.Block) bool { return b.Label == label })
	if label == "" || number < 0 {
		return t.failf("the target is not a label of this entry")
	}
	return fmt.Sprintf("block%d", number)
}

func (t *translator) declarations() string {
	const vectorBytes = 16
	var code strings.Builder
	if t.shared.Size > 0 {
		fmt.Fprintf(&code, "    __local uint4 shared[%d];\n", (t.shared.Size+vectorBytes-1)/vectorBytes)
	}
	for number, register := range t.registers {
		fmt.Fprintf(&code, "    %s r%d;\n", typeName(storedType(register.Type)), number)
	}
	return code.String()
}
