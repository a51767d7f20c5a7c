package ops

import (
	"image"
	"image/color"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/kernel"
)

// PadSettings say where a picture goes and what surrounds it.
type PadSettings struct {
	// Window is the part of the result that shows the source from its corner on. It starts on the chroma grid.
	Window image.Rectangle
	Color  color.NRGBA
	// Matrix is the one that YUV pictures have, whatever their tag. One that Convert lacks counts as BT.601.
	Matrix frame.Matrix
}

// Pad puts a border around pictures.
type Pad struct {
	reshaping
	window image.Rectangle
	fills  [4]uint32
}

// NewPad opens a padding to the size of out.
func NewPad(device *hwctx.Device, in, out frame.Format, settings PadSettings) (*Pad, error) {
	window := settings.Window
	fits := window.In(boundsOf(out)) && window.Sub(window.Min).In(boundsOf(in))
	base, err := newReshaping(device, in, out, in.Pixel == out.Pixel && fits, "pad")
	if err != nil {
		return nil, err
	}
	return &Pad{base, window, fillsOf(out, settings.Color, settings.Matrix)}, nil
}

// codesOf returns the sample of each component for a colour.
func codesOf(format frame.Format, c color.NRGBA, matrix frame.Matrix) [4]int {
	const full = 255
	depth := format.Pixel.Depth()
	codes := [4]int{int(c.R), int(c.G), int(c.B), (int(c.A)*(1<<depth-1) + full/2) / full}
	if !format.Pixel.IsRGB() {
		yuv := EncodingOf(format, matrix).Codes(float64(c.R)/full, float64(c.G)/full, float64(c.B)/full, depth)
		copy(codes[:], yuv[:])
	}
	return codes
}

// fillsOf returns a pixel of each plane.
func fillsOf(format frame.Format, c color.NRGBA, matrix frame.Matrix) (fills [4]uint32) {
	codes := codesOf(format, c, matrix)
	for i, component := range descriptorOf(format.Pixel).Components {
		fills[component.Plane] |= uint32(codes[i]) << (8*component.Offset + component.Shift)
	}
	return fills
}

// Apply pads one picture.
func (p *Pad) Apply(source *frame.Frame) (*frame.Frame, error) {
	return p.eachPlane(source, func(index int, dst kernel.Raster) kernel.DeviceJob {
		shape := p.shapes[index]
		corner := shape.corner(p.window.Min)
		return kernel.Place{
			Src: shape.part(planeOf(source, index), p.window.Sub(p.window.Min)), Dst: dst,
			PixelBytes: shape.pixelBytes(), X: corner.X, Y: corner.Y, Fill: p.fills[index],
		}
	})
}
