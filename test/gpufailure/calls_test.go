package gpufailure

import (
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/device/cuda"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

var mainJobs = map[string]func(*testing.T) job{
	"keying": keyingJob, "screen": screenJob, "software encoding": softwareEncodingJob, "host frames": hostFramesJob,
	"greenscreen": greenscreenJob,
}

// TestEachCallFailsInTurn fails the first, the middle and the last call of each function that a job
// makes. The long form fails every call.
func TestEachCallFailsInTurn(t *testing.T) {
	forEachJob(t, func(t *testing.T, j job, counts map[string]int) {
		delete(counts, testenv.AnyCall)
		for _, function := range slices.Sorted(maps.Keys(counts)) {
			stretches := 2
			if testenv.IsLong() {
				stretches = counts[function]
			}
			for _, nth := range spread(counts[function], stretches) {
				t.Run(fmt.Sprint(function, "#", nth), func(t *testing.T) { j.survive(t, testenv.Fail(function, nth), nth == 1) })
			}
		}
	})
}

func TestTheCardIsLostForGood(t *testing.T) {
	forEachJob(t, func(t *testing.T, j job, counts map[string]int) {
		if j.kind == hwctx.CPU {
			return // the context is libav's own, so checkGPUHoldings could not end those that it abandons
		}
		for _, nth := range spread(counts[testenv.AnyCall], 16) {
			t.Run(fmt.Sprint("at call ", nth), func(t *testing.T) { j.survive(t, testenv.FailFrom(testenv.AnyCall, nth), nth == 1) })
		}
	})
}

// spread returns the ends of so many equal stretches from 1 to count.
func spread(count, stretches int) (numbers []int) {
	for i := range stretches + 1 {
		numbers = append(numbers, max(1, i*count/stretches))
	}
	return slices.Compact(numbers)
}

// forEachJob gives a test the number of calls that a job makes to each function when nothing fails.
func forEachJob(t *testing.T, test func(t *testing.T, j job, counts map[string]int)) {
	testenv.RequireSimulator(t)
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.DiscardHandler))
	_, err := hwctx.Cards() // the driver starts once in a process
	require.NoError(t, err)
	for name, newJob := range mainJobs {
		t.Run(name, func(t *testing.T) {
			j := newJob(t)
			calls := traceCalls(t)
			j.requireRight(t, j.run(t))
			counts := calls()
			require.Subset(t, slices.Collect(maps.Keys(counts)), j.uses)
			test(t, j, counts)
		})
	}
}

const failed = " failed"

// traceCalls returns a function that counts the driver's calls since now. One that was made to fail
// is also counted under its name with failed added.
func traceCalls(t *testing.T) func() map[string]int {
	path := filepath.Join(t.TempDir(), "calls")
	testenv.Use(t, testenv.Trace(path))
	return func() map[string]int {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		counts := map[string]int{}
		for line := range strings.Lines(string(text)) {
			function, hasFailed := strings.CutSuffix(strings.TrimSpace(line), failed)
			for _, name := range []string{function, testenv.AnyCall} {
				if counts[name]++; hasFailed {
					counts[name+failed]++
				}
			}
		}
		return counts
	}
}

// survive requires the right pictures or a clear error, and no leak. Threads take turns as they like, so
// only a first call is sure to be made again.
func (j job) survive(t *testing.T, failure testenv.Setting, certain bool) {
	frames, onHost, onGPU, calls := av.LiveFrames(), testenv.NoteHoldings(), testenv.ReadCounters(t), traceCalls(t)
	testenv.Use(t, failure)
	result := j.run(t)
	counts := calls()
	if certain {
		require.NotZero(t, counts[testenv.AnyCall+failed], "nothing was made to fail")
	}

	if result.err == nil {
		j.requireRight(t, result)
	} else {
		assert.Regexp(t, `CUDA|NVDEC|NVENC|nvenc`, result.err.Error(), "the error must name the part that failed")
		assert.NotContains(t, result.err.Error(), "->", "the error quotes C")
		litter, err := os.ReadDir(filepath.Dir(result.path))
		require.NoError(t, err)
		assert.Empty(t, litter)
	}

	checkGPUHoldings(t, result, counts, testenv.ReadCounters(t).Since(onGPU))
	assert.Equal(t, frames, av.LiveFrames(), "frames have leaked")
	onHost.AssertNoneAdded(t)
}

func checkGPUHoldings(t *testing.T, result outcome, counts map[string]int, left testenv.Counters) {
	unended := func(start, end string) int { return counts[start] - counts[start+failed] - counts[end] }
	contexts, sessions := unended("cuCtxCreate_v2", "cuCtxDestroy_v2"), unended("nvEncOpenEncodeSessionEx", "nvEncDestroyEncoder")
	notEntered, notLeft := counts["cuCtxPushCurrent_v2"+failed] > 0, counts["cuCtxPopCurrent_v2"+failed] > 0
	libavOwnsContext := result.context == 0
	switch {
	// libav stops closing NVENC if it cannot enter or leave the context, and no caller can resume that.
	case contexts == 1 && libavOwnsContext && (notEntered || notLeft):
	case contexts == 1 && sessions == 1 && notEntered:
		abandoned, err := cuda.Borrow(result.context, 0)
		require.NoError(t, err)
		_ = abandoned.Destroy() // or such sessions would soon be all that the card allows
	case notEntered:
		// Nothing can be freed without entering its context, but it all goes when that is destroyed.
		assert.Zero(t, contexts, "a context has leaked")
	default:
		assert.Zero(t, left.LiveAllocations, "allocations have leaked")
		assert.Zero(t, left.LiveHandles, "handles have leaked")
	}
}
