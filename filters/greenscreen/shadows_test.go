package greenscreen_test

import (
	"fmt"
	"image"
	"testing"

	"github.com/stretchr/testify/assert"
)

// shadow darkens the screen beside the subject to a share of its signal, at x=90.
func shadow(left, width float64) string {
	light := fmt.Sprintf("(1-lt(X,110)*%f*exp(-pow((X-90)/%f,4)-pow((Y-120)/40,4)))", 1-left, width)
	return fmt.Sprintf("geq=r='r(X,Y)*%[1]s':g='g(X,Y)*%[1]s':b='b(X,Y)*%[1]s':i=nearest", light)
}

var inShadow = image.Rect(84, 105, 98, 135)

func TestDeepShadowsBesideTheSubjectAreClear(t *testing.T) {
	for _, screen := range screens {
		for _, left := range []float64{0.7, 0.45, 0.25} {
			f := keyedOnCPU(t, "auto", scene(t, 1, screen, "0xE0E0E0", shadow(left, 22)))
			assert.LessOrEqual(t, alpha(f, image.Rect(50, 70, 104, 170)), 3.0, "%s at %v", screen, left)
			assert.LessOrEqual(t, alpha(f, inShadow), 3.0, "%s at %v", screen, left)
		}
	}
}

func TestKeptShadowsAreBlackAndAsDeepAsTheyWere(t *testing.T) {
	for _, screen := range screens {
		clip := scene(t, 1, screen, skin, shadow(0.5, 16))
		f, half := keyed(t, "shadows=1", clip), keyedOnCPU(t, "shadows=0.5", clip)
		assert.InDelta(t, 128, alpha(f, inShadow), 20, screen)
		assert.InDelta(t, alpha(f, inShadow)/2, alpha(half, inShadow), 1, screen)
		assert.InDeltaSlice(t, []float64{16, 128, 128}, []float64{mean(f, 0, inShadow), mean(f, 1, inShadow), mean(f, 2, inShadow)}, 2, screen)
		assert.Less(t, alpha(f, image.Rect(230, 0, 320, 180)), 0.5, screen)
		assert.Equal(t, 255.0, alpha(f, inside), screen)
		assert.Equal(t, mean(keyedOnCPU(t, "auto", clip), 0, inside), mean(f, 0, inside), screen)
	}
}

func TestAKeptShadowReachesUpToABrightSubject(t *testing.T) {
	for _, screen := range screens {
		f := keyedOnCPU(t, "shadows=1", scene(t, 1, screen, "0xF0F0F0", box(image.Rect(70, 60, 110, 180), "black@0.5")))
		for x := 102; x < 110; x += 2 {
			assert.InDelta(t, 128, alpha(f, column(x)), 20, "%s at %d", screen, x)
		}
	}
}

func TestLightThatFallsOffIsNoShadow(t *testing.T) {
	const light = "(1-X/800-Y/900)"
	clip := scene(t, 1, brightGreen, skin, fmt.Sprintf("geq=r='r(X,Y)*%[1]s':g='g(X,Y)*%[1]s':b='b(X,Y)*%[1]s'", light))
	f := keyedOnCPU(t, "shadows=1", clip)
	assert.Less(t, max(alpha(f, bare), alpha(f, image.Rect(230, 0, 320, 180))), 2.0)
}
