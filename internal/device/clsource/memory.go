package clsource

import (
	"fmt"
	"strings"

	"github.com/gofilter/gofilter/internal/ptx"
)

// access translates a load or a store, such as "ld.global.v4".
func (t *translator) access(name string, element ptx.Type) string {
	parts := strings.Split(name+".", ".")
	loads, space, count := parts[0] == "ld", ptx.Space(parts[1]), strings.TrimPrefix(parts[2], "v")
	values, address := elementsOf(t.instruction.Operands[0]), t.instruction.Operands[1]
	if !loads {
		values, address = elementsOf(address), t.instruction.Operands[0]
	}
	if count != "" && count != fmt.Sprint(len(values)) {
		return t.failf("unknown instruction")
	}
	whole := typeName(element) + count
	place := t.place(space, "any_"+whole, address, element)
	texts := make([]string, len(values))
	if !loads {
		for i, value := range values {
			texts[i] = t.read(value, element)
		}
		return fmt.Sprintf("%s = (%s)(%s);", place, whole, strings.Join(texts, ", "))
	}
	if count == "" {
		return t.write(values[0], element, place)
	}
	for i, value := range values {
		texts[i] = t.write(value, element, fmt.Sprint("loaded.s", i))
	}
	return fmt.Sprintf("{ %s loaded = %s; %s }", whole, place, strings.Join(texts, " "))
}

func (t *translator) place(space ptx.Space, whole string, address ptx.Operand, element ptx.Type) string {
	switch {
	case space == ptx.Global:
		return fmt.Sprintf("*(__global %s *)(%s)", whole, t.address(address, ptx.U64))
	case space == ptx.Shared:
		return fmt.Sprintf("*(__local %s *)((__local uchar *)shared + (%s))", whole, t.address(address, ptx.U32))
	case space == ptx.Param && element.Bits < 64:
		return fmt.Sprintf("PARAMETER(%s, %s)", whole, t.address(address, ptx.U32))
	case space == ptx.Param && whole == "any_ulong":
		return fmt.Sprintf("PARAMETER(%s, %s) + BUFFER_FOR(%[2]s)", whole, t.address(address, ptx.U32))
	default:
		return t.failf("unknown instruction")
	}
}

// address returns a sum of the given width.
func (t *translator) address(operand ptx.Operand, width ptx.Type) string {
	address, isAddress := operand.(ptx.Address)
	if !isAddress {
		return t.failf("expected an address in brackets")
	}
	return t.read(t.origin(address.Base), width) + " + " + t.read(address.Offset, width)
}

// origin sees through the registers that only ever hold the address of a variable. The parameters then stay where the device
// has put them, and need no copy for each thread.
func (t *translator) origin(base ptx.Operand) ptx.Operand {
	for operand := base; ; {
		move := t.definedBy(operand, "mov.u64")
		if move == nil {
			move = t.definedBy(operand, "mov.b64")
		}
		if move == nil {
			return base
		}
		if _, isVariable := move[1].(*ptx.Variable); isVariable {
			return move[1]
		}
		operand = move[1]
	}
}
