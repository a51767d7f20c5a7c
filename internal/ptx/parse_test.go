package ptx

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const header = ".version 6.0\n.target sm_52\n.address_size 64\n"

// withBody returns a module whose one entry has the body on line 5.
func withBody(body string) string {
	return header + ".visible .entry k(.param .u64 p) { .reg .b32 %r<3>; .reg .pred %p1, q;\n" + body + "}"
}

func parseEntry(t *testing.T, body string) Entry {
	module, err := Parse(withBody(body))
	require.NoError(t, err)
	require.Len(t, module.Entries, 1)
	return module.Entries[0]
}

func TestOperands(t *testing.T) {
	r0, r2 := Register{"%r0", 2, B32}, Register{"%r2", 2, B32}
	for text, want := range map[string]Operand{
		"%r2":                  r2,
		"%r3":                  Special("%r3"),
		"%tid.y":               Special("%tid.y"),
		"$L__BB0_1":            Label("$L__BB0_1"),
		"p":                    &Variable{"p", Param, 8, 8},
		"17":                   Integer(17),
		"017":                  Integer(15),
		"0x1fU":                Integer(31),
		"0b101":                Integer(5),
		"-1":                   Integer(1<<64 - 1),
		"-9223372036854775808": Integer(1 << 63),
		"0f3F800000":           Float{0x3F800000, F32},
		"0dBFE4A734F82F5126":   Float{0xBFE4A734F82F5126, F64},
		"{%r0, 4}":             Vector{r0, Integer(4)},
		"[%r0]":                Address{r0, 0},
		"[%r0+-16]":            Address{r0, 1<<64 - 16},
		"[p+4]":                Address{&Variable{"p", Param, 8, 8}, 4},
		"[%r0, {%r2, %r0}]":    Texel{r0, Vector{r2, r0}},
	} {
		assert.Equal(t, []Operand{want}, parseEntry(t, "op "+text+";").Blocks[0].Instructions[0].Operands, text)
	}
}

func TestInstructionsKeepTheirGuardsAndLines(t *testing.T) {
	entry := parseEntry(t, "// a; comment\n@!q a.b; /* two\nlines; */ .pragma \"x;y\";\n@%p1 c\n1, 2;")
	assert.Equal(t, []Instruction{
		{6, &Guard{Register{"q", 2, Pred}, true}, "a.b", nil},
		{8, &Guard{Register{"%p1", 2, Pred}, false}, "c", []Operand{Integer(1), Integer(2)}},
	}, entry.Blocks[0].Instructions)
}

func TestBlocksStartAtLabelsAndAfterJumps(t *testing.T) {
	var labels []Label
	var sizes []int
	for _, block := range parseEntry(t, "a; @q bra B; b; A: B: c; d; @q ret; e; bra.uni A; f;").Blocks {
		labels, sizes = append(labels, block.Label), append(sizes, len(block.Instructions))
	}
	assert.Equal(t, []Label{"", "", "A", "B", "", ""}, labels)
	assert.Equal(t, []int{2, 1, 0, 3, 2, 1}, sizes)
}

func TestBracesHideOuterNames(t *testing.T) {
	all := parseEntry(t, "a q; { .reg .f32 q; b q; } { .reg .f32 q; c q; } d q;").Blocks[0].Instructions
	assert.Equal(t, all[0].Operands, all[3].Operands)
	assert.Equal(t, F32, all[1].Operands[0].(Register).Type)
	assert.NotEqual(t, all[1].Operands, all[2].Operands)
}

func TestEntriesShareTheModulesVariables(t *testing.T) {
	module, err := Parse(header + ".shared .align 16 .u32 tile[5]; .entry a() { x tile; } .entry b() { x tile; }")
	require.NoError(t, err)
	first, second := module.Entries[0].Blocks[0].Instructions[0].Operands[0], module.Entries[1].Blocks[0].Instructions[0].Operands[0]
	assert.Equal(t, &Variable{"tile", Shared, 20, 16}, first)
	assert.Same(t, first, second)
}

func TestWhatIsNotKnownIsAnError(t *testing.T) {
	for text, want := range map[string]string{
		"":                           "line 0: the text ends too soon",
		"not PTX":                    `line 1: expected ".version" but found "not"`,
		header + ".func f() {}":      "line 4: unknown directive .func",
		header + ".entry k() { ret;": "line 4: the text ends too soon",
		".version 6.0 .target sm_52 .address_size 32": `line 1: expected "64" but found "32"`,
		header + ".entry k() .reqntid 32 {}":          `line 4: expected "{" but found ".reqntid"`,
		withBody(".local .b8 stack[8];"):              "line 5: unknown directive .local",
		withBody(".reg .f16 h;"):                      "line 5: unknown type .f16",
		withBody(".reg .b32 %r1;"):                    "line 5: %r1 is declared twice",
		withBody(".shared .b8 s[];"):                  `line 5: expected an integer but found "]"`,
		withBody(".shared .align 0 .b8 s;"):           "line 5: 0 is not a count from 1 to 1048576",
		withBody(".shared .pred s;"):                  "line 5: a predicate must be a register",
		withBody("A: A:"):                             "line 5: A is declared twice",
		withBody("@%r1 ret;"):                         "line 5: %r1 is not a predicate",
		withBody("mov.f32 %r1, 1.5;"):                 `line 5: expected an integer but found "1.5"`,
		withBody("mov.f32 %r1, 0f3F80;"):              `line 5: expected an integer but found "0f3F80"`,
		withBody("setp.eq.s32 q|%p1, 1, 2;"):          `line 5: expected ";" but found "|"`,
		withBody("ld.u32 %r1, [p+4;"):                 `line 5: expected "]" but found ";"`,
	} {
		_, err := Parse(text)
		assert.EqualError(t, err, want, text)
	}
}

func TestSignaturesAreReadFromAModuleThatDoesNotParse(t *testing.T) {
	text := header + `.const .b8 table[2] = {1, 2};
		.entry alone(.param .u64 .ptr .global .align 16 to, .param .align 8 .b8 args[24]) .maxntid 64 { ret; } // bar.sync
		.entry waits() { bar.sync 0; }
		.entry calls() { call.uni f, (); }`
	_, err := Parse(text)
	require.Error(t, err)
	signatures, err := Signatures(text)
	require.NoError(t, err)
	assert.Equal(t, []Signature{
		{"alone", []*Variable{{"to", Param, 8, 8}, {"args", Param, 24, 8}}, false},
		{"waits", nil, true},
		{"calls", nil, true},
	}, signatures)
}

func TestTheDigestIsFNV1a(t *testing.T) {
	assert.Equal(t, "af63dc4c8601ec8c", DigestOf("a").String())
}
