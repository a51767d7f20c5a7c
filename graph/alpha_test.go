package graph_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

// orangeDisc is a logo whose transparent pixels are blue.
func orangeDisc(t *testing.T, pixel string) gt.Clip {
	const inside = "lt(hypot(X-47,Y-47),31)"
	switch pixel {
	case "pal8":
		pixel = "rgba,split[a][b];[a]palettegen=transparency_color=blue[p];[b][p]paletteuse"
	case "rgba64be":
		pixel = "gbrap16,format=rgba64be"
	}
	return gt.Source(t, fmt.Sprintf("nullsrc=s=96x96:r=10:d=0.1,format=gbrap,geq=r='220*%s':g='130*%[1]s':b='255-215*%[1]s':a='255*%[1]s',format=%[2]s", inside, pixel))
}

// fringeOf returns how far any sample lies from the orange behind a logo that has gone through a chain.
func fringeOf(t *testing.T, chain string, logo gt.Clip) int {
	t.Helper()
	background := gt.Source(t, "color=0xDC8228:s=160x160:r=10:d=0.1,format=rgba,format=yuv420p")
	result := gt.Job{Graph: "[m]null[a];[t]" + chain + "[b];[a][b]overlay=8:8:format=yuv420", Inputs: []gt.Clip{background, logo}}.RunOnBoth(t)
	return distance(background.Frames[0], result.Outputs[0].Frames[0])
}

// distance returns the largest difference between the samples of two pictures.
func distance(a, b *frame.Frame) (most int) {
	others := gt.Samples(b)
	for i, sample := range gt.Samples(a) {
		most = max(most, int(sample)-int(others[i]), int(others[i])-int(sample))
	}
	return most
}

func TestALogoOnItsOwnColourIsInvisible(t *testing.T) {
	for pixel, chains := range map[string][]string{
		"rgba": {
			"null", "format=yuva420p", "scale=40:-1", "scale=130:130:flags=lanczos", "scale=40:40,fade=out:50:5:alpha=1",
			"lutrgb,scale=40:40,lutyuv=y=val", "scale=40:40:flags=spline", "scale=40:40:flags=spline,fade=out:50:5:alpha=1",
			"split[x][y];[y]scale=30:30[r];[x][r]scale2ref[s][n];[n]nullsink;[s]null",
		},
		"argb": {"scale=40:40"}, "gbrap": {"scale=40:40"}, "pal8": {"scale=40:40"}, "rgba64be": {"null", "scale=40:40"},
		"yuva444p": {"null", "scale=40:40", "scale=40:40:flags=spline"}, "yuva444p10le": {"scale=40:40"}, "yuva444p12le": {"scale=130:50"},
		"yuva444p16le": {"scale=40:40"},
	} {
		logo := orangeDisc(t, pixel)
		for _, chain := range chains {
			assert.LessOrEqual(t, fringeOf(t, chain, logo), 2, "%s of %s", chain, pixel)
		}
	}
	assert.Greater(t, fringeOf(t, "lavfi.scale=40:40", orangeDisc(t, "rgba")), 10, "FFmpeg's own has the fringe")
}

func TestFiltersThatAveragePixelsLeaveNoFringe(t *testing.T) {
	const zoom, turn, grow = "zoompan=z=1.3:d=1:s=70x70:fps=10", "rotate=0.3:c=0xDC8228@0.5", "scale=40+t:40:eval=frame"
	for pixel, chains := range map[string][]string{
		"rgba": {
			zoom, turn, "rotate=0.3:c=none", "shear=0.3:c=blue@0", "perspective=9:5", "perspective=9:5:interpolation=cubic",
			"lenscorrection=k1=0.2:i=bilinear", "v360=e:e:yaw=7", "gblur=3", "boxblur=4", "avgblur=3", "dblur", "pixelize=10:10",
			grow, grow + ",rotate=0.3:c=none",
		},
		"yuva444p": {zoom, turn, "boxblur=4", grow + ",scale=30:30"}, "yuva444p10le": {turn, "gblur=3", grow},
	} {
		logo := orangeDisc(t, pixel)
		for _, chain := range chains {
			assert.LessOrEqual(t, fringeOf(t, chain, logo), 2, "%s of %s", chain, pixel)
		}
	}
	if _, found := av.FindFilter("zscale"); found {
		assert.LessOrEqual(t, fringeOf(t, "zscale=40:40:f=lanczos", orangeDisc(t, "rgba")), 2, "zscale")
	}
	for _, chain := range []string{"lavfi.gblur=3", "lavfi.zoompan=z=1.3:d=1:s=70x70:fps=10", "gblur=3:planes=8"} {
		assert.Greater(t, fringeOf(t, chain, orangeDisc(t, "rgba")), 10, "%s is as in FFmpeg", chain)
	}
}

