package plates

import (
	"image"
	"math"
)

// fill draws a flat shape, given the distance of each point outside its outline.
func (l *layer) fill(outside func(point) float64, surface func(point) pixel) {
	for y := l.bounds.Min.Y; y < l.bounds.Max.Y; y++ {
		for x := l.bounds.Min.X; x < l.bounds.Max.X; x++ {
			p := point{float64(x), float64(y)}
			if coverage := unit(0.5 - outside(p)); coverage > 0 {
				*l.at(x, y) = surface(p).times(coverage).over(*l.at(x, y))
			}
		}
	}
}

func opaque(surface material) func(point) pixel {
	return func(p point) pixel { return pixel{surface(p), 1} }
}

// roundedBox gives the distance outside a box, which is turned and has round corners.
func roundedBox(centre, half point, angle, radius float64) func(point) float64 {
	along := heading(angle)
	return func(p point) float64 {
		p = p.minus(centre)
		x, y := math.Abs(p.dot(along))-half.x+radius, math.Abs(p.dot(point{-along.y, along.x}))-half.y+radius
		return point{max(x, 0), max(y, 0)}.length() + min(max(x, y), 0) - radius
	}
}

// veil is sheer cloth that hangs from a shoulder, denser in its folds.
func (p person) veil(color rgb, random dice) *layer {
	centre, half := p.at(-3.2*p.side, 1.6), point{random.between(1, 1.8), random.between(1.5, 2.6)}.times(p.size)
	l := newLayer(around(centre, centre, half.length()+4))
	density, folds := random.between(0.3, 0.65), random.between(0, 0.2)
	l.fill(roundedBox(centre, half, random.between(-0.5, 0.5), 0.8*p.size), func(at point) pixel {
		return pixel{color, 1}.times(density + folds*mottle((3*at.x+at.y)/p.size, 0.4*at.y/p.size))
	})
	return l
}

// wisps are locks of long hair in the wind, which thin out toward their tips.
func (p person) wisps(random dice) *layer {
	const steps = 16
	l := newLayer(around(p.at(-4.5, -3), p.at(4.5, 3.5), 4))
	thickness := random.between(0.15, 0.5) * max(p.size/50, 1)
	for range 8 + random.IntN(14) {
		root, reach, bend := random.between(-math.Pi-0.6, 0.6), random.between(0.8, 2.6), random.between(-0.12, 0.12)
		for range 10 + random.IntN(50) {
			at, angle := p.at(0, -0.3).plus(heading(root+random.between(-0.12, 0.12)).times(p.size)), root+random.between(-0.1, 0.1)
			color, stride := plain(p.hair.times(random.between(0.4, 1.2))), random.between(0.4, 1)*reach*p.size/steps
			for step := range steps {
				next := at.plus(heading(angle).times(stride))
				l.paint(capsule{at, next, thickness * (1 - 0.8*float64(step)/steps)}, color)
				at, angle = next, angle+bend+random.between(-0.03, 0.03)
			}
		}
	}
	return l
}

// newProp is a flat thing, from a wire to a board, in one colour or in stripes.
func newProp(bounds image.Rectangle, colors []rgb, random dice) *layer {
	height := float64(bounds.Dy())
	centre := point{random.between(0, float64(bounds.Dx())), random.between(0.2, 1) * height}
	half := point{0.25 * height * math.Pow(random.between(0.15, 1), 3), random.between(0.05, 0.3) * height}
	surface := plain(colors[random.IntN(len(colors))])
	if random.chance(0.5) {
		surface = patchwork(colors, height*random.between(0.01, 0.1), random)
	}
	angle := random.between(0, math.Pi) * float64(random.IntN(2))
	l := newLayer(around(centre, centre, half.length()+6))
	l.fill(roundedBox(centre, half, angle, min(half.x, half.y)*float64(random.IntN(2))), opaque(surface))
	return l
}

// newRoom has a wall, a greenish ceiling and shelves, and a hole behind a head where the screen stands.
func newRoom(bounds image.Rectangle, head point, colors []rgb, random dice) *layer {
	width, height := float64(bounds.Dx()), float64(bounds.Dy())
	half := point{random.between(0.2, 0.4) * width, random.between(0.36, 0.46) * height}
	screen := roundedBox(point{head.x, half.y + 0.06*height}, half, random.between(-0.06, 0.06), random.between(0, 0.3)*height)
	wall, shelves := coded(0xB9B1A9).times(random.between(0.3, 1.2)), patchwork(colors, 0.06*height, random)
	l := newLayer(bounds)
	l.fill(func(p point) float64 { return -screen(p) }, opaque(func(p point) rgb {
		light := 1 + 0.25*mottle(3*p.x/height, 3*p.y/height)
		switch {
		case p.y < 0.1*height:
			return coded(0x9CA498).times(light)
		case mottle(2*p.x/height, 2*p.y/height+7) > 0.2:
			return shelves(p).toward(wall, 0.2).times(light)
		}
		return wall.times(light)
	}))
	return l
}
