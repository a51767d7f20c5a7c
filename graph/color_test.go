package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

// Pure green, from the formulas of each standard.
var (
	green709     = []int{173, 42, 26}
	green709Full = []int{182, 30, 12}
	green601     = []int{145, 54, 34}
	green601Full = []int{150, 44, 21}
)

// green returns one frame of pure green in RGB, of a size, after more filters.
func green(t *testing.T, size, then string) gt.Clip {
	return gt.Source(t, "color=black:d=0.04:s="+size+",format=rgb24,lutrgb=g=255,"+then)
}

func untagged(clip gt.Clip) gt.Clip {
	clip.Format.Matrix, clip.Format.Range, clip.Format.Primaries, clip.Format.Transfer = "", "", "", ""
	clip.Frames[0].Retag(clip.Format)
	return clip
}

func tags(clip gt.Clip) []string {
	f := clip.Frames[0].Format()
	return []string{string(f.Matrix), string(f.Range), string(f.Primaries), string(f.Transfer)}
}

func yuv420p(t *testing.T, text string, inputs ...gt.Clip) gt.Clip {
	outputs := []graph.Output{{Pixels: []frame.PixelFormat{frame.YUV420P}}}
	return gt.Job{Graph: text, Inputs: inputs, Config: graph.Config{Outputs: outputs}}.RunOnBoth(t).Outputs[0]
}

func TestRGBBecomesTaggedBT709WhoeverConvertsIt(t *testing.T) {
	for _, pixel := range []string{"rgb24", "bgra", "gbrp", "rgb48le", "x2rgb10le"} {
		for _, text := range []string{
			"null", "colorconv", "format=yuv420p", "format=yuv422p", "lavfi.format=yuv420p", "scale=32:32", "hflip",
			"hflip,format=yuv420p,vflip", "scale=32:32,format=yuv444p,hue", "hue", "chromakey=red", "hue,curves,hue",
		} {
			out := yuv420p(t, text, green(t, "16x16", "format="+pixel))
			assert.InDeltaSlice(t, green709, out.Pixel(0, 8, 8), 1.5, "%s from %s", text, pixel)
			assert.Equal(t, []string{"bt709", "tv", "bt709", "bt709"}, tags(out), "%s from %s", text, pixel)
			assert.Equal(t, frame.MatrixBT709, out.Format.Matrix, "planned for %s from %s", text, pixel)
		}
	}
}

func TestAnOutputMayAskForOtherColors(t *testing.T) {
	jpeg := []graph.Output{{Pixels: []frame.PixelFormat{"yuvj420p"}, Matrix: frame.MatrixBT470BG, Range: frame.RangeFull}}
	for _, input := range []string{"null", "colorconv=yuv420p", "colorconv=nv12:range=full"} {
		for _, text := range []string{"null", "scale=32:32"} {
			job := gt.Job{Graph: text, Inputs: []gt.Clip{green(t, "16x16", input)}, Config: graph.Config{Outputs: jpeg}}
			out := job.RunOnBoth(t).Outputs[0]
			assert.InDeltaSlice(t, green601Full, out.Pixel(0, 8, 8), 2, "%s after %s", text, input)
			assert.Equal(t, []string{"bt470bg", "pc", "bt709", "bt709"}, tags(out), "%s after %s", text, input)
		}
	}
}

func TestScaleIsTaggedWithTheMatrixThatItWasAskedFor(t *testing.T) {
	for _, input := range []string{"null", "colorconv=yuv420p"} {
		out := yuv420p(t, "scale=32:32:out_color_matrix=bt601", green(t, "16x16", input))
		assert.InDeltaSlice(t, green601, out.Pixel(0, 8, 8), 1.5, input)
		assert.Equal(t, "bt470bg", tags(out)[0], input)
		assert.Equal(t, frame.MatrixBT470BG, out.Format.Matrix, input)
	}
}

func TestUntaggedYUVKeepsItsSamplesAndStaysUntagged(t *testing.T) {
	for _, text := range []string{"null", "hflip", "format=nv12", "format=yuv444p", "chromakey=red"} {
		out := yuv420p(t, text, untagged(green(t, "16x720", "colorconv=yuv420p:bt601")))
		assert.Equal(t, green601, out.Pixel(0, 8, 8), text)
		assert.Equal(t, []string{"", "", "", ""}, tags(out), text)
	}
}

