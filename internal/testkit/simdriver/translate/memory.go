package translate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/ptx"
)

// widestAccess is in bytes.
const widestAccess = 16

func (t table) addAccesses() {
	// Threads run one at a time and nothing is cached, so .volatile and .nc change nothing.
	writable := map[string]ptx.Space{
		"": ptx.Global, ".global": ptx.Global, ".shared": ptx.Shared,
		".volatile": ptx.Global, ".volatile.global": ptx.Global, ".volatile.shared": ptx.Shared,
	}
	for vector, count := range map[string]int{"": 1, ".v2": 2, ".v4": 4} {
		for _, element := range slices.Concat(values, types{ptx.B8, ptx.U8, ptx.S8}) {
			if count*element.Bytes() > widestAccess {
				continue
			}
			for qualifiers, space := range writable {
				t.add(load{space, element, count}, "ld%s%s.%s", qualifiers, vector, element)
				t.add(store{space, element, count}, "st%s%s.%s", qualifiers, vector, element)
			}
			t.add(load{ptx.Global, element, count}, "ld.global.nc%s.%s", vector, element)
			t.add(load{ptx.Param, element, count}, "ld.param%s.%s", vector, element)
		}
	}
	for _, suffix := range (types{ptx.U32, ptx.S32, ptx.U64}) {
		t.add(atomicAdd{suffix, false}, "red.global.add.%s", suffix)
		t.add(atomicAdd{suffix, true}, "atom.global.add.%s", suffix)
	}
	t.add(textureFetch{}, "tex.2d.v4.u32.s32")
}

type access struct {
	space   ptx.Space
	element ptx.Type
	count   int
}

// pointer declares `at`, the checked place of the elements on the host.
func (a access) pointer(k *kernel, verb string, address ptx.Operand) string {
	return fmt.Sprintf("auto *at = thread.%s_%s<%s, %d>(%s, %d);", verb, a.space, a.element, a.count, k.address(address, a.space), k.line)
}

type load access

func (load) operandCount() int { return 2 }

func (l load) statement(k *kernel, operands []ptx.Operand) string {
	parts := []string{access(l).pointer(k, "load", operands[1])}
	for i, to := range k.elements(operands[0], l.count) {
		parts = append(parts, k.write(to, l.element, orWider, fmt.Sprintf("at[%d]", i)))
	}
	return braced(parts)
}

type store access

func (store) operandCount() int { return 2 }

func (s store) statement(k *kernel, operands []ptx.Operand) string {
	parts := []string{access(s).pointer(k, "store", operands[0])}
	for i, from := range k.elements(operands[1], s.count) {
		parts = append(parts, fmt.Sprintf("at[%d] = %s;", i, k.read(from, s.element, orWider)))
	}
	return braced(parts)
}

type atomicAdd struct {
	suffix     ptx.Type
	returnsOld bool
}

func (a atomicAdd) operandCount() int {
	if a.returnsOld {
		return 3
	}
	return 2
}

func (a atomicAdd) statement(k *kernel, operands []ptx.Operand) string {
	address, addend := operands[len(operands)-2], operands[len(operands)-1]
	old := fmt.Sprintf("thread.fetch_add<%s>(%s, %s, %d)", a.suffix, k.address(address, ptx.Global), k.read(addend, a.suffix, exactly), k.line)
	if a.returnsOld {
		return k.write(operands[0], a.suffix, exactly, old)
	}
	return old + ";"
}

type textureFetch struct{}

func (textureFetch) operandCount() int { return 2 }

func (textureFetch) statement(k *kernel, operands []ptx.Operand) string {
	texel, _ := operands[1].(ptx.Texel)
	if len(texel.Coordinates) != 2 {
		return k.failf("expected a texture and two coordinates")
	}
	parts := []string{fmt.Sprintf("auto texel = thread.fetch_texel(%s, %s, %s, %d);", k.read(texel.Texture, ptx.U64, exactly),
		k.read(texel.Coordinates[0], ptx.S32, exactly), k.read(texel.Coordinates[1], ptx.S32, exactly), k.line)}
	for i, to := range k.elements(operands[0], 4) {
		parts = append(parts, k.write(to, ptx.U32, exactly, fmt.Sprintf("texel.channels[%d]", i)))
	}
	return braced(parts)
}

func braced(statements []string) string { return "{ " + strings.Join(statements, " ") + " }" }
