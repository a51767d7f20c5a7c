package greenscreen_test

import (
	"fmt"
	"image"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/frame"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

const wall = "0xB9B1A9"

// figure is someone in front of a small screen.
func figure(screen image.Rectangle) image.Rectangle {
	middle := (screen.Min.X + screen.Max.X) / 2
	return image.Rect(middle-screen.Dx()/8, screen.Min.Y+screen.Dy()/3, middle+screen.Dx()/8, screen.Max.Y)
}

func room(t *testing.T, screen image.Rectangle, color string, more ...string) gt.Clip {
	t.Helper()
	return scene(t, 1, wall, wall, append(more, box(screen, color), box(figure(screen), skin))...)
}

func beside(screen image.Rectangle) image.Rectangle {
	return image.Rect(screen.Min.X+4, screen.Min.Y+4, figure(screen).Min.X-4, screen.Max.Y-4)
}

func TestAScreenOfATenthOfThePictureIsFoundAnywhere(t *testing.T) {
	for _, color := range []string{brightGreen, blue} {
		for _, corner := range []image.Point{{0, 0}, {112, 60}, {224, 120}, {112, 120}, {20, 90}} {
			screen := image.Rect(0, 0, 96, 60).Add(corner)
			f := keyedOnCPU(t, "auto", room(t, screen, color))
			assert.Less(t, alpha(f, beside(screen)), 1.0, "%s at %v", color, corner)
			assert.Equal(t, 255.0, alpha(f, figure(screen).Inset(4)), "%s at %v", color, corner)
		}
	}
}

func TestThePurestSurfaceIsTheScreen(t *testing.T) {
	screen, ceiling := image.Rect(100, 70, 220, 180), image.Rect(0, 0, 320, 60)
	for _, options := range []string{"auto", "lime"} {
		f := keyedOnCPU(t, options, room(t, screen, brightGreen, box(ceiling, "0x8CA888")))
		assert.Less(t, alpha(f, beside(screen)), 1.0, options)
		assert.Greater(t, alpha(f, ceiling), 128.0, options)
	}
}

func TestAGreenOrBlueScreenIsPreferredToAColorfulWall(t *testing.T) {
	screen := image.Rect(50, 20, 270, 180)
	for _, color := range []string{brightGreen, blue} {
		for _, paint := range []string{"0xB8A818", "0xC030B0"} {
			f := keyedOnCPU(t, "auto", room(t, screen, color, box(whole, paint)))
			assert.Less(t, alpha(f, beside(screen)), 1.0, "%s before %s", color, paint)
			assert.Equal(t, 255.0, alpha(f, image.Rect(0, 0, 30, 180)), "%s before %s", color, paint)
		}
	}
}

func TestSceneryAndClothesAreNotScreens(t *testing.T) {
	const grass, sky = "0x58902C", "0x6CA0E0"
	const leaves = "geq=r='30+70*random(0)':g='70+110*random(0)':b='15+45*random(0)',scale=80:45:flags=neighbor,scale=320:180"
	for name, clip := range map[string]gt.Clip{
		"leaves":             scene(t, 1, grass, grass, leaves),
		"a field":            scene(t, 1, "0xD8DCE0", "0xD8DCE0", box(image.Rect(0, 70, 320, 180), grass)),
		"a field and sky":    scene(t, 1, sky, sky, box(image.Rect(0, 70, 320, 180), grass)),
		"someone in a field": scene(t, 1, "0xD8DCE0", "0xD8DCE0", box(image.Rect(0, 70, 320, 180), grass), box(image.Rect(140, 30, 180, 180), skin)),
		"a lawn":             scene(t, 1, "0xD8DCE0", "0xD8DCE0", box(image.Rect(0, 150, 220, 180), brightGreen)),
		"a purple cushion":   scene(t, 1, wall, wall, box(image.Rect(110, 60, 210, 130), "0x70187C")),
		"a blue shirt":       scene(t, 1, "gray", "gray", box(image.Rect(90, 110, 230, 180), blue), box(image.Rect(134, 40, 186, 110), skin)),
	} {
		result := onCPU(t, "greenscreen", clip)
		assert.Equal(t, 255.0, alpha(result.Outputs[0].Frames[0], whole), name)
		assert.Contains(t, result.Log, "sees no screen", name)
	}
}

func TestACutToASmallScreenIsFollowed(t *testing.T) {
	screen := image.Rect(90, 30, 230, 150)
	frames := onCPU(t, "greenscreen", room(t, screen, blue).Then(room(t, screen, brightGreen)).Then(scene(t, 1, blue, skin))).Outputs[0].Frames
	for i, f := range frames {
		assert.Less(t, alpha(f, image.Rect(94, 34, 106, 46)), 1.0, i)
	}
}

func outside(f *frame.Frame, screen image.Rectangle) float64 {
	area := func(r image.Rectangle) float64 { return float64(r.Dx() * r.Dy()) }
	return (alpha(f, whole)*area(whole) - alpha(f, screen)*area(screen)) / (area(whole) - area(screen))
}

func TestAllOutsideTheScreenCanBeCleared(t *testing.T) {
	plant := box(image.Rect(290, 10, 310, 40), brightGreen)
	for _, screen := range []image.Rectangle{image.Rect(90, 30, 230, 150), image.Rect(0, 40, 150, 180), image.Rect(60, 0, 260, 180)} {
		clip := room(t, screen, brightGreen, plant)
		f := keyed(t, "outside=clear", clip)
		assert.Greater(t, outside(keyedOnCPU(t, "auto", clip), screen), 240.0, screen)
		assert.InDelta(t, 0, outside(f, screen), 0.01, screen)
		assert.Equal(t, 255.0, alpha(f, figure(screen).Inset(8)), screen)
	}
}

func TestALargeThingOfTheScreensColorDoesNotWidenItsOutline(t *testing.T) {
	screen := image.Rect(40, 40, 160, 150)
	f := keyedOnCPU(t, "outside=clear", room(t, screen, brightGreen, box(image.Rect(230, 90, 290, 150), brightGreen)))
	assert.InDelta(t, 0, outside(f, screen), 0.01)
	assert.Equal(t, 255.0, alpha(f, figure(screen).Inset(8)))
}

func TestClearingTheOutsideCutsNobodyWhoHidesTheScreensCorners(t *testing.T) {
	const coat = "0x303030"
	for name, body := range map[string][]string{
		"wide shoulders": {box(image.Rect(0, 166, 320, 180), coat), box(image.Rect(30, 150, 290, 180), coat), box(image.Rect(70, 130, 250, 180), coat)},
		"at one side":    {box(image.Rect(0, 70, 120, 180), coat)},
	} {
		clip := scene(t, 1, brightGreen, skin, body...)
		assert.Equal(t, alpha(keyedOnCPU(t, "auto", clip), whole), alpha(keyedOnCPU(t, "outside=clear", clip), whole), name)
	}
	assert.Equal(t, 255.0, alpha(keyedOnCPU(t, "outside=clear", scene(t, 1, wall, skin)), whole), "with no screen")
}

func TestClearingTheOutsideOfARoundScreenKeepsTheBodyBehindAnArm(t *testing.T) {
	const inScreen, onArm = "lt(hypot(X-160,Y-92),86)", "lt(abs(X+Y-325),7)*gt(X,180)"
	paint := func(plane string, room, screen int) string {
		return fmt.Sprintf("%s='if(%s,%s(160,100),if(%s,%d,%d))'", plane, onArm, plane, inScreen, screen, room)
	}
	body, head := image.Rect(110, 100, 212, 180), image.Rect(140, 16, 180, 100)
	clip := scene(t, 1, skin, skin, "geq="+paint("r", 185, 52)+":"+paint("g", 177, 180)+":"+paint("b", 169, 60), box(body, skin), box(head, skin))
	f := keyedOnCPU(t, "outside=clear", clip)
	assert.Equal(t, 255.0, alpha(f, image.Rect(130, 110, 205, 150)))
	assert.Zero(t, alpha(f, image.Rect(0, 0, 320, 6)))
}
