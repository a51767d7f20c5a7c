package plates

import (
	"image"
	"math"
)

// A Screen is a kind of backdrop.
type Screen int

// The kinds of screen.
const (
	BrightGreen Screen = iota
	DullGreen
	Blue
)

// Screens lists every kind.
var Screens = []Screen{BrightGreen, DullGreen, Blue}

func (s Screen) String() string { return [...]string{"bright-green", "dull-green", "blue"}[s] }

// shades are the screens' colours in full light. The last dull green is a painted yellowish wall.
var shades = [...][4]uint32{
	BrightGreen: {0x34B43C, 0x14BE4B, 0x48D24A, 0x2CC870},
	DullGreen:   {0x5E9658, 0x4C8862, 0x78A560, 0xA0B020},
	Blue:        {0x2458D0, 0x144CBE, 0x3874D8, 0x3452A8},
}

// A fold catches the light on one side and loses it on the other.
type fold struct {
	through, across point
	width, depth    float64
}

func (f fold) gain(p point, height float64) float64 {
	away := p.minus(f.through)
	distance := away.dot(f.across)
	if math.Abs(distance) > 4*f.width+0.03*height {
		return 1
	}
	along := away.dot(point{-f.across.y, f.across.x}) / height
	side := (distance + 0.03*height*mottle(3*along, f.width)) / f.width
	strength := f.depth * (0.65 + 0.35*mottle(4*along, 9+f.width))
	return 1 + strength*(1.6*side-0.5)*math.Exp(-side*side)
}

// newBackdrop draws cloth whose light falls to half from one side to the other, with a hot spot,
// folds, and lamps of unequal warmth.
func newBackdrop(bounds image.Rectangle, shade rgb, random dice) *layer {
	width, height := float64(bounds.Dx()), float64(bounds.Dy())
	centre := point{width / 2, height / 2}
	fading := heading(random.between(-0.6, 0.6)).times(random.sign())
	reach := math.Abs(fading.x)*width + math.Abs(fading.y)*height
	spot := point{random.between(0.1, 0.9) * width, random.between(0, 0.5) * height}
	spotRadius, spotGain := random.between(0.15, 0.35)*height, random.between(0.2, 0.6)
	glare, warmth := random.between(0, 0.04), random.between(-0.08, 0.08)
	folds := make([]fold, 4+random.IntN(5))
	for i := range folds {
		folds[i] = fold{
			through: point{random.between(0, width), random.between(0, height)},
			across:  heading(random.between(-0.35, 0.35)),
			width:   random.between(0.012, 0.045) * height,
			depth:   random.between(0.15, 0.45),
		}
		if i%3 == 2 { // A sharp crease from storage.
			folds[i].across, folds[i].width = heading(random.between(0, math.Pi)), random.between(0.004, 0.008)*height
		}
	}
	backdrop := newLayer(bounds)
	for i := range backdrop.pixels {
		p := point{float64(i % bounds.Dx()), float64(i / bounds.Dx())}
		across := p.minus(centre).dot(fading) / reach
		fromSpot := p.minus(spot).times(1 / spotRadius)
		hot := math.Exp(-fromSpot.dot(fromSpot))
		gain := (0.75 - 0.5*across) * (1 + spotGain*hot) * (1 + 0.03*mottle(14*p.x/height, 14*p.y/height))
		for _, f := range folds {
			gain *= f.gain(p, height)
		}
		lamp := rgb{1 + 2*warmth*across, 1, 1 - 2*warmth*across}.times(gain)
		backdrop.pixels[i] = pixel{shade.litBy(lamp).plus(white.times(glare * hot)), 1}
	}
	return backdrop
}
