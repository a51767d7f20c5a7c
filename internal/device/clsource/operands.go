package clsource

import (
	"fmt"

	"github.com/gofilter/gofilter/internal/ptx"
)

// storedType is that of the variable for a register. Integers are unsigned, so that they wrap round.
func storedType(t ptx.Type) ptx.Type {
	if t.Kind == ptx.Floating || t.Kind == ptx.Predicate {
		return t
	}
	return ptx.Type{Kind: ptx.Unsigned, Bits: t.Bits}
}

var signedNames = map[int]string{8: "char", 16: "short", 32: "int", 64: "long"}

func typeName(t ptx.Type) string {
	switch t.Kind {
	case ptx.Floating:
		return "float"
	case ptx.Predicate:
		return "bool"
	case ptx.Signed:
		return signedNames[t.Bits]
	default:
		return "u" + signedNames[t.Bits]
	}
}

// converted keeps the bits of a value that goes between a float and an integer. Between integers it keeps the low bits, or
// extends them as the source's type says.
func converted(value string, from, to ptx.Type) string {
	switch {
	case typeName(from) == typeName(to):
		return value
	case from.Kind == ptx.Floating || to.Kind == ptx.Floating:
		return fmt.Sprintf("as_%s(%s)", typeName(to), value)
	default:
		return fmt.Sprintf("(%s)%s", typeName(to), value)
	}
}

func (t *translator) variable(register ptx.Register) string {
	number, declared := t.numbers[register]
	if !declared {
		number = len(t.registers)
		t.numbers[register], t.registers = number, append(t.registers, register)
	}
	return fmt.Sprintf("r%d", number)
}

func (t *translator) write(operand ptx.Operand, as ptx.Type, value string) string {
	register, isRegister := operand.(ptx.Register)
	if !isRegister {
		return t.failf("the destination is not a register")
	}
	value = fmt.Sprintf("(%s)(%s)", typeName(as), value)
	return fmt.Sprintf("%s = %s;", t.variable(register), converted(value, as, storedType(register.Type)))
}

// read returns an expression that binds as tightly as a cast.
func (t *translator) read(operand ptx.Operand, as ptx.Type) string {
	switch o := operand.(type) {
	case ptx.Register:
		return converted(t.variable(o), storedType(o.Type), as)
	case ptx.Integer:
		return fmt.Sprintf("(%s)%#xul", typeName(as), uint64(o))
	case ptx.Float:
		return converted(fmt.Sprintf("%#xu", o.Bits), ptx.U32, as)
	case ptx.Special:
		if index, known := indices[o]; known {
			return "(uint)" + index
		}
	case ptx.Label:
		if o == ptx.WarpSize { // has_warps
			return t.read(ptx.Integer(0), as)
		}
	case *ptx.Variable:
		layout := t.parameters
		if o.Space == ptx.Shared {
			layout = t.shared
		}
		return t.read(ptx.Integer(layout.OffsetOf(o)), as)
	}
	return t.failf("unknown operand %v", operand)
}

var indices = map[ptx.Special]string{
	"%tid.x": "get_local_id(0)", "%ntid.x": "get_local_size(0)", "%ctaid.x": "get_group_id(0)",
	"%tid.y": "get_local_id(1)", "%ntid.y": "get_local_size(1)", "%ctaid.y": "get_group_id(1)",
}

// constant returns the value of an operand that is an integer, or a register that only ever holds one.
func (t *translator) constant(operand ptx.Operand) (value ptx.Integer, known bool) {
	for _, move := range []ptx.Opcode{"mov.b32", "mov.u32"} {
		if operands := t.definedBy(operand, move); len(operands) == 2 {
			return t.constant(operands[1])
		}
	}
	value, known = operand.(ptx.Integer)
	return value, known
}

func elementsOf(operand ptx.Operand) ptx.Vector {
	if vector, isVector := operand.(ptx.Vector); isVector {
		return vector
	}
	return ptx.Vector{operand}
}
