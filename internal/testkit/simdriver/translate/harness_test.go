package translate

import (
	"encoding/binary"
	"image"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/device/cuda"
	"github.com/gofilter/gofilter/internal/ptx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// moduleOf wraps statements in an entry. The register `memory` has the address of its one parameter's
// buffer, and there are registers of every type, named like %b32_0 and %pred_4.
func moduleOf(statements string) string {
	return `.version 6.0
.target sm_52
.address_size 64
.visible .entry test(.param .u64 buffer) {
	.reg .b16 %b16_<5>; .reg .b32 %b32_<5>; .reg .b64 %b64_<5>, memory; .reg .f32 %f32_<5>; .reg .f64 %f64_<5>; .reg .pred %pred_<5>;
	ld.param.u64 memory, [buffer];
` + statements + "\n}\n"
}

// execute runs statements on a buffer of words and returns it. With GOFILTER_TEST_GPU=real they run on a
// card, which checks what the tests expect against hardware.
func execute(t *testing.T, statements string, grid, block image.Point, words []uint64) []uint64 {
	module := moduleOf(statements)
	if testenv.Simulated() {
		path := filepath.Join(t.TempDir(), "test.ptx")
		require.NoError(t, os.WriteFile(path, []byte(module), 0o600))
		testenv.Use(t, testenv.Kernels(t, "", path))
	}
	gpu, err := cuda.Create(0)
	require.NoError(t, err)
	launcher := gpu.NewLauncher()
	buffer, err := binary.Append(nil, binary.LittleEndian, words)
	require.NoError(t, err)
	address, err := gpu.Allocate(len(buffer))
	require.NoError(t, err)
	require.NoError(t, gpu.Write(address, buffer))
	require.NoError(t, launcher.Queue(ptx.Launch{
		PTX: module, Entry: "test", Grid: grid, Block: block, Arguments: []ptx.Argument{ptx.Arg(address)},
	}))
	require.NoError(t, gpu.Read(buffer, address))
	require.NoError(t, launcher.Close())
	require.NoError(t, gpu.Free(address))
	require.NoError(t, gpu.Destroy())
	results := make([]uint64, len(words))
	_, err = binary.Decode(buffer, binary.LittleEndian, results)
	require.NoError(t, err)
	return results
}

var one = image.Pt(1, 1)
