package clsource

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/ptx"
)

// What the kernels compute is tested by running them, in internal/kernel/harness.

type arguments struct {
	Address uint64
	Stride  int64
	Tables  [2]struct {
		Kind    int32
		Address uint64
	}
}

func translate(statement string, given ...ptx.Argument) (*Kernel, error) {
	return Translate(ptx.Launch{Entry: "k", Arguments: given, PTX: `.version 6.0 .target sm_52 .address_size 64
.visible .entry other() {
ret;
}
.visible .entry k(.param .u32 n, .param .align 8 .b8 args[48]) {
.reg .f32 %f<3>; .reg .b32 %r<3>;
` + statement + "\n}"})
}

func TestEachAddressGetsABuffer(t *testing.T) {
	k, err := translate("ret;", ptx.Arg(int32(1)), ptx.Arg(arguments{}))
	require.NoError(t, err)
	assert.Equal(t, []int{0, 8}, k.Offsets)
	assert.Equal(t, []int{8, 32, 48}, k.Addresses)
	assert.False(t, k.InBuffer)

	_, err = translate("ret;", ptx.Arg(int64(1)), ptx.Arg(arguments{}))
	assert.EqualError(t, err, "argument 1 has 8 bytes, but the kernel takes 4")
}

func TestWhatWouldNotGiveTheSameBytesIsRefused(t *testing.T) {
	for statement, want := range map[string]string{
		"sin.approx.f32 %f1, %f2;":         "line 7: sin.approx.f32: unknown instruction",
		"add.f32 %f1, %f2, %f2;":           "unknown instruction",
		"cvt.rni.s32.f32 %r1, %f2;":        "unknown instruction",
		"mov.u32 %r1, %laneid;":            "unknown operand %laneid",
		"prmt.b32 %r1, %r1, %r2, 8;":       "spreads a sign",
		"rsqrt.approx.ftz.f32 %f1, %f2;":   "an approximate root is used outside square_root",
		"ld.local.u32 %r1, [%r2];":         "unknown instruction",
		"ld.volatile.shared.u32 %r1, [0];": "unknown instruction",
	} {
		_, err := translate(statement, ptx.Arg(int32(1)), ptx.Arg(arguments{}))
		assert.ErrorContains(t, err, want, statement)
	}
}
