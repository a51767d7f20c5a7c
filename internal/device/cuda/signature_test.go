package cuda

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/internal/ptx"
)

func TestSignaturesAreReadFromEachCompilersPTX(t *testing.T) {
	const module = `
.visible .entry fill_rows(
	.param .align 8 .b8 fill_rows_param_0[56],
	.param .u32 fill_rows_param_1
)
{ ld.param.u32 %r1, [fill_rows_param_1]; }
.visible .entry fill(.param .u64 .ptr .global .align 16 to, .param .f32 value, .param .u8 flag) {}
.entry idle ( ) {}
.entry opaque(.param .texref picture) {}`
	assert.Equal(t, signature{56, 4}, signatureOf(module, "fill_rows"))
	assert.Equal(t, signature{8, 4, 1}, signatureOf(module, "fill"))
	assert.Equal(t, signature{}, signatureOf(module, "idle"))
	assert.Nil(t, signatureOf(module, "opaque"))
	assert.NoError(t, signatureOf(module, "opaque").check([]ptx.Argument{ptx.Arg(1)}), "what is not understood is left to the driver")
}
