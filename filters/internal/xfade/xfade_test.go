package xfade_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/filters/internal/xfade"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var transitions = xfade.Definition().New().Options()[0].Choices

// pictures enlarges the fractal, whose chroma is too fine to survive FFmpeg's own trip through 4:4:4.
func pictures(t *testing.T, which int, pixel frame.PixelFormat, width, height int) graphtest.Clip {
	const frames = 7
	if os.Getenv("GOFILTER_SHARED") != "" {
		return graphtest.Pictures(t, which, pixel, width, height, frames)
	}
	small := graphtest.Pictures(t, which, pixel, width/2, height/2, frames)
	return graphtest.Job{Graph: fmt.Sprintf("lavfi.scale=%d:%d,setsar=1", width, height), Inputs: []graphtest.Clip{small}}.Run(t).Outputs[0]
}

func TestEachTransitionIsLikeFFmpegs(t *testing.T) {
	random := rand.New(rand.NewPCG(14, 1))
	pixels := []frame.PixelFormat{"yuv420p", "yuva444p", "yuv420p10le", "yuvj420p", "yuv422p", "yuva420p", "yuv444p10le"}
	for seed := range graphtest.Seeds(len(transitions)) {
		pixel, width, height := pixels[seed%len(pixels)], 2*(120+random.IntN(20)), 2*(68+random.IntN(10))
		if x, _ := pixel.ChromaShift(); x == 0 {
			width, height = width+1, height+1
		}
		transition, offset := transitions[seed%len(transitions)], random.IntN(2)
		if strings.HasPrefix(transition, "slide") { // FFmpeg reads outside the picture at the very start
			offset = -1
		}
		text := fmt.Sprintf("@xfade=%s:%dms:%dms", transition, 200+random.IntN(300), 100*offset)
		t.Run(text, func(t *testing.T) {
			graphtest.BesideFFmpeg(t, text, pictures(t, seed, pixel, width, height), pictures(t, seed+1, pixel, width, height))
		})
	}
}

func TestASlideBeginsWithTheFirstPictureAndEndsWithTheSecond(t *testing.T) {
	first, second := graphtest.Source(t, "testsrc2=s=64x32:r=10:d=0.3"), graphtest.Source(t, "testsrc2=s=64x32:r=10:d=0.3,hflip")
	for _, way := range []string{"left", "right", "up", "down"} {
		got := graphtest.Filter(t, "xfade=slide"+way+":0.2", first, second).Hashes()
		assert.Equal(t, []string{first.Hashes()[0], second.Hashes()[2]}, []string{got[0], got[2]}, way)
	}
}

// flat returns a clip whose luma rises by one with each frame.
func flat(t *testing.T, luma, frames int) graphtest.Clip {
	return graphtest.Source(t, fmt.Sprintf("color=s=16x8:r=10,trim=end_frame=%d,format=yuv420p,geq=%d+N:128:128", frames, luma))
}

func lumas(clip graphtest.Clip) (values []int) {
	for number := range clip.Frames {
		values = append(values, clip.Pixel(number, 8, 4)[0])
	}
	return values
}

func TestEachFrameHasItsTimeAndItsSource(t *testing.T) {
	dark, light := flat(t, 20, 6), flat(t, 120, 5)
	for text, want := range map[string]struct{ lumas, times []int }{
		"xfade=fade:0.2:0.1":  {[]int{20, 21, 72, 122, 123, 124}, []int{0, 100, 200, 300, 400, 500}},
		"xfade=fade:0:0.2":    {[]int{20, 21, 120, 121, 122, 123, 124}, []int{0, 100, 200, 300, 400, 500, 600}},
		"xfade=fade:0.2:-0.1": {[]int{70, 121, 122, 123, 124}, []int{0, 100, 200, 300, 400}},
		"xfade=fade:1:0.4":    {[]int{20, 21, 22, 23, 24, 35, 122, 123, 124}, []int{0, 100, 200, 300, 400, 500, 600, 700, 800}},
		"[0]null[a];[1]trim=0:0.2[b];[a][b]xfade=fade:1:0.1": {[]int{20, 21, 32}, []int{0, 100, 200}},
		"[0]trim=0:0.2[a];[a][1]xfade=fade:1:9":              {[]int{20, 21, 120, 121, 122, 123, 124}, []int{0, 100, 100, 200, 300, 400, 500}},
		"[0]null[a];[1]settb=1/90[b];[a][b]xfade=fade:0:0.1": {[]int{20, 120, 121, 122, 123, 124}, []int{0, 100, 200, 300, 400, 500}},
		"[0]trim=0.4[a];[a][1]xfade=fade:0:0.1":              {[]int{24, 120, 121, 122, 123, 124}, []int{400, 500, 600, 700, 800, 900}},
		"[0][1]xfade=fade:0:0.1[a];[a][0]xfade=fade:0:0.3":   {[]int{20, 120, 121, 20, 21, 22, 23, 24, 25}, []int{0, 100, 200, 300, 400, 500, 600, 700, 800}},
	} {
		got := graphtest.Filter(t, text, dark, light)
		assert.Equal(t, want.lumas, lumas(got), text)
		assert.Equal(t, want.times, got.Milliseconds(), text)
	}
}

