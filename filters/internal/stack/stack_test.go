package stack_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestStacksGiveFFmpegsBytes(t *testing.T) {
	for seed := range gt.Seeds(12) {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		pixel := gt.NativePixels[seed%len(gt.NativePixels)]
		// FFmpeg writes past the last row of chroma unless the last tile begins on an even one.
		w, h, other := 1+random.IntN(70), 2+2*random.IntN(20), 1+random.IntN(70)
		if pixel == frame.P010 { // FFmpeg puts the chroma of an odd width in the wrong place
			w, other = w+w%2, other+other%2
		}
		// Behind a tile of odd width FFmpeg writes a sample of chroma too many, which lands in the next row unless rows are padded.
		for w%2 == 1 && ((w+other+1)/2%16 == 0 || (2*w+other+1)/2%16 == 0) {
			other++
		}
		a, wide, tall := gt.Pictures(t, seed, pixel, w, h, 2), gt.Pictures(t, seed+1, pixel, other, h, 2), gt.Pictures(t, seed+2, pixel, w, other, 2)
		for text, inputs := range map[string][]gt.Clip{
			"hstack=3": {a, wide, a}, "vstack": {a, tall}, "xstack": {wide, a}, "xstack=grid=2x2": {a, wide, wide, a},
			"xstack=4:0_0|w0_0|0_h0|w2_h1": {a, wide, wide, a},
		} {
			// FFmpeg's threads race for the chroma that two tiles share.
			theirs := gt.Job{Graph: "lavfi." + text, Inputs: inputs, Config: graph.Config{Threads: 1}}.Run(t).Outputs[0]
			assert.Equal(t, theirs.Hashes(), gt.BesideFFmpeg(t, "@"+text, inputs...).Outputs[0].Hashes(), "%s on %s", text, pixel)
		}
		if !strings.HasPrefix(string(pixel), "p0") && pixel != frame.NV12 { // which FFmpeg 5.1 converts to fill them
			layout := fmt.Sprintf("@xstack=3:%d_0|w0+%d_2|%d_h1+4:fill=0x%06X", random.IntN(9), 2*random.IntN(9), 2*random.IntN(9), random.IntN(1<<24))
			gt.BesideFFmpeg(t, layout, a, wide, tall)
		}
	}
}

// numbered returns small frames whose luma tells which they are.
func numbered(t *testing.T, rate string, frames int, start float64, timeBase string) gt.Clip {
	return gt.Source(t, fmt.Sprintf("color=s=4x2:r=%s,trim=end_frame=%d,format=yuv420p,geq=20+N:128:128,settb=%s,setpts=PTS+%g/TB", rate, frames, timeBase, start))
}

func TestAStackHasAFrameForEachTimestampOfAnyInput(t *testing.T) {
	rates, timeBases := []string{"10", "10", "25", "30000/1001", "7"}, []string{"intb", "intb", "1/1000", "1/90000", "1/44101"}
	for seed := range gt.Seeds(25) {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		var inputs []gt.Clip
		for range 2 + seed%2 {
			inputs = append(inputs, numbered(t, rates[random.IntN(5)], 1+random.IntN(9), 0.1*float64(random.IntN(3)), timeBases[random.IntN(5)]))
		}
		text := fmt.Sprintf("hstack=%d:shortest=%d", len(inputs), random.IntN(2))
		ours, theirs := gt.Job{Graph: text, Inputs: inputs}.Run(t).Outputs[0], gt.Job{Graph: "lavfi." + text, Inputs: inputs}.Run(t).Outputs[0]
		require.Equal(t, theirs.Format.TimeBase, ours.Format.TimeBase, seed)
		require.Equal(t, theirs.FrameRate, ours.FrameRate, seed)
		require.Equal(t, theirs.Hashes(), ours.Hashes(), seed)
		for i, f := range ours.Frames {
			require.Equal(t, theirs.Frames[i].PTS(), f.PTS(), seed)
		}
	}
}

func TestAFrameOfAStackLastsUntilAnyInputChanges(t *testing.T) {
	var durations []int64
	for _, f := range gt.Filter(t, "vstack", numbered(t, "2", 2, 0, "intb"), numbered(t, "3", 3, 0, "intb")).Frames {
		durations = append(durations, f.Duration())
	}
	assert.Equal(t, []int64{2, 1, 1, 2}, durations, "in sixths of a second")
}

func TestAStackEndsAtOnceIfAnInputIsEmpty(t *testing.T) {
	clip := numbered(t, "10", 3, 0, "intb")
	assert.Empty(t, gt.Filter(t, "hstack", clip, gt.Clip{Input: clip.Input}).Frames)
}

