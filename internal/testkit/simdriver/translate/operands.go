package translate

import (
	"fmt"
	"strings"

	"github.com/gofilter/gofilter/internal/ptx"
)

// fit is how wide a register may be for an operand of some type.
type fit int

const (
	exactly fit = iota
	// orWider is for ld, st and cvt. They read a register's low bits, and extend what they write as its
	// type says, which is also what C++ does between integers.
	orWider
)

// hostType is the type of the C++ variable that holds a register.
func hostType(t ptx.Type) ptx.Type {
	if t.Kind == ptx.Floating || t.Kind == ptx.Predicate {
		return t
	}
	return ptx.Type{Kind: ptx.Unsigned, Bits: t.Bits}
}

// reinterpret keeps the bits of a value that goes between a float and an integer.
func reinterpret(value string, from, to ptx.Type) string {
	if (from.Kind == ptx.Floating) == (to.Kind == ptx.Floating) {
		return value
	}
	return fmt.Sprintf("__builtin_bit_cast(%s, %s(%s))", to, from, value)
}

// register returns the variable of a register, if it can hold an operand of the type.
func (k *kernel) register(r ptx.Register, t ptx.Type, f fit) string {
	mayBeWider := f == orWider && t.Kind != ptx.Floating && r.Type.Kind != ptx.Floating
	sizeFits := r.Type.Bits == t.Bits || mayBeWider && r.Type.Bits > t.Bits
	kindFits := r.Type.Kind == ptx.Untyped || t.Kind == ptx.Untyped || (r.Type.Kind == ptx.Floating) == (t.Kind == ptx.Floating)
	if !sizeFits || !kindFits {
		return k.failf("%s is .%s, which cannot stand for .%s", r.Name, r.Type, t)
	}
	name, declared := k.variables[r]
	if !declared {
		name = fmt.Sprintf("r%d", len(k.variables))
		k.variables[r] = name
		fmt.Fprintf(&k.declarations, "    %s %s = garbage<%[1]s>; // %[3]s\n", hostType(r.Type), name, r.Name)
	}
	return name
}

func (k *kernel) write(operand ptx.Operand, t ptx.Type, f fit, value string) string {
	r, isRegister := operand.(ptx.Register)
	if !isRegister {
		return k.failf("the destination is not a register")
	}
	return k.register(r, t, f) + " = " + reinterpret(value, t, r.Type) + ";"
}

func (k *kernel) read(operand ptx.Operand, t ptx.Type, f fit) string {
	isInteger := t.Kind != ptx.Floating && t.Kind != ptx.Predicate
	switch o := operand.(type) {
	case ptx.Register:
		return reinterpret(k.register(o, t, f), o.Type, t)
	case ptx.Integer:
		if t.Kind != ptx.Floating {
			return fmt.Sprintf("%s(%#xu)", t, uint64(o))
		}
	case ptx.Float:
		if o.Type.Bits == t.Bits && (t.Kind == ptx.Floating || t.Kind == ptx.Untyped) {
			return reinterpret(fmt.Sprintf("%#xu", o.Bits), ptx.Type{Kind: ptx.Untyped, Bits: t.Bits}, t)
		}
	case ptx.Special:
		if isInteger && t.Bits == 32 {
			return k.special(o)
		}
		return k.failf("unknown register %s of type .%s", o, t)
	case *ptx.Variable:
		if isInteger && t.Bits >= 32 {
			return fmt.Sprintf("%s(%d)", t, k.layouts[o.Space].OffsetOf(o))
		}
	case ptx.Label:
		if o == ptx.WarpSize {
			return k.read(ptx.Integer(32), t, f)
		}
		return k.failf("unknown name %s", o)
	}
	return k.failf("an operand is not a value of type .%s", t)
}

var dimensions = map[string]string{"%tid": "thread", "%ntid": "block_size", "%ctaid": "block", "%nctaid": "grid_size"}

func (k *kernel) special(register ptx.Special) string {
	if register == "%laneid" {
		return "lane_id()"
	}
	vector, axis, _ := strings.Cut(string(register), ".")
	field, known := dimensions[vector]
	if !known || axis == "" {
		return k.failf("unknown register %s", register)
	}
	return fmt.Sprintf("u32(sim::running.%s.%s)", field, axis)
}

func (k *kernel) address(operand ptx.Operand, space ptx.Space) string {
	address, isAddress := operand.(ptx.Address)
	if !isAddress {
		return k.failf("expected an address in brackets")
	}
	width := ptx.U64
	switch base := address.Base.(type) {
	case *ptx.Variable:
		if base.Space != space {
			return k.failf("%s is not in the %s space", base.Name, space)
		}
	case ptx.Register:
		if base.Type.Bits == 32 && space != ptx.Global {
			width = ptx.U32
		}
	}
	return k.read(address.Base, width, exactly) + " + " + k.read(address.Offset, width, exactly)
}

// elements returns the operands of a vector of so many, or a lone operand.
func (k *kernel) elements(operand ptx.Operand, count int) ptx.Vector {
	vector, isVector := operand.(ptx.Vector)
	if !isVector {
		vector = ptx.Vector{operand}
	}
	if len(vector) != count {
		k.failf("expected %d elements but found %d", count, len(vector))
	}
	return vector
}
