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

// otherShades are in assorted plates too: a computer's, pale and dark walls, and hues off to each side.
var otherShades = [...][6]uint32{
	BrightGreen: {0x00FF00, 0x00B140, 0x1C9868, 0x10E020, 0x60C020, 0x109030},
	DullGreen:   {0x98DC80, 0x48966A, 0x285C30, 0xC0C418, 0x70B890, 0x3C7848},
	Blue:        {0x0000FF, 0x0047BB, 0x1C3A84, 0x2090E0, 0x5080E8, 0x1828A0},
}

func (s style) shade(spec Spec) rgb {
	if !s.assorted {
		return coded(shades[spec.Screen][spec.Seed%4])
	}
	all := append(shades[spec.Screen][:], otherShades[spec.Screen][:]...)
	return coded(all[s.random.IntN(len(all))]).each(func(light float64) float64 { return light * s.random.between(0.85, 1.15) })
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

// crumple gives cloth deep folds, whose ridges shine and whose hollows get little but grey light.
func crumple(backdrop *layer, random dice) {
	width, size := backdrop.bounds.Dx(), random.between(0.02, 0.08)*float64(backdrop.bounds.Dy())
	along, depth, shine, haze := heading(random.between(-0.5, 0.5)), random.between(1, 3), random.between(0, 0.15), random.between(0, 0.012)
	for i := range backdrop.pixels {
		p := point{float64(i % width), float64(i / width)}.times(1 / size)
		x, y := p.dot(along), 0.15*p.dot(point{-along.y, along.x})
		slope := mottle(x+mottle(0.5*x, y), y) * unit(0.6+mottle(0.2*x+9, y))
		cloth := &backdrop.pixels[i].light
		*cloth = cloth.times(math.Exp(depth * min(slope, 0.2*slope))).plus(white.times(haze + shine*unit(slope)*unit(slope)))
	}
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