func TestInputsShareTheMainOnesChromaTheGreatestDepthAndAnyAlpha(t *testing.T) {
	clip := func(pixel frame.PixelFormat) gt.Clip { return gt.Pictures(t, 0, pixel, 32, 16, 1) }
	for _, c := range []struct {
		main, other gt.Clip
		want        frame.PixelFormat
	}{
		{clip("yuv420p"), clip("yuv444p"), "yuv420p"},
		{clip("yuv420p"), clip("yuv422p10le"), "yuv420p10le"},
		{clip("yuv420p"), clip("rgb48le").AsStill(false), "yuv420p"},
		{clip("yuv422p"), clip("rgba").AsStill(false), "yuva422p"},
		{clip("yuvj420p").AsStill(false), clip("nv12"), "yuv420p"},
	} {
		result := gt.Job{Graph: "hstack", Inputs: []gt.Clip{c.main, c.other}}.RunOnBoth(t)
		assert.Equal(t, c.want, result.Outputs[0].Format.Pixel)
		assert.NotRegexp(t, "hstack.*libavfilter", result.Plan)
	}
}

func TestInputsShareTheBetterMatrixAndRange(t *testing.T) {
	green := func(coding string) gt.Clip {
		return gt.Source(t, "color=lime:s=8x8:d=0.04,format=bgra,colorconv=yuv420p:"+coding)
	}
	camera, film := green("bt601:full"), green("bt709:limited")
	for _, inputs := range [][]gt.Clip{{camera, film}, {film, camera}} {
		out := gt.Filter(t, "hstack", inputs...)
		assert.Equal(t, frame.MatrixBT709, out.Frames[0].Format().Matrix)
		assert.Equal(t, frame.RangeLimited, out.Frames[0].Format().Range)
		assert.InDeltaSlice(t, film.Pixel(0, 0, 0), out.Pixel(0, 2, 2), 1)
		assert.InDeltaSlice(t, film.Pixel(0, 0, 0), out.Pixel(0, 12, 2), 1)
	}
}

func TestWhatNoInputCoversIsTransparentBlack(t *testing.T) {
	white := gt.Source(t, "color=white:s=4x4:d=0.04,format=yuva420p")
	out := gt.Filter(t, "xstack=2:0_0|w0_h0", white, white)
	assert.Equal(t, []int{16, 128, 128, 0}, out.Pixel(0, 6, 0))
	assert.Equal(t, []int{235, 128, 128, 255}, out.Pixel(0, 6, 6))
}

func TestATileThatIsScaledIntoItsPlaceHasTheSameBytes(t *testing.T) {
	for _, pixel := range []frame.PixelFormat{"yuv420p", "nv12", "yuv444p10le"} {
		short, changing := gt.Pictures(t, 0, pixel, 64, 48, 1), gt.Pictures(t, 1, pixel, 48, 40, 4)
		other := gt.Pictures(t, 2, "yuv422p", 90, 30, 4)
		changing.Frames = []*frame.Frame{changing.Frames[0], other.Frames[1], changing.Frames[2], changing.Frames[3]}
		for _, text := range []string{
			"[0]scale=37:20[a];[1]scale=41:20:flags=lanczos[b];[a][b]hstack", "[1]scale=32:-1[a];[0]scale=32:15[b];[a][b]vstack",
			"[0]scale=40:30[a];[1]hflip,scale=iw/2:ih/2[b];[a][b]xstack=2:0_0|31_21:fill=red",
		} {
			job := gt.Job{Graph: text, Inputs: []gt.Clip{short, changing}}
			fused := job.RunOnBoth(t)
			require.Contains(t, fused.Plan, "scale+scale+")
			job.Config = graph.Config{NoFuse: true}
			assert.Equal(t, job.Run(t).Outputs[0].Digest(), fused.Outputs[0].Digest(), "%s on %s", text, pixel)
		}
	}
}

func TestAStackSaysWhichInputDoesNotFit(t *testing.T) {
	small, large := numbered(t, "10", 1, 0, "intb"), gt.Source(t, "color=s=8x8:d=0.04,format=yuv420p")
	for text, want := range map[string]string{
		"hstack": "input 1 is 8 pixels high, but input 0 beside it is 2", "vstack": "the row with input 1 is 8 pixels wide, but the first is 4",
		"xstack=2:0_0": "1 corners for 2 inputs", "xstack=2:0_0|w0": "is not X_Y", "xstack=2:0_0|w1_0": "must name one of the other inputs",
	} {
		_, err := gt.Job{Graph: text, Inputs: []gt.Clip{small, large}}.Try(t)
		assert.ErrorContains(t, err, want)
	}
}
