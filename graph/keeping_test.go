package graph_test

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

// An application's buffers stand for a decoder's surfaces too: there are few, and they are reused.
func TestFiltersThatHoldFramesGiveTheApplicationsBuffersBack(t *testing.T) {
	card := newOnCard(t)
	clip := card.decoded(t, tripClip(t, "format=yuv420p"), frame.NV12)
	for _, text := range []string{"reverse", "loop=1:20", "random=20", "shuffleframes=2 1 0"} {
		description, err := graph.Parse(text, nil)
		require.NoError(t, err)
		g, err := graph.New(description, graph.Config{Device: card.device, Inputs: []graph.Input{clip.Input}, Outputs: []graph.Output{nvenc}})
		require.NoError(t, err)
		var lent atomic.Int64
		for _, f := range clip.Frames {
			luma, chroma := f.Plane(0), f.Plane(1)
			wrapped, err := card.device.WrapPointer(clip.Format, func() { lent.Add(-1) },
				hwctx.Buffer{Address: luma.Address, Stride: luma.Stride}, hwctx.Buffer{Address: chroma.Address, Stride: chroma.Stride})
			require.NoError(t, err)
			lent.Add(1)
			require.NoError(t, g.Send(0, wrapped))
			wrapped.Release()
			for err == nil {
				var result *frame.Frame
				result, err = g.Receive(t.Context(), 0)
				result.Release()
			}
			require.ErrorAs(t, err, new(*graph.NeedInputError))
			require.Eventually(t, func() bool { return lent.Load() == 0 }, 10*time.Second, time.Millisecond, text)
		}
		require.NoError(t, g.Close())
	}
}

func TestABacklogThatTheCardHasNoRoomForWaitsOnTheHost(t *testing.T) {
	const frames, bytesOnCard = 400, 512 * 48 * 3 / 2
	card := newOnCard(t)
	software := gt.Source(t, fmt.Sprintf("testsrc2=s=64x48:r=%d:d=1,format=yuv420p", frames))
	for _, text := range []string{
		"random=400:1", "split[a][b];[a]reverse[r];[b][r]concat", "split[a][b];[a]reverse[r];[b][r]overlay=8:8", "split[a][b];[a]reverse[r];[r][b]overlay=8:8",
	} {
		t.Run(text, func(t *testing.T) {
			job := gt.Job{Graph: "band_hash," + text, Inputs: []gt.Clip{software}}
			want := job.Run(t).Outputs[0]
			job.Graph, job.Config = "hflip,hflip,"+job.Graph+",hflip,hflip", graph.Config{Device: card.device, Placement: graph.OnCUDA}
			testenv.Use(t, testenv.FreeMemory(frames*bytesOnCard*3/4))
			got := job.Run(t)
			assert.Equal(t, want.Digest(), got.Outputs[0].Digest())
			assert.Contains(t, got.Plan, "stay on the GPU")
		})
	}
}

func TestFramesThatWaitInALibavfilterCountTowardsTheBudgetWhereverTheyAre(t *testing.T) {
	card := newOnCard(t)
	clip := card.decoded(t, tripClip(t, "format=yuv420p"), frame.NV12)
	job := gt.Job{
		Graph: "reverse", Inputs: []gt.Clip{clip}, Limits: graph.Limits{BufferedBytes: 6 * tripPictureBytes},
		Config: graph.Config{Device: card.device, Outputs: []graph.Output{nvenc}},
	}
	check := func() {
		result, err := job.Try(t)
		assert.ErrorAs(t, err, new(*graph.LimitError))
		assert.ErrorContains(t, err, "inside reverse")
		assert.Contains(t, result.Plan, "stay on the GPU")
	}
	check()
	testenv.Use(t, testenv.FreeMemory(2<<20)) // too little to keep any on the GPU
	check()
}
