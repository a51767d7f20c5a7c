package filters_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// noise has no two rows or columns alike in any plane, and pixels that are not square.
func noise(t *testing.T, size, pixel string) gt.Clip {
	return gt.Source(t, fmt.Sprintf("color=gray:s=128x96:r=10:d=0.3,format=yuva444p,noise=alls=100:allf=t,scale=%s,format=%s,setsar=4/3", size, pixel))
}

// run returns the output and the plan of a graph, having checked that both devices agree on it.
func run(t *testing.T, text string, inputs ...gt.Clip) (gt.Clip, string) {
	t.Helper()
	result := gt.Job{Graph: text, Inputs: inputs}.RunOnBoth(t)
	return result.Outputs[0], result.Plan
}

func requireLibavfiltersFrames(t *testing.T, text string, in gt.Clip) {
	t.Helper()
	got, plan := run(t, text, in)
	require.NotContains(t, plan, "libavfilter")
	// Not every version's filters take interleaved chroma.
	software := strings.NewReplacer("nv12", "yuv420p", "p010le", "yuv420p10le").Replace(string(in.Format.Pixel))
	theirs := gt.Job{Graph: fmt.Sprintf("format=%s,lavfi.%s", software, text), Inputs: []gt.Clip{in}}.Run(t).Outputs[0]
	ours := gt.Job{Graph: "format=" + software, Inputs: []gt.Clip{got}}.Run(t).Outputs[0]
	require.Equal(t, theirs.Hashes(), ours.Hashes(), "%s of %v", text, in.Format)
	require.Equal(t, theirs.Milliseconds(), ours.Milliseconds(), text)
	require.Equal(t, shapeOf(theirs), shapeOf(ours), text)
}

func shapeOf(c gt.Clip) string {
	planned, given := c.Format, c.Frames[0].Format()
	return fmt.Sprintf("%dx%d %v, %dx%d %v", planned.Width, planned.Height, planned.Aspect, given.Width, given.Height, given.Aspect)
}

func TestGeometryGivesLibavfiltersBytesInEveryFormat(t *testing.T) {
	for _, pixel := range []string{"yuv420p", "nv12", "yuva420p", "yuvj422p", "yuva444p12le", "p010le", "bgra", "0rgb"} {
		for _, size := range []string{"96x64", "75x41"} {
			in := noise(t, size, pixel)
			texts := []string{"crop=50:30:7:5", "hflip", "vflip"}
			if pixel != "yuvj422p" {
				texts = append(texts, "transpose=clock")
			}
			// FFmpeg's colours are a little off in deep and in full-range YUV.
			if pixel == "yuvj422p" {
				texts = append(texts, "pad=140:90:18:7")
			} else if in.Format.Pixel.Depth() == 8 {
				texts = append(texts, "pad=140:90:18:7:0x2080C0@0.5")
			}
			for _, text := range texts {
				requireLibavfiltersFrames(t, text, in)
			}
		}
	}
}

func TestGeometryReadsOptionsAsLibavfilterDoes(t *testing.T) {
	in := noise(t, "96x64", "yuv420p")
	for _, text := range []string{
		"crop", "crop=ih", "crop=out_w=oh*a:out_h=33.5", "crop=41:27:3:9:exact=1", "crop=iw/2:ih/3:keep_aspect=1",
		"crop=32:32:n*22:t*70", "crop=32:32:-9:900", "crop=32:32:y*2:10", "crop=32:32:'if(n,0/0,20)'", "crop=dar*20:sar*hsub*9",
		"pad", "pad=0:80", "pad=width=oh*2:height=71.9:x=y:y=5", "pad=128:128:-1:-1:white", "pad=100:70:90:90",
		"pad=x=(ow-iw)/2:y=(oh-ih)/2:aspect=1", "pad=aspect=3.5:x=ow-iw",
		"transpose", "transpose=1", "transpose=cclock", "transpose=clock_flip", "transpose=1:landscape", "transpose=2:portrait",
		"hflip=enable=eq(n\\,1)", "vflip=enable=gt(t\\,0.15)",
	} {
		requireLibavfiltersFrames(t, text, in)
	}
}

func TestScaleGivesLibavfiltersSizeAndAspect(t *testing.T) {
	in := noise(t, "90x160", "yuv420p")
	for _, options := range []string{
		"iw:ih", "64:48", "64x48", "s=qcif", "h=50", "0:50", "-1:75", "-2:75", "45:-8", "-1:-1", "iw/2.3:ow", "oh*dar:40", "width=40-8:height=8*ovsub",
		"72:72:force_original_aspect_ratio=decrease", "72:72:force_original_aspect_ratio=increase:force_divisible_by=10",
		"128:72:force_original_aspect_ratio=decrease:force_divisible_by=6", "64:48:lanczos+accurate_rnd",
	} {
		ours, plan := run(t, "scale="+options, in)
		theirs, _ := run(t, "lavfi.scale="+options, in)
		assert.NotContains(t, plan, "libavfilter")
		assert.Equal(t, shapeOf(theirs), shapeOf(ours), options)
	}
}

