package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

const quickBench = "bench --only chromakey --rounds 1 --rotate 1 --size 160x96"

func TestBenchTimesTheCPUWithNoDriver(t *testing.T) {
	run := gofilter(t, quickBench+",qcif").with(testenv.EnvWithoutDriver()).succeeds()
	assert.Regexp(t, `(?s)160x96.*x FFmpeg.*176x144.*x FFmpeg.*times as long.*GPU kernels were not timed`, run.stdout.String())
}

func TestBenchOnCUDANeedsADriver(t *testing.T) {
	run := gofilter(t, quickBench+" --device cuda").with(testenv.EnvWithoutDriver())
	assert.Equal(t, exitFailure, run.status())
	assert.Contains(t, run.stderr.String(), "CUDA is not available")
	assert.Empty(t, run.stdout.String())
}

func TestBenchLaunchesKernelsUnlessToldToKeepToTheCPU(t *testing.T) {
	testenv.RequireSimulator(t)
	assert.Positive(t, gofilter(t, quickBench).succeeds().counters().Launches)
	assert.NotContains(t, gofilter(t, quickBench+" --device cpu").succeeds().stdout.String(), "copy's rate")
}

func TestBenchRefusesWrongOptions(t *testing.T) {
	for options, message := range map[string]string{
		"--size 4x":          "not a size",
		"--size 99999x99999": "99999x99999",
		"--rounds 0":         "1 or more",
		"--device tpu":       "auto, cpu, cuda",
		"--only blur":        "chromakey",
		"chromakey":          "--only",
	} {
		run := gofilter(t, "bench "+options)
		assert.Equal(t, exitWrongCommand, run.status(), options)
		assert.Contains(t, run.stderr.String(), message, options)
	}
}
