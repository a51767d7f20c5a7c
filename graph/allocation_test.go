package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testpicture"
)

func TestARunningGraphAllocatesNothingOnTheGPU(t *testing.T) {
	testenv.RequireSimulator(t)
	format := frame.Format{Width: 64, Height: 48, Pixel: frame.BGRX, TimeBase: frame.Rational{Num: 1, Den: 25}}
	description, err := graph.Parse("band_hash,colorconv,split[a][b];[b]scale=32:24,transpose,chromakey=gray:0.1,hflip[k];[a][k]overlay", filters.All())
	require.NoError(t, err)
	g, err := graph.New(description, graph.Config{
		Device: testpicture.Device(t, hwctx.Config{Kind: hwctx.CUDA}), Placement: graph.OnCUDA,
		Inputs: []graph.Input{{Format: format}}, Outputs: []graph.Output{{}},
	})
	require.NoError(t, err)
	defer func() { assert.NoError(t, g.Close()) }()

	// By then the key has stopped sampling its input to see whether it removes anything.
	const warm, last = 80, 100
	var settled testenv.Counters
	for number := range last {
		if number == warm {
			settled = testenv.ReadCounters(t)
			testenv.Use(t, testenv.Fail("cuMemAlloc_v2", 0))
		}
		picture := testpicture.Noise(t, format, uint64(number))
		picture.SetPTS(int64(number))
		require.NoError(t, g.Send(0, picture))
		result, err := g.Receive(t.Context(), 0)
		require.NoError(t, err)
		result.Release()
	}
	since := testenv.ReadCounters(t).Since(settled)
	assert.Positive(t, since.Launches)
	assert.Zero(t, since.LiveAllocations, "pinned memory")
}
