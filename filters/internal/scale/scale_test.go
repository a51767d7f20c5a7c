package scale_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func psnr(t *testing.T, a, b frame.Plane) float64 {
	require.Equal(t, []int{a.RowBytes, a.Rows}, []int{b.RowBytes, b.Rows})
	squares := 0
	for y := range a.Rows {
		other := b.Row(y)
		for x, sample := range a.Row(y) {
			difference := int(sample) - int(other[x])
			squares += difference * difference
		}
	}
	return 10 * math.Log10(255*255*float64(a.RowBytes*a.Rows)/float64(squares))
}

func requireCloseToSwscale(t *testing.T, in gt.Clip, planes ...int) {
	for _, method := range []string{"bicubic", "bilinear", "lanczos", "area"} {
		lowest := math.Inf(1)
		for _, size := range []string{"iw*2/3:ih*2/3", "iw/4.3:ih/2", "iw*1.4:ih*1.1"} {
			text := fmt.Sprintf("scale=%s:flags=%s", size, method)
			ours := gt.Job{Graph: text, Inputs: []gt.Clip{in}}.Run(t)
			theirs := gt.Job{Graph: "lavfi." + text, Inputs: []gt.Clip{in}}.Run(t)
			require.NotContains(t, ours.Plan, "libavfilter")
			for _, plane := range planes {
				lowest = min(lowest, psnr(t, ours.Outputs[0].Frames[0].Plane(plane), theirs.Outputs[0].Frames[0].Plane(plane)))
			}
		}
		t.Logf("%s: %.1f dB", method, lowest)
		assert.GreaterOrEqual(t, lowest, 50.0, method)
	}
}

func TestLumaAndAlphaAreCloseToSwscales(t *testing.T) {
	requireCloseToSwscale(t, gt.Source(t, "mandelbrot=s=480x270,trim=end_frame=1,format=yuva420p,geq=lum='lum(X,Y)':a='lum(W-X,Y)'"), 0, 3)
}

func TestLumaIsCloseToSwscalesOnRealPictures(t *testing.T) {
	for _, name := range []string{"key_tos_rope.jpg", "key_mdn_wall.mp4", "screen_windows.png"} {
		t.Run(name, func(t *testing.T) {
			requireCloseToSwscale(t, gt.Source(t, "movie='"+testenv.Shared(t, "media/"+name)+"',trim=end_frame=1,format=yuv420p"), 0)
		})
	}
}

// ramp has a U that rises by 2 with each pixel to the right, and a V that does so downwards. Its chroma
// samples lie the given parts of a pixel from the first that they span.
func ramp(t *testing.T, siting frame.Siting, x, y float64) gt.Clip {
	clip := gt.Source(t, fmt.Sprintf("color=s=96x96:d=0.04,format=yuv420p,geq=lum=99:cb=20+2*(2*X+%g):cr=20+2*(2*Y+%g)", x, y))
	clip.Format.Siting = siting
	clip.Frames[0].Retag(clip.Format)
	return clip
}

func TestChromaStaysWithItsLuma(t *testing.T) {
	for siting, at := range map[frame.Siting][2]float64{
		"": {0.5, 0.5}, frame.SitingCenter: {0.5, 0.5}, frame.SitingLeft: {0, 0.5}, "topleft": {0, 0}, "bottom": {0.5, 1},
	} {
		in := ramp(t, siting, at[0], at[1])
		// Pixel 12 of the result covers the input's from 36 to 38.
		shrunk := gt.Filter(t, "scale=32:32", in)
		assert.Equal(t, []int{99, int(20 + 2*(37+3*at[0])), int(20 + 2*(37+3*at[1]))}, shrunk.Pixel(0, 12, 12), siting)
		assert.Equal(t, siting, shrunk.Frames[0].Format().Siting)

		full := gt.Filter(t, "format=yuv444p", in)
		assert.Equal(t, []int{99, 20 + 2*41, 20 + 2*50}, full.Pixel(0, 41, 50), siting)
		halved := gt.Filter(t, "format=yuv420p", full)
		assert.Equal(t, []int{99, 20 + 2*40.5, 20 + 2*50.5}, halved.Pixel(0, 40, 50), siting)
		assert.Equal(t, frame.SitingCenter, halved.Frames[0].Format().Siting)
	}
}

