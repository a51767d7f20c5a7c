package greenscreen_test

import (
	"image"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/frame"
)

// greenness is how far green is above the mean of red and blue, in codes.
func greenness(f *frame.Frame, area image.Rectangle) float64 {
	return -1.27*(mean(f, 1, area)-128) - 1.43*(mean(f, 2, area)-128)
}

func TestABlurredEdgeIsNoGreenerThanTheSubjectBesideIt(t *testing.T) {
	const brownHair = "0x5C3E28"
	for _, screen := range []string{brightGreen, dullGreen, "0x00FF00"} {
		for _, subject := range []string{skin, brownHair, "gray"} {
			f := keyedOnCPU(t, "auto", scene(t, 1, screen, subject, "avgblur=10:sizeY=1"))
			for x := 104; x < 124; x += 2 {
				strip := image.Rect(x, 80, x+2, 160)
				// A darker edge has less of any colour, so it may be nearer to grey.
				assert.LessOrEqual(t, greenness(f, strip), max(greenness(f, inside)/2, greenness(f, inside))+3, "%s on %s at %d", subject, screen, x)
			}
			assert.InDelta(t, 128, alpha(f, image.Rect(109, 80, 111, 160)), 40, "%s on %s", subject, screen)
		}
	}
}

func TestABlurredBlackEdgeIsNoShadow(t *testing.T) {
	for _, screen := range screens {
		f := keyedOnCPU(t, "auto", scene(t, 1, screen, "0x141414", "avgblur=6"))
		for y := 70; y < 170; y += 4 {
			assert.InDelta(t, 128, alpha(f, image.Rect(109, y, 111, y+4)), 48, "on %s at %d", screen, y)
			assert.Greater(t, alpha(f, image.Rect(118, y, 122, y+4)), 250.0, "on %s at %d", screen, y)
		}
	}
}

// Half of a veil in signals has nearly the colour of three tenths of it in light, so alpha cannot be exact for both.
func TestAWideVeilIsHalfTransparentAndHasNoneOfTheScreensColor(t *testing.T) {
	const white, lilac = "0xF0F0F0", "0xC8A8DC"
	veil := image.Rect(210, 40, 300, 150)
	for _, c := range [][2]string{{brightGreen, white}, {brightGreen, lilac}, {dullGreen, white}, {blue, white}} {
		f := keyedOnCPU(t, "auto", scene(t, 1, c[0], skin, box(veil, c[1]+"@0.5"), "gblur=0.7"))
		for y := 60; y < 130; y += 10 {
			for x := 234; x < 284; x += 10 {
				part := image.Rect(x, y, x+10, y+10)
				assert.InDelta(t, 128, alpha(f, part), 52, "%s at %v", c, part)
				assert.InDelta(t, 0, greenness(f, part), 8, "%s at %v", c, part)
			}
		}
	}
}

func TestAFaceOnAYellowishScreenDoesNotTurnPink(t *testing.T) {
	face := image.Rect(130, 20, 190, 100)
	clip := scene(t, 1, "0xB8C018", "0x181818", box(face, "0xC8A068"), "gblur=1")
	f := keyedOnCPU(t, "auto", clip)
	for y := 26; y < 94; y += 4 {
		for x := 136; x < 184; x += 4 {
			part := image.Rect(x, y, x+4, y+4)
			assert.GreaterOrEqual(t, alpha(f, part), 250.0, part)
			assert.InDelta(t, mean(clip.Frames[0], 1, part), mean(f, 1, part), 4, part)
		}
	}
}

func TestClothThatLooksLikeAMixOfItsNeighbourAndTheScreenStaysSolid(t *testing.T) {
	for _, c := range []struct{ screen, outer, inner string }{
		{"0x1C3A84", "0x78767A", "0xCDA046"}, {blue, "0x808080", "0xF0D020"}, {blue, "0x7A3478", skin}, {blue, "0x7A3478", "0xD02020"},
		{brightGreen, "0x787878", "0xC030C0"}, {brightGreen, "0x907030", "0xE02020"}, {dullGreen, "0x909090", "0xC080C0"},
	} {
		for _, width := range []int{10, 24} {
			f := keyedOnCPU(t, "auto", scene(t, 1, c.screen, c.outer, box(image.Rect(110+width, 50, 210-width, 180), c.inner)))
			for x := 114; x < 110+width; x += 2 {
				assert.GreaterOrEqual(t, alpha(f, column(x)), 251.0, "%+v, %d wide, at %d", c, width, x)
			}
		}
	}
}

func TestPaleClothThatCouldBeADenseVeilStaysSolid(t *testing.T) {
	for _, c := range [][2]string{
		{brightGreen, "0xB8C8B8"}, {brightGreen, "0xD8E4D8"}, {dullGreen, "0xA0A8B0"}, {"0x98DC80", "0xB0B8BC"}, {blue, "0xA8B0C0"},
	} {
		f := keyedOnCPU(t, "auto", scene(t, 1, c[0], c[1]))
		for x := 114; x < 206; x += 2 {
			assert.GreaterOrEqual(t, alpha(f, column(x)), 252.0, "%s at %d", c, x)
		}
	}
}

func TestBlackThatMirrorsTheScreenStaysSolid(t *testing.T) {
	for _, reflection := range []image.Rectangle{image.Rect(130, 70, 146, 90), image.Rect(110, 70, 126, 130)} {
		f := keyedOnCPU(t, "auto", scene(t, 1, brightGreen, "0x141414", box(reflection, "0x06160A")))
		assert.GreaterOrEqual(t, alpha(f, reflection.Inset(2)), 252.0, reflection)
	}
}

func TestTheRimLosesTheBrightnessThatTheScreenGaveIt(t *testing.T) {
	clip := scene(t, 1, brightGreen, "0x808080", box(image.Rect(110, 50, 116, 180), "0x849484"))
	f, rim := keyedOnCPU(t, "auto", clip), image.Rect(112, 80, 116, 160)
	assert.InDelta(t, mean(f, 0, inside), mean(f, 0, rim), 0.4*(mean(clip.Frames[0], 0, rim)-mean(f, 0, inside)))
	assert.Equal(t, mean(clip.Frames[0], 0, inside), mean(f, 0, inside))
}
