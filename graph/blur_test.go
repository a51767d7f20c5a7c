package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/frame"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

func TestBlurredPicturesStayOnTheGPU(t *testing.T) {
	card := newOnCard(t)
	clip := card.decoded(t, tripClip(t, "format=yuv420p"), frame.NV12)
	for _, text := range []string{
		"split[a][b];[a]scale=-2:96,crop=54:96,boxblur=8:2[back];[b]scale=54:-2[front];[back][front]overlay=0:(H-h)/2",
		"split[a][b];[a]scale=-2:96,crop=54:96,gblur=20[back];[b]scale=54:-2,unsharp[front];[back][front]overlay=0:(H-h)/2",
		"split[a][b];[b]chromakey=lime:0.2,gblur=2[top];[a][top]overlay",
	} {
		moved, plan := card.run(t, gt.Job{Graph: text, Inputs: []gt.Clip{clip}})
		assert.Less(t, moved.down, 1.0, "only the samples that chromakey watches\n%s", plan)
		assert.NotContains(t, plan, "download")
	}
}
