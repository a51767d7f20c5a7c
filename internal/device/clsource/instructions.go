package clsource

import (
	"fmt"
	"strings"

	"github.com/gofilter/gofilter/internal/ptx"
)

// A formula is an expression in which $1, $2 and $3 stand for an instruction's sources.
type formula string

var (
	// wrapping are computed on unsigned integers, whatever their type says.
	wrapping = map[string]formula{
		"add": "$1 + $2", "sub": "$1 - $2", "mul.lo": "1u * $1 * $2", "mad.lo": "1u * $1 * $2 + $3", "neg": "-$1",
		"and": "$1 & $2", "or": "$1 | $2", "xor": "$1 ^ $2", "not": "~$1",
	}
	onIntegers = map[string]formula{
		"div": "$1 / $2", "rem": "$1 % $2", "abs": "abs($1)", "min": "$1 < $2 ? $1 : $2", "max": "$1 > $2 ? $1 : $2",
	}
	onFloats = map[string]formula{
		"add.rn": "$1 + $2", "sub.rn": "$1 - $2", "mul.rn": "$1 * $2", "fma.rn": "fma($1, $2, $3)", "neg": "-$1",
		"div.rn": "quotient($1, $2)", "rcp.rn": "quotient(1.0f, $1)", "abs": "fabs($1)", "min": "fmin($1, $2)", "max": "fmax($1, $2)",
	}
	onPredicates = map[string]formula{"and": "$1 & $2", "or": "$1 | $2", "xor": "$1 ^ $2", "not": "!$1"}
	// No value is NaN, so the unordered comparisons are the ordered ones.
	comparisons = map[string]formula{
		"setp.eq": "$1 == $2", "setp.ne": "$1 != $2", "setp.lt": "$1 < $2", "setp.le": "$1 <= $2", "setp.gt": "$1 > $2", "setp.ge": "$1 >= $2",
		"setp.equ": "$1 == $2", "setp.neu": "$1 != $2", "setp.ltu": "$1 < $2", "setp.leu": "$1 <= $2", "setp.gtu": "$1 > $2", "setp.geu": "$1 >= $2",
	}
)

func (t *translator) statement() string {
	operands := t.instruction.Operands
	switch t.instruction.Opcode {
	case "ret", "tex.2d.v4.u32.s32": // only CUDA has pictures in textures
		return "return;"
	case "bra", "bra.uni":
		return "goto " + t.label(operands[0]) + ";"
	case "bar.sync":
		return "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"
	case "shfl.sync.idx.b32":
		return t.shuffle(operands[0], operands[1], operands[2])
	case "prmt.b32":
		return t.permute(operands)
	case "red.global.add.u64":
		return fmt.Sprintf("add_to_total(%s, %s);", t.address(operands[0], ptx.U64), t.read(operands[1], ptx.U64))
	}
	if statement, isPart := t.partOfRoot(); isPart {
		return statement
	}
	name, suffix, typed := cutType(string(t.instruction.Opcode))
	if !typed || suffix == ptx.F64 {
		return t.failf("unknown instruction")
	}
	switch operation, _, _ := strings.Cut(name, "."); operation {
	case "ld", "st":
		return t.access(name, suffix)
	case "mov":
		return t.move(suffix)
	case "cvt":
		return t.convert(name, suffix)
	default:
		return t.compute(name, suffix)
	}
}

// cutType splits "mad.lo.s32" into "mad.lo" and its type.
func cutType(opcode string) (name string, suffix ptx.Type, typed bool) {
	dot := strings.LastIndexByte(opcode, '.')
	suffix, typed = ptx.TypeNamed(opcode[dot+1:])
	return opcode[:max(dot, 0)], suffix, typed
}

// apply gives the first operand the formula's value. The last of sources is also the type of any further ones.
func (t *translator) apply(f formula, result ptx.Type, sources ...ptx.Type) string {
	expression := string(f)
	for i, operand := range t.instruction.Operands[1:] {
		expression = strings.ReplaceAll(expression, fmt.Sprint("$", i+1), t.read(operand, sources[min(i, len(sources)-1)]))
	}
	return t.write(t.instruction.Operands[0], result, expression)
}

func (t *translator) compute(name string, suffix ptx.Type) string {
	plain, unsigned := onIntegers, storedType(suffix)
	switch suffix.Kind {
	case ptx.Floating:
		plain = onFloats
	case ptx.Predicate:
		plain = onPredicates
	}
	switch {
	case plain[name] != "":
		return t.apply(plain[name], suffix, suffix)
	case comparisons[name] != "":
		return t.apply(comparisons[name], ptx.Pred, suffix)
	case name == "selp":
		return t.apply("$3 ? $1 : $2", suffix, suffix, suffix, ptx.Pred)
	case unsigned.Kind != ptx.Unsigned:
		return t.failf("unknown instruction")
	case wrapping[name] != "":
		return t.apply(wrapping[name], unsigned, unsigned)
	// A shift by the width or more means nothing in the kernels' source, so it need not clamp as it does in PTX.
	case name == "shl":
		return t.apply("$1 << $2", unsigned, unsigned, ptx.U32)
	case name == "shr":
		return t.apply("$1 >> $2", suffix, suffix, ptx.U32)
	case name == "mul.wide":
		wide := ptx.Type{Kind: suffix.Kind, Bits: 2 * suffix.Bits}
		return t.apply(formula("("+typeName(wide)+")$1 * $2"), wide, suffix)
	case name == "bfe" && suffix.Bits == 32:
		return t.apply(formula("("+typeName(suffix)+")($1 << (32 - $2 - $3)) >> (32 - $3)"), suffix, ptx.U32)
	default:
		return t.failf("unknown instruction")
	}
}

