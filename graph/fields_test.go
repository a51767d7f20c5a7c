package graph_test

import (
	"encoding/binary"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

const deinterlaced = "bwdif=send_frame:deint=interlaced"

// broadcast has a frame for each letter: p is progressive, and t and b are interlaced with that field first.
func broadcast(t *testing.T, pixel, orders string) gt.Clip {
	clip := gt.Source(t, fmt.Sprintf("testsrc2=s=64x48:r=20,tinterlace=interleave_top,trim=end_frame=%d,lavfi.format=%s", len(orders), pixel))
	for i, f := range clip.Frames {
		f.SetFieldOrder(frame.FieldOrder(strings.IndexByte("ptb", orders[i])))
	}
	clip.Interlaced = orders[0] != 'p'
	return clip
}

// twoFields has flat fields of different colours, so that any blend of them shows.
func twoFields(t *testing.T, size, pixel string) gt.Clip {
	clip := gt.Source(t, fmt.Sprintf("color=s=%s:r=10:d=0.2,format=%s,geq='40+160*mod(Y,2)':'60+100*mod(Y,2)':128,setfield=bff", size, pixel))
	clip.Interlaced = true
	return clip
}

func ordersOf(clip gt.Clip) (orders string) {
	for _, f := range clip.Frames {
		orders += string("ptb"[f.FieldOrder()])
	}
	return orders
}

func requireSameFrames(t *testing.T, want, got gt.Clip, what string) {
	t.Helper()
	require.Equal(t, want.Hashes(), got.Hashes(), what)
	require.Equal(t, want.Milliseconds(), got.Milliseconds(), what)
	require.Equal(t, ordersOf(want), ordersOf(got), what)
}

// requireFieldsApart checks the middle of a picture that comes from twoFields.
func requireFieldsApart(t *testing.T, clip gt.Clip, number int, what string) {
	t.Helper()
	require.Greater(t, len(clip.Frames), number, what)
	f := clip.Frames[number]
	require.Equal(t, frame.BottomFieldFirst, f.FieldOrder(), what)
	for index, values := range [][]byte{{40, 200}, {60, 160}} {
		plane := f.Plane(index)
		for y := plane.Rows / 3; y < plane.Rows*2/3; y++ {
			require.InDelta(t, values[y%2], plane.Row(y)[plane.RowBytes/2], 1, "%s: plane %d, row %d", what, index, y)
		}
	}
}

func TestInterlacedFramesAreDeinterlacedBeforeTheyAreScaledOrTurned(t *testing.T) {
	for _, orders := range []string{"ttpbb", "ppttp"} {
		in := broadcast(t, "yuv420p", orders)
		for _, text := range []string{
			"scale=64:32", "transpose", "rotate=0.3", "lavfi.scale=32:24", "negate,scale=32:24,avgblur", "hqdn3d,scale=48:36",
			"fps=10,scale=32:24", "tblend=average,transpose", "color=s=8x8:r=10:d=0.5[logo];[in][logo]overlay,scale=32:24",
			"scale=64:32+0*n:eval=frame",
		} {
			what := text + " of " + orders
			got := gt.Job{Graph: text, Inputs: []gt.Clip{in}}.RunOnBoth(t)
			whole := gt.Filter(t, deinterlaced+",settb=1/10", in)
			requireSameFrames(t, gt.Filter(t, text, whole), got.Outputs[0], what)
			assert.NotContains(t, ordersOf(got.Outputs[0]), "t", what)
			assert.Equal(t, 1, strings.Count(got.Log, "are deinterlaced"), what)
			assert.Equal(t, in.Interlaced, strings.Contains(got.Plan, "would blend the two fields"), what)
		}
	}
}

func TestOtherFormatsAreDeinterlacedToo(t *testing.T) {
	for _, orders := range []string{"bbb", "pbb"} {
		in := broadcast(t, "yuv411p", orders)
		requireSameFrames(t, gt.Filter(t, deinterlaced+",scale=32:32", in), gt.Filter(t, "scale=32:32", in), orders)
	}
}

func TestFlagsThatTheGraphSetsAreHeeded(t *testing.T) {
	in := broadcast(t, "yuv420p", "ppp")
	for _, flagging := range []string{"setfield=bff", "setparams=field_mode=tff"} {
		requireSameFrames(t, gt.Filter(t, flagging+","+deinterlaced+",scale=32:32", in), gt.Filter(t, flagging+",scale=32:32", in), flagging)
	}
}

func TestWhatMoviePlaysIsDeinterlacedLikeAnInput(t *testing.T) {
	const video = "-f lavfi -i testsrc2=s=64x48:r=50:d=0.24,tinterlace=interleave_top"
	film := testmedia.Make(t, "film.ts", video+" -f lavfi -i sine=d=0.24 -flags +ildct -c:v mpeg2video -c:a ac3")
	late := testmedia.Make(t, "late.m2v", video+",setfield=prog")
	start, err := os.ReadFile(late)
	require.NoError(t, err)
	rest, err := os.ReadFile(testmedia.Make(t, "rest.m2v", video+" -flags +ildct"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(late, append(start, rest...), 0o600))

	for _, movie := range []string{
		"movie=" + graph.Quote(film), "movie=" + graph.Quote(late), "movie=" + graph.Quote(film) + ":s=da+dv[a][v];[a]anullsink;[v]null",
	} {
		whole := gt.Source(t, movie+","+deinterlaced)
		for _, text := range []string{"scale=32:24", "negate,scale=32:24,avgblur", "lavfi.scale=32:24", "negate,rotate=0.3", "tblend=average,lavfi.scale=32:24"} {
			got := gt.Job{Graph: movie + "," + text}.RunOnBoth(t).Outputs[0]
			require.Equal(t, gt.Filter(t, text, whole).Hashes(), got.Hashes(), "%s,%s", movie, text)
		}
	}
	commanded := gt.Source(t, "movie="+graph.Quote(film)+",sendcmd=c='9 hue h 1',scale=32:24,hue")
	assert.Equal(t, strings.Repeat("p", 6), ordersOf(commanded))
}

func TestAPNGThatMoviePlaysHasNoFields(t *testing.T) {
	var hashes [][]string
	for _, options := range []string{"", "-flags +ildct"} {
		png := testmedia.Make(t, "logo.png", "-f lavfi -i testsrc=s=64x48 -frames:v 1 "+options)
		hashes = append(hashes, gt.Source(t, "movie="+graph.Quote(png)+",scale=32:24").Hashes())
	}
	assert.Equal(t, hashes[0], hashes[1])
}

func TestAnInputIsDeinterlacedBeforeItIsTurnedUpright(t *testing.T) {
	for degrees, turn := range map[int]string{90: "transpose=clock", 180: "hflip,vflip"} {
		for _, orders := range []string{"ttt", "ptt"} {
			in := broadcast(t, "yuv420p", orders)
			want := gt.Filter(t, deinterlaced+","+turn, in)
			in.Orientation.Degrees = degrees
			for _, f := range in.Frames {
				f.SetOrientation(in.Orientation)
			}
			requireSameFrames(t, want, gt.Filter(t, "null", in), turn+" of "+orders)
			assert.NotContains(t, gt.Job{Graph: "setfield=prog", Inputs: []gt.Clip{in}}.Run(t).Log, "deinterlaced")
		}
	}
}

func TestWhatLeavesFieldsToTheUser(t *testing.T) {
	for _, orders := range []string{"tttt", "pptt"} {
		in := broadcast(t, "yuv420p", orders)
		for _, text := range []string{
			"null", "scale=32:48", "hflip,crop=32:32,pad=48:48", "transpose=passthrough=landscape", "yadif,scale=32:32", "scale=32:32,yadif",
			"transpose,bwdif", "setfield=prog,scale=32:32", "scale=32:32,setfield=prog", "scale=32:32:interl=0", "scale=32:32:interl=1",
			"separatefields,scale=32:16,weave", "fieldmatch,scale=32:32", "fieldorder=bff,scale=32:32",
		} {
			result := gt.Job{Graph: text, Inputs: []gt.Clip{in}}.Run(t)
			assert.NotContains(t, result.Plan+result.Log, "deinterlaced", "%s of %s", text, orders)
		}
	}
}

func TestOnlyTheBranchThatIsScaledIsDeinterlaced(t *testing.T) {
	for _, orders := range []string{"ttt", "ptt"} {
		in := broadcast(t, "yuv420p", orders)
		outputs := gt.Job{Graph: "split[whole][b];[b]scale=32:32[small]", Inputs: []gt.Clip{in}}.RunOnBoth(t).Outputs
		requireSameFrames(t, in, outputs[0], orders)
		requireSameFrames(t, gt.Filter(t, deinterlaced+",scale=32:32", in), outputs[1], orders)
	}
}

func TestAScaleKeepsFieldsApartWhereTheyAreNeeded(t *testing.T) {
	in := twoFields(t, "64x48", "yuv420p")
	for text, interlacedOutput := range map[string]bool{
		"scale=32:32": true, "scale=64:100:lanczos": true, "scale=64:36:area,scale=20:24:bilinear": true, "lavfi.scale=32:32": true,
		"scale=32:32:interl=1": false, "scale=32:32:interl=-1": false, "scale=32:32,il": false, "scale=64:40:interl=1,scale=32:32": false,
	} {
		for _, in.Interlaced = range []bool{true, false} {
			config := graph.Config{Outputs: []graph.Output{{Interlaced: interlacedOutput}}}
			result := gt.Job{Graph: text, Inputs: []gt.Clip{in}, Config: config}.RunOnBoth(t)
			requireFieldsApart(t, result.Outputs[0], 0, text)
			if strings.HasPrefix(text, "scale") {
				assert.NotContains(t, result.Plan, "scale (libavfilter)", text)
			}
		}
	}
}

func TestFieldsAreKeptApartInPicturesWithAlpha(t *testing.T) {
	in := gt.Filter(t, "format=yuva420p,lut=a=128", twoFields(t, "64x48", "yuv420p"))
	config := graph.Config{Outputs: []graph.Output{{Interlaced: true}}}
	requireFieldsApart(t, gt.Job{Graph: "scale=32:32", Inputs: []gt.Clip{in}, Config: config}.RunOnBoth(t).Outputs[0], 0, "yuva420p")
}

func TestScaledFieldsLieWhereTheyDoInTheWholePicture(t *testing.T) {
	ramp := gt.Source(t, "color=s=16x96:d=0.04,format=yuv444p,geq=20+2*Y:128:128")
	for _, height := range []int{41, 64, 200} {
		whole, apart := gt.Filter(t, fmt.Sprintf("scale=16:%d", height), ramp), gt.Filter(t, fmt.Sprintf("scale=16:%d:interl=1", height), ramp)
		for y := height / 8; y < height*7/8; y++ {
			require.InDelta(t, whole.Pixel(0, 8, y)[0], apart.Pixel(0, 8, y)[0], 1, "row %d of %d", y, height)
		}
	}
}

func TestProgressiveFramesAreScaledWholeForAnInterlacedOutput(t *testing.T) {
	in := broadcast(t, "yuv420p", "pp")
	got := gt.Job{Graph: "scale=32:32", Inputs: []gt.Clip{in}, Config: graph.Config{Outputs: []graph.Output{{Interlaced: true}}}}.Run(t)
	requireSameFrames(t, gt.Filter(t, "scale=32:32", in), got.Outputs[0], "")
}

func TestChromaKeepsToItsFieldWhenItIsSubsampled(t *testing.T) {
	requireFieldsApart(t, gt.Filter(t, "format=yuv420p", twoFields(t, "64x48", "yuv422p")), 0, "4:2:2 to 4:2:0")
}

func TestAnInterlacedStreamThatChangesSizeIsFittedWithoutGhosts(t *testing.T) {
	small, large := twoFields(t, "64x36", "yuv420p"), twoFields(t, "128x50", "yuv420p")
	for _, f := range large.Frames {
		f.SetPTS(f.PTS() + 2)
	}
	in := small.Then(large)
	for _, text := range []string{"null", "scale=32:24"} {
		kept := gt.Job{Graph: text, Inputs: []gt.Clip{in}, Config: graph.Config{Outputs: []graph.Output{{Interlaced: true}}}}.RunOnBoth(t)
		requireFieldsApart(t, kept.Outputs[0], 3, text)
		whole := gt.Filter(t, text, in)
		assert.Equal(t, []int{0, 100, 200, 300}, whole.Milliseconds(), text)
		assert.Equal(t, "pp", ordersOf(whole)[2:], text)
		assert.Equal(t, []int{200, 160, 128}, whole.Pixel(2, 16, 14), text)
	}
}

func TestOnlyInterlacedFramesWaitForTheNext(t *testing.T) {
	in := broadcast(t, "yuv420p", "pptpp")
	for limit, sent := range map[int]int{1: 1, 2: 2, 3: 4, 5: 5} {
		assert.Equal(t, []int{sent}, gt.Job{Graph: "scale=32:32", Inputs: []gt.Clip{in}, Limit: limit}.Run(t).Sent, "for %d frames", limit)
	}
}

func TestInterlacedFramesStayOnTheGPU(t *testing.T) {
	config := graph.Config{Device: gt.Device(t, hwctx.CUDA), Outputs: []graph.Output{{Memory: frame.CUDA}}}
	in := gt.Job{Graph: "null", Inputs: []gt.Clip{broadcast(t, "nv12", "ttt")}, Config: config}.Run(t).Outputs[0]
	in.SoftwarePixel, in.Interlaced = "yuv420p", true
	for _, text := range []string{"scale=32:32", "yadif_cuda=1,scale_cuda=32:32", "scale=32:32,bwdif_cuda"} {
		result := gt.Job{Graph: text, Inputs: []gt.Clip{in}, Config: config}.Run(t)
		assert.NotContains(t, result.Plan, "cpu", text)
		assert.NotContains(t, ordersOf(result.Outputs[0]), "t", text)
	}
}

func TestGeometryFlagsFieldsAsLibavfilterDoes(t *testing.T) {
	in := broadcast(t, "yuv422p", "tb")
	for _, text := range []string{"vflip", "hflip", "crop=32:32:0:1", "pad=64:52:0:1"} {
		requireSameFrames(t, gt.Filter(t, "lavfi."+text, in), gt.Filter(t, text, in), text)
	}
}

func TestAProgressiveBranchIsDeinterlacedBehindAScaleThatKeepsFields(t *testing.T) {
	config := graph.Config{Outputs: []graph.Output{{Interlaced: true}, {}}}
	for _, orders := range []string{"ttt", "ptt"} {
		in := broadcast(t, "yuv420p", orders)
		apart := gt.Filter(t, "scale=32:32:interl=-1", in)
		for _, text := range []string{"scale=32:32,split[x][y]", "scale=32:32,hflip,split[a][b];[a]hflip[x];[b]hflip[y]"} {
			outputs := gt.Job{Graph: text, Inputs: []gt.Clip{in}, Config: config}.RunOnBoth(t).Outputs
			requireSameFrames(t, apart, outputs[0], text+" of "+orders)
			requireSameFrames(t, gt.Filter(t, deinterlaced, apart), outputs[1], text+" of "+orders)
		}
	}
}

// turningInterlaced makes the first frame progressive, so that the plan does not foresee the flags of the second.
func turningInterlaced(clip gt.Clip) gt.Clip {
	clip.Frames[0].SetFieldOrder(frame.Progressive)
	clip.Interlaced = false
	return clip
}

func TestChromaKeepsToItsFieldInEveryConversion(t *testing.T) {
	for _, size := range []string{"64x48", "64x54"} {
		clip := func() gt.Clip { return gt.Filter(t, "lutyuv=y=128:u=val/2+70", twoFields(t, size, "yuv420p")) } // colours that RGB has too
		flagged, late := clip(), turningInterlaced(clip())
		flagged.Interlaced = true
		for _, text := range []string{
			"format=yuv411p", "format=yuv411p,format=nv12", "format=uyvy422,format=yuv420p10le", "format=gbrp,format=yuv444p", "format=bgr0,format=yuv420p",
			"format=rgb48le,format=yuvj420p,format=yuv420p", "lavfi.hflip,drawbox=w=2:h=2,format=yuv422p", "fieldorder=bff,format=yuv422p",
			"fieldorder=bff,lavfi.format=yuv420p,drawbox=w=2:h=2", "lavfi.scale=32:ih,format=yuv444p", "colorchannelmixer,format=yuv420p",
		} {
			for _, in := range []gt.Clip{flagged, late} {
				if !in.Interlaced && strings.HasPrefix(text, "fieldorder") {
					continue // it cannot be opened again
				}
				got := gt.Filter(t, text, in).Frames[1]
				plane, step := got.Plane(1), got.Format().Pixel.Depth()-8
				for y := plane.Rows / 6; y < plane.Rows*5/6; y++ {
					sample := int(plane.Row(y)[0])
					if step > 0 {
						sample = int(binary.LittleEndian.Uint16(plane.Row(y)[8:]) >> step)
					}
					require.InDelta(t, 100+50*(y%2), sample, 2, "%s at %s, flagged at first %v: row %d", text, size, in.Interlaced, y)
				}
			}
		}
	}
}

func TestEachFieldChangesItsColoursByItsOwnChroma(t *testing.T) {
	const sd, hlg = "setparams=colorspace=smpte170m", "format=yuv420p10le,setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc=arib-std-b67"
	for tags, text := range map[string]string{sd: "colorconv=matrix=bt709:format=yuv420p", hlg: "format=yuv420p"} {
		in := gt.Filter(t, tags, twoFields(t, "64x48", "yuv420p"))
		in.Interlaced = true
		got := gt.Filter(t, text, in)
		for field, name := range []string{"top", "bottom"} {
			want := gt.Filter(t, text, gt.Filter(t, "field="+name, in)).Pixel(0, 8, 8)[0]
			for y := 20 + field; y < 28; y += 2 {
				require.InDelta(t, want, got.Pixel(0, 8, y)[0], 1, "%s: row %d", text, y)
			}
		}
	}
}

func TestCropAndPadLeaveEachFieldItsChroma(t *testing.T) {
	for _, in := range []gt.Clip{twoFields(t, "64x48", "yuv420p"), turningInterlaced(twoFields(t, "64x48", "yuv420p"))} {
		for _, text := range []string{
			"pad=64:60:-1:-1", "crop=32:32:0:6", "drawbox=w=2:h=2,pad=64:52:0:2", "drawbox=w=2:h=2,crop=32:32:0:2", "pad=64:60:-1:-1:eval=frame",
			"format=yuv420p16le,crop=32:36,format=yuv420p", "format=yuv420p16le,pad=64:52:0:2,format=yuv420p", "format=yuv420p16le,crop=32:42:0:99,format=yuv420p",
		} {
			requireFieldsApart(t, gt.Job{Graph: text, Inputs: []gt.Clip{in}}.RunOnBoth(t).Outputs[0], 1, text)
		}
	}
	requireFieldsApart(t, gt.Filter(t, "sendcmd=c='9 crop x 1',crop=32:32:0:6", twoFields(t, "64x48", "yuv420p")), 1, "with commands")
}

func TestLibavfiltersCropAndPadChooseTheNativeRow(t *testing.T) {
	for _, pixel := range []string{"yuv420p", "yuv422p"} {
		in := broadcast(t, pixel, "tt")
		for _, text := range []string{"crop=32:36", "crop=32:32:0:7", "crop=32:32:0:-3", "crop=32:32:0:6:exact=1", "pad=64:60:0:7", "pad=64:60:0:13", "pad=64:60"} {
			requireSameFrames(t, gt.Filter(t, text, in), gt.Filter(t, "sendcmd=c='9 hue h 1',"+text, in), text+" of "+pixel)
		}
	}
}
