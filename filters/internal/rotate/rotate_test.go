package rotate_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestRotationsAreFFmpegs(t *testing.T) {
	for seed := range gt.Seeds(12) {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		pixel := gt.NativePixels[seed%len(gt.NativePixels)]
		width := 300 + random.IntN(40)
		x, y := pixel.ChromaShift()
		if x > y || pixel == frame.P010 { // FFmpeg converts these, and at an odd width misplaces chroma on the way
			width &^= 1
		}
		clip := gt.Pictures(t, seed, pixel, width, 170+2*random.IntN(10), 2)
		angle := 14*random.Float64() - 7
		options := []string{
			fmt.Sprintf("%g+3*t-n/7:c=0x%06X", angle, random.IntN(1<<24)), fmt.Sprintf("%g:2*round(rotw(%[1]g)/2):roth(%[1]g)", angle),
			fmt.Sprintf("a=%g:ow=2*oh:oh=trunc(ih/2):bilinear=0", angle), fmt.Sprintf("%g:enable=n", angle), "PI/2:ih:iw", "PI",
		}
		text := "rotate=" + options[(seed+seed/12+1)%len(options)]
		if pixel.Depth() == 8 || x == y && pixel != frame.P010 {
			gt.BesideFFmpeg(t, "@"+text, clip)
			continue
		}
		// FFmpeg would turn these at 16 bits, where its arithmetic overflows.
		between := map[bool]string{true: "yuv420p10le", false: "yuv444p10le"}[x == y]
		want := gt.Job{Graph: fmt.Sprintf("lavfi.format=%s,lavfi.%s,format=%s", between, text, pixel), Inputs: []gt.Clip{clip}}.Run(t).Outputs[0]
		for _, decibels := range gt.Decibels(t, want.Frames[1], gt.Filter(t, text, clip).Frames[1]) {
			assert.GreaterOrEqual(t, decibels, float64(gt.LeastDecibels), "%s on %s", text, pixel)
		}
	}
}

func TestInterleavedChromaGivesTheSameSamples(t *testing.T) {
	for planar, interleaved := range map[frame.PixelFormat]string{"yuv420p": "nv12", "yuv420p10le": "p010le", "yuv422p": "nv16"} {
		clip := gt.Pictures(t, 0, planar, 91, 53, 1)
		assert.Equal(t, gt.Filter(t, "rotate=2:c=teal", clip).Hashes(), gt.Filter(t, fmt.Sprintf("format=%s,rotate=2:c=teal,format=%s", interleaved, planar), clip).Hashes())
	}
}

func TestHiddenColoursLeaveNoFringe(t *testing.T) {
	const patch = "color=lime@0:s=64x64:d=0.04,format=yuva444p,drawbox=16:16:32:32:red:fill:replace=1"
	for _, pixel := range []string{"yuva420p", "yuva422p", "yuva444p", "rgba"} {
		clip := gt.Source(t, patch+",format="+pixel)
		shown := gt.Filter(t, "rotate=0.5:c=none", clip)
		if pixel == "rgba" {
			shown = gt.Filter(t, "lavfi.scale=out_color_matrix=bt601,format=yuva444p", shown)
		}
		for i := range 64 * 64 {
			if got := shown.Pixel(0, i%64, i/64); got[3] > 32 {
				require.InDeltaSlice(t, shown.Pixel(0, 32, 32)[:3], got[:3], 3, "%s at %d,%d", pixel, i%64, i/64)
			}
		}
	}
}

func TestWeighingLeavesOpaquePicturesAlone(t *testing.T) {
	clip := gt.Pictures(t, 0, "yuv420p", 91, 53, 1)
	weighed := gt.Filter(t, "format=yuva420p,rotate=0.3", clip)
	assert.Equal(t, gt.Filter(t, "rotate=0.3", clip).Hashes(), gt.Filter(t, "format=yuv420p", weighed).Hashes())
}

func TestRightAnglesOnlyMovePixels(t *testing.T) {
	for _, pixel := range []frame.PixelFormat{"yuva420p", "p010le", "rgba"} {
		clip := gt.Pictures(t, 0, pixel, 70, 34, 1)
		for turn, same := range map[string]string{"PI/2:ih:iw": "transpose=clock", "-PI/2:ih:iw": "transpose=cclock", "PI": "hflip,vflip", "2*PI": "null"} {
			assert.Equal(t, gt.Filter(t, same, clip).Hashes(), gt.Filter(t, "rotate="+turn, clip).Hashes(), "%s on %s", turn, pixel)
		}
	}
}

func TestNoFillIsTransparentBlack(t *testing.T) {
	out := gt.Filter(t, "rotate=1:c=none", gt.Source(t, "color=white:s=32x32:d=0.04,format=yuva420p"))
	assert.Equal(t, []int{16, 128, 128, 0}, out.Pixel(0, 0, 0))
	assert.Equal(t, []int{235, 128, 128, 255}, out.Pixel(0, 16, 16))
}

func TestADisabledRotationCentresThePictureInItsSize(t *testing.T) {
	clip := gt.Pictures(t, 0, "yuv420p", 32, 16, 1)
	assert.Equal(t, gt.Filter(t, "crop=16:8", clip).Hashes(), gt.Filter(t, "rotate=1:16:8:enable=0", clip).Hashes())
}