func TestEveryLayoutGivesTheSameSamples(t *testing.T) {
	for planar, other := range map[string]string{"yuv420p": "nv12", "yuv420p10le": "p010le", "rgba": "abgr"} {
		in := gt.Source(t, "testsrc2=s=130x74:d=0.04,format="+planar)
		const scale = "scale=87:101"
		assert.Equal(t, gt.Filter(t, scale+",format="+other, in).Hashes(), gt.Filter(t, "format="+other+","+scale, in).Hashes(), other)
	}
}

func TestScaleCUDAIsTheSameFilter(t *testing.T) {
	in := gt.Source(t, "testsrc2=s=130x74:d=0.04,format=nv12")
	assert.Equal(t, gt.Filter(t, "scale=64:-2:flags=lanczos,format=p010", in).Digest(),
		gt.Filter(t, "scale_cuda=64:-2:interp_algo=lanczos:format=p010", in).Digest())
}

func TestMatrixAndRangeOptions(t *testing.T) {
	for _, c := range []struct {
		source, options, format string
		pixel                   []int
	}{
		{"format=yuv420p", "out_color_matrix=bt709", "4x4 yuv420p bt709", []int{62, 102, 240}},
		{"format=yuv420p", "2:2:out_range=pc", "2x2 yuv420p", []int{76, 85, 255}},
		{"format=yuvj420p,lutyuv=y=76:u=85:v=255", "out_range=tv", "4x4 yuv420p", []int{81, 90, 240}},
		{"format=yuv420p,geq=lum=76:cb=85:cr=255,setparams=range=tv", "in_range=pc:out_range=tv", "4x4 yuv420p", []int{81, 90, 240}},
		{"format=yuv420p,setparams=colorspace=bt709", "in_color_matrix=bt601:out_color_matrix=bt709", "4x4 yuv420p bt709", []int{62, 102, 240}},
	} {
		in := gt.Source(t, "color=red:s=4x4:d=0.04,"+c.source)
		result := gt.Job{Graph: "scale=" + c.options, Inputs: []gt.Clip{in}}.RunOnBoth(t)
		assert.NotContains(t, result.Plan, "libavfilter")
		assert.Equal(t, c.pixel, result.Outputs[0].Pixel(0, 0, 0), c.options)
		assert.Contains(t, result.Outputs[0].Frames[0].Format().String(), c.format, c.options)
	}
}

func TestFastBilinearIsCloseToSwscales(t *testing.T) {
	// Rows of these widths take each of libswscale's ways.
	widths := []int{160, 320, 480, 6}
	for seed := range gt.Seeds(6) {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		pixel := []frame.PixelFormat{"yuv420p", "yuv422p", "yuv420p", "yuv444p", "yuv420p10le"}[seed%5]
		width := 40 + random.IntN(560)
		if seed < len(widths) {
			width = widths[seed]
		}
		text := fmt.Sprintf("@scale=%d:%d:flags=fast_bilinear", width, 40+random.IntN(300))
		gt.BesideFFmpeg(t, text, gt.Pictures(t, seed, pixel, 320, 180, 1))
	}
	rgb := gt.Job{Graph: "scale=20:20:flags=fast_bilinear", Inputs: []gt.Clip{gt.Pictures(t, 0, "bgr0", 32, 18, 1)}}
	assert.Contains(t, rgb.Run(t).Plan, "the native scale cannot do this to bgr0")
}

func TestACropBehindItIsFusedAndGivesTheSameFrames(t *testing.T) {
	for pixel, text := range map[string]string{
		"yuv420p":     "scale=54:96:force_original_aspect_ratio=increase,crop=54:96",
		"nv12":        "scale=301:99:flags=fast_bilinear,crop=iw/3:40:x=n*101:y=ih-t*900:keep_aspect=1",
		"yuv422p10le": "scale=61:74,crop=33:21:27:53:exact=1",
		"bgr0":        "scale=40:30,crop=7:9",
	} {
		job := gt.Job{Graph: text, Inputs: []gt.Clip{gt.Source(t, "testsrc2=s=130x74:d=0.12,format="+pixel)}}
		fused := job.RunOnBoth(t)
		assert.Contains(t, fused.Plan, "scale+crop")
		job.Config.NoFuse = true
		assert.Equal(t, job.Run(t).Outputs[0].Digest(), fused.Outputs[0].Digest(), text)
	}
}