func (t *translator) move(suffix ptx.Type) string {
	to, from := t.instruction.Operands[0], t.instruction.Operands[1]
	half, sources, targets := ptx.Type{Kind: ptx.Unsigned, Bits: suffix.Bits / 2}, elementsOf(from), elementsOf(to)
	switch {
	case len(sources) == 1 && len(targets) == 1:
		return t.write(to, suffix, t.read(from, suffix))
	case len(sources) == 2:
		return t.write(to, suffix, fmt.Sprintf("(%s)%s << %d | %s", typeName(suffix), t.read(sources[1], half), half.Bits, t.read(sources[0], half)))
	case len(targets) == 2:
		whole := t.read(from, suffix)
		return fmt.Sprintf("{ %s %s }", t.write(targets[0], half, whole), t.write(targets[1], half, fmt.Sprint(whole, " >> ", half.Bits)))
	default:
		return t.failf("only two halves can be joined or split")
	}
}

func (t *translator) convert(name string, from ptx.Type) string {
	rounding, to, _ := cutType(name)
	toFloat, fromFloat := to.Kind == ptx.Floating, from.Kind == ptx.Floating
	switch {
	case rounding == "cvt.rzi" && fromFloat && to == ptx.U32: // to_unsigned
		return t.apply("convert_uint_sat($1)", to, from)
	case rounding == "cvt.rzi" && fromFloat && to == ptx.S32, rounding == "cvt.rn" && to == ptx.F32 && !fromFloat, rounding == "cvt" && !toFloat && !fromFloat:
		return t.apply("$1", to, from)
	default:
		return t.failf("unknown instruction")
	}
}

// partOfRoot handles square_root of lanes/cuda.h, whose result is exact only from NVIDIA's own approximation. The first
// instruction keeps the square, and the last takes its root. That leaves those between unused.
func (t *translator) partOfRoot() (statement string, isPart bool) {
	const approximation = "rsqrt.approx.ftz.f32"
	operands := t.instruction.Operands
	switch t.instruction.Opcode {
	case approximation:
		t.openRoots++
		return t.apply("$1", ptx.F32, ptx.F32), true
	case "fma.rn.f32":
		for _, factor := range t.definedBy(operands[3], "mul.rn.f32") {
			if t.definedBy(factor, approximation) != nil {
				t.openRoots--
				return t.write(operands[0], ptx.F32, "square_root("+t.read(factor, ptx.F32)+")"), true
			}
		}
	}
	return "", false
}

// permute joins the bytes that move by the same distance, since few compilers would.
func (t *translator) permute(operands []ptx.Operand) string {
	selector, known := t.constant(operands[3])
	if !known {
		return t.apply("permute_bytes($1, $2, $3)", ptx.U32, ptx.U32)
	}
	if selector&0x8888 != 0 {
		return t.failf("a selector that spreads a sign is unknown")
	}
	const farthest = 3
	var masks [2][2*farthest + 1]uint32
	for place := range 4 {
		picked := int(selector >> (4 * place) & 7)
		masks[picked/4][farthest+place-picked%4] |= 0xFF << (8 * place)
	}
	var joined string
	for source, byDistance := range masks {
		for i, mask := range byDistance {
			left := 8 * (i - farthest)
			switch moved := fmt.Sprintf("$%d << %d >> %d", source+1, max(left, 0), max(-left, 0)); {
			case mask == 0:
			case joined == "":
				joined = moved
			default:
				joined = fmt.Sprintf("bitselect(%s, %s, %#xu)", joined, moved, mask)
			}
		}
	}
	return t.apply(formula(joined), ptx.U32, ptx.U32)
}

// shuffle relies on blocks that are one warp wide.
func (t *translator) shuffle(to, value, lane ptx.Operand) string {
	const barrier = "barrier(CLK_LOCAL_MEM_FENCE);"
	lanes := fmt.Sprintf("((__local any_uint *)((__local uchar *)shared + %d) + %d * get_local_id(1))", t.shared.OffsetOf(t.lanes), warpSize)
	return fmt.Sprintf("{ %[1]s[get_local_id(0)] = %[2]s; %[3]s %[4]s %[3]s }", lanes, t.read(value, ptx.U32), barrier,
		t.write(to, ptx.U32, fmt.Sprintf("%s[%s %% %d]", lanes, t.read(lane, ptx.U32), warpSize)))
}
