package colors_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testpicture"
)

func TestAChainIsOneLaunchAndKeepsFFmpegsMeaning(t *testing.T) {
	look := dice{rand.New(rand.NewPCG(1, 1)), t}.cube()
	chain := func(mark string) string {
		return fmt.Sprintf("%[1]seq=1.1,%[1]shue=10,%[1]svignette,%[1]scurves=vintage,%[1]scolorbalance=rs=0.1,%[1]slut3d=%[2]s,%[1]sdespill,%[1]sfade=out:0:9", mark, look)
	}
	in := gt.Pictures(t, 2, "yuv444p", 224, 126, 3)
	fused := gt.BesideFFmpeg(t, chain("@"), in)
	apart := gt.Job{Graph: chain(""), Inputs: []gt.Clip{in}, Config: graph.Config{NoFuse: true}}.Run(t)
	assert.Equal(t, apart.Outputs[0].Digest(), fused.Outputs[0].Digest())

	job := gt.Job{Graph: chain(""), Inputs: []gt.Clip{in}, Config: graph.Config{Device: gt.Device(t, hwctx.CUDA), Placement: graph.OnCUDA}}
	before := testenv.ReadCounters(t)
	job.Run(t)
	assert.EqualValues(t, len(in.Frames), testenv.ReadCounters(t).Since(before).Launches)
}

func TestWhatTheNativeFiltersLackFallsBack(t *testing.T) {
	video, picture := gt.Pictures(t, 0, "yuv420p", 32, 18, 1), gt.Pictures(t, 0, "rgba", 32, 18, 1)
	other := written(t, "look.3dl", strings.Repeat("900 2000 3000\n", 1+17*17*17))
	for text, in := range map[string]gt.Clip{
		"colorbalance=rs=0.2:pl=1": video, "colorchannelmixer=rg=0.5:pc=lum:pa=0.5": video, "lut3d=" + other: video,
		"lut3d=interp=prism": video, "vignette=aspect='16\\:9'": video, "negate=r+b": picture, "curves=darker": picture, "fade=out:0:1": picture,
	} {
		got := gt.Job{Graph: text, Inputs: []gt.Clip{in}}.Run(t)
		assert.Contains(t, got.Plan, "libavfilter", text)
		assert.Equal(t, gt.Filter(t, "lavfi."+text, in).Digest(), got.Outputs[0].Digest(), text)
	}
}

func TestMistakesAreRefusedBeforeAnyFrame(t *testing.T) {
	in := gt.Pictures(t, 0, "yuv420p", 32, 18, 1)
	for text, cause := range map[string]string{
		"curves=r='0.5/0 0.2/1'": "not strictly increasing", "curves=vintge": "vintge",
		"lut3d=missing.cube": "missing.cube", "lut3d=" + written(t, "short.cube", "LUT_3D_SIZE 2\n0 0 0\n"): "ends after 1 of the 8",
	} {
		result, err := gt.Job{Graph: text, Inputs: []gt.Clip{in}}.Try(t)
		assert.ErrorContains(t, err, cause)
		assert.Empty(t, result.Sent, text)
	}
}

func flat(t *testing.T, pixel string, y, u, v int) gt.Clip {
	return gt.Source(t, fmt.Sprintf("nullsrc=s=16x16:r=10:d=0.3,format=yuva444p,geq=%d:%d:%d:200,lavfi.scale=in_range=tv:out_range=tv,format=%s", y, u, v, pixel))
}

// FFmpeg's filters get these wrong.
func TestBlackGreyAndDomainsAreRight(t *testing.T) {
	assert.Equal(t, []int{16, 128, 128, 200}, gt.Filter(t, "fade=in:0:2", flat(t, "yuva420p", 180, 90, 70)).Pixel(0, 3, 3))
	assert.Equal(t, []int{0, 128, 128}, gt.Filter(t, "fade=in:0:2", flat(t, "yuv420p,setparams=range=pc", 180, 90, 70)).Pixel(0, 3, 3))
	assert.Equal(t, []int{128, 128}, gt.Filter(t, "vignette=1.2", flat(t, "yuv420p", 180, 128, 128)).Pixel(0, 0, 0)[1:])

	// Its edges run from -1 to 1, so black is in the middle. libavfilter cannot find the size behind the byte order mark.
	halves := written(t, "wide.cube", "\ufeffLUT_3D_SIZE 2\nDOMAIN_MIN -1 -1 -1\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n")
	assert.InDeltaSlice(t, []float64{125.5, 128, 128}, gt.Filter(t, "lut3d="+halves, flat(t, "yuv420p", 16, 128, 128)).Pixel(0, 0, 0), 0.5)
}

