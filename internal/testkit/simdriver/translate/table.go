package translate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/ptx"
)

// A rule turns the instructions of one opcode into C++.
type rule interface {
	operandCount() int
	statement(k *kernel, operands []ptx.Operand) string
}

type table map[ptx.Opcode]rule

// rules has every opcode that the translator knows.
var rules = func() table {
	t := table{}
	t.addOperations()
	t.addConversions()
	t.addMoves()
	t.addAccesses()
	t.addControl()
	return t
}()

func (t table) add(r rule, format string, suffixes ...any) {
	t[ptx.Opcode(fmt.Sprintf(format, suffixes...))] = r
}

type types = []ptx.Type

var (
	untyped  = types{ptx.B16, ptx.B32, ptx.B64}
	unsigned = types{ptx.U16, ptx.U32, ptx.U64}
	signed   = types{ptx.S16, ptx.S32, ptx.S64}
	floats   = types{ptx.F32, ptx.F64}
	integers = slices.Concat(unsigned, signed)
	numbers  = slices.Concat(integers, floats)
	values   = slices.Concat(untyped, numbers)
	logical  = slices.Concat(untyped, types{ptx.Pred})
)

// A role gives the type of an operand from the type that ends the opcode.
type role func(ptx.Type) ptx.Type

func same(t ptx.Type) ptx.Type    { return t }
func doubled(t ptx.Type) ptx.Type { return ptx.Type{Kind: t.Kind, Bits: 2 * t.Bits} }
func word(ptx.Type) ptx.Type      { return ptx.U32 }
func truth(ptx.Type) ptx.Type     { return ptx.Pred }

// The roles of an operation's operands, with the result first.
var (
	oneSource    = []role{same, same}
	twoSources   = []role{same, same, same}
	threeSources = []role{same, same, same, same}
	shift        = []role{same, same, word}
	comparison   = []role{truth, same, same}
	shuffle      = []role{same, same, word, word, word}
)

// operations are the instructions that compute one register. Each calls the function of its name in
// include/ptx, which for mul.lo is mul_lo.
var operations = []struct {
	names string
	types types
	roles []role
}{
	{"add sub mul.lo div rem", integers, twoSources},
	{"mad.lo", integers, threeSources},
	{"mul.hi", integers, twoSources},
	{"mul.wide", types{ptx.U16, ptx.U32, ptx.S16, ptx.S32}, []role{doubled, same, same}},
	{"mad.wide", types{ptx.U16, ptx.U32, ptx.S16, ptx.S32}, []role{doubled, same, same, doubled}},
	{"min max", numbers, twoSources},
	{"neg abs", slices.Concat(signed, floats), oneSource},

	{"and or xor", logical, twoSources},
	{"not", logical, oneSource},
	{"shl", untyped, shift},
	{"shr", slices.Concat(untyped, integers), shift},
	{"bfe", types{ptx.U32, ptx.U64, ptx.S32, ptx.S64}, []role{same, same, word, word}},
	{"bfi", types{ptx.B32, ptx.B64}, []role{same, same, same, word, word}},
	{"popc clz", types{ptx.B32, ptx.B64}, []role{word, same}},
	{"prmt", types{ptx.B32}, threeSources},

	// Without .rn a card may fuse a product into a sum. It need not, and here it never does.
	{"add sub mul add.rn sub.rn mul.rn div.rn", floats, twoSources},
	{"fma.rn", floats, threeSources},
	{"sqrt.rn rcp.rn", floats, oneSource},
	{"rsqrt.approx.ftz", types{ptx.F32}, oneSource},

	{"setp.eq setp.ne", values, comparison},
	{"setp.lt setp.le setp.gt setp.ge", numbers, comparison},
	{"setp.equ setp.neu setp.ltu setp.leu setp.gtu setp.geu setp.num setp.nan", floats, comparison},
	{"selp", values, []role{same, same, same, truth}},

	{"shfl.sync.idx shfl.sync.up shfl.sync.down shfl.sync.bfly", types{ptx.B32}, shuffle},
}

func (t table) addOperations() {
	for _, operation := range operations {
		for name := range strings.FieldsSeq(operation.names) {
			for _, suffix := range operation.types {
				c := call{function: fmt.Sprintf("%s<%s>", functionFor(name), suffix)}
				for _, role := range operation.roles {
					c.types = append(c.types, role(suffix))
				}
				t.add(c, "%s.%s", name, suffix)
			}
		}
	}
}

func functionFor(name string) string {
	if slices.Contains([]string{"and", "or", "xor", "not"}, name) {
		return "bit_" + name // C++ keeps the plain names for itself
	}
	// To the nearest is how the host rounds.
	return strings.ReplaceAll(strings.TrimSuffix(name, ".rn"), ".", "_")
}

func (t table) addConversions() {
	add := func(name string, targets, sources types) {
		for _, to := range targets {
			for _, from := range sources {
				function := fmt.Sprintf("%s<%s, %s>", functionFor(name), to, from)
				t.add(call{function, types{to, from}, orWider}, "%s.%s.%s", name, to, from)
			}
		}
	}
	whole := slices.Concat(integers, types{ptx.U8, ptx.S8})
	add("cvt", whole, whole)
	add("cvt", types{ptx.F64}, types{ptx.F32})
	add("cvt.rn", types{ptx.F32}, types{ptx.F64})
	add("cvt.rn", floats, whole)
	for _, name := range []string{"cvt.rni", "cvt.rzi", "cvt.rmi", "cvt.rpi"} {
		add(name, whole, floats)
		add(name, types{ptx.F32}, types{ptx.F32})
		add(name, types{ptx.F64}, types{ptx.F64})
	}
	add("cvt.sat", types{ptx.F32}, types{ptx.F32})
}

// call is the rule of an instruction that gives its first operand a function of the others.
type call struct {
	function string
	types    types
	fit      fit
}

func (c call) operandCount() int { return len(c.types) }

func (c call) statement(k *kernel, operands []ptx.Operand) string {
	var arguments []string
	for i := 1; i < len(operands); i++ {
		arguments = append(arguments, k.read(operands[i], c.types[i], c.fit))
	}
	return k.write(operands[0], c.types[0], c.fit, c.function+"("+strings.Join(arguments, ", ")+")")
}