func TestATrailHasTheColourOfItsLogo(t *testing.T) {
	moving := gt.Filter(t, "loop=1:1,setpts=N,crop=64:64:'30*n'", orangeDisc(t, "rgba"))
	assert.LessOrEqual(t, fringeOf(t, "tmix=2,trim=start_frame=1,setpts=0", moving), 2)
}

// Each frame must be what a scale to that one size gives, whether the logo grows or shrinks.
func TestALogoThatChangesSizeWithTimeIsWeighed(t *testing.T) {
	background := gt.Source(t, "color=0x2060C0:s=160x160:r=10:d=0.4,format=yuv444p")
	still := orangeDisc(t, "rgba")
	still.Still, still.Loop = true, true
	sizes := []int{60, 140, 20, 96}
	const size = "'if(lt(t,0.05)+isnan(t),60,if(lt(t,0.15),140,if(lt(t,0.25),20,96)))'"
	const text = "[m]null[a];[t]%s[b];[a][b]%soverlay=(W-w)/2:(H-h)/2:format=yuv444:shortest=1"
	for _, logo := range []gt.Clip{still, gt.Filter(t, "loop=3:1,setpts=N,format=yuva444p", orangeDisc(t, "rgba"))} {
		var want []*frame.Frame
		for i, side := range sizes {
			want = append(want, gt.Filter(t, fmt.Sprintf(text, fmt.Sprintf("scale=%d:ow", side), ""), background, logo).Frames[i])
		}
		for _, c := range [][2]string{
			{"scale=" + size + ":ow:eval=frame", ""}, {"scale=" + size + ":ow:eval=frame", "lavfi."},
			{"sendcmd=c='0.05 scale w 140,scale h 140;0.15 scale w 20,scale h 20;0.25 scale w 96,scale h 96',scale=60:60", ""},
		} {
			got := gt.Filter(t, fmt.Sprintf(text, c[0], c[1]), background, logo)
			for i := range want {
				assert.LessOrEqual(t, distance(want[i], got.Frames[i]), 4, "%v of %s, frame %d", c, logo.Format.Pixel, i)
			}
		}
	}
}

func TestWeighingLeavesOpaquePicturesAlone(t *testing.T) {
	for _, pixel := range []string{"gbrap", "yuva444p,lavfi.scale=out_range=pc"} {
		in := gt.Source(t, "testsrc2=s=96x64:d=0.04,gblur=2,format="+pixel)
		for text, tolerance := range map[string]int{"gblur=2": 1, "rotate=0.3": 1, "perspective=9:5": 1, "zoompan=z=1.3:d=1:s=70x70": 3} {
			if text == "rotate=0.3" && pixel != "gbrap" { // the native one runs, which has the range's own black
				continue
			}
			assert.LessOrEqual(t, distance(gt.Filter(t, "lavfi."+text, in).Frames[0], gt.Filter(t, text, in).Frames[0]), tolerance, "%s of %s", text, pixel)
		}
		for _, text := range []string{"zoompan=z=1.3:d=1:s=70x70", "scale=70:70:flags=spline", "scale=70:70:eval=frame"} {
			assert.EqualValues(t, 255, slices.Min(gt.Samples(gt.Filter(t, "alphaextract", gt.Filter(t, text, in)).Frames[0])), "%s of %s", text, pixel)
		}
	}
}

func TestAKeyedSubjectIsScaledWithNoGreenEdge(t *testing.T) {
	plate := gt.Source(t, "color=0x30A038:s=96x96:r=10:d=0.1,format=rgba,drawbox=24:24:48:48:0xDC8228:fill,format=yuv420p")
	assert.LessOrEqual(t, fringeOf(t, "chromakey=0x30A038:0.2,scale=42:42", plate), 2)
}

func TestAKeyedSubjectIsBlurredWithNoGreenEdge(t *testing.T) {
	plate := gt.Source(t, "color=0x30A038:s=96x96:r=10:d=0.1,format=rgba,lavfi.drawbox=24:24:48:48:0xDC8228:fill,format=yuv420p")
	for _, blur := range []string{"gblur=3", "gblur=20:3", "gblur=6:sigmaV=1", "boxblur=5", "boxblur=20:3"} {
		assert.LessOrEqual(t, fringeOf(t, "chromakey=0x30A038:0.2,"+blur, plate), 2, blur)
		assert.Greater(t, fringeOf(t, "chromakey=0x30A038:0.2,lavfi."+blur, plate), 10, blur)
	}
}

