package cuda

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSignaturesAreReadFromEachCompilersPTX(t *testing.T) {
	const ptx = `
.visible .entry fill_rows(
	.param .align 8 .b8 fill_rows_param_0[56],
	.param .u32 fill_rows_param_1
)
{ ld.param.u32 %r1, [fill_rows_param_1]; }
.visible .entry fill(.param .u64 .ptr .global .align 16 to, .param .f32 value, .param .u8 flag) {}
.entry idle ( ) {}
.entry opaque(.param .texref picture) {}`
	assert.Equal(t, signature{56, 4}, signatureOf(ptx, "fill_rows"))
	assert.Equal(t, signature{8, 4, 1}, signatureOf(ptx, "fill"))
	assert.Equal(t, signature{}, signatureOf(ptx, "idle"))
	assert.Nil(t, signatureOf(ptx, "opaque"))
	assert.NoError(t, signatureOf(ptx, "opaque").check([][]byte{{1}}), "what is not understood is left to the driver")
}
