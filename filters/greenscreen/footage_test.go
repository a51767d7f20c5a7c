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

// The patches are model-labelled, as left, top, right and bottom in hundredths of the picture.
var plateLabels = []struct {
	name, options   string
	screen, subject [][4]float64
}{
	{
		"hair.jpg", "auto",
		[][4]float64{{0, 0, 100, 9}, {0, 72, 35, 100}, {0, 10, 8, 60}, {85, 95, 100, 100}},
		[][4]float64{{43, 45, 60, 75}, {65, 48, 90, 56}, {48, 25, 62, 35}, {56, 85, 68, 100}},
	},
	{
		"hard_shadow.jpg", "auto",
		[][4]float64{{0, 0, 38, 100}, {72, 0, 100, 100}, {40, 0, 70, 8}, {40.5, 75, 43.5, 79}, {68, 68, 72, 80}, {66, 78, 70, 100}},
		[][4]float64{{50, 87, 61, 100}, {64, 45, 67, 60}, {50, 25, 54, 33}, {49, 65, 51, 72}, {49, 78, 55, 83}},
	},
	{
		"held_cloth.png", "lime",
		[][4]float64{{42, 50, 55, 75}, {38, 75, 58, 95}, {58, 55, 70, 75}, {72, 76, 75, 95}},
		[][4]float64{{32, 32, 42, 45}, {25, 62, 33, 85}, {3, 15, 25, 50}, {76, 58, 81, 72}},
	},
	{
		"popup_in_a_room.png", "auto",
		[][4]float64{{27, 30, 40, 48}, {27, 48, 37, 100}, {65, 30, 73, 100}, {57, 30, 65, 48}},
		[][4]float64{{46, 63, 53, 100}, {44, 35, 49, 42}, {0, 0, 100, 25}, {76, 70, 100, 100}},
	},
	{
		"soft_shadow.jpg", "auto",
		[][4]float64{{0, 0, 100, 26}, {0, 26, 20, 100}, {68, 26, 100, 100}, {20, 60, 35, 88}, {59, 92, 70, 100}},
		[][4]float64{{42, 40, 62, 80}, {32, 94, 45, 100}, {50, 92, 56, 96}},
	},
	{
		"wrinkled.jpg", "auto",
		[][4]float64{{0, 0, 15, 100}, {15, 0, 31, 100}, {72, 0, 88, 100}, {88, 0, 100, 100}, {59, 0, 72, 30}},
		[][4]float64{{44, 45, 53, 100}, {41, 10, 50, 20}, {35, 68, 38, 76}, {51, 7, 55, 11}},
	},
}

func TestRealPlatesAreClearOverTheScreenAndSolidOverTheSubject(t *testing.T) {
	for _, plate := range plateLabels {
		f := footage(t, "plates/"+plate.name, "="+plate.options+",format=yuva444p")[0]
		over := func(patch [4]float64) float64 {
			x, y := float64(f.Format().Width)/100, float64(f.Format().Height)/100
			return alpha(f, image.Rect(int(patch[0]*x), int(patch[1]*y), int(patch[2]*x), int(patch[3]*y)))
		}
		haziest, thinnest := 0.0, 255.0
		for _, patch := range plate.screen {
			haziest = max(haziest, over(patch))
			assert.LessOrEqual(t, over(patch), 3.0, "%s at %v", plate.name, patch)
		}
		for _, patch := range plate.subject {
			thinnest = min(thinnest, over(patch))
			assert.GreaterOrEqual(t, over(patch), 252.0, "%s at %v", plate.name, patch)
		}
		t.Logf("%s: alpha is at most %.2f over the screen and at least %.2f over the subject", plate.name, haziest, thinnest)
	}
}
