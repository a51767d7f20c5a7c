package translate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/ptx"
)

// kernel turns one entry into the body of a C++ function, which runs one thread.
type kernel struct {
	entry        ptx.Entry
	layouts      map[ptx.Space]*ptx.Layout
	variables    map[ptx.Register]string
	declarations strings.Builder

	// The instruction in hand, and the first error.
	line   int
	opcode ptx.Opcode
	err    error
}

func newKernel(entry ptx.Entry) *kernel {
	return &kernel{
		entry:     entry,
		layouts:   map[ptx.Space]*ptx.Layout{ptx.Param: ptx.NewLayout(entry.Parameters...), ptx.Shared: ptx.NewLayout()},
		variables: map[ptx.Register]string{},
	}
}

// failf returns no code, so that a rule can return its result.
func (k *kernel) failf(format string, arguments ...any) string {
	if k.err == nil {
		k.err = fmt.Errorf("line %d: %s: %s", k.line, k.opcode, fmt.Sprintf(format, arguments...))
	}
	return ""
}

func (k *kernel) label(label ptx.Label) string {
	return fmt.Sprintf("block%d", slices.IndexFunc(k.entry.Blocks, func(b ptx.Block) bool { return b.Label == label }))
}

func (k *kernel) body() (string, error) {
	var code strings.Builder
	for number, block := range k.entry.Blocks {
		if block.Label != "" {
			fmt.Fprintf(&code, "%s:\n", k.label(block.Label))
		}
		fmt.Fprintf(&code, "    thread.enter(%d);\n", number)
		for _, instruction := range block.Instructions {
			fmt.Fprintf(&code, "    %s // %d: %s\n", k.statement(instruction), instruction.Line, instruction.Opcode)
		}
	}
	opening := fmt.Sprintf("    const Thread thread(parameters, %d);\n", k.layouts[ptx.Param].Size)
	return opening + k.declarations.String() + code.String(), k.err
}

func (k *kernel) statement(instruction ptx.Instruction) string {
	k.line, k.opcode = instruction.Line, instruction.Opcode
	rule, known := rules[instruction.Opcode]
	if !known {
		return k.failf("unknown instruction")
	}
	if len(instruction.Operands) != rule.operandCount() {
		return k.failf("expected %d operands but found %d", rule.operandCount(), len(instruction.Operands))
	}
	statement := rule.statement(k, instruction.Operands)
	if guard := instruction.Guard; guard != nil {
		return fmt.Sprintf("if (%s == %t) %s", k.register(guard.Predicate, ptx.Pred, exactly), !guard.Negated, statement)
	}
	return statement
}
