package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

func TestOverlayDrawsInPlaceOnlyOnFramesThatNothingElseNeeds(t *testing.T) {
	const video, half = "testsrc2=s=160x48:r=10:d=0.3,format=yuv420p", "color=red@0.5:s=100x16:r=10:d=0.6,format=yuva420p"
	top := gt.Source(t, half)
	for _, c := range []struct {
		text          string
		top           gt.Clip
		keep, inPlace bool
	}{
		{"overlay=8*n", top.AsStill(false), false, true},
		{"[a][b]overlay=8*n[c];[c][b]overlay=y=8", top.AsStill(false), false, true},
		{"overlay=8*n:shortest=1", top, false, true},
		{"overlay=8*n", top, false, false}, // the last frame lies under the rest of the top
		{"overlay=8*n", top.AsStill(false), true, false},
	} {
		kept := gt.Source(t, video)
		untouched := kept.Hashes()
		want := gt.Job{Graph: c.text, Inputs: []gt.Clip{kept, c.top}}.Run(t).Outputs[0]
		require.Equal(t, untouched, kept.Hashes())

		s := start(t, gt.Job{Graph: c.text, Inputs: []gt.Clip{{Input: kept.Input}, c.top}})
		for range c.top.Frames {
			s.sendNext(1)
		}
		s.CloseInput(1)
		var sentAt uintptr
		for _, f := range kept.Frames {
			own := copyOf(t, f)
			s.send(0, own)
			if sentAt = own.Plane(0).Address; c.keep {
				defer own.Release()
			} else {
				own.Release()
			}
			s.drain()
		}
		assert.Equal(t, c.inPlace, s.out.Frames[len(kept.Frames)-1].Plane(0).Address == sentAt, c.text)
		s.CloseInput(0)
		s.drain()
		assert.Equal(t, want.Hashes(), s.out.Hashes(), c.text)
	}
}

func copyOf(t *testing.T, picture *frame.Frame) *frame.Frame {
	own, err := frame.New(picture.Format())
	require.NoError(t, err)
	require.NoError(t, own.CopyProperties(picture))
	for index := range own.Planes() {
		for y := range own.Plane(index).Rows {
			copy(own.Plane(index).Row(y), picture.Plane(index).Row(y))
		}
	}
	return own
}
