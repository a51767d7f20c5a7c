package graph_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/bench/assets"
	"github.com/gofilter/gofilter/internal/bench/everyday"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

func TestEverydayGraphsStayOnTheGPU(t *testing.T) {
	const width, height, frames = 192, 108, 6
	card, folder := newOnCard(t), t.TempDir()
	require.NoError(t, assets.Write(folder))
	run := func(t *testing.T, index, frames int) (trip, string) {
		g := everyday.Graphs(width, height, float64(frames)/30, folder)[index]
		job := gt.Job{Graph: g.Text}
		for _, input := range g.Inputs {
			clip := gt.Source(t, fmt.Sprintf("%s,trim=end_frame=%d", input.Source(width, height), frames))
			if input == everyday.Logo {
				job.Inputs = append(job.Inputs, clip.AsStill(false))
			} else {
				job.Inputs = append(job.Inputs, card.decoded(t, gt.Filter(t, "format=yuv420p", clip), frame.NV12))
			}
		}
		return card.run(t, job)
	}
	for index, g := range everyday.Graphs(width, height, 1, folder) {
		t.Run(g.Name, func(t *testing.T) {
			short, _ := run(t, index, frames)
			long, plan := run(t, index, 2*frames)
			assert.Zero(t, long.down, plan)
			assert.Less(t, long.up-short.up, 1.0, "tables, logos and text go up once\n%s", plan)
		})
	}
}
