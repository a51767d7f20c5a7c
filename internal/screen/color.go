package screen

import "math"

// A color is SDR in the 8-bit codes of BT.709: luma above black, and chroma from neutral. Once the screen is
// known its chroma is turned, so that u lies along the screen's hue and v across it, as in a kernel.Tone.
type color struct{ y, u, v float32 }

// The codes of black and of no chroma, and the spans of luma and chroma.
const (
	blackCode, neutral   = 16, 128
	lumaSpan, chromaSpan = 219, 224
)

func (c color) plus(o color) color  { return color{c.y + o.y, c.u + o.u, c.v + o.v} }
func (c color) minus(o color) color { return color{c.y - o.y, c.u - o.u, c.v - o.v} }
func (c color) times(k float32) color {
	return color{float32(c.y * k), float32(c.u * k), float32(c.v * k)}
}

func (c color) toward(o color, share float32) color { return c.plus(o.minus(c).times(share)) }

// dot gives luma less weight, since shading changes it.
func (c color) dot(o color) float32 {
	return float32(0.25*float32(c.y*o.y)) + float32(c.u*o.u) + float32(c.v*o.v)
}

func (c color) chroma() float32 { return root(square(c.u) + square(c.v)) }

// The shares of red and blue in luma.
const redShare, blueShare = 0.2126, 0.0722

// rgb is a signal, which is 1 for white.
type rgb struct{ r, g, b float32 }

func (c color) rgb() rgb {
	luma := float32(c.y * (1.0 / lumaSpan))
	red, blue := float32(c.v*(2*(1-redShare)/chromaSpan)), float32(c.u*(2*(1-blueShare)/chromaSpan))
	return rgb{luma + red, luma - (float32(redShare*red)+float32(blueShare*blue))/(1-redShare-blueShare), luma + blue}
}

func (s rgb) color() color {
	luma := float32(redShare*s.r) + float32((1-redShare-blueShare)*s.g) + float32(blueShare*s.b)
	return color{float32(lumaSpan * luma), float32((s.b - luma) * (chromaSpan / 2 / (1 - blueShare))), float32((s.r - luma) * (chromaSpan / 2 / (1 - redShare)))}
}

// A hue is a direction in the plane of U and V, of length 1. Angles would need functions whose last bits differ
// between processors.
type hue struct{ u, v float32 }

var skinHue = hue{-0.5878, 0.809}

func hueOf(u, v float32) hue {
	length := root(square(u) + square(v))
	if length == 0 {
		return hue{1, 0}
	}
	return hue{u / length, v / length}
}

// measure returns how far a chroma lies along the hue, and to its left, toward which U turns into V.
func (h hue) measure(u, v float32) (along, left float32) {
	return float32(h.u*u) + float32(h.v*v), float32(h.u*v) - float32(h.v*u)
}

// A turn takes colours to tones. Skin is on the same side of every screen, which may need a mirror.
type turn struct {
	hue
	mirror float32
	// wedgeSlope bounds the hues that count as the screen's tint. They stay well short of skin's.
	wedgeSlope float32
}

func newTurn(screen color) turn {
	const widest, narrowest, skinGain = 0.8, 1.7, 1.5
	t := turn{hue: hueOf(screen.u, screen.v), mirror: 1}
	along, left := t.measure(skinHue.u, skinHue.v)
	if left < 0 {
		t.mirror = -1
	}
	t.wedgeSlope = min(widest+float32(skinGain*max(along, 0)), narrowest)
	return t
}

// tint is what a tone has of the screen's colour, as the kernels measure it.
func (t turn) tint(tone color) float32 { return tone.u - float32(t.wedgeSlope*magnitude(tone.v)) }

func (t turn) tone(c color) color {
	along, left := t.measure(c.u, c.v)
	return color{c.y, along, float32(left * t.mirror)}
}

func (t turn) undo(tone color) color {
	u, v := hue{t.u, -t.v}.measure(tone.u, tone.v*t.mirror)
	return color{tone.y, u, v}
}

// tiny keeps divisions finite.
const tiny = 1e-12

func root(square float32) float32 { return float32(math.Sqrt(float64(square))) }

func square(value float32) float32 { return float32(value * value) }

func magnitude(value float32) float32 {
	return math.Float32frombits(math.Float32bits(value) &^ (1 << 31))
}

// Most values are past an end, so these branches are well predicted.
func unitRange(value float32) float32 {
	if value <= 0 {
		return 0
	}
	if value >= 1 {
		return 1
	}
	return value
}

// ramp goes from 0 at one value to 1 at another, which may be the lesser.
func ramp(value, zero, one float32) float32 {
	return unitRange(float32((value - zero) * (1 / (one - zero))))
}

func mix(from, to, share float32) float32 { return from + float32(share*(to-from)) }
