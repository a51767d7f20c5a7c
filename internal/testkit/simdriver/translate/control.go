package translate

import "github.com/gofilter/gofilter/internal/ptx"

func (t table) addControl() {
	t["bra"], t["bra.uni"] = branch{}, branch{}
	t["ret"], t["exit"] = fixed("return;"), fixed("return;")
	t["trap"] = fixed(`sim::fault_in_kernel("traps");`)
	t["bar.sync"] = barrier{}
}

// fixed is the whole translation of an instruction with no operands.
type fixed string

func (fixed) operandCount() int { return 0 }

func (f fixed) statement(*kernel, []ptx.Operand) string { return string(f) }

type branch struct{}

func (branch) operandCount() int { return 1 }

func (branch) statement(k *kernel, operands []ptx.Operand) string {
	target, isLabel := operands[0].(ptx.Label)
	if !isLabel || !k.entry.Has(target) {
		return k.failf("the target is not a label of this entry")
	}
	return "goto " + k.label(target) + ";"
}

type barrier struct{}

func (barrier) operandCount() int { return 1 }

func (barrier) statement(k *kernel, operands []ptx.Operand) string {
	if number, constant := operands[0].(ptx.Integer); !constant || number != 0 {
		return k.failf("only barrier 0 is known")
	}
	return "sim::wait_at_barrier();"
}
