package overlay_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func moving(t *testing.T, size string, pixel frame.PixelFormat, frames int) gt.Clip {
	// From 8 bits, libswscale would fill the padding of p010.
	return gt.Source(t, fmt.Sprintf("testsrc2=s=%s:r=10,trim=end_frame=%d,format=yuv420p10le,format=%s", size, frames, pixel))
}

// logo is a white disc, with green hidden around it.
func logo(t *testing.T) gt.Clip {
	const disc = "lt(hypot(X-20,Y-15),12)"
	return gt.Source(t, "color=s=40x30:r=10:d=0.1,format=yuva420p,geq=lum='235*"+disc+"':cb='if(lt(hypot(X-10,Y-7.5),7.5),128,0)':cr=128:a='255*"+disc+"'")
}

func TestASizeGivesTheBytesOfAScaleBeforeIt(t *testing.T) {
	main := moving(t, "64x48", "yuv420p", 2)
	for _, top := range []gt.Clip{logo(t), moving(t, "40x30", "nv12", 2)} {
		for options, size := range map[string]string{
			"w=21:h=17": "21:17", "width=W/2": "32:-1", "h=h*2": "80:60", "w=-4:height=ih/2+2": "-4:17", "w=401:h=303": "401:303",
		} {
			const position = "(W-w)/2:H-h*3/4"
			want := gt.Filter(t, "[m]null[a];[t]scale="+size+"[b];[a][b]overlay="+position, main, top)
			assert.Equal(t, want.Digest(), gt.Filter(t, "overlay="+position+":"+options, main, top).Digest(), options)
		}
	}
}

func TestHiddenColoursLeaveNoFringe(t *testing.T) {
	white := gt.Source(t, "color=white:s=64x48:r=10:d=0.1,format=yuv420p")
	for plane, decibels := range gt.Decibels(t, white.Frames[0], gt.Filter(t, "overlay=w=57", white, logo(t)).Frames[0]) {
		assert.Greater(t, decibels, 50.0, plane)
	}
}

func TestNoSizeOrNoOpacityHidesTheTop(t *testing.T) {
	main := moving(t, "64x48", "yuv420p", 2)
	for _, options := range []string{"w=0", "h=0.5", "w=NAN", "opacity=0", "opacity=-3", "opacity=NAN", "w=1e30:h=1e30:x=NAN"} {
		assert.Equal(t, main.Hashes(), gt.Filter(t, "overlay="+options, main, logo(t)).Hashes(), options)
	}
}

func TestOpacityMultipliesAlpha(t *testing.T) {
	flat := func(pixel, samples string) gt.Clip {
		return gt.Source(t, "color=s=40x8:r=10:d=0.3,format="+pixel+",geq="+samples)
	}
	main := flat("yuv420p", "10:20:250")
	fading := gt.Filter(t, "overlay=opacity=t*10-0.8", main, flat("yuv420p", "210:120:50"))
	for number, want := range [][]int{{10, 20, 250}, {50, 40, 210}, {210, 120, 50}} {
		assert.Equal(t, want, fading.Pixel(number, 1, 1))
	}
	assert.Equal(t, []int{50, 40, 210}, gt.Filter(t, "overlay=format=auto:opacity=0.4", main, flat("yuva420p", "210:120:50:128")).Pixel(0, 1, 1))
	transparent := flat("yuva420p", "10:20:250:0")
	assert.Equal(t, []int{210, 120, 50, 51}, gt.Filter(t, "overlay=opacity=0.2", transparent, flat("yuv420p", "210:120:50")).Pixel(0, 1, 1))
}

func TestKeyersStayFusedAndGiveTheSameBytes(t *testing.T) {
	for _, pixel := range []frame.PixelFormat{"yuv420p", "p010le"} {
		main := moving(t, "96x64", pixel, 4)
		top := gt.Source(t, "color=0x30A038:s=80x48:r=5:d=0.4,drawbox=20:10:30:30:tan:fill,noise=alls=6:allf=t,format="+string(pixel))
		for _, keyer := range []string{"chromakey=0x30A038:0.05:0.1", "greenscreen"} {
			for _, options := range []string{"6:4:w='if(eq(n,2),-1,50)'", "opacity=(n-1)/2:fit=1"} {
				job := gt.Job{Graph: "[m]null[a];[t]" + keyer + "[k];[a][k]overlay=" + options, Inputs: []gt.Clip{main, top}}
				fused := job.RunOnBoth(t)
				assert.Contains(t, fused.Plan, "+overlay")
				job.Config.NoFuse = true
				assert.Equal(t, job.Run(t).Outputs[0].Digest(), fused.Outputs[0].Digest(), job.Graph)
			}
		}
	}
}

func TestLayoutsGiveTheSameSamples(t *testing.T) {
	const text = "overlay=3:5:w=37:opacity=0.6:fit=1,format=yuv420p10le"
	with := func(pixel frame.PixelFormat) []string {
		return gt.Filter(t, text, moving(t, "50x70", pixel, 1), moving(t, "64x48", pixel, 1)).Hashes()
	}
	assert.Equal(t, with("yuv420p10le"), with("p010le"))
}

