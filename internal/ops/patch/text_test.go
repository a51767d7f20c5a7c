package patch_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var pixels = []frame.PixelFormat{"yuv420p", "yuv422p10le", "yuvj420p", "yuv444p", "yuva420p", "yuv420p10le", "yuv422p"}

func file(t *testing.T, name, contents string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(contents), 0o600))
	return path
}

func grey(t *testing.T, pixel frame.PixelFormat, frames int) gt.Clip {
	return gt.Source(t, fmt.Sprintf("color=gray:s=160x48:r=10,trim=end_frame=%d,format=%s", frames, pixel))
}

func TestTextIsLikeFFmpegs(t *testing.T) {
	random := rand.New(rand.NewPCG(14, 2))
	texts := []string{
		"text=Everyday graphs:x=(w-tw)/2:y=h-2*th", `text='%{pts\:hms} %{n}':x=-7:y=h-th/2`, `timecode='01\:02\:03\:08':r=10:x=w-tw+9:y=5`,
		"textfile=" + file(t, "credits.txt", "One\nTwo, gently\n\nThree") + ":x=40*hsub:y=h/2-t*170", "text=Soon:alpha=t*3:enable=gte(n\\,1)",
		`text=Red:x=9:y=9:fontcolor_expr='0x%{eif\:250-n*60\:x\:2}2040'`, "text=Bounds:x=w:y=h:fix_bounds=1:start_number=4",
	}
	for seed := range gt.Seeds(len(texts)) {
		pixel := pixels[(seed+seed/len(texts))%len(pixels)]
		color := func() string {
			if pixel.HasAlpha() { // whose alpha FFmpeg would square
				return fmt.Sprintf("0x%06X", random.IntN(1<<24))
			}
			return fmt.Sprintf("0x%06X@%.1f", random.IntN(1<<24), min(1, 0.3+random.Float64()))
		}
		text := texts[seed%len(texts)]
		if pixel.HasAlpha() && seed%len(texts) == 4 {
			text = texts[0]
		}
		text = fmt.Sprintf("@drawtext=%s:fontsize=%d:fontcolor=%s:borderw=%d:bordercolor=%s:shadowx=%d:shadowcolor=%s:box=%d:boxborderw=5:boxcolor=%s",
			text, 12+random.IntN(40), color(), random.IntN(4), color(), random.IntN(3)*2, color(), random.IntN(2), color())
		gt.BesideFFmpeg(t, text, gt.Pictures(t, seed, pixel, 300+random.IntN(40), 170+random.IntN(20), 4))
	}
}

// changes marks the frames that differ from the one before.
func changes(clip gt.Clip) (changed []bool) {
	hashes := clip.Hashes()
	for i := 1; i < len(hashes); i++ {
		changed = append(changed, hashes[i] != hashes[i-1])
	}
	return changed
}

func TestTextChangesWhenFFmpegsDoes(t *testing.T) {
	clip := grey(t, frame.YUV420P, 4)
	for _, options := range []string{
		"text=a", "text=a:x=n", "text=a:x='st(0,ld(0)+1)'", "text=a:y=if(isnan(y)\\,0\\,y+1)", "text=a:fontsize=10+t*20", "text=%{n}",
		"text=%{n}:expansion=none", "textfile=" + file(t, "n.txt", "%{n}"), `text=%{metadata\\:k}`, "text=a:enable=eq(n\\,2)",
	} {
		const before = "metadata=add:k:v:enable=eq(n\\,1),"
		want := gt.Job{Graph: before + "lavfi.drawtext=" + options, Inputs: []gt.Clip{clip}}.Run(t).Outputs[0]
		assert.Equal(t, changes(want), changes(gt.Job{Graph: before + "drawtext=" + options, Inputs: []gt.Clip{clip}}.Run(t).Outputs[0]), options)
	}
}

func TestFramesAreCountedWhileTextIsSwitchedOff(t *testing.T) {
	clip := grey(t, frame.YUV420P, 5)
	for _, text := range []string{"drawtext=text=%{n}", `drawtext=timecode='00\:00\:00\:00':r=10`} {
		always, late := gt.Filter(t, text, clip).Hashes(), gt.Filter(t, text+":enable=gte(n\\,3)", clip).Hashes()
		assert.Equal(t, slices.Concat(clip.Hashes()[:3], always[3:]), late, text)
	}
}

