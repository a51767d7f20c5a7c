package greenscreen_test

import (
	"image"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func footage(t *testing.T, name, then string) []*frame.Frame {
	t.Helper()
	return gt.Source(t, "movie=filename="+graph.Quote(testenv.Shared(t, "media/"+name))+",greenscreen"+then).Frames
}

// checkAreas wants every patch of 12x12 pixels to be clear over the screen and solid over the subject.
func checkAreas(t *testing.T, f *frame.Frame, screen, subject []image.Rectangle) {
	t.Helper()
	const side = 12
	extremes := func(areas []image.Rectangle) (least, most float64) {
		least = 255
		for _, area := range areas {
			for y := area.Min.Y; y+side <= area.Max.Y; y += side / 2 {
				for x := area.Min.X; x+side <= area.Max.X; x += side / 2 {
					a := alpha(f, image.Rect(x, y, x+side, y+side))
					least, most = min(least, a), max(most, a)
				}
			}
		}
		return least, most
	}
	_, maxClear := extremes(screen)
	minSolid, _ := extremes(subject)
	t.Logf("alpha is at most %.2f over the screen and at least %.2f over the subject", maxClear, minSolid)
	assert.LessOrEqual(t, maxClear, 3.0)
	assert.GreaterOrEqual(t, minSolid, 252.0)
}

func TestAStudioPlate(t *testing.T) {
	checkAreas(t, footage(t, "key_tos_rope.jpg", "")[0],
		[]image.Rectangle{image.Rect(0, 0, 259, 380), image.Rect(604, 0, 676, 380)},
		[]image.Rectangle{image.Rect(482, 136, 532, 178), image.Rect(417, 228, 547, 323)})
}

func TestAPaintedWallThatLeavesTheView(t *testing.T) {
	frames := footage(t, "key_mdn_wall.mp4", ",trim=end=16.1,select='eq(n,0)+eq(n,779)+eq(n,959)'")
	checkAreas(t, frames[0],
		[]image.Rectangle{image.Rect(0, 0, 86, 130), image.Rect(211, 0, 320, 115)},
		[]image.Rectangle{image.Rect(115, 38, 179, 134), image.Rect(48, 163, 256, 192)})
	checkAreas(t, frames[1], nil, []image.Rectangle{image.Rect(0, 0, 192, 192)})
	checkAreas(t, frames[2],
		[]image.Rectangle{image.Rect(0, 0, 96, 153), image.Rect(198, 0, 320, 138), image.Rect(0, 0, 320, 23)},
		[]image.Rectangle{image.Rect(118, 57, 169, 138), image.Rect(64, 168, 224, 192)})
}
