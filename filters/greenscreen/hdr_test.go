package greenscreen_test

import (
	"image"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/internal/av"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

// zimg makes the HDR, so that its curves are not ours.
func TestHDRGivesTheMatteAndTheEdgesOfTheSameSceneInSDR(t *testing.T) {
	if _, found := av.FindFilter("zscale"); !found {
		t.Skip("this libavfilter has no zscale")
	}
	const toSDR = ",format=yuva444p10le,zscale=t=bt709:p=bt709:m=bt709:npl=203,format=yuva444p"
	for _, screen := range screens {
		clip := scene(t, 1, screen, skin, shadow(0.4, 16), "avgblur=6:sizeY=1")
		want := keyedOnCPU(t, "auto", clip)
		for _, transfer := range []string{"smpte2084", "arib-std-b67"} {
			hdr := onCPU(t, "zscale=tin=bt709:pin=bt709:min=bt709:rin=tv:t="+transfer+":p=bt2020:m=bt2020nc:r=tv:npl=203,format=yuv420p10le", clip).Outputs[0]
			got := onCPU(t, "null"+toSDR, gt.Filter(t, "greenscreen", hdr)).Outputs[0].Frames[0]
			assert.LessOrEqual(t, alpha(got, inShadow), 3.0, "%s in %s", screen, transfer)
			assert.Equal(t, 255.0, alpha(got, inside), "%s in %s", screen, transfer)
			var difference float64
			for x := 202; x < 218; x++ {
				difference += math.Abs(alpha(want, column(x))-alpha(got, column(x))) / 16
			}
			assert.Less(t, difference, 8.0, "%s in %s", screen, transfer)
			for plane, edge := 0, image.Rect(208, 80, 212, 160); plane < 3; plane++ {
				assert.InDelta(t, mean(want, plane, edge), mean(got, plane, edge), 8, "%s in %s, plane %d", screen, transfer, plane)
			}
		}
	}
}
