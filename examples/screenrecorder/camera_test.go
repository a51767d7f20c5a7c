package main

import (
	"image"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// walker is a camera that shows a white box, which moves over a green screen.
func walker(seconds string) string {
	return "lavfi:color=0x30C040:s=320x180:r=20[screen];color=white:s=40x80:r=20[box];[screen][box]overlay=20+mod(n*8\\,240):60,trim=end=" + seconds
}

// brighter returns the box around the pixels above a level.
func (s shot) brighter(level byte) (box image.Rectangle) {
	for i, luma := range s.luma {
		if luma > level {
			box = box.Union(image.Rect(0, 0, 1, 1).Add(image.Pt(i%width, i/width)))
		}
	}
	return box
}

func TestKeyedCameraMovesOverAStillScreenUntilItIsLost(t *testing.T) {
	t.Parallel()
	p := newWaylandDesktop(t, ":").record("--cursor=false --camera %s --camera-size 0.5 out.mp4", walker("2"))
	p.await("goes on without the camera")
	p.signal(pauseSignal, "INFO paused")
	p.signal(os.Interrupt, "has ended")
	p.fail("screenrecorder: the picture of color=")

	const aboveBlack = 70 // the green is at about 150
	shots, places := decode(t, p.path("out.mp4")), map[int]bool{}
	for _, s := range shots {
		if box := s.brighter(aboveBlack); !box.Empty() {
			assert.True(t, box.In(image.Rect(width/2, height/2, width, height)), "%v", box)
			assert.InDelta(t, 30, box.Dx(), 4, "only the subject shows")
			places[box.Min.X] = true
		}
	}
	assert.GreaterOrEqual(t, len(places), 8, "more than the repeats of a still screen would show")
	assert.Empty(t, shots[len(shots)-1].brighter(aboveBlack), "a lost camera does not freeze")
	assert.LessOrEqual(t, p.reportedCount("captured"), 3)
}

func TestCameraWithNoKeyInEachFormat(t *testing.T) {
	t.Parallel()
	d := newDesktop(t, ":", "-bg", "#E02040")
	for flags, want := range map[string]string{"": "yuv420p", "--10bit": "yuv420p10le", "--444": "yuv444p", "--10bit --444": "yuv444p10le"} {
		p := d.record(flags+" --camera %s --camera-key none --camera-corner top-left --duration 0.1s out.mp4", walker("600"))
		p.succeed()
		assert.Equal(t, want, testmedia.Probe(t, p.path("out.mp4")).First("video").Pixel)
		assert.InDeltaSlice(t, []byte{0x30, 0xC0, 0x40}, testmedia.Pixels(t, p.path("out.mp4"), "rgb24")[:3], 6, flags)
		assertColor(t, p.path("out.mp4"), 0xE0, 0x20, 0x40)
	}
}

func TestCameraOnNVENC(t *testing.T) {
	testenv.RequireSimulator(t)
	t.Parallel()
	p := newDesktop(t, ":", "-bg", "#E02040").recordWith(testenv.Env(), "--cursor=false --camera %s --duration 0.2s out.mp4", walker("600"))
	p.succeed()
	assertColor(t, p.path("out.mp4"), 0xE0, 0x20, 0x40)
	assert.InDelta(t, 18, decode(t, p.path("out.mp4"))[0].brighter(200).Dx(), 4)
	assert.Positive(t, testenv.CountersOf(t, p.Cmd).FramesEncoded)
}
