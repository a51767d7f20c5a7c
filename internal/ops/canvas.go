package ops

import (
	"cmp"
	"image/color"
	"math"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/kernel"
)

// Canvas relates the colours that users name, which are those of SDR, to the pictures of a stream in HDR or a wide
// gamut. The zero one is for all other streams, and changes nothing.
type Canvas struct {
	space   kernel.ColorSpace
	drawnBy kernel.Matrix
}

// CanvasOf returns that of a stream, for a filter that makes samples by a matrix which may not be the stream's. That
// one stands in for the format's tag, and is "" for RGB and grey.
func CanvasOf(format frame.Format, matrix, drawnBy frame.Matrix) Canvas {
	space, err := colorSpaceOf(format, matrix)
	if err != nil || !format.Transfer.IsHDR() && !format.Primaries.IsWide() {
		return Canvas{}
	}
	if matrix == "" {
		space.Matrix, drawnBy = kernel.BT601, frame.MatrixBT601 // any will do
	}
	return Canvas{space, cmp.Or(matrices[drawnBy], kernel.BT601)}
}

// IsStandard reports whether colours need no conversion.
func (c Canvas) IsStandard() bool { return c == Canvas{} }

// FromSDR returns what to draw for a colour, so that it looks like a logo of that colour would.
func (c Canvas) FromSDR(named color.NRGBA) color.NRGBA {
	if c.IsStandard() {
		return named
	}
	converted := kernel.ConvertColor(signalsOf(named), c.sdr(), c.space)
	return colorOf(c.space.Matrix.Rematrix(converted, c.drawnBy), named.A)
}

// CodesOf returns the Y, U and V that show a named colour in a stream.
func CodesOf(named color.NRGBA, format frame.Format, matrix frame.Matrix) [3]int {
	signals := signalsOf(named)
	if c := CanvasOf(format, matrix, matrix); !c.IsStandard() {
		signals = kernel.ConvertColor(signals, c.sdr(), c.space)
	}
	return EncodingOf(format, matrix).Codes(signals[0], signals[1], signals[2], format.Pixel.Depth())
}

// ToSDR is the inverse of FromSDR.
func (c Canvas) ToSDR(drawn color.NRGBA) color.NRGBA {
	if c.IsStandard() {
		return drawn
	}
	return colorOf(kernel.ConvertColor(c.drawnBy.Rematrix(signalsOf(drawn), c.space.Matrix), c.space, c.sdr()), drawn.A)
}

// ScaleAt returns what becomes of a distance in SDR's R', G' and B', between a colour and a grey that is unlike it.
func (c Canvas) ScaleAt(named color.NRGBA) float64 {
	distance := func(a, b color.NRGBA) (sum float64) {
		for i, signal := range signalsOf(a) {
			difference := signal - signalsOf(b)[i]
			sum += float64(difference * difference)
		}
		return math.Sqrt(sum)
	}
	grey := color.NRGBA{R: 128, G: 128, B: 128}
	if distance(named, grey) < 0.1 {
		grey = color.NRGBA{R: 192, G: 192, B: 192}
	}
	return distance(c.FromSDR(named), c.FromSDR(grey)) / distance(named, grey)
}

// sdr returns the colour space of named colours. The curves of SDR count as one, as they do where streams are mixed.
func (c Canvas) sdr() kernel.ColorSpace {
	sdr := kernel.SDRVideo
	if c.space.Transfer != kernel.PQ && c.space.Transfer != kernel.HLG {
		sdr.Transfer = c.space.Transfer
	}
	return sdr
}

func signalsOf(c color.NRGBA) [3]float64 {
	return [3]float64{float64(c.R) / math.MaxUint8, float64(c.G) / math.MaxUint8, float64(c.B) / math.MaxUint8}
}

func colorOf(signals [3]float64, alpha uint8) color.NRGBA {
	code := func(signal float64) uint8 { return uint8(math.Round(signal * math.MaxUint8)) }
	return color.NRGBA{R: code(signals[0]), G: code(signals[1]), B: code(signals[2]), A: alpha}
}
