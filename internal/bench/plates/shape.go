package plates

import "math"

// A point is measured in pixels.
type point struct{ x, y float64 }

func (p point) plus(o point) point { return point{p.x + o.x, p.y + o.y} }

func (p point) minus(o point) point { return point{p.x - o.x, p.y - o.y} }

func (p point) times(k float64) point { return point{p.x * k, p.y * k} }

func (p point) dot(o point) float64 { return p.x*o.x + p.y*o.y }

func (p point) length() float64 { return math.Sqrt(p.dot(p)) }

// heading is the unit vector at an angle clockwise from the right.
func heading(angle float64) point {
	sin, cos := math.Sincos(angle)
	return point{cos, sin}
}

// A capsule is all that lies within a radius of a line segment.
type capsule struct {
	from, to point
	radius   float64
}

// offset leads from the nearest point of the segment to p.
func (c capsule) offset(p point) point {
	axis, away := c.to.minus(c.from), p.minus(c.from)
	return away.minus(axis.times(unit(away.dot(axis) / (axis.dot(axis) + 1e-9))))
}

// mottle is smooth noise from -1 to 1, with features about one unit wide.
func mottle(x, y float64) float64 {
	left, top := math.Floor(x), math.Floor(y)
	corner := func(dx, dy int) float64 {
		h := uint32(int(left)+dx)*0x9E3779B1 ^ uint32(int(top)+dy)*0x85EBCA77
		h = (h ^ h>>15) * 0x2C1B3C6D
		return float64((h^h>>13)&0xFFFF)/32767.5 - 1
	}
	across, down := ease(x-left), ease(y-top)
	upper := corner(0, 0)*(1-across) + corner(1, 0)*across
	lower := corner(0, 1)*(1-across) + corner(1, 1)*across
	return upper*(1-down) + lower*down
}

func ease(x float64) float64 {
	x = unit(x)
	return x * x * (3 - 2*x)
}
