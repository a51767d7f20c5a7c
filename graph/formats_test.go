package graph_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

// rgbaAt returns a pixel of one frame of a clip of packed RGB with alpha.
func rgbaAt(t *testing.T, clip gt.Clip, number, x, y int) []byte {
	t.Helper()
	return gt.Filter(t, "format=rgba", clip).Frames[number].Plane(0).Row(y)[4*x:][:4]
}

func TestAPaletteBecomesBT709LikeOtherRGB(t *testing.T) {
	const lime = "color=lime:s=32x24:d=0.04,format=rgb24"
	want := gt.Source(t, lime+",format=yuv444p").Pixel(0, 8, 8)
	for _, indexing := range []string{"split[a][b];[b]palettegen[p];[a][p]paletteuse", "format=rgb4_byte", "format=bgr4_byte", "format=rgb8", "format=bgr8"} {
		clip := gt.Source(t, lime+","+indexing)
		for _, text := range []string{"format=yuva420p", "chromakey=blue", "lavfi.format=yuv444p,avgblur", "lavfi.scale=16:16,format=yuv444p,avgblur"} {
			got := gt.Filter(t, text, clip)
			assert.Equal(t, frame.MatrixBT709, got.Format.Matrix, "%s, %s", indexing, text)
			// BT.601 would be 28 levels away. The brightest green of rgb8 is 252.
			assert.InDeltaSlice(t, want, got.Pixel(0, 8, 8)[:3], 3, "%s, %s", indexing, text)
		}
	}
}

func TestGrayBecomesYUVWithNoTint(t *testing.T) {
	for _, pixel := range []string{"gray", "gray16be", "ya8", "ya16be"} {
		clip := gt.Source(t, gt.Ramps(pixel, 32, 24))
		for _, text := range []string{"format=yuv420p", "format=yuva444p", "chromakey=blue,format=yuva420p"} {
			got := gt.Filter(t, text, clip)
			for x := range 32 {
				require.Equal(t, []int{128, 128}, got.Pixel(0, x, 8)[1:3], "%s, %s", pixel, text)
			}
		}
	}
}

func TestColorsSurviveAFilterThatDropsTheirTags(t *testing.T) {
	for _, colours := range []string{"out_color_matrix=bt709:out_range=tv", "out_color_matrix=bt601:out_range=pc"} {
		clip := gt.Source(t, "color=0x20C040:s=32x24:d=0.04,format=rgb24,lavfi.scale="+colours+",format=yuv444p")
		for _, text := range []string{"split,hstack", "split,vstack", "zoompan=d=1:s=32x24"} {
			for _, then := range []string{",lutrgb", ",lavfi.scale=16:16,format=rgba", ",lavfi.format=yuv422p,avgblur"} {
				got := gt.Filter(t, text+then, clip)
				assert.InDeltaSlice(t, []byte{0x20, 0xC0, 0x40, 255}, rgbaAt(t, got, 0, 8, 8), 3, "%s, %s", colours, text+then)
			}
		}
	}
}

func TestEachPartOfAConcatKeepsItsOwnMatrix(t *testing.T) {
	const source = "color=0x20C040:s=32x24:d=0.04,format=rgb24,lavfi.scale=out_color_matrix=%s,format=yuv444p"
	parts := []gt.Clip{gt.Source(t, fmt.Sprintf(source, "bt709")), gt.Source(t, fmt.Sprintf(source, "bt601"))}
	got := gt.Filter(t, "concat,hue,lutrgb", parts...)
	require.Len(t, got.Frames, 2)
	for number := range got.Frames {
		assert.InDeltaSlice(t, []byte{0x20, 0xC0, 0x40, 255}, rgbaAt(t, got, number, 8, 8), 3, "frame %d", number)
	}
}

func TestTheLastColumnOfAnOddWidthKeepsItsColor(t *testing.T) {
	clip := gt.Source(t, "color=0x20C040:s=32x24:d=0.04,format=rgb24,scale=33:25")
	for _, text := range []string{"format=yuva420p", "lavfi.format=yuv420p,hue", "lavfi.scale=33:25:flags=bilinear,format=yuv420p,hue"} {
		got := gt.Filter(t, text, clip)
		assert.InDeltaSlice(t, got.Pixel(0, 8, 8), got.Pixel(0, 32, 8), 1, text)
	}
}

func TestAFilterThatReadsPixelsTakesSizesFromConcatAsFromAnInput(t *testing.T) {
	// No plane is 16 wide, where the threads of FFmpeg's gblur race on AVX-512.
	wide, narrow := gt.Source(t, "color=white:s=256x24:d=0.08"), gt.Source(t, "color=white:s=48x24:d=0.08")
	for _, reader := range []string{"negate", "gblur", "lavfi.gblur", "setsar=1,tmix=2", "split,hstack", "drawbox=200:4:40:8:red:fill"} {
		for _, parts := range [][]gt.Clip{{wide, narrow}, {narrow, wide}} {
			want := gt.Filter(t, reader, parts[0].Then(parts[1]))
			require.Len(t, want.Frames, 4)
			assert.Equal(t, want.Hashes(), gt.Filter(t, "concat=unsafe=1,"+reader, parts...).Hashes(), reader)
		}
	}
	stretched := gt.Filter(t, "concat=unsafe=1,setsar=1,lavfi.scale=64:24", wide, narrow)
	assert.Equal(t, stretched.Pixel(0, 0, 0), stretched.Pixel(3, 0, 0), "scale takes each size, so there is no black border")
}

func TestDrawboxAndDrawgridReplaceRGBWithAlpha(t *testing.T) {
	for _, pixel := range []frame.PixelFormat{"rgba", "bgra", "argb", "abgr"} {
		clip := gt.Source(t, "color=0x20C040:s=32x24:d=0.04,format="+string(pixel))
		for _, text := range []string{"drawbox=0:0:4:4:red@0.5:fill:replace=1", "drawgrid=0:0:16:16:red@0.5:4:replace=true"} {
			got := gt.Filter(t, text, clip)
			assert.Equal(t, pixel, got.Format.Pixel)
			assert.InDeltaSlice(t, []byte{255, 0, 0, 127}, rgbaAt(t, got, 0, 1, 1), 2, "%s on %s", text, pixel)
			assert.InDeltaSlice(t, rgbaAt(t, clip, 0, 8, 8), rgbaAt(t, got, 0, 8, 8), 2, "%s on %s", text, pixel)
		}
	}
}

func TestAChangeToDrawboxOnRGBWithAlphaDoesNotCrash(t *testing.T) {
	clip := gt.Source(t, "color=black:s=32x24:d=0.08,format=rgba")
	s := start(t, gt.Job{Graph: "drawbox@a=0:0:4:4:red:fill:replace=1,drawbox@b=8:8:4:4:red:fill", Inputs: []gt.Clip{clip}})
	s.take(1)
	require.NoError(t, s.SetOptions("drawbox@a", graph.Set("color", "blue")))
	if err := s.SetOptions("drawbox@b", graph.Set("replace", 1)); av.DrawboxReplacesRGBA {
		require.NoError(t, err)
	} else {
		require.ErrorIs(t, err, graph.ErrNotLive)
	}
	s.take(1)
	assert.InDeltaSlice(t, []byte{0, 0, 255, 255}, s.out.Frames[1].Plane(0).Row(0)[:4], 2)
}
