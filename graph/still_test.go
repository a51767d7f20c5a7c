package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/frame"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

func picture(t *testing.T, loop bool) gt.Clip {
	return gt.Source(t, "testsrc=s=64x48:r=25:d=0.04,format=rgba").AsStill(loop)
}

func TestAStillPictureTakesItsRateAndLengthFromTheMovingInput(t *testing.T) {
	for _, text := range []string{
		"[still][clip]overlay",
		"[still][clip]overlay=shortest=1",
		"[still][clip]overlay=eof_action=pass",
		"[still]scale=128:96[big];[big][clip]overlay",
		"[still]hue=s=0[grey];[grey][clip]overlay",
		"[still]null[s];[clip][s]overlay=shortest=1",
		"[still]fade=in:0:3:alpha=1[s];[clip][s]overlay",
		"[still][clip]scale2ref[fitted][same];[fitted][same]overlay=shortest=1",
		"[still][clip]scale2ref[fitted][same];[fitted][same]overlay",
		"[still][clip]lavfi.overlay",
		"[still][clip]lavfi.overlay=shortest=1",
		"[still]null[s];[clip][s]lavfi.overlay=shortest=1",
		"[still][clip]hstack",
	} {
		for _, loop := range []bool{false, true} {
			out := gt.Job{Graph: text, Inputs: []gt.Clip{picture(t, loop), pattern(t, 4)}, Limit: 9}.RunOnBoth(t).Outputs[0]
			assert.Equal(t, []int{0, 100, 200, 300}, out.Milliseconds(), "%s, loop %v", text, loop)
			assert.Equal(t, frame.Rational{Num: 10, Den: 1}, out.FrameRate, text)
		}
	}
}

func TestAPictureAloneIsOneFrameUnlessItLoops(t *testing.T) {
	for _, text := range []string{"null", "hflip", "colorconv", "split[a][b];[a][b]overlay"} {
		assert.Equal(t, []int{0}, gt.Filter(t, text, picture(t, false)).Milliseconds(), text)
		looped := gt.Job{Graph: text, Inputs: []gt.Clip{picture(t, true)}, Limit: 3}.RunOnBoth(t)
		assert.Equal(t, []int{0, 40, 80}, looped.Outputs[0].Milliseconds(), text)
	}
}

func TestALoopedPictureFadesOverTime(t *testing.T) {
	black, white := gt.Source(t, "color=black:s=16x16:r=10:d=0.5"), gt.Source(t, "color=white:s=16x16:d=0.04,format=rgb24")
	out := gt.Filter(t, "[logo]fade=in:0:4:alpha=1[faded];[clip][faded]overlay", white.AsStill(true), black)
	for number, luma := range []int{16, 71, 126, 180, 235} {
		assert.InDelta(t, luma, out.Pixel(number, 8, 8)[0], 1)
	}
}