func TestALiveBlurGoesOnWeighing(t *testing.T) {
	logo := gt.Filter(t, "loop=1:1,setpts=N", orangeDisc(t, "yuva444p"))
	want := slices.Concat(gt.Filter(t, "gblur=1", logo).Hashes()[:1], gt.Filter(t, "gblur=4:2", logo).Hashes()[1:])
	onEveryRoute(t, "gblur", func(t *testing.T, config graph.Config) {
		s := start(t, gt.Job{Graph: "gblur=1", Inputs: []gt.Clip{logo}, Config: config})
		s.take(1)
		require.NoError(t, s.SetOptions("gblur", graph.Set("sigma", 4), graph.Set("steps", 2)))
		s.take(1)
		assert.Equal(t, want, s.out.Hashes())
	})
}

func TestWeighingChangesOnlyWhatShowsInPart(t *testing.T) {
	const picture = "testsrc2=s=96x64:d=0.04,format=gbrap,geq=r='r(X,Y)':g='g(X,Y)':b='b(X,Y)':a=%s,format=yuva444p"
	for pixel, without := range map[string]string{"rgba": "rgb0", "yuva420p": "yuv420p", "yuva444p10le": "yuv444p10le"} {
		for _, alpha := range []string{"255", "0", "'255*mod(X,2)'"} {
			in := gt.Filter(t, "format="+pixel, gt.Source(t, fmt.Sprintf(picture, alpha)))
			dropped := gt.Filter(t, "scale=50:70,format="+without, in)
			weighed := gt.Filter(t, "format="+without, gt.Filter(t, "scale=50:70", in))
			assert.Equal(t, len(alpha) <= 3, slices.Equal(dropped.Hashes(), weighed.Hashes()), "%s, alpha %s", pixel, alpha)
		}
	}
}

func TestNothingIsWeighedThatIsUnusedOrPremultiplied(t *testing.T) {
	logo := orangeDisc(t, "rgba")
	opaque := graph.Config{Outputs: []graph.Output{{Pixels: []frame.PixelFormat{frame.YUV420P}}}}
	for text, config := range map[string]graph.Config{
		"scale=40:40,hqdn3d,fps=10": opaque, "scale=40:40,format=yuv420p|nv12": {},
		"premultiply=inplace=1,scale=40:40": {}, "scale=40:40,unpremultiply=inplace=1": {},
	} {
		assert.NotRegexp(t, "by their alpha|goes round", gt.Job{Graph: text, Inputs: []gt.Clip{logo}, Config: config}.Run(t).Plan, text)
	}
	assert.Contains(t, gt.Job{Graph: "scale=40:40", Inputs: []gt.Clip{logo}}.Run(t).Plan, "weighs colours by their alpha")
}

// movingMatte has other alpha in each frame.
func movingMatte(t *testing.T, pixel string) gt.Clip {
	return gt.Source(t, "testsrc2=s=64x48:r=10:d=0.8,format=gbrap,geq=r='r(X,Y)':g='g(X,Y)':b='b(X,Y)':a='255*gt(X,8+4*N)*Y/47',format="+pixel)
}

func TestAlphaGoesRoundFiltersThatHaveNoFormatForIt(t *testing.T) {
	for pixel, without := range map[string]string{"yuva420p": "yuv420p", "yuva444p10le": "yuv444p10le", "rgba": ""} {
		in := movingMatte(t, pixel)
		matte := gt.Filter(t, "alphaextract", in)
		if pixel == "rgba" { // whose alpha libswscale may round as it makes planes
			matte = gt.Filter(t, "format=gbrap,alphaextract", in)
		}
		for _, chain := range []string{
			"hqdn3d", "lavfi.vignette", "hqdn3d,gradfun,signalstats", "hqdn3d=enable='mod(n,2)'", "photosensitivity=frames=3", "hqdn3d,hflip,gradfun,hflip",
			"sendcmd=c='0.3 hqdn3d luma_spatial 20',hqdn3d",
		} {
			result := gt.Job{Graph: chain, Inputs: []gt.Clip{in}}.Run(t)
			out := result.Outputs[0]
			require.Contains(t, result.Plan, "so alpha goes round it")
			assert.Equal(t, in.Milliseconds(), out.Milliseconds(), chain)
			assert.Equal(t, matte.Hashes(), gt.Filter(t, "alphaextract", out).Hashes(), "%s on %s", chain, pixel)
			if without != "" {
				want := gt.Filter(t, "format="+without+","+chain+",format="+without, in)
				assert.Equal(t, want.Hashes(), gt.Filter(t, "format="+without, out).Hashes(), "%s on %s", chain, pixel)
			}
		}
	}
}

func TestAFilterThatChangesTheMatrixKeepsAlphaAndColours(t *testing.T) {
	in := gt.Source(t, "color=0xDC8228@0.5:s=16x16:d=0.04,format=rgba,format=yuva444p")
	out := gt.Filter(t, "colormatrix=bt709:bt601", in)
	assert.InDeltaSlice(t, gt.Filter(t, "format=gbrap", in).Pixel(0, 4, 4), gt.Filter(t, "format=gbrap", out).Pixel(0, 4, 4), 2)
}