func TestTheLayersOfTextAgreeOnRandomNumbers(t *testing.T) {
	const text = "drawtext=text=H:x=rand(8\\,130):y=rand(8\\,20):fontcolor=white:box=1:boxborderw=4:boxcolor=black"
	for _, f := range (gt.Job{Graph: text, Inputs: []gt.Clip{grey(t, frame.YUV444P, 6)}}).Run(t).Outputs[0].Frames {
		luma, letters := f.Plane(0), 0
		for y := range luma.Rows {
			if x := slices.IndexFunc(luma.Row(y), func(value byte) bool { return value > 150 }); x >= 0 {
				letters++
				require.EqualValues(t, 16, luma.Row(y)[x-3], "the letter lies in its box")
			}
		}
		require.NotZero(t, letters)
	}
}

func TestColorsHaveThePicturesMatrixAndRangeAndCoverAlphaOnce(t *testing.T) {
	const box = "drawtext=text=.:x=20:y=20:box=1:boxborderw=20:boxcolor="
	for text, want := range map[string][]int{
		"format=yuv420p,setparams=colorspace=bt709," + box + "red": {63, 102, 240},
		"format=yuv420p,setparams=range=pc," + box + "white":       {255, 128, 128},
		"format=yuva420p," + box + "black@0.5":                     {71, 128, 128, 255},
		"format=yuva420p,lutyuv=y=16:a=0," + box + "black@0.5":     {16, 128, 128, 127},
	} {
		assert.InDeltaSlice(t, want, gt.Filter(t, text, grey(t, frame.YUV420P, 1)).Pixel(0, 8, 8), 0.5, text)
	}
}

func TestLayoutsAndDrawingInPlaceGiveTheSameSamples(t *testing.T) {
	const text = "drawtext=text=Wg%{n}:fontsize=30:x=-3:y=-3:fontcolor=orange:borderw=2:bordercolor=navy@0.7"
	for planar, interleaved := range map[frame.PixelFormat]frame.PixelFormat{frame.YUV420P: frame.NV12, frame.YUV420P10: frame.P010} {
		for _, size := range []string{"37:21", "1:1"} {
			clip := gt.Source(t, fmt.Sprintf("testsrc2=s=64x32:r=10:d=0.2,lavfi.scale=%s,format=%s", size, planar))
			before := clip.Hashes()
			want := gt.Filter(t, text, clip).Hashes()
			assert.Equal(t, want, gt.Filter(t, fmt.Sprintf("format=%s,%s,format=%s", interleaved, text, planar), clip).Hashes(), size)
			assert.Equal(t, before, clip.Hashes(), "the caller's frames are not drawn on")
		}
	}
}

func TestLibavfilterDrawsOnThePicturesWhereItMust(t *testing.T) {
	clip := grey(t, frame.YUV420P, 2)
	for _, text := range []string{
		"format=rgb24,%sdrawtext=text=a", "sendcmd=c='0.1 drawtext reinit text=b',%sdrawtext=text=a",
		"[in][back]feedback=0:0:16:16[out][loop];[loop]%sdrawtext=text=a[back];[out]null",
	} {
		run := func(prefix string) []string {
			return gt.Job{Graph: fmt.Sprintf(text, prefix), Inputs: []gt.Clip{clip}}.Run(t).Outputs[0].Hashes()
		}
		assert.Equal(t, run("lavfi."), run(""), text)
	}
}

func TestAWrongExpressionIsAnErrorInTheGraph(t *testing.T) {
	_, err := gt.Job{Graph: "hflip,drawtext=text=a:x=wide", Inputs: []gt.Clip{grey(t, frame.YUV420P, 1)}}.Try(t)
	require.ErrorAs(t, err, new(*graph.Error))
	assert.ErrorContains(t, err, "wide")
	assert.NotContains(t, err.Error(), "drawtext: drawtext")
}

func TestTextIsLaidOutAgainWhenTheSizeChanges(t *testing.T) {
	small, large := grey(t, frame.YUV420P, 2), gt.Source(t, "color=gray:s=320x96:r=10:d=0.4,trim=start_frame=2,format=yuv420p")
	config := graph.Config{Outputs: []graph.Output{{AnySize: true}}}
	for _, text := range []string{"drawtext=text=a:x=w/2:fontsize=h/2:enable=lt(n\\,3)", "ass=" + script(t, "", "Hello")} {
		got := gt.Job{Graph: text, Inputs: []gt.Clip{small.Then(large)}, Config: config}.RunOnBoth(t).Outputs[0].Hashes()
		want := gt.Filter(t, text, gt.Source(t, "color=gray:s=320x96:r=10:d=0.4,format=yuv420p")).Hashes()
		assert.Equal(t, want[2:], got[2:], text)
	}
}
