package greenscreen_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/simdriver"
	"github.com/gofilter/gofilter/internal/testkit/testenv"

	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

func TestOnCUDAEachFrameWaitsOnceAndOnlyForItsThumbnail(t *testing.T) {
	config := graph.Config{Device: gt.Device(t, hwctx.CUDA), Placement: graph.OnCUDA, Outputs: []graph.Output{{Memory: frame.CUDA}}}
	waits := func(frames int) simdriver.Counters {
		clip := gt.Job{Graph: "scale=64:36", Inputs: []gt.Clip{scene(t, frames, brightGreen, skin)}, Config: config}.Run(t).Outputs[0]
		before := testenv.ReadCounters(t)
		gt.Job{Graph: "[top]greenscreen[k];[main][k]overlay", Inputs: []gt.Clip{clip, clip}, Config: config}.Run(t)
		return testenv.ReadCounters(t).Since(before)
	}
	more := waits(12).Since(waits(2))
	assert.EqualValues(t, 10, more.EventWaits)
	assert.Zero(t, more.QueueWaits)
}