func TestFitCoversTheTopWithTheMiddleOfTheMain(t *testing.T) {
	for _, c := range []struct{ main, mainAspect, top, topAspect, covering string }{
		{"120:160", "1", "64:36", "1", "64:85,crop=64:36:0:24"},
		{"200:50", "0", "36:64", "1", "256:64,crop=36:64:110:0"},
		{"21:13", "1", "63:35", "0", "63:39,crop=63:35:0:2:exact=1"},
		{"60:60", "2", "48:48", "1", "96:48,crop=48:48:24:0"},
		{"160:90", "1", "48:36", "4/3", "48:36"},
		{"64:60", "1", "64:36", "1", "64:60,crop=64:36:0:12"},
	} {
		shaped := func(size, aspect string) gt.Clip {
			return gt.Source(t, "testsrc2=s=64x64:r=10:d=0.2,lavfi.scale="+size+",setsar="+aspect+",format=yuv420p")
		}
		main, top := shaped(c.main, c.mainAspect), shaped(c.top, c.topAspect)
		want := gt.Filter(t, "scale="+c.covering, main).Hashes()
		out := gt.Filter(t, "overlay=fit=1:x='if(eq(W,w)*eq(H,h),NAN,0)'", main, top)
		assert.Equal(t, want, out.Hashes(), c)
		assert.Equal(t, top.Format.Aspect, out.Frames[0].Format().Aspect, c)

		still := gt.Filter(t, "overlay=fit=1:enable=0", main.AsStill(false), top)
		assert.Equal(t, []string{want[0], want[0]}, still.Hashes(), c)
		assert.Equal(t, top.Milliseconds(), still.Milliseconds(), c)
	}
}

func TestFitKeepsTheFirstSizeOfTheTop(t *testing.T) {
	top := moving(t, "64x36", "yuv420p", 1).Then(gt.Source(t, "color=red:s=128x72:r=10:d=0.1,setpts=1,format=yuv420p"))
	out := gt.Filter(t, "overlay=fit=1", moving(t, "30x40", "yuv420p", 1).AsStill(false), top)
	require.Len(t, out.Frames, 2)
	assert.Equal(t, top.Hashes()[0], out.Hashes()[0])
	assert.Equal(t, top.Pixel(1, 0, 0), out.Pixel(1, 63, 35))
}

func TestFitShowsTheBackgroundBesideATopOfANewShape(t *testing.T) {
	red := func(size string, pts int) gt.Clip {
		return gt.Source(t, fmt.Sprintf("color=red:s=%s:r=10:d=0.1,setpts=%d,format=yuv420p", size, pts))
	}
	top, blue := red("64x36", 0).Then(red("72x72", 1)), gt.Source(t, "color=blue:s=40x60:r=10:d=0.1,format=yuv420p")
	for _, key := range []string{"null", "chromakey=green", "greenscreen=lime", "colorkey=green", "format=yuva420p"} {
		out := gt.Filter(t, "[clip]"+key+"[top];[photo][top]overlay=fit=1", top, blue.AsStill(false))
		for x, want := range map[int]gt.Clip{2: blue, 12: blue, 16: top, 48: top, 52: blue} {
			assert.Equal(t, want.Pixel(0, 0, 0), out.Pixel(1, x, 18), "%s at %d", key, x)
		}
	}
}

func TestSixteenBitsAreScaledAtTen(t *testing.T) {
	main := deepRamp(t, "48x32", "yuv420p12le")
	assert.Equal(t, frame.YUV420P10, gt.Filter(t, "overlay=w=10", main, logo(t)).Format.Pixel)
}

func TestStillPicturesAreScaledOnce(t *testing.T) {
	testenv.RequireSimulator(t)
	launches := func(options string, main, top gt.Clip) int64 {
		job := gt.Job{Graph: "overlay=x=16*n" + options, Inputs: []gt.Clip{main, top}}
		job.Config = graph.Config{Device: gt.Device(t, hwctx.CUDA), Placement: graph.OnCUDA}
		before := testenv.ReadCounters(t).Launches
		job.Run(t)
		return testenv.ReadCounters(t).Launches - before
	}
	const planes = 3
	video := moving(t, "128x32", "yuv420p", 5)
	still := func(size string) gt.Clip { return moving(t, size, "yuv420p", 1).AsStill(false) }
	assert.Equal(t, launches("", video, still("32x16"))+planes, launches(":w=32", video, still("64x32")))
	assert.Equal(t, launches("", still("128x32"), video)+planes, launches(":fit=1", still("60x80"), video))
}

func TestOurOptionsBesideOneThatOnlyLibavfilterHas(t *testing.T) {
	_, err := gt.Job{Graph: "overlay=format=rgb:w=100"}.Try(t)
	assert.ErrorContains(t, err, `"rgb" is not one of`)
	assert.ErrorContains(t, err, "has no option w")
}
