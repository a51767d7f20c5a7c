package opencl

import (
	"math"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func openFirst(t *testing.T) *gpu {
	info, err := deviceAt(0)
	require.NoError(t, err)
	opened, err := OpenDevice(info, nil)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, opened.Close()) })
	return opened.(*gpu)
}

// The device's own results are first made as wrong as OpenCL allows.
func TestDivisionAndRootsAreExactWhateverTheDeviceGives(t *testing.T) {
	g := openFirst(t)
	cases := seededOperands(1 << 21)
	for i := range cases[:1<<20] { // every sixteenth square of two binades, and divisors near a power of two
		cases[i][0], cases[i][2] = math.Float32frombits(0x3F800000+16*uint32(i)+uint32(i)%16), 0
		cases[i][1] = math.Float32frombits(0x40000000 + uint32(i)%64 - 32)
	}
	cases[0], cases[1] = operands{0x1p-100, 3}, operands{0x1p90, 0x1p-30}
	for _, units := range []string{"-3", "0", "3"} {
		inexact := "#define ESTIMATE(x) as_float(as_int(x) + " + units + ")\n"
		assert.NoError(t, g.tryOperations(inexact, cases), units)
	}
	assert.ErrorContains(t, g.tryOperations("#define ESTIMATE(x) ((x) * 1.01f)\n", cases), "does not round a")
}

func TestADeviceThatFusesAProductWithASumIsRefused(t *testing.T) {
	g := openFirst(t)
	err := g.tryOperations("#define PRODUCT_AND_SUM(a, b, c) fma(a, b, c)\n", seededOperands(leastThreads))
	assert.ErrorIs(t, err, ErrUnavailable)
	assert.ErrorContains(t, err, "does not round a product and a sum as IEEE 754 does")
}

func TestBuiltProgramsAreKeptAndADamagedOneIsBuiltAgain(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	stored := func() (string, os.FileInfo) {
		openFirst(t)
		paths, err := filepath.Glob(filepath.Join(string(userCache()), "*"))
		require.NoError(t, err)
		require.Len(t, paths, 1)
		info, err := os.Stat(paths[0])
		require.NoError(t, err)
		return paths[0], info
	}
	path, first := stored()
	_, second := stored()
	assert.True(t, os.SameFile(first, second), "it was built again")

	unused, longAgo := filepath.Join(filepath.Dir(path), "unused"), time.Now().Add(-2*keptFor)
	require.NoError(t, os.WriteFile(unused, nil, 0o600))
	require.NoError(t, os.Chtimes(unused, longAgo, longAgo))
	require.NoError(t, os.Truncate(path, first.Size()/2))
	_, third := stored()
	assert.Greater(t, third.Size(), first.Size()*3/4)

	t.Setenv("XDG_CACHE_HOME", path) // in which no folder can be made
	openFirst(t)
}

// PoCL's compiler puts in signal handlers of its own, once in a process.
func TestSignalsStillArriveAfterAKernelHasBeenBuilt(t *testing.T) {
	if os.Getenv("GOFILTER_TEST_SIGNALS") == "" {
		again := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+t.Name(), "-test.timeout=1m")
		again.Env = append(os.Environ(), "GOFILTER_TEST_SIGNALS=1", "XDG_CACHE_HOME="+t.TempDir())
		output, err := again.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return
	}
	arrived := make(chan os.Signal, 1)
	signal.Notify(arrived, syscall.SIGUSR1, syscall.SIGINT)
	openFirst(t)
	for _, sent := range []syscall.Signal{syscall.SIGUSR1, syscall.SIGINT} {
		require.NoError(t, syscall.Kill(os.Getpid(), sent))
		assert.Equal(t, sent, <-arrived)
	}
}
