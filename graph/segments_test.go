package graph_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/graph"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

// segments joins parts of one input. Behind a filter other than format, a trim gets every frame.
func segments(trims []string, lead string) string {
	var cuts, labels strings.Builder
	for i, options := range trims {
		fmt.Fprintf(&cuts, "[in]%strim=%s,setpts=PTS-STARTPTS[v%d];", lead, options, i)
		fmt.Fprintf(&labels, "[v%d]", i)
	}
	return fmt.Sprintf("%s%sconcat=n=%d", &cuts, &labels, len(trims))
}

func TestSegmentsAreTheSameWhetherOrNotTheirTrimsSeeEveryFrame(t *testing.T) {
	clip := pattern(t, 30)
	for seed := range uint64(gt.Seeds(20)) {
		random, trims := rand.New(rand.NewPCG(seed, 0)), []string{"0.5:0.7"}
		for range 3 {
			form := []string{"%.2f:%.2f", "start=%.1f:duration=%.1f", "end=%.2[2]f", "start=%.2[1]f"}[random.IntN(4)]
			trims = slices.Insert(trims, random.IntN(len(trims)+1), fmt.Sprintf(form, 3.5*random.Float64(), 3.5*random.Float64()))
		}
		assert.Equal(t, gt.Filter(t, segments(trims, "setsar=1,"), clip).Digest(), gt.Filter(t, segments(trims, ""), clip).Digest(), trims)
	}
}

func TestATrimGetsOnlyTheFramesOfItsSegment(t *testing.T) {
	s := start(t, gt.Job{Graph: segments([]string{"1:1.5", "3:3.5", "5:5.5"}, ""), Inputs: []gt.Clip{pattern(t, 60)}})
	s.take(15)
	stats := s.Stats()
	split := slices.IndexFunc(stats, func(step graph.FilterStats) bool { return step.Name == "split" })
	require.GreaterOrEqual(t, split, 0)
	assert.Less(t, stats[split].Frames, int64(12))
}