func TestAlphaNeverGoesRoundAFilterThatCanMoveIt(t *testing.T) {
	for _, pixel := range []string{"pal8", "ya8", "rgba64be", "yuva444p12le"} {
		assert.NotContains(t, gt.Job{Graph: "rotate=1,scroll=0.1", Inputs: []gt.Clip{orangeDisc(t, pixel)}}.Run(t).Plan, "goes round", pixel)
	}
}

func TestAlphaIsCaredForAfterAChangeOfSize(t *testing.T) {
	clips := []gt.Clip{gt.Filter(t, "crop=32:32", movingMatte(t, "yuva420p")), gt.Filter(t, "setpts=PTS+8", movingMatte(t, "yuva420p"))}
	for _, text := range []string{"hqdn3d", "lavfi.vignette,scale=iw/2:ih/2", "scale=48:48:flags=spline"} {
		job := gt.Job{Graph: text, Inputs: []gt.Clip{joined(clips)}, Config: anySize()}
		assert.Equal(t, eachAlone(t, job, clips).Hashes(), job.Run(t).Outputs[0].Hashes(), text)
	}
}

func TestAlphaIsCaredForIfOnlyLaterFramesHaveIt(t *testing.T) {
	clips := []gt.Clip{movingMatte(t, "yuv420p"), gt.Filter(t, "setpts=PTS+8", movingMatte(t, "yuva420p"))}
	for _, text := range []string{"hqdn3d", "fps=10,gblur"} {
		job := gt.Job{Graph: text, Inputs: []gt.Clip{joined(clips)}, Config: anySize()}
		assert.Equal(t, eachAlone(t, job, clips).Hashes(), job.RunOnBoth(t).Outputs[0].Hashes(), text)
	}
}

func TestAKeySurvivesADenoiser(t *testing.T) {
	plate := gt.Source(t, "color=0x30A038:s=96x64:r=10:d=0.3,drawbox=30:20:30:44:tan:fill,format=yuv420p")
	background := gt.Source(t, "color=blue:s=96x64:r=10:d=0.3,format=yuv420p")
	for _, keyer := range []string{"greenscreen", "chromakey=0x30A038:0.1", "colorkey=0x30A038:0.2", "lavfi.chromakey=0x30A038:0.1"} {
		out := gt.Filter(t, "[m]null[a];[t]"+keyer+",hqdn3d,scale=90:60,nlmeans=r=3:p=3[b];[a][b]overlay", background, plate)
		assert.Equal(t, background.Pixel(2, 4, 4), out.Pixel(2, 4, 4), keyer)
		assert.InDelta(t, plate.Pixel(2, 44, 40)[0], out.Pixel(2, 42, 38)[0], 3, keyer)
	}
}

func TestAlphaFollowsFiltersThatMoveThePicture(t *testing.T) {
	// The picture is white where it is opaque, so its luma and its alpha must stay alike.
	in := gt.Source(t, "nullsrc=s=64x48:r=10:d=0.6,format=yuva444p,geq='16+219*gt(X,8+4*N)':128:128:'255*gt(X,8+4*N)'")
	for _, chain := range []string{"framerate=25:flags=0", "xbr=2", "hqdn3d=0.01,framerate=4:flags=0"} {
		result := gt.Job{Graph: chain, Inputs: []gt.Clip{in}}.Run(t)
		out := result.Outputs[0]
		assert.Contains(t, result.Plan, "so alpha goes through a second one")
		require.Equal(t, gt.Filter(t, "format=yuv444p,"+chain, in).Milliseconds(), out.Milliseconds(), chain)
		for number := range out.Frames {
			for x := range out.Format.Width {
				pixel := out.Pixel(number, x, 20)
				require.InDelta(t, float64(pixel[0]-16)*255/219, pixel[3], 3, "%s, frame %d, column %d", chain, number, x)
			}
		}
	}
}

func TestAlphaThatCannotFollowIsReported(t *testing.T) {
	plate := gt.Source(t, "testsrc2=s=96x64:r=10:d=0.2,format=yuv420p")
	assert.Contains(t, gt.Job{Graph: "chromakey=red,deshake", Inputs: []gt.Clip{plate}}.Run(t).Log, "deshake discards the alpha of chromakey")
	assert.Contains(t, gt.Job{Graph: "deshake", Inputs: []gt.Clip{movingMatte(t, "rgba")}}.Run(t).Log, "deshake discards the alpha of input")
	assert.NotContains(t, gt.Job{Graph: "chromakey=red,format=yuv420p,deshake", Inputs: []gt.Clip{plate}}.Run(t).Log, "deshake discards")
	assert.False(t, gt.Filter(t, "chromakey=red,hqdn3d,format=yuv420p,gradfun", plate).Format.Pixel.HasAlpha())
}
