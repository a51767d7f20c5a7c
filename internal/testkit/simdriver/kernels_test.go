package simdriver_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/simdriver"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestSourceIsCompiledOnlyForPTXThatTheTranslatorRefuses(t *testing.T) {
	testenv.RequireSimulator(t)
	folder := t.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(folder, name)
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	compile := func(source, statement string) error {
		ptx := write("k.ptx", ".version 6.0 .target sm_52 .address_size 64 .entry k(.param .u32 n) {\n"+statement+"}")
		return simdriver.InCheckout(testenv.Root()).CompileKernels(filepath.Join(folder, "k.so"), source, ptx)
	}
	broken, stale := write("broken.cu", "#error compiled"), write("stale.cu", "__global__ void k(double) {}")

	assert.NoError(t, compile(broken, "ret;"))
	assert.NoError(t, compile(write("k.cu", "__global__ void k(int) { __syncthreads(); }"), "membar.gl;"))
	assert.ErrorContains(t, compile(broken, "membar.gl;"), "error: compiled")
	assert.ErrorContains(t, compile(stale, "membar.gl;"), "the PTX's parameters differ from the source's")
	assert.ErrorContains(t, compile("", "membar.gl;"), "k.ptx: line 2: membar.gl: unknown instruction")
}
