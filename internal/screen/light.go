package screen

import (
	"image/color"
	"math"

	"github.com/gofilter/gofilter/internal/kernel"
)

const (
	// toe is that of kernel.Lighting.
	toe = 0.289
	// A shade is taken under a glare of this share of its light. Below darkLight, which is a sum of red, green
	// and blue, the glare grows instead.
	shadeGlare, darkLight, darkGain = 0.035, 0.37, 3
)

// rgb is red, green and blue: an amount of light, unless its name says otherwise.
type rgb struct{ r, g, b float32 }

var white = rgb{1, 1, 1}

func (c rgb) plus(o rgb) rgb      { return rgb{c.r + o.r, c.g + o.g, c.b + o.b} }
func (c rgb) minus(o rgb) rgb     { return rgb{c.r - o.r, c.g - o.g, c.b - o.b} }
func (c rgb) times(k float32) rgb { return c.litBy(rgb{k, k, k}) }
func (c rgb) litBy(o rgb) rgb     { return rgb{float32(c.r * o.r), float32(c.g * o.g), float32(c.b * o.b)} }
func (c rgb) dot(o rgb) float32   { return c.litBy(o).sum() }
func (c rgb) sum() float32        { return c.r + c.g + c.b }
func (c rgb) unit() rgb           { return c.times(1 / root(c.dot(c)+tiny)) }

func (c rgb) toward(o rgb, share float32) rgb { return c.plus(o.minus(c).times(share)) }

// tint is what is left when grey is taken away.
func (c rgb) tint() rgb { return c.minus(white.times(c.sum() / 3)) }

// lightness is about what the eye sees of some light and a grey glare.
func (c rgb) lightness(glare float32) rgb {
	return rgb{root(c.r + glare), root(c.g + glare), root(c.b + glare)}
}

// A shade is a colour without its brightness, so that a shadow does not change it.
type shade rgb

var grey = white.shade()

// shade fades to grey in the darkest colours, which are all noise.
func (c rgb) shade() shade {
	sum := c.sum()
	glare := float32(shadeGlare * (max(sum, darkLight) + float32(darkGain*max(darkLight-sum, 0))))
	return shade(c.lightness(glare).times(1 / root(sum+float32(3*glare))))
}

// from is the sine of the angle between two shades.
func (s shade) from(o shade) float32 {
	cosine := rgb(s).dot(rgb(o))
	return root(max(1-float32(cosine*cosine), 0))
}

func (s shade) saturation() float32 { return s.from(grey) }

// likeness is the cosine of the angle between two hues.
func (s shade) likeness(o shade) float32 { return rgb(s).tint().unit().dot(rgb(o).tint().unit()) }

// tiny keeps divisions finite.
const tiny = 1e-12

func root(square float32) float32 { return float32(math.Sqrt(float64(square))) }

func unitRange(value float32) float32 { return min(max(value, 0), 1) }

// ramp rises from 0 at start to 1 a width further on.
func ramp(value, start, width float32) float32 { return unitRange((value - start) * (1 / width)) }

// codes are Y, U and V on the scale of 8 bits.
type codes struct{ y, u, v float32 }

const neutral = 128

// camera relates codes to light, as the kernels do.
type camera struct {
	kernel.Lighting
	lumaShares rgb
}

// PQ has the light of a studio in half of its range, and these stretch that to about what SDR would have. They were
// tuned for the matte that the same plate gives in SDR. HLG is near enough as it is.
const pqBlack, pqLumaGain, pqChromaGain = 0.07, 2.1, 4

func newCamera(picture Picture) camera {
	encoding := picture.Encoding
	black, lumaSpan, chromaSpan := float32(16), float32(219), float32(224)
	if encoding.FullRange {
		black, lumaSpan, chromaSpan = 0, 255, 255
	}
	if picture.Transfer == kernel.PQ {
		black, lumaSpan, chromaSpan = black+float32(pqBlack*lumaSpan), lumaSpan/pqLumaGain, chromaSpan/pqChromaGain
	}
	red, blue := float32(encoding.Matrix.Kr), float32(encoding.Matrix.Kb)
	green := 1 - red - blue
	redV, blueU := 2*(1-red)/chromaSpan, 2*(1-blue)/chromaSpan
	return camera{
		kernel.Lighting{
			LumaGain: 1 / lumaSpan, LumaOffset: -black / lumaSpan, Toe: toe,
			RedV: redV, BlueU: blueU, GreenU: -blueU * blue / green, GreenV: -redV * red / green,
		},
		rgb{red, green, blue},
	}
}

func (c *camera) light(seen codes) rgb {
	luma, u, v := float32(seen.y*c.LumaGain)+c.LumaOffset, seen.u-neutral, seen.v-neutral
	return lightOf(rgb{luma + float32(v*c.RedV), luma + float32(u*c.GreenU) + float32(v*c.GreenV), luma + float32(u*c.BlueU)})
}

func (c *camera) codes(light rgb) codes {
	signal := signalOf(light)
	luma := signal.dot(c.lumaShares)
	return codes{(luma - c.LumaOffset) / c.LumaGain, neutral + (signal.b-luma)/c.BlueU, neutral + (signal.r-luma)/c.RedV}
}

func lightOf(signal rgb) rgb {
	r, g, b := max(signal.r, 0), max(signal.g, 0), max(signal.b, 0)
	return rgb{r, g, b}.litBy(rgb{r + toe, g + toe, b + toe})
}

func signalOf(light rgb) rgb {
	const half = toe / 2
	return rgb{root(light.r+half*half) - half, root(light.g+half*half) - half, root(light.b+half*half) - half}
}

func lightOfColor(c color.NRGBA) rgb {
	return lightOf(rgb{float32(c.R), float32(c.G), float32(c.B)}.times(1.0 / math.MaxUint8))
}

func colorOf(light rgb) color.NRGBA {
	signal := signalOf(light)
	code := func(value float32) uint8 { return uint8(float32(unitRange(value)*math.MaxUint8) + 0.5) }
	return color.NRGBA{R: code(signal.r), G: code(signal.g), B: code(signal.b), A: math.MaxUint8}
}
