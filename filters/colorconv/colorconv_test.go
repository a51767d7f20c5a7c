package colorconv_test

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"

	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func red(t *testing.T, pixel string) gt.Clip {
	return gt.Source(t, "color=black:s=4x2:d=0.04,format=rgb24,lutrgb=r=255,format="+pixel)
}

func TestMatrixAndRangeReachThePixelsAndTheTags(t *testing.T) {
	for options, want := range map[string]struct {
		pixel  []int
		format string
	}{
		"yuv420p":                   {[]int{63, 102, 240}, "4x2 yuv420p bt709 tv host"},
		"yuv444p:bt601":             {[]int{81, 90, 240}, "4x2 yuv444p smpte170m tv host"},
		"yuv444p:bt2020":            {[]int{74, 97, 240}, "4x2 yuv444p bt2020nc tv host"},
		"range=full:format=yuv420p": {[]int{54, 99, 255}, "4x2 yuv420p bt709 pc host"},
	} {
		for _, input := range []string{"bgra", "0rgb", "rgb565le", "rgb24", "gbrp"} {
			out := gt.Filter(t, "colorconv="+options, red(t, input))
			assert.Equal(t, want.pixel, out.Pixel(0, 0, 0), "%s from %s", options, input)
			assert.Equal(t, want.format, out.Frames[0].Format().String())
		}
	}
}

func TestTenBitsComeFromRGBAndLieWhereTheFormatSays(t *testing.T) {
	const luma = 250 // 63 widened would be 252
	for format, want := range map[string]uint16{"p010": luma << 6, "yuv444p10": luma} {
		out := gt.Filter(t, "colorconv="+format, red(t, "bgr0"))
		assert.Equal(t, want, binary.LittleEndian.Uint16(out.Frames[0].Plane(0).Row(0)), format)
	}
}

func TestTheDefaultIsNV12(t *testing.T) {
	assert.Equal(t, []byte{102, 240, 102, 240}, gt.Filter(t, "colorconv", red(t, "rgba")).Frames[0].Plane(1).Row(0))
}

func TestYUVIsConvertedWithNoTripThroughRGB(t *testing.T) {
	// Going through RGB would clip this colour, which is out of its gamut.
	const source = "color=black:s=4x2:d=0.04,format=yuv444p,lutyuv=y=30:u=20:v=230,setparams=colorspace=bt709:range=tv,format="
	for _, input := range []string{"yuv420p", "nv12", "yuv422p", "yuva420p", "yuv444p10le"} {
		for _, pixel := range []string{"yuv420p", "yuv444p"} {
			out := gt.Filter(t, "colorconv="+pixel, gt.Source(t, source+input))
			assert.Equal(t, []int{30, 20, 230}, out.Pixel(0, 0, 0), "%s from %s", pixel, input)
			assert.Equal(t, "4x2 "+pixel+" bt709 tv host", out.Frames[0].Format().String())
		}
	}

	redIn601 := gt.Source(t, "color=black:s=4x2:d=0.04,format=yuv420p,lutyuv=y=81:u=90:v=240,setparams=colorspace=smpte170m:range=tv")
	assert.InDeltaSlice(t, []int{63, 102, 240}, gt.Filter(t, "colorconv=yuv420p", redIn601).Pixel(0, 0, 0), 1)
	assert.InDeltaSlice(t, []int{54, 99, 255}, gt.Filter(t, "colorconv=yuv420p:range=full", redIn601).Pixel(0, 0, 0), 1)
}
