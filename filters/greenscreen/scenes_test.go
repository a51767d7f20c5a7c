package greenscreen_test

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/gofilter/gofilter/frame"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	brightGreen, dullGreen, blue = "0x34B43C", "0x5E9658", "0x2458D0"
	skin                         = "0xD8A080"
	alphaPlane                   = 3
)

// In a scene of 320x180 the subject is a box, which holds inside. bare is far from it.
var (
	inside = image.Rect(140, 80, 180, 160)
	bare   = image.Rect(0, 0, 90, 180)
)

// scene gives frames of a subject before a screen, with noise. More filters paint on it in RGB.
func scene(t *testing.T, frames int, screen, subject string, more ...string) gt.Clip {
	t.Helper()
	painted := append([]string{fmt.Sprintf("color=%s:s=320x180,trim=end_frame=%d,format=gbrp", screen, frames),
		box(image.Rect(110, 50, 210, 180), subject)}, more...)
	return gt.Source(t, strings.Join(painted, ",")+",scale=out_color_matrix=bt709,format=yuv420p,noise=alls=3:allf=t")
}

func box(r image.Rectangle, color string) string {
	return fmt.Sprintf("drawbox=%d:%d:%d:%d:%s:fill", r.Min.X, r.Min.Y, r.Dx(), r.Dy(), color)
}

// mean is over the pixels of an area, in a plane of 8-bit samples.
func mean(f *frame.Frame, plane int, area image.Rectangle) float64 {
	shiftX, shiftY := 0, 0
	if plane == 1 || plane == 2 {
		shiftX, shiftY = f.Format().Pixel.ChromaShift()
	}
	sum := 0
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := f.Plane(plane).Row(y >> shiftY)
		for x := area.Min.X; x < area.Max.X; x++ {
			sum += int(row[x>>shiftX])
		}
	}
	return float64(sum) / float64(area.Dx()*area.Dy())
}

func alpha(f *frame.Frame, area image.Rectangle) float64 { return mean(f, alphaPlane, area) }

// onCPU is for long clips, which the simulated GPU is slow over.
func onCPU(t *testing.T, text string, inputs ...gt.Clip) gt.Result {
	t.Helper()
	return gt.Job{Graph: text, Inputs: inputs}.Run(t)
}

func keyedOnCPU(t *testing.T, options string, clip gt.Clip) *frame.Frame {
	t.Helper()
	return onCPU(t, "greenscreen="+options, clip).Outputs[0].Frames[0]
}
