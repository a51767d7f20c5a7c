package plates

import "math"

// bands are sharp and solid, and each has nearly the colour that a blur of the next would have there.
func (c collage) bands() (parts []part) {
	for range 1 + c.random.IntN(3) {
		centre, half := c.place(0.35)
		inner, width := c.color(), c.random.spread(0.02, 0.15)*c.height
		outer := c.wearable(plain(inner.signal().toward(c.screen.signal(), c.random.between(0.2, 0.6)).light()))(point{})
		if c.random.chance(0.5) {
			outer = white.times((outer.r + outer.g + outer.b) / 3)
		}
		l, outside := c.layerAround(centre, half.length()), c.outline(centre, half)
		l.fill(outside, opaque(func(p point) rgb { return outer.toward(inner, unit(-outside(p)-width)) }))
		for c.random.chance(0.3) {
			l.soften(c.random.between(0.1, 1.0/3))
		}
		parts = append(parts, part{layer: l})
	}
	return parts
}

// dusk is things that are black in blotches or all over. Most are out of focus or moving.
func (c collage) dusk() (parts []part) {
	for range 1 + c.random.IntN(3) {
		l, black := c.thing(c.place(0.35)), c.black()
		size, bias, edge := c.random.spread(0.04, 0.3)*c.height, c.random.between(-0.3, 1), c.random.spread(1, 10)
		for i, own := range l.pixels {
			dark := unit(edge * (bias + mottle(float64(i%l.bounds.Dx())/size, float64(i/l.bounds.Dx())/size)))
			l.pixels[i].light = own.color().signal().toward(black.signal(), dark).light().times(own.alpha)
		}
		if c.random.chance(0.5) {
			l.blur(int(c.random.spread(0.003, 0.015)*c.height + 0.5))
		}
		parts = append(parts, c.blurred(l))
	}
	return parts
}

// drapes are plain, so that little but its colour tells a pale cloth from a veil. A wall may hide much of the screen.
func (c collage) drapes() (solid, sheer []part) {
	width := float64(c.bounds.Dx())
	if c.random.chance(0.25) {
		l, hole := newLayer(c.bounds.Inset(-4)), c.outline(point{c.random.between(0.3, 0.7) * width, 0.55 * c.height},
			point{c.random.between(0.22, 0.4) * width, c.random.between(0.35, 0.55) * c.height})
		l.fill(func(p point) float64 { return -hole(p) }, opaque(c.cloth()))
		sheer = append(sheer, c.nearlySharp(l))
	}
	for range 3 + c.random.IntN(5) {
		centre := point{c.random.Float64() * width, c.random.between(0.15, 1) * c.height}
		half := point{c.random.spread(0.05, 0.28), c.random.spread(0.08, 0.35)}.times(c.height)
		if c.random.chance(0.35) {
			sheer = append([]part{c.nearlySharp(c.veil(centre, half))}, sheer...)
			continue
		}
		l := c.layerAround(centre, half.length())
		l.fill(c.outline(centre, half), opaque(c.cloth()))
		solid = append(solid, c.nearlySharp(l))
	}
	return solid, sheer
}

// cloth is often pale or nearly grey, and may have soft folds.
func (c collage) cloth() material {
	color := c.color().toward(white.times(c.random.spread(0.05, 0.9)), unit(c.random.between(-0.8, 1.3)))
	folds, size := max(c.random.between(-0.4, 0.6), 0), c.random.spread(0.02, 0.3)*c.height
	return func(p point) rgb { return color.times(math.Exp(folds * mottle(p.x/size, 0.3*p.y/size))).each(unit) }
}