func TestFullRangeIsWorkedOnAsItIsCoded(t *testing.T) {
	grey := flat(t, "yuv420p,setparams=range=pc", 128, 128, 128)
	assert.Equal(t, 179, gt.Filter(t, "hue=b=2", grey).Pixel(0, 3, 3)[0])
	assert.Equal(t, 55, gt.Filter(t, "vignette=dither=0", grey).Pixel(0, 0, 0)[0])
}

func TestNearestTakesThePointsThemselves(t *testing.T) {
	corners := written(t, "corners.cube", "LUT_3D_SIZE 2\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n")
	assert.Equal(t, []int{81, 90, 240}, gt.Filter(t, "lut3d="+corners+":interp=nearest", flat(t, "yuv420p", 110, 110, 170)).Pixel(0, 0, 0))
}

func TestTheKeysOwnColourGoesAtTheLeastSimilarity(t *testing.T) {
	for _, color := range []string{"0x30A038", "lime", "blue", "0x00B140", "white", "0x7F11E3"} {
		in := gt.Source(t, "color="+color+":s=16x16:d=0.04,format=yuv420p")
		assert.Zero(t, gt.Filter(t, "colorkey="+color+":0.01", in).Pixel(0, 5, 5)[3], color)
	}
}

// libswscale interpolates the chroma of deep video, and ours is that of the block.
func TestDeepKeysTakeTheChromaOfTheBlock(t *testing.T) {
	in := gt.Pictures(t, 1, "yuv420p10le", 64, 36, 1)
	spread := gt.Filter(t, "lavfi.scale=flags=neighbor,lavfi.format=yuv444p10le", in)
	for _, text := range []string{"colorkey=green:0.2:0.2", "despill=alpha=1"} {
		alphaOf := func(clip gt.Clip) []byte { return testpicture.Planes(clip.Frames[0])[3] }
		assert.Equal(t, alphaOf(gt.BesideFFmpeg(t, "@"+text, spread).Outputs[0]), alphaOf(gt.Filter(t, text, in)), text)
	}
}

// FFmpeg's vignette has neither depth nor alpha.
func TestVignetteKeepsDepthAndAlpha(t *testing.T) {
	in := gt.Pictures(t, 3, "yuva420p10le", 130, 74, 1)
	got := gt.Filter(t, "vignette=0.9", in)
	require.Equal(t, in.Format.Pixel, got.Format.Pixel)
	assert.Equal(t, testpicture.Planes(in.Frames[0])[3], testpicture.Planes(got.Frames[0])[3])
	want := gt.Filter(t, "format=yuv420p,lavfi.vignette=0.9", in)
	for _, decibels := range gt.Decibels(t, want.Frames[0], gt.Filter(t, "format=yuv420p", got).Frames[0]) {
		assert.Greater(t, decibels, float64(gt.LeastDecibels))
	}
}

func TestAVignetteStaysInPlaceWhenOnlySomeBandsAreDrawn(t *testing.T) {
	in := gt.Source(t, "color=gray:s=64x96:r=10:d=0.5,format=yuv420p,geq='p(X,Y)+gt(Y,70)*9*N':128:128")
	assert.Equal(t, gt.Filter(t, "vignette", in).Hashes(), gt.Filter(t, "band_hash,vignette", in).Hashes())
}

func TestNVDECsLayoutsGiveTheSameSamples(t *testing.T) {
	for planar, packed := range map[frame.PixelFormat]string{"yuv420p": "nv12", "yuv420p10le": "p010le"} {
		in := gt.Pictures(t, 0, planar, 66, 38, 2)
		for _, text := range []string{"hue=30,curves=darker", "colorkey=green:0.3:0.2", "fade=in:1:5"} {
			assert.Equal(t, gt.Filter(t, text, in).Hashes(), gt.Filter(t, text, gt.Filter(t, "format="+packed, in)).Hashes(), text)
		}
	}
}

func TestAFrameThatOthersHoldIsNotDrawnOn(t *testing.T) {
	in := gt.Pictures(t, 0, "yuv420p", 160, 10, 2)
	before := in.Hashes()
	both := gt.Job{Graph: "hflip,hflip,split[a][b];[a]negate[c];[b]null[d]", Inputs: []gt.Clip{in}}.Run(t)
	assert.Equal(t, before, both.Outputs[1].Hashes())
	assert.Equal(t, gt.Filter(t, "lavfi.negate", in).Hashes(), both.Outputs[0].Hashes())
	assert.Equal(t, both.Outputs[0].Hashes(), gt.Filter(t, "hflip,negate,hflip", in).Hashes())
	assert.Equal(t, before, in.Hashes())
}
