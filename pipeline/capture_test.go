package pipeline

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func TestOnlyCamerasAndScreensCaptureVideo(t *testing.T) {
	for name, want := range map[string]bool{"v4l2": true, "lavfi": false, "rawvideo": false, "image2": false} {
		format, found := av.FindInputFormat(name)
		require.True(t, found, name)
		assert.Equal(t, want, format.CapturesVideo(), name)
	}
}

// A source that never waits stands in for the device, and the realtime filter for a slow encoder.
func TestACaptureDropsWhatASlowJobCannotTakeAndOtherInputsWait(t *testing.T) {
	const frames, rate = 200, 200
	for _, isCapture := range []bool{false, true} {
		f := newFixture(t, hwctx.CPU)
		job := f.complete(Job{
			Inputs:  []Input{lavfi("testsrc2=size=64x36:rate=200:duration=1")},
			Outputs: []Output{{URL: "out.nut", Video: Video{Filter: "realtime", Codec: "rawvideo"}}},
		})
		p, err := Open(f.ctx, job)
		require.NoError(t, err)
		t.Cleanup(p.Close)
		p.inputs[0].dropsLate.Store(isCapture)
		require.NoError(t, p.Run(f.ctx))

		dropped, times := p.Stats().Dropped, testmedia.Times(t, job.Outputs[0].URL)
		assert.Equal(t, isCapture, dropped > 0)
		assert.Len(t, times, frames-int(dropped))
		assert.Subset(t, evenly(frames, rate), times, "the others keep their times")
		if isCapture {
			assert.Contains(t, f.log.String(), "dropped: ")
		}
	}
}
