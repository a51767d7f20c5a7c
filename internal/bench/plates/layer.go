package plates

import (
	"image"
	"math"
)

// A pixel's light is already multiplied by its alpha.
type pixel struct {
	light rgb
	alpha float64
}

func (p pixel) times(k float64) pixel { return pixel{p.light.times(k), p.alpha * k} }

func (p pixel) plus(o pixel) pixel { return pixel{p.light.plus(o.light), p.alpha + o.alpha} }

func (p pixel) over(under pixel) pixel { return p.plus(under.times(1 - p.alpha)) }

// A layer is a picture in linear light, transparent outside its bounds.
type layer struct {
	bounds image.Rectangle
	pixels []pixel
}

func newLayer(bounds image.Rectangle) *layer {
	return &layer{bounds, make([]pixel, bounds.Dx()*bounds.Dy())}
}

func (l *layer) at(x, y int) *pixel {
	return &l.pixels[(y-l.bounds.Min.Y)*l.bounds.Dx()+x-l.bounds.Min.X]
}

func (l *layer) sample(p point) pixel {
	left, top := math.Floor(p.x), math.Floor(p.y)
	x, y := int(left), int(top)
	if x < l.bounds.Min.X || y < l.bounds.Min.Y || x+1 >= l.bounds.Max.X || y+1 >= l.bounds.Max.Y {
		return pixel{}
	}
	a, b, c, d := l.at(x, y), l.at(x+1, y), l.at(x, y+1), l.at(x+1, y+1)
	if a.alpha+b.alpha+c.alpha+d.alpha == 0 {
		return pixel{}
	}
	across, down := p.x-left, p.y-top
	return a.times((1 - across) * (1 - down)).plus(b.times(across * (1 - down))).
		plus(c.times((1 - across) * down)).plus(d.times(across * down))
}

func around(a, b point, margin float64) image.Rectangle {
	return image.Rect(int(min(a.x, b.x)-margin-2), int(min(a.y, b.y)-margin-2),
		int(max(a.x, b.x)+margin+3), int(max(a.y, b.y)+margin+3))
}

// A material gives the colour at a point.
type material func(point) rgb

func plain(color rgb) material { return func(point) rgb { return color } }

// paint draws a rounded body, lit from the upper left. One thinner than a pixel covers only its share.
func (l *layer) paint(shape capsule, surface material) {
	area := around(shape.from, shape.to, shape.radius).Intersect(l.bounds)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			p := point{float64(x), float64(y)}
			offset := shape.offset(p)
			distance := offset.length()
			coverage := min(distance+0.5, shape.radius) - max(distance-0.5, -shape.radius)
			if coverage <= 0 {
				continue
			}
			shade := 1.0
			if shape.radius > 1 {
				normal := offset.times(1 / max(shape.radius, distance))
				facing := math.Sqrt(unit(1 - normal.dot(normal)))
				shade = 0.4 + 0.65*unit(0.85*facing-0.42*normal.x-0.3*normal.y)
			}
			*l.at(x, y) = pixel{surface(p).times(shade), 1}.times(coverage).over(*l.at(x, y))
		}
	}
}

// soften blurs as a lens does. Spread is the weight of each neighbour, up to 1/3.
func (l *layer) soften(spread float64) {
	for _, step := range []int{1, l.bounds.Dx()} {
		sharp := append([]pixel(nil), l.pixels...)
		for i := step; i < len(sharp)-step; i++ {
			l.pixels[i] = sharp[i].times(1 - 2*spread).plus(sharp[i-step].plus(sharp[i+step]).times(spread))
		}
	}
}

// blurredAlpha returns alpha after two box blurs in each direction.
func (l *layer) blurredAlpha(radius int) []float64 {
	return l.blurredChannel(radius, func(p pixel) float64 { return p.alpha })
}

// blur takes the layer out of focus.
func (l *layer) blur(radius int) {
	red := l.blurredChannel(radius, func(p pixel) float64 { return p.light.r })
	green := l.blurredChannel(radius, func(p pixel) float64 { return p.light.g })
	blue := l.blurredChannel(radius, func(p pixel) float64 { return p.light.b })
	for i, alpha := range l.blurredAlpha(radius) {
		l.pixels[i] = pixel{rgb{red[i], green[i], blue[i]}.each(unit), unit(alpha)}
	}
}

func (l *layer) blurredChannel(radius int, channel func(pixel) float64) []float64 {
	values := make([]float64, len(l.pixels))
	for i, p := range l.pixels {
		values[i] = channel(p)
	}
	width, height := l.bounds.Dx(), l.bounds.Dy()
	sums := make([]float64, max(width, height)+1)
	blur := func(start, step, count int) {
		for i := range count {
			sums[i+1] = sums[i] + values[start+i*step]
		}
		for i := range count {
			low, high := max(i-radius, 0), min(i+radius+1, count)
			values[start+i*step] = (sums[high] - sums[low]) / float64(high-low)
		}
	}
	for range 2 {
		for y := range height {
			blur(y*width, 1, width)
		}
		for x := range width {
			blur(x, width, height)
		}
	}
	return values
}

func (l *layer) matte() []byte {
	alpha := make([]byte, len(l.pixels))
	for i, p := range l.pixels {
		alpha[i] = toByte(255 * p.alpha)
	}
	return alpha
}

// color has alpha divided out.
func (p pixel) color() rgb { return p.light.times(1 / max(p.alpha, 1e-9)) }
