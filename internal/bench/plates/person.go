package plates

import (
	"image"
	"math"
)

// A person is drawn around the centre of the head, in units of its half width.
type person struct {
	head                    point
	size                    float64
	skin, hair, coat, shirt rgb
	hairLength              float64
	striped                 bool
	// pattern, if there is one, replaces the coat's colour.
	pattern material
	// side is that of the waving arm: -1 or 1.
	side   float64
	random dice
}

func (p person) at(x, y float64) point { return p.head.plus(point{x, y}.times(p.size)) }

func (p person) limb(x0, y0, x1, y1, radius float64) capsule {
	return capsule{p.at(x0, y0), p.at(x1, y1), radius * p.size}
}

func (p person) textured(color rgb, grain, depth float64) material {
	return func(at point) rgb {
		at = at.minus(p.head).times(1 / p.size)
		return color.times(1 + depth*mottle(2.2*at.x+at.y, 0.9*at.y) + 0.4*depth*mottle(grain*at.x, grain*at.y))
	}
}

func (p person) coatCloth() material {
	coat, stripe := p.textured(p.coat, 12, 0.22), p.textured(p.shirt, 12, 0.22)
	creases := p.textured(white, 12, 0.22)
	return func(at point) rgb {
		if p.pattern != nil {
			return p.pattern(at).litBy(creases(at))
		}
		if !p.striped {
			return coat(at)
		}
		return coat(at).toward(stripe(at), ease(4*math.Sin(9*(at.y-p.head.y)/p.size)-1))
	}
}

// body draws all but the waving forearm.
func (p person) body(within image.Rectangle) *layer {
	l := newLayer(around(p.at(-4.5, -3), p.at(4.5, 14), 0).Intersect(within))
	skin, coat := p.textured(p.skin, 9, 0.07), p.coatCloth()
	l.paint(p.limb(0, -0.3, 0, 0.45*p.hairLength-0.3, 1.08), p.textured(p.hair.times(0.7), 20, 0.3))
	l.paint(p.limb(-1.6*p.side, 2.5, -2.75*p.side, 5.2, 0.62), coat)
	l.paint(p.limb(-2.75*p.side, 5.2, -2.3*p.side, 8, 0.52), coat)
	l.paint(p.limb(1.6*p.side, 2.5, 3*p.side, 4.2, 0.62), coat)
	l.paint(p.limb(-1.4, 2.45, 1.4, 2.45, 0.75), coat)
	l.paint(p.limb(0, 3.3, 0, 12, 1.75), coat)
	l.paint(p.limb(0, 2.2, 0, 12, 0.62), p.textured(p.shirt, 12, 0.15))
	l.paint(p.limb(0, 1, 0, 1.7, 0.48), skin)
	for _, side := range []float64{-1, 1} {
		l.paint(p.limb(0.95*side, 0.05, 0.92*side, 0.3, 0.16), skin)
	}
	l.paint(p.limb(0, -0.1, 0, 0.35, 0.93), skin)
	p.drawFeatures(l)
	for range 1100 {
		p.drawStrand(l, false)
	}
	for range 60 + p.random.IntN(120) {
		p.drawStrand(l, true)
	}
	return l
}

func (p person) drawFeatures(l *layer) {
	for _, side := range []float64{-1, 1} {
		l.paint(p.limb(0.3*side, 0.02, 0.48*side, 0.02, 0.08), plain(coded(0xDCD6D0)))
		l.paint(p.limb(0.39*side, 0.02, 0.39*side, 0.02, 0.07), plain(coded(0x30221A)))
		l.paint(p.limb(0.22*side, -0.2, 0.56*side, -0.18, 0.035), plain(p.hair.times(0.5)))
	}
	l.paint(p.limb(0, 0.25, 0, 0.42, 0.11), plain(p.skin))
	l.paint(p.limb(-0.22, 0.76, 0.22, 0.76, 0.075), plain(p.skin.litBy(rgb{0.8, 0.45, 0.5})))
}

// drawStrand grows a hair, thinner than a pixel, from the scalp. Most lie along the head and then
// hang. A stray one stands out from it.
func (p person) drawStrand(l *layer, stray bool) {
	const steps = 14
	random := p.random
	side, fromCrown := random.sign(), random.between(0, 1.35)
	root := heading(side*fromCrown - math.Pi/2).times(random.between(0.62, 1.12))
	lift, length := random.between(-0.1, 0.35), random.between(0.4, 1)*p.hairLength
	gravity, curl := 0.2, random.between(-0.04, 0.04)
	if stray {
		root = root.times(1.05 / root.length())
		lift, length = random.between(0.3, 1.4), random.between(0.3, 0.7)*(0.8+0.5*p.hairLength)
		gravity, curl = 0.08, random.between(-0.15, 0.15)
	}
	at, angle := p.at(root.x, root.y-0.3), fromCrown-lift
	color := plain(p.hair.times(random.between(0.5, 1.25)))
	radius := random.between(0.1, 0.35)
	for step := range steps {
		direction := heading(angle)
		next := at.plus(point{side * direction.x, direction.y}.times(length * p.size / steps))
		if face := next.minus(p.at(0, 0.3)); math.Abs(face.x) < 0.78*p.size && math.Abs(face.y) < 0.75*p.size {
			return
		}
		l.paint(capsule{at, next, radius * (1 - 0.5*float64(step)/steps)}, color)
		at, angle = next, angle+gravity*length/2*(math.Pi/2-angle)+curl+random.between(-0.06, 0.06)
	}
}

// forearm draws a raised arm with spread fingers, and returns it with its elbow.
func (p person) forearm() (*layer, point) {
	x := 3 * p.side
	l := newLayer(around(p.at(x-1.1, 0), p.at(x+1.1, 4.9), 2))
	skin := p.textured(p.skin, 9, 0.07)
	l.paint(p.limb(x, 2.6, x, 1.7, 0.28), skin)
	for finger := range 5 {
		tip := heading(0.33*float64(finger-2) - math.Pi/2).times(1.15)
		l.paint(p.limb(x+0.3*tip.x, 1.4, x+tip.x, 1.45+tip.y, 0.095), skin)
	}
	l.paint(p.limb(x, 1.65, x, 1.35, 0.38), skin)
	l.paint(p.limb(x, 4.2, x, 2.7, 0.5), p.coatCloth())
	return l, p.at(x, 4.2)
}
