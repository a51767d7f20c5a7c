package graph_test

import (
	"fmt"
	"image"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testpicture"
)

// timedShapes makes graphs of pictures of one size that delay, retime and end early.
func timedShapes(width, height int) gt.Vocabulary {
	libavOverlay := "lavfi.overlay"
	if width%2 != 0 { // where it would read the alpha of the padding beside a subsampled picture
		libavOverlay += "=format=yuv444"
	}
	return gt.Vocabulary{
		Sources: []string{fmt.Sprintf("testsrc2=s=32x24:r=15:d=0.3,scale=%d:%d", width, height), fmt.Sprintf("testsrc=s=%dx%d:d=0.1", width, height)},
		Mixers: []string{
			"overlay=6:4", "overlay=shortest=1", "overlay=eof_action=pass", libavOverlay, "hstack", "concat=unsafe=1", "concat=unsafe=1,fps=12",
		},
		Filters: []string{
			"band_hash=drop=1", "chromakey=red:0.3", "colorconv", "format=rgba", "format=yuv420p", "format=nv12", "format=gray",
			"reverse", "fps=7", "trim=end_frame=2", "trim=start=0.2", "setpts=2*PTS", "negate", "vflip", fmt.Sprintf("scale=%d:%d", width, height), "tmix=2",
			`select=mod(n\,3)`, "loop=1:2", "tpad=1", "setparams=range=pc", "setsar=1,format=yuv444p", "format=nv12|yuva420p|cuda",
			"fade=in:0:2", "drawbox=4:4:9:7:red:fill",
		},
	}
}

func TestRandomShapesEndWithTheSameFramesOnEveryRoute(t *testing.T) {
	t.Run("CUDA", func(t *testing.T) { checkRandomShapes(t, gt.Device(t, hwctx.CUDA), 60) })
	testpicture.OnEachOpenCL(t, func(t *testing.T, device *hwctx.Device) { checkRandomShapes(t, device, 20) })
}

func checkRandomShapes(t *testing.T, device *hwctx.Device, seeds uint64) {
	if testenv.IsLong() {
		seeds = 500
	}
	for _, size := range []image.Point{image.Pt(32, 24), image.Pt(33, 25)} {
		clip := gt.Source(t, fmt.Sprintf("testsrc2=s=32x24:r=10:d=0.5,scale=%d:%d,format=yuv420p", size.X, size.Y))
		decoded := asDecoded(t, device, clip, frame.NV12)
		others := []gt.Clip{clip, gt.Source(t, gt.Ramps("rgb24", size.X, size.Y)), gt.Source(t, gt.Ramps("rgba", size.X, size.Y)).AsStill(false)}
		for _, pixel := range gt.UnusualPixels {
			others = append(others, gt.Source(t, gt.Ramps(pixel, size.X, size.Y)))
		}
		for seed := range seeds {
			t.Run(fmt.Sprintf("%dx%d seed %d", size.X, size.Y, seed), func(t *testing.T) {
				random := rand.New(rand.NewPCG(seed, uint64(size.X)))
				text, _ := timedShapes(size.X, size.Y).RandomGraph(random)
				other := others[seed%uint64(len(others))]
				want, err := gt.Job{Graph: text, Inputs: inOrder(t, text, clip, other), Config: graph.Config{NoFuse: true}}.Try(t)
				require.NoError(t, err, text)
				for _, placement := range []graph.Placement{graph.Cheapest, graph.OnCUDA} {
					got, err := gt.Job{Graph: text, Inputs: inOrder(t, text, decoded, other), Config: graph.Config{Device: device, Placement: placement}}.Try(t)
					require.NoError(t, err, text)
					for i, output := range got.Outputs {
						assert.Equal(t, want.Outputs[i].Digest(), output.Digest(), "output %d: %s\n%s\n%s", i, text, want.Plan, got.Plan)
					}
				}
			})
		}
	}
}

func inOrder(t *testing.T, text string, zero, one gt.Clip) []gt.Clip {
	t.Helper()
	if strings.HasPrefix(text, "[0]") {
		return []gt.Clip{zero, one}
	}
	return []gt.Clip{one, zero}
}
