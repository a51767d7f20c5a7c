package greenscreen_test

import (
	"fmt"
	"image"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/bench/plates"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

var screens = []string{brightGreen, dullGreen, blue}

func TestNeutralsSkinRedAndYellowStaySolidAndKeepTheirColor(t *testing.T) {
	for _, screen := range append(screens, "0xA0B020") {
		for _, subject := range []string{"black", "white", "gray", skin, "0x6A4030", "0xF0D0B8", "0xD02020", "0xF0D020", "0xFFFF00"} {
			if screen == "0xA0B020" && (subject == "0xF0D020" || subject == "0xFFFF00") {
				continue // That screen is itself nearly yellow.
			}
			clip := scene(t, 1, screen, subject)
			f := onCPU(t, "greenscreen", clip).Outputs[0].Frames[0]
			assert.GreaterOrEqual(t, alpha(f, inside), 252.0, "%s on %s", subject, screen)
			for plane := range 3 {
				assert.InDelta(t, mean(clip.Frames[0], plane, inside), mean(f, plane, inside), 2, "%s on %s", subject, screen)
			}
		}
	}
}

func TestShadowsAndHotSpotsAreClear(t *testing.T) {
	const light = "(1-0.45*exp(-pow((X-40)/14,2))+0.25*exp(-pow(hypot(X-270,Y-40)/40,2)))"
	for _, screen := range screens {
		clip := scene(t, 1, screen, skin, fmt.Sprintf("geq=r='r(X,Y)*%[1]s':g='g(X,Y)*%[1]s':b='min(b(X,Y)*%[1]s,255)'", light))
		f := onCPU(t, "greenscreen", clip).Outputs[0].Frames[0]
		assert.LessOrEqual(t, alpha(f, image.Rect(34, 0, 46, 180)), 3.0, screen)
		assert.LessOrEqual(t, alpha(f, image.Rect(260, 30, 280, 50)), 3.0, screen)
	}
}

func TestABlurredEdgeIsPartlyTransparentAndHasTheSubjectsColor(t *testing.T) {
	for _, screen := range screens {
		clip := scene(t, 1, screen, skin, "avgblur=6:sizeY=1")
		f := onCPU(t, "greenscreen", clip).Outputs[0].Frames[0]
		middle := image.Rect(109, 80, 111, 170)
		assert.InDelta(t, 128, alpha(f, middle), 48, screen)
		for plane := 1; plane < 3; plane++ {
			want := mean(f, plane, inside)
			assert.InDelta(t, want, mean(f, plane, middle), 0.3*max(want-mean(clip.Frames[0], plane, bare), mean(clip.Frames[0], plane, bare)-want, 12), screen)
		}
	}
}

func TestDespillTakesTheScreensTintAndKeepsBrightness(t *testing.T) {
	clip := scene(t, 1, brightGreen, "0xB8C8B8")
	with, without := onCPU(t, "greenscreen", clip).Outputs[0].Frames[0], onCPU(t, "greenscreen=despill=0", clip).Outputs[0].Frames[0]
	for plane := range 3 {
		assert.Equal(t, mean(clip.Frames[0], plane, inside), mean(without, plane, inside))
	}
	assert.Equal(t, mean(without, 0, inside), mean(with, 0, inside))
	tint := func(f *frame.Frame) float64 { return math.Hypot(mean(f, 1, inside)-128, mean(f, 2, inside)-128) }
	assert.Less(t, tint(with), tint(without)/3)
}

func clipOf(t *testing.T, plate *plates.Plate) (clip gt.Clip) {
	t.Helper()
	clip.Format = frame.Format{
		Width: plate.Width, Height: plate.Height, Pixel: frame.YUV420P, Matrix: frame.MatrixBT709, Range: frame.RangeLimited,
		TimeBase: frame.Rational{Num: 1, Den: plates.FrameRate},
	}
	for samples := plate.Picture; len(samples) > 0; {
		f, err := frame.New(clip.Format)
		require.NoError(t, err)
		t.Cleanup(f.Release)
		for index := range f.Planes() {
			for y := range f.Plane(index).Rows {
				samples = samples[copy(f.Plane(index).Row(y), samples):]
			}
		}
		f.SetPTS(int64(len(clip.Frames)))
		clip.Frames = append(clip.Frames, f)
	}
	return clip
}

// isSettled reports whether the true alpha is 0 or 255 all around a pixel.
func isSettled(plate *plates.Plate, x, y int) bool {
	const reach = 10
	own := plate.Alpha[y*plate.Width+x]
	for row := max(y-reach, 0); row < min(y+reach+1, plate.Height); row++ {
		for _, near := range plate.Alpha[row*plate.Width:][max(x-reach, 0):min(x+reach+1, plate.Width)] {
			if near != own {
				return false
			}
		}
	}
	return own == 0 || own == 255
}

func TestSolidAndClearAreasOfAStillNoisyPlateDoNotFlicker(t *testing.T) {
	for _, screen := range plates.Screens {
		plate, err := plates.Render(plates.Spec{Screen: screen, Seed: 1000, Width: 480, Height: 270, Frames: 10, Still: true})
		require.NoError(t, err)
		frames := onCPU(t, "greenscreen", clipOf(t, plate)).Outputs[0].Frames
		var change, count [256]float64
		for y := range plate.Height {
			for x := range plate.Width {
				for i := 1; i < len(frames) && (i > 1 || isSettled(plate, x, y)); i++ {
					now, before, truth := frames[i].Plane(alphaPlane).Row(y)[x], frames[i-1].Plane(alphaPlane).Row(y)[x], plate.Alpha[y*plate.Width+x]
					change[truth], count[truth] = change[truth]+float64(max(now, before)-min(now, before)), count[truth]+1
				}
			}
		}
		t.Logf("%v: alpha changes by %.4f a frame where clear and %.4f where solid", screen, change[0]/count[0], change[255]/count[255])
		assert.Less(t, change[0]/count[0], 0.1, "%v, clear", screen)
		assert.Less(t, change[255]/count[255], 0.1, "%v, solid", screen)
	}
}