func TestUntaggedYUVIsReadByItsHeightOrItsOrigin(t *testing.T) {
	const twoScalers = 4 // codes of rounding; the wrong matrix is off by 20 or more
	fromLavfi := untagged(green(t, "16x720", "colorconv=yuv420p:bt601"))
	fromLavfi.UntaggedMatrix = frame.MatrixBT601
	for name, clip := range map[string]gt.Clip{
		"576 rows": untagged(green(t, "16x576", "colorconv=yuv420p:bt601")),
		"578 rows": untagged(green(t, "16x578", "colorconv=yuv420p:bt709")),
		"lavfi":    fromLavfi,
	} {
		for _, text := range []string{"format=gbrp", "hflip,format=gbrp", "scale=16:16,format=gbrp", "scale=16:16,band_hash,format=gbrp"} {
			assert.InDeltaSlice(t, []int{255, 0, 0}, gt.Filter(t, text, clip).Pixel(0, 8, 8), twoScalers, "%s: %s", name, text)
		}
	}
	drawn := gt.Source(t, "color=lime:s=16x720:d=0.04,format=yuv420p,band_hash,format=gbrp")
	assert.InDeltaSlice(t, []int{255, 0, 0}, drawn.Pixel(0, 8, 8), 2)
}

func TestTagsThatAFilterSetsAreHeeded(t *testing.T) {
	clip := untagged(green(t, "16x16", "colorconv=yuv420p:bt709:full"))
	out := gt.Filter(t, "setparams=colorspace=bt709:range=pc,band_hash,format=gbrp", clip)
	assert.InDeltaSlice(t, []int{255, 0, 0}, out.Pixel(0, 8, 8), 2)
}

func TestOverlayBringsItsInputsToOneMatrixAndRange(t *testing.T) {
	rgb, hd := green(t, "32x32", "null"), green(t, "32x32", "colorconv=yuv420p")
	sd, jpeg := green(t, "32x32", "colorconv=yuv420p:bt601"), green(t, "32x32", "colorconv=yuv420p:bt601:full,format=yuvj420p")
	for name, c := range map[string]struct {
		filter    string
		main, top gt.Clip
		want      []int
		matrix    string
	}{
		"the main's":                {"overlay", sd, hd, green601, "smpte170m"},
		"the main's range":          {"overlay", jpeg, hd, green601Full, "smpte170m"},
		"the main's, for RGB":       {"overlay", sd, rgb, green601, "smpte170m"},
		"the top's, over RGB":       {"overlay", rgb, sd, green601, "smpte170m"},
		"the top's, over a still":   {"overlay", jpeg.AsStill(false), hd, green709, "bt709"},
		"BT.709 for RGB alone":      {"overlay", rgb, rgb, green709, "bt709"},
		"libavfilter's, for RGB":    {"lavfi.overlay", sd, rgb, green601, "smpte170m"},
		"libavfilter's, over RGB":   {"lavfi.overlay", rgb, sd, green601, "smpte170m"},
		"libavfilter's, RGB alone":  {"lavfi.overlay", rgb, rgb, green709, "bt709"},
		"an untagged main":          {"overlay", untagged(green(t, "32x720", "colorconv=yuv420p")), rgb, green709, ""},
		"libavfilter's on untagged": {"lavfi.overlay", untagged(green(t, "32x720", "colorconv=yuv420p")), rgb, green709, ""},
	} {
		out := yuv420p(t, c.filter+"=16:0", c.main, c.top)
		assert.InDeltaSlice(t, c.want, out.Pixel(0, 4, 8), 2, "main: %s", name)
		assert.InDeltaSlice(t, c.want, out.Pixel(0, 24, 8), 2, "top: %s", name)
		assert.Equal(t, c.matrix, tags(out)[0], name)
	}
}

