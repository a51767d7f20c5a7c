package plates

import "math"

// wires are cables and grilles before a thing or two, so they have lines and gaps of a few pixels.
func (c collage) wires() (parts []part) {
	for range c.random.IntN(3) {
		parts = append(parts, c.blurred(c.thing(c.place(0.25))))
	}
	for range 1 + c.random.IntN(2) {
		parts = append(parts, c.nearlySharp(c.grille(c.place(0.22))))
	}
	for range 2 + c.random.IntN(5) {
		parts = append(parts, c.nearlySharp(c.cable()))
	}
	return parts
}

func (c collage) nearlySharp(l *layer) part {
	for c.random.chance(0.35) {
		l.soften(c.random.between(0.05, 0.25))
	}
	return part{layer: l, sway: swing{0, max(c.random.between(-12, 8), 0), 0.5, 0}}
}

// cable is often black, and often as straight and upright as a crease.
func (c collage) cable() *layer {
	const steps = 24
	color := c.color()
	if c.random.chance(0.5) {
		color = c.black()
	}
	angle, bend := c.random.between(0, 2*math.Pi), c.random.between(-0.08, 0.08)
	if c.random.chance(0.4) {
		angle, bend = math.Pi/2*float64(c.random.IntN(4))+c.random.between(-0.1, 0.1), 0
	}
	stride, radius := c.random.between(0.3, 1.2)*c.height/steps, c.random.spread(0.45, 2.5)
	at := point{c.random.Float64() * float64(c.bounds.Dx()), c.random.Float64() * c.height}.minus(heading(angle).times(stride * steps / 2))
	l, stroke := newLayer(c.bounds.Inset(-4)), newLayer(c.bounds.Inset(-4))
	for range steps {
		next := at.plus(heading(angle).times(stride))
		// Each piece replaces the end of the last, or the joints would be denser.
		area := around(at, next, radius).Intersect(l.bounds)
		stroke.paint(capsule{at, next, radius}, plain(color))
		for y := area.Min.Y; y < area.Max.Y; y++ {
			for x := area.Min.X; x < area.Max.X; x++ {
				if stroke.at(x, y).alpha > l.at(x, y).alpha {
					*l.at(x, y) = *stroke.at(x, y)
				}
				*stroke.at(x, y) = pixel{}
			}
		}
		at, angle = next, angle+bend
	}
	return l
}

// grille is a solid thing with slits, like fingers or the back of a chair. They widen toward one end.
func (c collage) grille(centre, half point) *layer {
	l, outside := c.layerAround(centre, half.length()), c.outline(centre, half)
	across := heading(c.random.between(0, math.Pi) * float64(c.random.IntN(2)))
	gap, taper := c.random.spread(2, 10), max(c.random.between(-1, 1), 0)
	pitch := gap * c.random.spread(2.5, 14)
	l.fill(func(p point) float64 {
		away := p.minus(centre)
		width := gap * (1 + taper*away.dot(point{-across.y, across.x})/half.length())
		return max(outside(p), width/2-math.Abs(math.Remainder(away.dot(across), pitch)))
	}, opaque(c.surface()))
	return l
}
