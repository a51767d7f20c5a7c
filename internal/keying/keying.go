// Package keying is what chromakey shares with the overlay that it is fused into: the key, and the
// check that it removes something.
package keying

import (
	"image/color"
	"math"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
)

// Key is a chroma key.
type Key struct {
	Settings ops.KeySettings
	// Space is how the user's colour became the key's U and V.
	Space Space
}

// Space relates colours to chroma.
type Space struct {
	// Raw takes the green and blue of a colour for U and V.
	Raw bool
	// Matrix and Range are unset for FFmpeg's integer form of full-range BT.601.
	Matrix frame.Matrix
	Range  frame.Range
}

// FrameSpace returns the space of a stream's own matrix and range.
func FrameSpace(stream filter.Stream) Space {
	return Space{Matrix: stream.Matrix, Range: stream.Format.Range}
}

// weights returns the shares of red and blue in luma, and the codes that one step of R, G or B spans.
func (s Space) weights() (red, blue, gain float64) {
	gain = 1
	if s.Matrix != "" && s.Range != frame.RangeFull {
		gain = 224.0 / 255
	}
	switch lavfi.ScalerMatrix(s.Matrix) {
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

// Chroma returns the U and V of a colour, in 8 bits.
func (s Space) Chroma(c color.NRGBA) (u, v uint8) {
	if s.Raw {
		return c.G, c.B
	}
	if s.Matrix == "" {
		r, g, b := int(c.R), int(c.G), int(c.B)
		return code(float64(128 + (-173*r-339*g+512*b+511)>>10)), code(float64(128 + (512*r-429*g-83*b+511)>>10))
	}
	red, blue, gain := s.weights()
	luma := red*float64(c.R) + (1-red-blue)*float64(c.G) + blue*float64(c.B)
	return code(128 + gain*(float64(c.B)-luma)/(2*(1-blue))), code(128 + gain*(float64(c.R)-luma)/(2*(1-red)))
}

// Color returns a colour of middling brightness that has a U and a V.
func (s Space) Color(u, v uint8) color.NRGBA {
	if s.Raw {
		return color.NRGBA{R: 128, G: u, B: v, A: 255}
	}
	red, blue, gain := s.weights()
	r, b := (float64(v)-128)/gain*2*(1-red), (float64(u)-128)/gain*2*(1-blue)
	g := -(red*r + blue*b) / (1 - red - blue)
	luma := (255 - max(r, g, b) - min(r, g, b)) / 2
	return color.NRGBA{R: code(luma + r), G: code(luma + g), B: code(luma + b), A: 255}
}

func code(value float64) uint8 { return uint8(min(max(math.Round(value), 0), 255)) }
