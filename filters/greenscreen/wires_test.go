package greenscreen_test

import (
	"image"
	"testing"

	"github.com/stretchr/testify/assert"
)

// The thumbnail sees a wire at some places and misses it at others, so each is tried at all of them.
func TestAWireStaysWhereverItIs(t *testing.T) {
	const places, pitch = 6, 13
	const black, grey, white = "0x141414", "0x808080", "0xE8E8E8"
	// Grey has dull green's luma, so there a wire shows only in blurred chroma, and comes out fainter.
	for screen, colors := range map[string][]string{brightGreen: {black, grey, white}, dullGreen: {black, white}, blue: {black, grey, white}} {
		for _, color := range colors {
			var boxes []string
			for i := range places {
				boxes = append(boxes, box(image.Rect(12+i*pitch, 10, 14+i*pitch, 170), color))
			}
			f := keyedOnCPU(t, "auto", scene(t, 1, screen, skin, boxes...))
			for i := range places {
				x := 12 + i*pitch
				// This is its width, to which the pixels beside it may add.
				assert.InDelta(t, 2, 6*alpha(f, image.Rect(x-2, 20, x+4, 160))/255, 0.8, "%s on %s at %d", color, screen, x)
				assert.Less(t, alpha(f, image.Rect(x+5, 20, x+10, 160)), 3.0, "%s on %s after %d", color, screen, x)
			}
		}
	}
}

func TestANarrowGapIsClear(t *testing.T) {
	for _, screen := range screens {
		for _, subject := range []string{skin, "0xE6BE28", "0x1C1C20"} {
			gap := image.Rect(156, 50, 162, 180)
			f := keyedOnCPU(t, "auto", scene(t, 1, screen, subject, box(gap, screen)))
			assert.Less(t, alpha(f, image.Rect(157, 80, 161, 170)), 32.0, "%s on %s", subject, screen)
			assert.Greater(t, alpha(f, image.Rect(140, 80, 153, 170)), 252.0, "%s on %s", subject, screen)
		}
	}
}
