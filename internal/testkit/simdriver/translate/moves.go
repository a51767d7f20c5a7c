package translate

import (
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/internal/ptx"
)

func (t table) addMoves() {
	for _, suffix := range slices.Concat(values, types{ptx.Pred}) {
		t.add(move{suffix}, "mov.%s", suffix)
	}
	// No other space can be converted, so every generic address is a global one.
	t.add(move{ptx.U64}, "cvta.global.u64")
	t.add(move{ptx.U64}, "cvta.to.global.u64")
}

// move copies a value. With an untyped suffix it also joins two halves, or splits a value into them.
type move struct{ suffix ptx.Type }

func (move) operandCount() int { return 2 }

func (m move) statement(k *kernel, operands []ptx.Operand) string {
	to, from := operands[0], operands[1]
	half := ptx.Type{Kind: ptx.Untyped, Bits: m.suffix.Bits / 2}
	if low, high, found := m.halves(from); found {
		return k.write(to, m.suffix, exactly,
			fmt.Sprintf("%s(%s) << %d | %s", m.suffix, k.read(high, half, exactly), half.Bits, k.read(low, half, exactly)))
	}
	value := k.read(from, m.suffix, exactly)
	if low, high, found := m.halves(to); found {
		return fmt.Sprintf("{ %s %s }", k.write(low, half, exactly, value),
			k.write(high, half, exactly, fmt.Sprintf("%s >> %d", value, half.Bits)))
	}
	return k.write(to, m.suffix, exactly, value)
}

func (m move) halves(operand ptx.Operand) (low, high ptx.Operand, found bool) {
	vector, _ := operand.(ptx.Vector)
	if len(vector) != 2 || m.suffix != ptx.B32 && m.suffix != ptx.B64 {
		return nil, nil, false
	}
	return vector[0], vector[1], true
}
