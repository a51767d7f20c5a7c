package gpufailure

import (
	"fmt"
	"log/slog"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/pipeline"
)

const (
	outOfMemory, unsupportedPTX = 2, 222 // CUresult
	encoderOutOfMemory          = 10     // NVENCSTATUS
	mebibyte                    = 1 << 20
)

func TestAFailureAtStartUpFallsBackAndSaysWhy(t *testing.T) {
	testenv.RequireSimulator(t)
	j := keyingJob(t)
	for name, c := range map[string]struct {
		machine testenv.Setting
		reason  string
	}{
		"no card":                          {testenv.NoCard, "no CUDA-capable device"},
		"a driver too old for NVENC":       {testenv.OldDriver, "the NVIDIA driver is too old for this FFmpeg's NVENC"},
		"a driver too old for the kernels": {testenv.FailWith("cuModuleLoadData", 0, unsupportedPTX), "update the driver"},
		"no encoder engine":                {testenv.NoNVENC, "has no NVENC engine"},
		"no memory for a context":          {testenv.FailWith("cuCtxCreate_v2", 0, outOfMemory), "out of memory"},
		"no memory to allocate":            {testenv.FailWith("cuMemAlloc_v2", 0, outOfMemory), "out of memory"},
		"too little memory":                {testenv.FreeMemory(2 * mebibyte), "has 2 MiB of memory free"},
		"no memory for an encoder":         {testenv.FailWith("nvEncInitializeEncoder", 0, encoderOutOfMemory), "no room for another NVENC session"},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.Use(t, c.machine)
			result := j.run(t)
			j.requireRight(t, result)
			assert.Regexp(t, "with libx264, because .*"+c.reason, result.log)
		})
	}
}

func TestTheReasonIsGivenWhereNoEncoderFallsBack(t *testing.T) {
	testenv.RequireSimulator(t)
	j := softwareEncodingJob(t)
	testenv.Use(t, testenv.FreeMemory(0))
	result := j.run(t)
	j.requireRight(t, result)
	assert.Regexp(t, `device: CPU .*, because .*has 0 MiB of memory free`, result.log)
}

func TestAJobPastTheLimitOfEncodersUsesSoftware(t *testing.T) {
	testenv.RequireSimulator(t)
	const sessionsAllowed = 8
	j := keyingJob(t)
	for range sessionsAllowed {
		other := j.describe(filepath.Join(t.TempDir(), "other.mkv"))
		other.Logger = slog.New(slog.DiscardHandler)
		p, err := pipeline.Open(t.Context(), other)
		require.NoError(t, err)
		t.Cleanup(p.Close)
	}
	result := j.run(t)
	j.requireRight(t, result)
	assert.Regexp(t, "device: CUDA(?s:.*)with libx264, because the GPU has no room for another NVENC session", result.log)

	j.codec = "h264_nvenc"
	assert.ErrorContains(t, j.run(t).err, "h264_nvenc cannot be used: the GPU has no room for another NVENC session")
}

func TestALargePictureNeedsMoreMemoryThanASmallOne(t *testing.T) {
	testenv.RequireSimulator(t)
	const free = 100 * mebibyte
	sized := func(size string) job {
		return job{inputs: []pipeline.Input{{URL: "color=size=" + size + ":duration=0.08", Format: "lavfi"}}, graph: "[0:v]hflip"}.withResult(t)
	}
	small, large := sized("640x360"), sized("1920x1080")
	testenv.Use(t, testenv.FreeMemory(free))
	before := testenv.ReadCounters(t)

	assert.Contains(t, small.run(t).log, "with h264_nvenc")
	result := large.runOn(t, nil)
	large.requireRight(t, result)
	assert.Contains(t, result.log, "has 100 MiB of memory free, and 238 may be needed")
	assert.Contains(t, large.on(hwctx.CUDA).run(t).log, "with h264_nvenc", "a GPU that is demanded is tried")
	assert.Zero(t, testenv.ReadCounters(t).Since(before).LiveHandles)
}

func TestADemandedGPUThatRunsOutOfMemorySaysSo(t *testing.T) {
	testenv.RequireSimulator(t)
	j, failures := keyingJob(t), 0
	for free := 0; ; free += 48 << 10 {
		var result outcome
		t.Run(fmt.Sprint(free, " bytes"), func(t *testing.T) {
			testenv.Use(t, testenv.FreeMemory(free))
			if result = j.on(hwctx.CUDA).run(t); result.err == nil {
				j.requireRight(t, result)
			} else {
				assert.ErrorContains(t, result.err, "out of memory")
			}
		})
		if result.err == nil {
			break
		}
		failures++
		require.Less(t, free, 8*mebibyte, "the job never fits")
	}
	assert.Greater(t, failures, 2)
}