func TestAChainHasFFmpegsTimes(t *testing.T) {
	clips := []graphtest.Clip{flat(t, 20, 9), flat(t, 120, 12), flat(t, 200, 8)}
	got := graphtest.BesideFFmpeg(t, "[0][1]@xfade=wipeleft:0.3:0.5[a];[a][2]@xfade=fade:0.4:1.2", clips...)
	assert.Len(t, got.Outputs[0].Frames, 20)
}

func TestLoopedStillsGoOnForEver(t *testing.T) {
	dark, light := flat(t, 20, 6), flat(t, 120, 5)
	for _, inputs := range [][]graphtest.Clip{{dark.AsStill(true), light.AsStill(true)}, {dark, light.AsStill(true)}} {
		result := graphtest.Job{Graph: "xfade=fade:0.2:0.1", Inputs: inputs, Limit: 12}.RunOnBoth(t)
		assert.NotContains(t, result.Plan, "libavfilter")
		assert.Equal(t, slices.Repeat([]int{120}, 9), lumas(result.Outputs[0])[3:])
	}
	assert.Equal(t, []int{20, 20, 71, 122, 123, 124}, lumas(graphtest.Filter(t, "xfade=fade:0.2:0.1", dark.AsStill(true), light)))
}

func TestEachInputIsReadOnlyWhileItIsShown(t *testing.T) {
	inputs := []graphtest.Clip{flat(t, 20, 20), flat(t, 120, 8)}
	early := graphtest.Job{Graph: "xfade=fade:0.2:0.5", Inputs: inputs, Limit: 5}.Run(t)
	assert.Equal(t, []int{5, 0}, early.Sent)
	whole := graphtest.Job{Graph: "xfade=fade:0.2:0.5", Inputs: inputs}.Run(t)
	assert.Equal(t, []int{9, 8}, whole.Sent)
	assert.Equal(t, inputs[0].Frames[4].Plane(0).Address, whole.Outputs[0].Frames[4].Plane(0).Address, "it is not copied")
	assert.Equal(t, inputs[1].Frames[7].Plane(0).Address, whole.Outputs[0].Frames[12].Plane(0).Address, "it is not copied")
}

func TestLayoutsAndWritingInPlaceGiveTheSameSamples(t *testing.T) {
	for planar, interleaved := range map[frame.PixelFormat]frame.PixelFormat{frame.YUV420P: frame.NV12, frame.YUV420P10: frame.P010} {
		for _, size := range [][2]int{{37, 21}, {1, 1}} {
			clip := graphtest.Source(t, fmt.Sprintf("testsrc2=s=64x32:r=10:d=0.8,lavfi.scale=%d:%d,format=%s", size[0], size[1], planar))
			for _, transition := range []string{"fade", "fadegrays", "wipebr", "wipeleft", "slideleft", "slideright", "slideup", "slidedown"} {
				run := func(before string) []string {
					text := fmt.Sprintf("[0]%[1]s[a];[1]%[1]s,vflip[b];[a][b]xfade=%s:0.7,format=%s", before, transition, planar)
					return graphtest.Filter(t, text, clip, clip).Hashes()
				}
				assert.Equal(t, run("null"), run("format="+string(interleaved)), "%s of %v", transition, size)
			}
		}
	}
}

func TestWhatItLacksIsLeftToLibavfilter(t *testing.T) {
	dark, light := flat(t, 20, 4), flat(t, 120, 4)
	for _, text := range []string{"xfade=dissolve:0.2", "xfade=custom:0.2:expr=A", "[0]format=gbrp[a];[a][1]xfade=fade:0.2"} {
		assert.Contains(t, graphtest.Job{Graph: text, Inputs: []graphtest.Clip{dark, light}}.Run(t).Plan, "libavfilter", text)
	}
	for text, want := range map[string]string{
		"[0]scale=8:8[a];[a][1]xfade": "8x8 and 16x8; scale them", "[0]fps=25[a];[a][1]xfade": "25 and 10 frames a second",
		"[0]settb=1/90[a];[a][1]xfade=dissolve": "put the same fps filter on both", "xfade=fade:61": "out of range",
	} {
		_, err := graphtest.Job{Graph: text, Inputs: []graphtest.Clip{dark, light}}.Try(t)
		require.ErrorAs(t, err, new(*graph.Error), text)
		assert.ErrorContains(t, err, want)
	}
}