func TestColorsThatWeChoseGiveWayWhenLibavfilterMixesThem(t *testing.T) {
	rgb, jpeg := green(t, "32x32", "null"), green(t, "32x32", "colorconv=yuv420p:bt601:full,format=yuvj420p")
	for name, theirs := range map[string]gt.Clip{
		"tagged":      green(t, "32x32", "colorconv=yuv420p:bt601"),
		"untagged":    untagged(green(t, "32x32", "colorconv=yuv420p:bt601")),
		"untagged HD": untagged(green(t, "32x720", "colorconv=yuv420p")),
		"full range":  green(t, "32x32", "colorconv=yuv420p:bt601:full"),
	} {
		for ours, clip := range map[string]gt.Clip{"format=yuv420p": rgb, "format=yuva420p": rgb, "split,overlay": jpeg} {
			for _, inputs := range []string{"[a][b]", "[b][a]"} {
				out := gt.Filter(t, "[0]"+ours+"[a];[1]null[b];"+inputs+"lavfi.vstack,format=yuv420p", clip, theirs)
				want, full := green601, green601Full
				if name == "untagged HD" {
					want, full = green709, green709Full
				}
				if out.Frames[0].Format().Range == frame.RangeFull {
					want = full
				}
				assert.InDeltaSlice(t, want, out.Pixel(0, 8, 8), 2, "%s, %s, %s", name, ours, inputs)
				assert.InDeltaSlice(t, want, out.Pixel(0, 8, out.Format.Height-8), 2, "%s, %s, %s", name, ours, inputs)
			}
		}
	}
}

func TestOddSizesArePaddedByRepeatingTheEdge(t *testing.T) {
	clip := gt.Source(t, "testsrc=s=33x25:d=0.04")
	outputs := []graph.Output{{Pixels: []frame.PixelFormat{frame.YUV420P}, EvenSize: true}}
	result := gt.Job{Graph: "null", Inputs: []gt.Clip{clip}, Config: graph.Config{Outputs: outputs}}.RunOnBoth(t)
	assert.Contains(t, result.Log, "33x25 is padded to 34x26")
	assert.Equal(t, yuv420p(t, "null", clip).Pixel(0, 32, 24), result.Outputs[0].Pixel(0, 33, 25))
}

func TestDiscardedAlphaGetsAWarning(t *testing.T) {
	opaque, faint := green(t, "16x16", "format=rgba"), green(t, "16x16", "format=rgba,lutrgb=a=128")
	deep := green(t, "16x16", "format=rgba,lutrgb=a=128,format=yuva444p10le")
	for _, c := range []struct {
		text   string
		input  gt.Clip
		origin string
	}{
		{"chromakey=lime:0.1", opaque, "chromakey"},
		{"colorkey=lime,scale=32:32", opaque, "colorkey"},
		{"chromakey=lime:0.1,format=yuv420p", opaque, "chromakey"},
		{"hflip", faint, "input 0"},
		{"null", deep, "input 0"},
		{"null", green(t, "16x16", "format=yuva444p10le"), ""},
		{"hflip", opaque, ""},
		{"colorconv", faint, ""},
		{"split[a][b];[b]chromakey=lime:0.1[k];[a][k]overlay", opaque, ""},
		{"chromakey=lime:0.1,alphaextract", opaque, ""},
	} {
		outputs := []graph.Output{{Pixels: []frame.PixelFormat{frame.YUV420P}}}
		log := gt.Job{Graph: c.text, Inputs: []gt.Clip{c.input}, Config: graph.Config{Outputs: outputs}}.Run(t).Log
		if c.origin == "" {
			assert.Empty(t, log, c.text)
		} else {
			assert.Contains(t, log, "the alpha of "+c.origin+" is discarded", c.text)
		}
	}
}

func TestLibswscaleGivesTheSameBytesOnAnyNumberOfThreads(t *testing.T) {
	for _, pixel := range []string{"bgr24", "gray", "ya8", "yuv411p", "yuv420p", "yuv420p16le", "yuyv422"} {
		clip := gt.Source(t, "testsrc2=s=66x70:d=0.04,format="+pixel)
		for _, text := range []string{"null", "hue", "lavfi.scale=out_color_matrix=bt709,format=yuv420p", "lavfi.format=yuva420p"} {
			hashes := map[int][]string{}
			for _, threads := range []int{1, 3, 7} {
				outputs := []graph.Output{{Pixels: []frame.PixelFormat{frame.YUV420P}, Matrix: frame.MatrixBT709}}
				out := gt.Job{Graph: text, Inputs: []gt.Clip{clip}, Config: graph.Config{Outputs: outputs, Threads: threads}}.Run(t).Outputs[0]
				hashes[threads] = out.Hashes()
				assert.Equal(t, hashes[1], hashes[threads], "%s from %s on %d threads", text, pixel, threads)
				if pixel == "gray" {
					assert.Equal(t, []int{128, 128}, out.Pixel(0, 8, 8)[1:], text)
				}
			}
		}
	}
}
