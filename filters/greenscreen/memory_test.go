package greenscreen_test

import (
	"image"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

const oneASecond = "setpts=N/TB,"

func TestNoFrameDependsOnThoseOfMoreThan20SecondsBefore(t *testing.T) {
	hidden := scene(t, 30, "gray", "gray", box(image.Rect(0, 0, 16, 16), brightGreen))
	for name, rest := range map[string]gt.Clip{"in view": scene(t, 30, brightGreen, skin), "hidden": hidden} {
		after := func(opening gt.Clip) []byte {
			frames := onCPU(t, oneASecond+"greenscreen=shadows=1:outside=clear", opening.Then(rest)).Outputs[0].Frames
			require.Len(t, frames, 39)
			return gt.Samples(frames[8+20+1])
		}
		assert.Equal(t, after(scene(t, 9, dullGreen, blue)), after(scene(t, 9, blue, skin)), name)
	}
}

func TestAHiddenScreenIsRememberedForAtLeast10Seconds(t *testing.T) {
	corner := image.Rect(0, 0, 16, 16)
	clip := scene(t, 11, brightGreen, skin).Then(scene(t, 25, "gray", "gray", box(corner, brightGreen)))
	frames := onCPU(t, oneASecond+"greenscreen", clip).Outputs[0].Frames
	assert.Less(t, alpha(frames[10+10], corner.Inset(4)), 1.0)
	assert.Equal(t, 255.0, alpha(frames[10+20], corner.Inset(4)))
}

func TestNothingShowsOrIsLoggedWhenAFreshModelTakesOver(t *testing.T) {
	clip := scene(t, 120, dullGreen, skin, "avgblur=3")
	renewed, unbroken := onCPU(t, "setpts=6*PTS,greenscreen", clip), onCPU(t, "greenscreen", clip)
	assert.Equal(t, 1, strings.Count(renewed.Log, "\n"), renewed.Log)
	for i, f := range renewed.Outputs[0].Frames {
		assert.InDelta(t, alpha(unbroken.Outputs[0].Frames[i], whole), alpha(f, whole), 0.01, i)
	}
}
