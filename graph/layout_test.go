package graph_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

func TestLaidOutPicturesStayOnTheGPU(t *testing.T) {
	card := newOnCard(t)
	clip := card.decoded(t, tripClip(t, "format=yuv420p"), frame.NV12)
	for _, text := range []string{
		"split=4[0a][1a][2a][3a];[0a]scale=48:28[a];[1a]scale=48:28[b];[2a]scale=48:28[c];[3a]scale=48:28[d];[a][b][c][d]xstack=grid=2x2",
		"split[a][b];[b]fps=7[c];[a][c]hstack",
		"split[a][b];[b]scale=48:-2,format=yuva420p,rotate=t:ow='hypot(iw,ih)':oh=ow:c=none[inset];[a][inset]overlay=8:8",
		"rotate=0.1,drawbox=0:ih*3/4:iw:ih/6:black@0.5:fill",
		"split=3[a][b][mask];[b]hflip[c];[c][mask]alphamerge[top];[a][top]overlay",
	} {
		moved, plan := card.run(t, gt.Job{Graph: text, Inputs: []gt.Clip{clip}})
		assert.Zero(t, moved.down, plan)
		assert.Less(t, moved.up, 4.0, "more than the weights of scale\n%s", plan)
	}
}

func TestAStillMaskOrTileKeepsVideoOnTheGPU(t *testing.T) {
	card, plain := newOnCard(t), tripClip(t, "format=yuv420p")
	clip := card.decoded(t, plain, frame.NV12)
	for _, pixel := range []string{"gray", "rgb24"} {
		still := gt.Filter(t, "format="+pixel, plain).AsStill(false)
		for _, text := range []string{"[0]split[a][b];[b][1]alphamerge[top];[a][top]overlay=8:8", "vstack"} {
			moved, plan := card.run(t, gt.Job{Graph: text, Inputs: []gt.Clip{clip, still}})
			assert.Zero(t, moved.down, plan)
		}
	}
}

func TestANewAngleStillWeighsTheColoursOfAStillPicture(t *testing.T) {
	const text = "[clip]null[c];[still]rotate=%s:c=none[s];[c][s]overlay"
	inputs := []gt.Clip{pattern(t, 2), orangeDisc(t, "yuva444p").AsStill(false)}
	s := start(t, gt.Job{Graph: fmt.Sprintf(text, "0.2"), Inputs: inputs})
	s.take(1)
	require.NoError(t, s.SetOptions("rotate", graph.Set("angle", 0.9)))
	s.take(1)
	assert.Equal(t, gt.Filter(t, fmt.Sprintf(text, "0.9"), inputs...).Hashes()[1], s.out.Hashes()[1])
}
