package chromakey

import (
	"fmt"
	"math"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/ops"
)

// A clip may open on a title, so the key gets a few looks before it is said to remove nothing.
const (
	looks         = 4
	framesBetween = 25
	// minShare of a picture is too little to be a screen.
	minShare = 0.02
)

// watch warns once if a key removes next to nothing, and says which colour the screen has.
type watch struct {
	key    key
	setup  filter.Setup
	frames int
	done   bool
	// samples holds the chroma of the pictures looked at.
	samples [][2]uint8
}

// look is given every picture before it is keyed, and reads a few samples of a few.
func (w *watch) look(picture *frame.Frame) error {
	number := w.frames
	if w.frames++; w.done || number%framesBetween != 0 {
		return nil
	}
	samples, err := ops.SampleChroma(w.setup.Device, picture)
	if err != nil {
		return err
	}
	key := w.key.settings
	removed := near(samples, [2]uint8{key.U, key.V}, key.Similarity+float64(key.Blend/2))
	w.done, w.samples = float64(len(removed)) >= minShare*float64(len(samples)), append(w.samples, samples...)
	if number == (looks-1)*framesBetween {
		w.finish()
	}
	return nil
}

// finish gives the verdict, if the stream has ended before the last look.
func (w *watch) finish() {
	if !w.done && len(w.samples) > 0 {
		w.setup.Logger.Warn("chromakey removes almost nothing; " + w.advice())
	}
	w.stop()
}

// stop ends the watch in silence, as when somebody is tuning the key and can see what it does.
func (w *watch) stop() { w.done, w.samples = true, nil }

func (w *watch) advice() string {
	const (
		grayish   = 0.05 // no screen is nearer to grey
		spread    = 0.04 // of the samples of one screen
		minScreen = 0.1
	)
	scale := w.key.space.scaleAt(w.key.named)
	saturated := slices.DeleteFunc(slices.Clone(w.samples), func(s [2]uint8) bool { return distance(s, [2]uint8{128, 128}) < grayish*scale })
	var screen [][2]uint8
	for _, center := range saturated {
		if cluster := near(saturated, center, spread*scale); len(cluster) > len(screen) && w.isLikeKey(center) {
			screen = cluster
		}
	}
	if float64(len(screen)) < minScreen*float64(len(w.samples)) {
		return "no screen of a colour like the key's is in view"
	}
	var u, v float64
	for _, sample := range screen {
		u, v = u+float64(sample[0])/float64(len(screen)), v+float64(sample[1])/float64(len(screen))
	}
	mean := [2]uint8{code(u), code(v)}
	c := w.key.space.color(mean[0], mean[1], w.key.named)
	saturation := distance(mean, [2]uint8{128, 128}) / w.key.space.scaleAt(c)
	return fmt.Sprintf("the screen's colour is about 0x%02X%02X%02X: try that, with similarity %.2f and blend %.2f",
		c.R, c.G, c.B, 0.45*saturation, 0.2*saturation)
}

// isLikeKey reports whether a hue is within a right angle of the key's, as skin is not of green or blue.
func (w *watch) isLikeKey(sample [2]uint8) bool {
	key := w.key.settings
	return (int(sample[0])-128)*(int(key.U)-128)+(int(sample[1])-128)*(int(key.V)-128) >= 0
}

func near(samples [][2]uint8, center [2]uint8, radius float64) [][2]uint8 {
	var found [][2]uint8
	for _, sample := range samples {
		if distance(sample, center) < radius {
			found = append(found, sample)
		}
	}
	return found
}

// distance is the measure that similarity is compared with.
func distance(a, b [2]uint8) float64 {
	u, v := int(a[0])-int(b[0]), int(a[1])-int(b[1])
	return math.Sqrt(float64(u*u+v*v) / (2 * 255 * 255))
}
