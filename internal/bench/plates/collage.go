package plates

import (
	"image"
	"math"
)

// A collage is things of no particular shape, so that a keyer cannot learn where people have hair or wear veils.
type collage struct {
	bounds image.Rectangle
	height float64
	colors []rgb
	screen rgb
	photo  *photo
	random dice
}

func (c collage) color() rgb { return c.colors[c.random.IntN(len(c.colors))] }

func (c collage) black() rgb {
	return white.toward(c.color(), 0.3).times(c.random.spread(0.003, 0.04))
}

// place picks the centre of a thing, and half its size, whose width is at most a share of the height.
func (c collage) place(most float64) (centre, half point) {
	return point{c.random.between(0.15, 0.85) * float64(c.bounds.Dx()), c.random.between(0.4, 0.9) * c.height},
		point{c.random.between(0.1, most), c.random.between(0.2, 0.5)}.times(c.height)
}

// spread picks a number whose logarithm is even between two bounds.
func (d dice) spread(low, high float64) float64 {
	return low * math.Pow(high/low, d.Float64())
}

func (c collage) parts() (parts []part) {
	count := 1 + c.random.IntN(4)
	for i := range count {
		centre := point{c.random.between(0.2, 0.8) * float64(c.bounds.Dx()), c.random.between(0.35, 0.95) * c.height}
		half := point{c.random.between(0.12, 0.42), c.random.between(0.2, 0.55)}.times(c.height * (1 - 0.1*float64(count)))
		if i == 0 && c.random.chance(0.4) {
			beside := centre.plus(point{c.random.sign() * c.random.between(0.1, 0.5), c.random.between(-0.4, 0)}.times(c.height))
			parts = append(parts, c.blurred(c.veil(beside, half)))
		}
		if c.random.chance(0.35) {
			parts = append(parts, c.blurred(c.mane(centre.minus(point{0, half.y / 2}), min(half.x, 0.22*c.height))))
		}
		parts = append(parts, c.blurred(c.thing(centre, half)))
	}
	return parts
}

// blurred leaves a layer sharp, or takes it out of focus, or moves it.
func (c collage) blurred(l *layer) part {
	p := part{layer: l}
	switch c.random.IntN(8) {
	case 0, 1:
		l.blur(int(c.random.spread(0.003, 0.022)*c.height + 0.5))
	case 2, 3:
		p.sway = swing{0, c.random.spread(0.04, 0.4) * c.height, 0.5, 0}
	}
	for c.random.chance(0.5) {
		l.soften(c.random.between(0.1, 1.0/3))
	}
	return p
}

// outline is a box, which may be turned, rounded and ragged.
func (c collage) outline(centre, half point) func(point) float64 {
	if c.random.chance(0.25) {
		return roundedBox(centre, half, 0, 0)
	}
	box := roundedBox(centre, half, c.random.between(-0.8, 0.8), min(half.x, half.y)*unit(c.random.between(-0.2, 1.4)))
	ragged, size := max(c.random.between(-0.03, 0.04), 0)*c.height, c.random.spread(0.04, 0.15)*c.height
	return func(p point) float64 { return box(p) + ragged*mottle(p.x/size, p.y/size) }
}

func (c collage) layerAround(centre point, reach float64) *layer {
	margin := int(0.1 * c.height)
	return newLayer(around(centre, centre, reach+float64(margin)).Intersect(c.bounds.Inset(-2 * margin)))
}

// thing is solid, but its matte may be feathered. It may have another colour in its middle.
func (c collage) thing(centre, half point) *layer {
	l, outside, surface := c.layerAround(centre, half.length()), c.outline(centre, half), c.surface()
	if c.random.chance(0.3) {
		rim, border, middle := surface, c.random.spread(0.01, 0.15)*c.height, c.surface()
		surface = func(p point) rgb { return rim(p).toward(middle(p), unit(-outside(p)-border)) }
	}
	if !c.random.chance(0.25) {
		l.fill(outside, opaque(surface))
		return l
	}
	feather, eased := c.random.spread(0.01, 0.12)*c.height, c.random.Float64()
	l.fill(outside, func(p point) pixel {
		depth := unit(-outside(p) / feather)
		return pixel{surface(p), 1}.times(depth + eased*(ease(depth)-depth))
	})
	return l
}

