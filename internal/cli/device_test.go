package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestAMachineWithNoCardGetsNoAdviceUnlessItAsks(t *testing.T) {
	testenv.RequireSimulator(t)
	clip := makeClip(t)
	for advice, env := range map[string][]string{
		"check nvidia-smi": testenv.Env(testenv.NoCard), "install NVIDIA's driver": testenv.EnvWithoutDriver(),
	} {
		messages := gofilter(t, "-i %s out.mp4", clip).with(env).succeeds().stderr.String()
		assert.Contains(t, messages, "gofilter: encoding out.mp4 with libx264\n")
		assert.NotRegexp(t, "(?i)cuda|nvidia|driver", messages)

		plan := gofilter(t, "-i %s --explain out.mp4", clip).with(env).succeeds().stdout.String()
		assert.Contains(t, plan, "libx264, because no NVIDIA GPU was found\n")
		assert.Contains(t, gofilter(t, "doctor").with(env).succeeds().stdout.String(), advice)
		for _, demand := range []string{"--device cuda", "-c:v h264_nvenc"} {
			run := gofilter(t, "-i %s "+demand+" out.mp4", clip).with(env)
			assert.NotZero(t, run.status())
			assert.Contains(t, run.stderr.String(), advice)
		}
	}
}

func TestOnlyJobsWithPicturesToProcessStartTheDriver(t *testing.T) {
	testenv.RequireSimulator(t)
	clip := makeClip(t)
	for job, want := range map[string]bool{
		"-c copy out.mkv": false, "out.wav": false, "-c:v copy -af volume=2 out.mp4": false, "-vn out.mp4": false,
		"-filter_complex [0:a]volume=2 out.flac": false, "-frames:v 1 out.mp4": true,
	} {
		calls := filepath.Join(t.TempDir(), "calls")
		require.NoError(t, os.WriteFile(calls, nil, 0o600))
		gofilter(t, "-i %s "+job, clip).with(testenv.Env(testenv.Trace(calls))).succeeds()
		trace, err := os.ReadFile(calls)
		require.NoError(t, err)
		assert.Equal(t, want, strings.Contains(string(trace), "cuInit"), job)
	}
}