func TestImpossibleGeometryIsExplained(t *testing.T) {
	in := noise(t, "96x64", "yuv420p")
	for text, want := range map[string]string{
		"crop=200:10":           "crop: cannot cut 200x10 out of 96x64",
		"crop=1:1":              "crop: cannot cut 0x0 out of 96x64",
		"crop=oh:ow":            "the size comes to NaNxNaN",
		"pad=50:80":             "pad: 96x64 does not fit at 0,0 in 50x80",
		"pad=-200:-200":         "does not fit",
		"pad=1e6:1e6":           "a picture of 1000000x1000000 is too large",
		"pad=aspect=wide":       `"wide" is not a ratio`,
		"scale=1e6:1e6":         "a picture of 1000000x1000000 is too large",
		"scale=1e12:2":          "the size comes to 1e+12x2",
		"scale=-1000:2":         "no picture can be 0x2",
		"scale=iw/2:hi":         "the variables are",
		"scale=s=big":           `"big" is not a size`,
		"scale=8:8:flags=cubic": `"cubic" is not one of bicubic`,
		"transpose=clok":        `did you mean "clock"`,
	} {
		_, err := gt.Job{Graph: text, Inputs: []gt.Clip{in}}.Try(t)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestWhenLibavfiltersGeometryRunsInstead(t *testing.T) {
	for _, c := range []struct{ pixel, text, run string }{
		{"rgb24", "crop=32:32,hflip", "crop, hflip"},
		{"gray", "scale=32:32", "scale"},
		{"yuv422p", "transpose", "transpose"},
		{"bgra", "scale=out_color_matrix=bt601,format=yuv420p", "scale, format"},
		{"yuv420p", "scale=32:32:flags=neighbor", "scale"},
		{"yuv420p", "sws_flags=neighbor;scale=32:32", "scale"},
		{"yuv420p", "scale=32+2*n:32:eval=frame,pad=64:64:eval=frame", "scale, pad"},
		{"yuv420p", "scale=32:32,setsar=1,format=bgra", "scale, setsar, format"},
		{"yuv420p", "fps=5,scale=32:32,split[a][b];[a]palettegen[p];[b][p]paletteuse", "scale"},
		{"yuv420p", "lavfi.negate,scale=32:32,vflip,lavfi.boxblur", "negate, scale, vflip, boxblur"},
		{"yuv420p", "sendcmd=c='0.1 crop x 8',crop=32:32", "sendcmd, crop"},
		{"yuv420p", "lavfi.negate,scale=32:32", "negate"},
		{"yuv420p", "fps=5,crop=32:32,scale=16:16", "fps"},
	} {
		_, plan := run(t, c.text, noise(t, "96x64", c.pixel))
		assert.Contains(t, plan, " "+c.run+" (libavfilter)", c.text)
	}
}

func TestALoopedPictureIsScaledOnce(t *testing.T) {
	still := noise(t, "96x64", "yuv420p").AsStill(true)
	result := gt.Job{Graph: "scale=32:32,hflip", Inputs: []gt.Clip{still}, Limit: 3}.Run(t)
	frames := result.Outputs[0].Frames
	assert.Equal(t, frames[0].Plane(0).Address, frames[2].Plane(0).Address)
	panned := gt.Job{Graph: "crop=32:32:n*8", Inputs: []gt.Clip{still}, Limit: 3}.Run(t).Outputs[0].Hashes()
	assert.NotEqual(t, panned[0], panned[2])
}

func TestViewsOnTheHostReachTheGPU(t *testing.T) {
	const text = "crop=50:30:6:4,vflip"
	in := noise(t, "96x64", "yuv420p")
	device := gt.Device(t, hwctx.CUDA)
	config := graph.Config{Device: device, Placement: graph.OnCPU, Outputs: []graph.Output{{Memory: frame.CUDA}}}
	uploaded := gt.Job{Graph: text, Inputs: []gt.Clip{in}, Config: config}.Run(t).Outputs[0]
	back := gt.Job{Graph: "null", Inputs: []gt.Clip{uploaded}, Config: graph.Config{Device: device}}.Run(t).Outputs[0]
	assert.Equal(t, gt.Filter(t, text, in).Hashes(), back.Hashes())
}

func TestPadUsesThePicturesMatrixRangeAndDepth(t *testing.T) {
	for tags, want := range map[string][]int{
		"colorspace=bt709":            {63, 102, 240},
		"colorspace=bt470bg:range=pc": {76, 85, 255},
	} {
		in := gt.Source(t, "color=s=4x4:d=0.04,format=yuv420p,setparams="+tags)
		assert.Equal(t, want, gt.Filter(t, "pad=8:8:color=red", in).Pixel(0, 7, 7), tags)
	}
	deep := gt.Filter(t, "pad=4:2:2", gt.Source(t, "color=white:s=2x2:d=0.04,format=p010le")).Frames[0]
	assert.Equal(t, []byte{0, 64 >> 2, 0, 64 >> 2}, deep.Plane(0).Row(0)[:4])
	assert.Equal(t, []byte{0, 512 >> 2, 0, 512 >> 2}, deep.Plane(1).Row(0)[:4])
}
