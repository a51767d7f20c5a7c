package translate

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhatIsNotKnownIsAnError(t *testing.T) {
	for statement, want := range map[string]string{
		"sin.approx.f32 f, f;":                 "line 2: sin.approx.f32: unknown instruction",
		"add.sat.s32 r, r, r;":                 "unknown instruction",
		"add.rz.f32 f, f, f;":                  "unknown instruction",
		"prmt.b32.f4e r, r, r, r;":             "unknown instruction",
		"cvta.shared.u64 d, d;":                "unknown instruction",
		"ld.global.v4.u64 {d, d, d, d}, [d];":  "unknown instruction",
		"st.param.u32 [parameter], r;":         "unknown instruction",
		"add.s32 r, r;":                        "expected 3 operands but found 2",
		"add.s32 r, r, d;":                     "d is .b64, which cannot stand for .s32",
		"add.s32 f, r, r;":                     "f is .f32, which cannot stand for .s32",
		"ld.global.u64 r, [d];":                "r is .b32, which cannot stand for .u64",
		"ld.global.f32 d, [d];":                "d is .b64, which cannot stand for .f32",
		"ld.global.u32 r, [r];":                "r is .b32, which cannot stand for .u64",
		"selp.b32 r, r, r, r;":                 "r is .b32, which cannot stand for .pred",
		"add.s32 1, r, r;":                     "the destination is not a register",
		"add.rn.f32 f, f, 1;":                  "not a value of type .f32",
		"add.rn.f32 f, f, 0d3FF0000000000000;": "not a value of type .f32",
		"add.s32 r, r, 0f3F800000;":            "not a value of type .s32",
		"mov.u64 d, {r, r};":                   "not a value of type .u64",
		"mov.u32 r, %clock;":                   "unknown register %clock",
		"mov.u32 r, %tid;":                     "unknown register %tid",
		"mov.u64 d, table;":                    "unknown name table",
		"ld.global.u32 r, d;":                  "expected an address in brackets",
		"ld.global.u32 r, [parameter];":        "parameter is not in the global space",
		"ld.global.v4.u32 {r, r}, [d];":        "expected 4 elements but found 2",
		"tex.2d.v4.u32.s32 {r, r, r, r}, [d];": "expected a texture and two coordinates",
		"bra Nowhere;":                         "the target is not a label of this entry",
		"bar.sync 1;":                          "only barrier 0 is known",
		"bar.sync 0, 64;":                      "expected 1 operands but found 2",
		".shared .b8 s[49153]; mov.u64 d, s;":  "k has 49153 bytes of shared memory",
	} {
		_, err := Module(".version 6.0 .target sm_52 .address_size 64 .entry k(.param .u32 parameter) {" +
			".reg .b32 r; .reg .b64 d; .reg .f32 f;\n" + statement + "}")
		assert.ErrorContains(t, err, want, statement)
	}
}
