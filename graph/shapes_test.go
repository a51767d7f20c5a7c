package graph_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	gt "github.com/gofilter/gofilter/internal/graphtest"
)

// randomShape returns a graph of the inputs [0] and [1] that splits, joins, delays, retimes and ends early.
func randomShape(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	open, labels := []string{"[0]", "[1]"}, 0
	take := func() string {
		i := random.IntN(len(open))
		label := open[i]
		open = append(open[:i], open[i+1:]...)
		return label
	}
	give := func() string {
		labels++
		open = append(open, fmt.Sprintf("[s%d]", labels))
		return open[len(open)-1]
	}
	chains := []string{take() + "null" + give(), "[0]null" + give(), "[1]null" + give()}
	for range 3 + random.IntN(8) {
		switch choice := random.IntN(8); {
		case choice == 0:
			chains = append(chains, take()+"split"+give()+give())
		case choice == 1:
			chains = append(chains, "testsrc2=s=32x24:r=15:d=0.3"+give())
		case choice <= 4 && len(open) > 1:
			chains = append(chains, take()+take()+pick("overlay=6:4", "overlay=shortest=1", "overlay=eof_action=pass", "lavfi.overlay", "hstack",
				"concat=unsafe=1", "concat=unsafe=1,fps=12")+give())
		default:
			chains = append(chains, take()+pick(
				"band_hash=drop=1", "chromakey=red:0.3", "colorconv", "format=rgba", "format=yuv420p", "format=nv12", "format=gray",
				"reverse", "fps=7", "trim=end_frame=2", "trim=start=0.2", "setpts=2*PTS", "negate", "vflip", "scale=32:24", "tmix=2",
				`select=mod(n\,3)`, "loop=1:2", "tpad=1", "setparams=range=pc", "setsar=1,format=yuv444p", "format=nv12|yuva420p|cuda",
			)+give())
		}
	}
	for _, label := range open {
		chains = append(chains, label+"null")
	}
	return strings.Join(chains, ";")
}

func TestRandomShapesEndWithTheSameFramesOnEveryRoute(t *testing.T) {
	device := gt.Device(t, hwctx.CUDA)
	clip := gt.Source(t, "testsrc2=s=32x24:r=10:d=0.5,format=yuv420p")
	decoded := asDecoded(t, device, clip, frame.NV12)
	others := []gt.Clip{clip, gt.Source(t, "testsrc=s=32x24:d=0.2"), gt.Source(t, "testsrc=s=32x24:d=0.04,format=rgba").AsStill(false)}
	for seed := range uint64(60) {
		text, other := randomShape(rand.New(rand.NewPCG(seed, 0))), others[seed%3]
		want, err := gt.Job{Graph: text, Inputs: inOrder(t, text, clip, other), Config: graph.Config{NoFuse: true}}.Try(t)
		require.NoError(t, err, text)
		for _, placement := range []graph.Placement{graph.Cheapest, graph.OnCUDA} {
			got, err := gt.Job{Graph: text, Inputs: inOrder(t, text, decoded, other), Config: graph.Config{Device: device, Placement: placement}}.Try(t)
			require.NoError(t, err, text)
			for i, output := range got.Outputs {
				assert.Equal(t, want.Outputs[i].Digest(), output.Digest(), "seed %d, output %d: %s", seed, i, text)
			}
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
