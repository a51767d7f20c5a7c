package translate

import (
	"fmt"
	"image"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestProgramsLeaveWhatTheISADefines(t *testing.T) {
	const before = 0x8899AABBCCDDEEFF
	programs := []struct {
		name, statements string
		want             uint64
	}{
		{"a signed load fills a wide register", "ld.global.s8 %b64_0, [memory+1]; st.global.u64 [memory], %b64_0;", 0xFFFFFFFFFFFFFFEE},
		{"an unsigned load clears it", "ld.global.nc.u16 %b64_0, [memory+2]; st.u64 [memory], %b64_0;", 0xCCDD},
		{"a store takes the low bits", "mov.b32 %b32_0, 0x1234; st.global.u8 [memory+7], %b32_0;", 0x3499AABBCCDDEEFF},
		{"so does cvt", "ld.u64 %b64_0, [memory]; cvt.s64.s16 %b64_0, %b64_0; st.u64 [memory], %b64_0;", 0xFFFFFFFFFFFFEEFF},
		{"a vector starts at its lowest address", `ld.global.v4.u16 {%b16_0, %b16_1, %b16_2, %b16_3}, [memory];
			st.global.v2.u16 [memory], {%b16_3, %b16_0};`, 0x8899AABBEEFF8899},
		{"a load may replace its address", `mov.u64 %b64_0, memory; ld.global.v2.u32 {%b64_0, %b64_1}, [%b64_0];
			st.global.u64 [memory], %b64_1;`, 0x8899AABB},
		{"an offset may be negative", "add.s64 %b64_0, memory, 9; st.global.u8 [%b64_0+-9], 1;", 0x8899AABBCCDDEE01},
		{"halves are low first", `ld.u64 %b64_0, [memory]; mov.b64 {%b32_0, %b32_1}, %b64_0; mov.b32 {%b16_0, %b16_1}, %b32_0;
			mov.b32 %b32_0, {%b16_1, %b16_0}; mov.b64 %b64_0, {%b32_1, %b32_0}; st.u64 [memory], %b64_0;`, 0xEEFFCCDD8899AABB},
		{"a move keeps a float's bits", `mov.b32 %f32_0, 0x7F800001; mov.b32 %b32_0, %f32_0; mov.f32 %f32_1, 0f3F800000;
			st.global.v2.b32 [memory], {%b32_0, %b32_0}; st.global.b32 [memory], %f32_1;`, 0x7F8000013F800000},
		{"an untyped register may hold a float", "mov.b32 %b32_0, 0f3F800000; add.rn.f32 %b32_0, %b32_0, %b32_0; st.u32 [memory], %b32_0;", 0x8899AABB40000000},
		{"guards", `mov.pred %pred_0, -1; mov.pred %pred_1, 0; @%pred_0 st.u8 [memory], 1; @!%pred_0 st.u8 [memory+1], 2;
			@%pred_1 st.u8 [memory+2], 3; @!%pred_1 st.u8 [memory+3], 4; @%pred_1 ret;`, 0x8899AABB04DDEE01},
		{"a loop", `mov.u64 %b64_0, 1; Again: mul.lo.s64 %b64_0, %b64_0, 3; setp.lt.u64 %pred_0, %b64_0, 100; @%pred_0 bra Again;
			bra.uni Done; trap; Done: st.u64 [memory], %b64_0;`, 243},
		{"atom gives the old value", `red.global.add.u32 [memory], 0x40000000; atom.global.add.u32 %b32_0, [memory], 1;
			st.u32 [memory+4], %b32_0;`, 0x0CDDEEFF0CDDEF00},
		{"shared variables are apart and aligned", `.shared .u8 small; .shared .align 8 .b8 large[8];
			st.shared.u8 [small], 1; mov.u32 %b32_0, large; st.shared.u64 [%b32_0], -1;
			ld.shared.u8 %b32_1, [small]; ld.volatile.shared.u16 %b32_2, [large+6]; st.v2.u32 [memory], {%b32_1, %b32_2};`, 0xFFFF00000001},
		{"a parameter has an address", `mov.b64 %b64_0, buffer; ld.param.u32 %b64_1, [%b64_0+4]; ld.param.u64 %b64_2, [buffer];
			shr.u64 %b64_2, %b64_2, 32; sub.s64 %b64_0, %b64_1, %b64_2; st.u64 [memory], %b64_0;`, 0},
	}
	var statements strings.Builder
	var words []uint64
	for _, program := range programs {
		fmt.Fprintf(&statements, "%s\nadd.s64 memory, memory, 8;\n", program.statements)
		words = append(words, before)
	}
	for i, got := range execute(t, statements.String(), one, one, words) {
		assert.Equal(t, programs[i].want, got, programs[i].name)
	}
}

func TestThreadsKnowTheirPlaces(t *testing.T) {
	const statements = `
		mov.u32 %b32_0, %ctaid.y; mov.u32 %b32_1, %nctaid.x; mov.u32 %b32_2, %ctaid.x; mad.lo.s32 %b32_0, %b32_0, %b32_1, %b32_2;
		mov.u32 %b32_1, %ntid.y; mov.u32 %b32_2, %tid.y; mad.lo.s32 %b32_0, %b32_0, %b32_1, %b32_2;
		mov.u32 %b32_1, %ntid.x; mov.u32 %b32_2, %tid.x; mad.lo.s32 %b32_0, %b32_0, %b32_1, %b32_2;
		mad.wide.u32 memory, %b32_0, 8, memory;
		mov.u32 %b32_1, %laneid; mov.u32 %b32_2, %nctaid.y; st.global.v2.u32 [memory], {%b32_1, %b32_2};`
	grid, block := image.Pt(2, 3), image.Pt(7, 5)
	for i, got := range execute(t, statements, grid, block, make([]uint64, 2*3*7*5)) {
		assert.Equal(t, uint64(3<<32|i%35%32), got, "thread %d", i)
	}
}

func TestShufflesStayInTheirSegments(t *testing.T) {
	// The source of each lane, as a digit in base 32.
	shuffles := [][2]string{
		{"idx.b32 %b32_1, %b32_0, 37, 31", "55555555555555555555555555555555"},
		{"idx.b32 %b32_1, %b32_0, 10, 0x181F", "22222222aaaaaaaaiiiiiiiiqqqqqqqq"},
		{"idx.b32 %b32_1, %b32_0, 9, 7", "0123456789abcdefghijklmnopqrstuv"},
		{"down.b32 %b32_1, %b32_0, 3, 31", "3456789abcdefghijklmnopqrstuvtuv"},
		{"down.b32 %b32_1, %b32_0, 3, 0x101F", "3456789abcdefdefjklmnopqrstuvtuv"},
		{"up.b32 %b32_1, %b32_0, 2, 0", "010123456789abcdefghijklmnopqrst"},
		{"up.b32 %b32_1, %b32_0, 2, 0x1000", "010123456789abcdghghijklmnopqrst"},
		{"bfly.b32 %b32_1, %b32_0, 1, 31", "1032547698badcfehgjilknmporqtsvu"},
		{"bfly.b32 %b32_1, %b32_0, 16, 0x101F", "0123456789abcdef0123456789abcdef"},
	}
	statements := "mov.u32 %b32_0, %tid.x; mad.wide.u32 memory, %b32_0, 8, memory;\n"
	for i, shuffle := range shuffles {
		statements += fmt.Sprintf("shfl.sync.%s, -1; st.global.u32 [memory+%d], %%b32_1;\n", shuffle[0], 8*32*i)
	}
	words := execute(t, statements, one, image.Pt(32, 1), make([]uint64, 32*len(shuffles)))
	for i, shuffle := range shuffles {
		var got []byte
		for _, lane := range words[32*i:][:32] {
			got = strconv.AppendUint(got, lane, 32)
		}
		assert.Equal(t, shuffle[1], string(got), shuffle[0])
	}
}