func (c collage) surface() material {
	var surface material
	switch choice := c.random.IntN(5); {
	case c.photo != nil && c.random.chance(0.75):
		return c.wearable(c.photo.material(c.height, c.random))
	case choice < 2:
		surface = plain(c.color())
	case choice < 4:
		surface = patchwork(c.colors, c.random.spread(0.02, 0.15)*c.height, c.random)
	default:
		return c.wearable(mottled([]rgb{c.color(), c.color(), c.color()}, c.height, c.random))
	}
	creases, size := max(c.random.between(-0.8, 1.5), 0), c.random.spread(0.02, 0.2)*c.height
	return func(p point) rgb {
		return surface(p).times(math.Exp(creases * mottle(p.x/size, 0.4*p.y/size))).each(unit)
	}
}

// wearable takes out of a surface what it has of the screen's hue.
func (c collage) wearable(surface material) material {
	screen := c.screen.signal()
	luma, _, _ := screen.yuv()
	tint, hue, slope := screen.plus(white.times(-(luma-16)/219)), chromaOf(screen), c.random.between(0, 1)
	return func(p point) rgb {
		signal := surface(p).signal()
		own := chromaOf(signal)
		excess := own.dot(hue) - slope*math.Abs(own.dot(point{-hue.y, hue.x}))
		return signal.plus(tint.times(-max(excess, 0) / hue.dot(hue))).each(unit).light()
	}
}

// veil is pale, and may thin out toward one side.
func (c collage) veil(centre, half point) *layer {
	l, color := c.layerAround(centre, half.length()), coded(veils[c.random.IntN(len(veils))])
	color = color.toward(c.color(), unit(c.random.between(-0.6, 0.8))).times(c.random.between(0.6, 1.1))
	density, folds := c.random.between(0.15, 0.7), max(c.random.between(-0.15, 0.3), 0)
	size, thinning := c.random.spread(0.01, 0.08)*c.height, max(c.random.between(-0.3, 0.3), 0)
	along := heading(c.random.between(0, 2*math.Pi))
	l.fill(c.outline(centre, half), func(p point) pixel {
		x, y := p.minus(centre).dot(along), p.dot(point{-along.y, along.x})
		return pixel{color, 1}.times(unit(density + folds*mottle(y/size, 0.15*x/size) + thinning*x/half.length()))
	})
	return l
}

// mane is a mass of hair seen so close that it is streaks, which thin out over a wide band.
func (c collage) mane(centre point, radius float64) *layer {
	length, fineness := c.random.spread(0.3, 1.6)*radius, c.random.spread(0.1, 0.5)*radius
	color, curl := coded(hairs[c.random.IntN(len(hairs))]).times(c.random.between(0.5, 1.3)), c.random.between(0.05, 0.5)
	l, contrast := c.layerAround(centre, radius+1.5*length), c.random.between(0.3, 1.3)
	l.fill(func(p point) float64 { return p.minus(centre).length() - radius - 1.5*length }, func(p point) pixel {
		p = p.minus(centre)
		out := (p.length() - radius) / length
		angle := math.Atan2(p.x, -p.y) + curl*mottle(p.x/radius, p.y/radius)
		streak := 0.6*mottle(angle*fineness*4, out) + 0.4*mottle(angle*fineness*9, 2*out)
		depth := 1 - out + 0.4*mottle(5*angle, 9)
		cover := unit(depth + contrast*streak*unit(2*depth+0.4))
		return pixel{color.times(math.Exp(0.7 * mottle(angle*fineness*5, out+40))).each(unit), 1}.times(cover * (0.4 + 0.6*cover))
	})
	return l
}
