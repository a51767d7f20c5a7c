package simdriver_test

import (
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/device/cuda"
	"github.com/gofilter/gofilter/internal/ptx"
	"github.com/gofilter/gofilter/internal/testkit/simdriver"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

const stridedPTX = "testdata/strided.ptx"

// launchStrided runs blocks of 64 threads.
func launchStrided(t *testing.T, blocks int, stride, firstIdle int32) {
	text, err := os.ReadFile(stridedPTX)
	require.NoError(t, err)
	gpu, err := cuda.Create(0)
	require.NoError(t, err)
	words, err := gpu.Allocate(4096)
	require.NoError(t, err)
	launcher := gpu.NewLauncher()
	require.NoError(t, launcher.Queue(ptx.Launch{
		PTX: string(text), Entry: "strided", Grid: image.Pt(blocks, 1), Block: image.Pt(64, 1),
		Arguments: []ptx.Argument{ptx.Arg(words), ptx.Arg(stride), ptx.Arg(firstIdle)},
	}))
	require.NoError(t, launcher.Close())
	require.NoError(t, gpu.Free(words))
	require.NoError(t, gpu.Destroy())
}

func TestTheProfileCountsByWarp(t *testing.T) {
	path, library := filepath.Join(t.TempDir(), "profile"), filepath.Join(t.TempDir(), "counting.so")
	t.Setenv(simdriver.ProfileSetting, path)
	testenv.Use(t, testenv.Kernels(t, "", stridedPTX))
	launchStrided(t, 1, 4, 64)
	require.NoFileExists(t, path, "kernels count only if they are built to")

	driver := filepath.Join(testenv.Root(), "build", "simdriver")
	output(t, exec.Command("bash", "compile-kernels.sh", "--translate", driver, library, stridedPTX, "-DPROFILE_KERNELS"))
	t.Setenv("SIMDRIVER_KERNELS", library)
	// A warp that only returns, one whose lanes loop once, and the one with thread 1.
	const idle, once, thrice = 5, 15, 23
	for _, test := range []struct {
		blocks            int
		stride, firstIdle int32
		want              simdriver.Cost
	}{
		{1, 4, 0, simdriver.Cost{Instructions: 2 * idle}},
		{1, 4, 1, simdriver.Cost{Instructions: once + idle, Loads: 1, SectorsRead: 1, Stores: 1, SectorsWritten: 1}},
		{1, 4, 32, simdriver.Cost{Instructions: thrice + idle, Loads: 3, SectorsRead: 4 + 2, Stores: 1, SectorsWritten: 1}},
		{1, 0, 64, simdriver.Cost{Instructions: thrice + once, Loads: 4, SectorsRead: 4, Stores: 2, SectorsWritten: 2}},
		{3, 64, 40, simdriver.Cost{Instructions: 3 * (thrice + once), Loads: 12, SectorsRead: 3 * (40 + 2), Stores: 6, SectorsWritten: 6}},
	} {
		launchStrided(t, test.blocks, test.stride, test.firstIdle)
		profile, err := simdriver.TakeProfile(path)
		require.NoError(t, err)
		assert.Equal(t, simdriver.Profile{Cost: test.want, Entries: []string{"strided"}}, profile, "%+v", test)
	}

	launchStrided(t, 1, 4, 1)
	launchStrided(t, 2, 4, 1)
	profile, err := simdriver.TakeProfile(path)
	require.NoError(t, err)
	assert.Equal(t, simdriver.Cost{Instructions: 3 * (once + idle), Loads: 3, SectorsRead: 3, Stores: 3, SectorsWritten: 3}, profile.Cost)
}

func TestCoverageFailsUntilEnoughHasRun(t *testing.T) {
	testenv.Use(t, testenv.Kernels(t, "", stridedPTX))
	folder, tool := t.TempDir(), filepath.Join(t.TempDir(), "ptxcover")
	t.Setenv("SIMDRIVER_COVERAGE", folder)
	output(t, exec.Command("go", "build", "-o", tool, "./ptxcover"))
	check := func(module, least string, passes bool, want string) {
		t.Helper()
		printed, err := exec.Command(tool, "--least", least, "--missed", folder, module).CombinedOutput()
		assert.Equal(t, passes, err == nil, string(printed))
		assert.Contains(t, string(printed), want)
	}
	check(stridedPTX, "0", false, "never launched: strided")

	launchStrided(t, 1, 4, 0)
	check(stridedPTX, "33", true, "1 of 1 entries launched, 5 of 15 instructions reached (33.33%)")
	check(stridedPTX, "34", false, "strided.ptx:24: 4 instructions of strided")

	launchStrided(t, 1, 4, 1)
	check(stridedPTX, "100", true, "15 of 15 instructions")

	text, err := os.ReadFile(stridedPTX)
	require.NoError(t, err)
	edited := filepath.Join(t.TempDir(), "edited.ptx")
	require.NoError(t, os.WriteFile(edited, append(text, '\n'), 0o600))
	check(edited, "0", false, "never launched: strided")
}
