package alphamerge_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/frame"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestMasksAreFFmpegs(t *testing.T) {
	masks := []frame.PixelFormat{"yuv420p", "gray", "rgb24", "nv12", "yuvj444p", "rgba", "p010le"}
	for seed := range gt.Seeds(14) {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		width, height := 1+random.IntN(150), 1+random.IntN(50)
		pixel := gt.NativePixels[seed%len(gt.NativePixels)]
		if pixel == "yuvj420p" { // which FFmpeg squeezes into limited range
			pixel = frame.YUV420P
		}
		clip := gt.Pictures(t, seed, pixel, width, height, 3)
		mask := gt.Pictures(t, seed+1, masks[seed%len(masks)], width, height, 1+random.IntN(4))
		options := []string{"repeatlast=1", "shortest=1", "eof_action=pass", "enable=n"}[random.IntN(4)]
		if mask.Format.Pixel == "rgb24" { // which libswscale widens first
			mask = gt.Filter(t, "format=bgr0", mask)
		}
		gt.BesideFFmpeg(t, "@alphamerge="+options, clip, mask)
	}
}

func TestAMaskOfAnyFormatLeavesThePictureToTheNativeFilter(t *testing.T) {
	clip := gt.Pictures(t, 0, "yuv420p", 48, 32, 2)
	for _, pixel := range append(gt.UnusualPixels, "rgb24", "gbrp") {
		inputs := []gt.Clip{clip, gt.Source(t, gt.Ramps(pixel, 48, 32)).AsStill(false)}
		ours := gt.Job{Graph: "alphamerge", Inputs: inputs}.RunOnBoth(t)
		assert.NotRegexp(t, "libavfilter.*alphamerge|alphamerge.*libavfilter", ours.Plan, pixel)
		want := gt.Filter(t, "lavfi.alphamerge", inputs...)
		assert.Greater(t, gt.Decibels(t, want.Frames[1], ours.Outputs[0].Frames[1])[3], float64(gt.LeastDecibels), pixel)
	}
}

func TestAGreyMaskCopiesNothing(t *testing.T) {
	clip, mask := gt.Pictures(t, 0, "yuv420p", 48, 32, 1), gt.Pictures(t, 1, "gray", 48, 32, 1)
	out := gt.Filter(t, "alphamerge", clip, mask).Frames[0]
	for index := range 3 {
		assert.Equal(t, clip.Frames[0].Plane(index).Address, out.Plane(index).Address, fmt.Sprint("plane ", index))
	}
	assert.Equal(t, mask.Frames[0].Plane(0).Address, out.Plane(3).Address)
}

func TestAMaskMustHaveThePicturesSize(t *testing.T) {
	_, err := gt.Job{Graph: "alphamerge", Inputs: []gt.Clip{gt.Pictures(t, 0, "yuv420p", 8, 8, 1), gt.Pictures(t, 0, "gray", 8, 6, 1)}}.Try(t)
	assert.ErrorContains(t, err, "the mask is 8x6, but the picture is 8x8")
}
