package chromakey

import (
	"image/color"
	"math"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
)

// key is a chroma key.
type key struct {
	settings ops.KeySettings
	// space is how the named colour became the key's U and V.
	space space
	named color.NRGBA
}

// space relates colours to chroma.
type space struct {
	// raw takes the green and blue of a colour for U and V.
	raw bool
	// matrix and colorRange are unset for FFmpeg's integer form of full-range BT.601.
	matrix     frame.Matrix
	colorRange frame.Range
	canvas     ops.Canvas
}

// frameSpace returns the space of a stream's own matrix, range and colour space.
func frameSpace(stream filter.Stream) space {
	return space{matrix: stream.Matrix, colorRange: stream.Format.Range, canvas: ops.CanvasOf(stream.Format, stream.Matrix, stream.Matrix)}
}

// weights returns the shares of red and blue in luma, and the codes that one step of R, G or B spans.
func (s space) weights() (red, blue, gain float64) {
	gain = 1
	if s.matrix != "" && s.colorRange != frame.RangeFull {
		gain = 224.0 / 255
	}
	switch lavfi.ScalerMatrix(s.matrix) {
	case "bt709":
		return 0.2126, 0.0722, gain
	case "bt2020":
		return 0.2627, 0.0593, gain
	case "smpte240m":
		return 0.212, 0.087, gain
	case "fcc":
		return 0.30, 0.11, gain
	default:
		return 0.299, 0.114, gain
	}
}

// chroma returns the U and V of a colour, in 8 bits.
func (s space) chroma(c color.NRGBA) (u, v uint8) {
	if s.raw {
		return c.G, c.B
	}
	if s.matrix == "" {
		r, g, b := int(c.R), int(c.G), int(c.B)
		return code(float64(128 + (-173*r-339*g+512*b+511)>>10)), code(float64(128 + (512*r-429*g-83*b+511)>>10))
	}
	_, exactU, exactV := s.yuv(s.canvas.FromSDR(c))
	return code(128 + exactU), code(128 + exactV)
}

// yuv returns the luma of R', G' and B', from 0 to 255, and what their chroma adds to that of grey.
func (s space) yuv(c color.NRGBA) (luma, u, v float64) {
	red, blue, gain := s.weights()
	luma = float64(red*float64(c.R)) + float64((1-red-blue)*float64(c.G)) + float64(blue*float64(c.B))
	return luma, gain * (float64(c.B) - luma) / (2 * (1 - blue)), gain * (float64(c.R) - luma) / (2 * (1 - red))
}

// scaleAt returns what becomes of a distance in SDR's chroma, between a colour and grey. HDR packs them closer.
func (s space) scaleAt(c color.NRGBA) float64 {
	if s.canvas.IsStandard() {
		return 1
	}
	c = asScreen(c)
	return s.saturation(c) / space{matrix: frame.MatrixBT709}.saturation(c)
}

func (s space) saturation(c color.NRGBA) float64 {
	_, u, v := s.yuv(s.canvas.FromSDR(c))
	return math.Sqrt(float64(u*u) + float64(v*v))
}

// asScreen returns a colour, or a usual screen's if it is too grey to tell anything of one.
func asScreen(c color.NRGBA) color.NRGBA {
	const nearlyGray = 16
	if (space{matrix: frame.MatrixBT709}).saturation(c) < nearlyGray {
		return color.NRGBA{R: 64, G: 176, B: 72}
	}
	return c
}

// color returns a colour that has a U and a V. It is of middling brightness, or as bright as another where that matters.
func (s space) color(u, v uint8, like color.NRGBA) color.NRGBA {
	if s.raw {
		return color.NRGBA{R: 128, G: u, B: v, A: 255}
	}
	red, blue, gain := s.weights()
	r, b := float64((float64(v)-128)/gain*2*(1-red)), float64((float64(u)-128)/gain*2*(1-blue))
	g := -(float64(red*r) + float64(blue*b)) / (1 - red - blue)
	luma := float64((255 - max(r, g, b) - min(r, g, b)) / 2)
	if !s.canvas.IsStandard() {
		luma, _, _ = s.yuv(s.canvas.FromSDR(asScreen(like)))
	}
	return s.canvas.ToSDR(color.NRGBA{R: code(luma + r), G: code(luma + g), B: code(luma + b), A: 255})
}

func code(value float64) uint8 { return uint8(min(max(math.Round(value), 0), 255)) }
