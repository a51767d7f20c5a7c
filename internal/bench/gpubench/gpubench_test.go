package gpubench

import (
	"image"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestEveryWorkloadRunsAndLeavesNothingBehind(t *testing.T) {
	before := testenv.ReadCounters(t)
	var report strings.Builder
	require.NoError(t, Run(t.Context(), &report, Options{Sizes: []image.Point{{34, 18}}}))
	for _, work := range workloads {
		assert.Contains(t, report.String(), "\n"+work.name+"  ")
	}
	assert.Contains(t, report.String(), "The whole of greenscreen and overlay")
	left := testenv.ReadCounters(t).Since(before)
	assert.Zero(t, left.LiveAllocations)
	assert.Zero(t, left.LiveHandles)
}

func TestWorkloadsAreCreditedWithTheBytesThatTheyMove(t *testing.T) {
	const pixels = 64 * 32
	for _, test := range []struct {
		build func(*arena) []kernel.Launch
		want  int
	}{
		{converting(nv12), pixels * 11 / 2},
		{converting(yuv444p10), pixels * 10},
		{keying(yuv420p), pixels * 3 / 2},
		{keying(nv12), pixels * 2},
		{keyingAndOverlaying, pixels * 9 / 2},
	} {
		memory := arena{size: image.Pt(64, 32), sources: region{size: 1 << 20}}
		_, moved := memory.rotate(test.build)
		assert.Equal(t, test.want, moved)
	}
}
