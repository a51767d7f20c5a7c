package compat_test

import (
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

// mixedFilters makes graphs of native filters and libavfilter's, whose pictures keep one size.
//
// It steers around two differences from ffmpeg. The native chromakey keeps its input's alpha, and FFmpeg's
// overlay reads only 8 bits of the alpha of a 10-bit main picture.
func mixedFilters(size image.Point) graphtest.Vocabulary {
	resize := fmt.Sprintf("scale=%d:%d", size.X, size.Y)
	return graphtest.Vocabulary{
		Sources: []string{fmt.Sprintf("color=0x806050:s=48x32:d=0.12%s,%s", probe, resize)},
		Mixers: []string{
			"overlay", "overlay=6:4", "overlay=6:4:format=yuv444", "overlay=format=auto" + probe,
			"format=gray|yuv420p10le|rgb24;overlay=6:4:format=yuv420p10",
			"hstack" + probe + "," + resize, "blend=all_mode=average" + probe, "concat=unsafe=1",
		},
		Filters: []string{
			"drawbox=4:4:20:16:gray:fill:replace=1" + probe, "drawbox=8:8:20:16:white@0.5:fill" + probe, "fade=in:0:2" + probe,
			"fade=in:0:2:alpha=1" + probe, "negate" + probe, "gblur" + probe, "eq=brightness=0.1" + probe, "lutrgb=g=val/2" + probe, "rotate=PI" + probe,
			"format=gray|yuv420p|rgb24,chromakey=blue:0.05", "chromakey=blue:0.05,format=yuv444p",
			"hflip", "vflip", "transpose,transpose=2", "scale=64:48," + resize, "crop=32:24:2:2," + resize,
			"pad=64:48:4:4:gray," + resize, "format=gray", "format=rgba", "format=yuv420p", "format=yuv444p|rgb24", "trim=end=1", "setsar=1",
		},
	}
}

func TestRandomGraphsRunAsInFFmpeg(t *testing.T) {
	dir, seeds := newFolder(t), uint64(50)
	if testenv.IsLong() {
		seeds = 600
	}
	pixels := slices.Concat(graphtest.UnusualPixels, []string{"yuv420p", "yuv444p10le", "rgba"})
	for seed := range seeds {
		random := rand.New(rand.NewPCG(seed, 0))
		size := []image.Point{image.Pt(48, 32), image.Pt(47, 33)}[random.IntN(2)]
		job := graphJob{pixel: []string{"rgba", "rgba", "yuv420p", ""}[random.IntN(4)]}
		for range 2 {
			job.inputs = append(job.inputs, dir.rampsFile(t, pixels[random.IntN(len(pixels))], size))
		}
		job.graph, job.outputs = mixedFilters(size).RandomGraph(random)
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			job.compareWithFFmpeg(t, dir, 6)
		})
	}
}
