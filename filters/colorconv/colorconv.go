// Package colorconv is the filter that converts pictures to another colour space or to YUV, tagged to match their pixels.
package colorconv

import (
	"cmp"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/internal/ops/conversion"
	"github.com/gofilter/gofilter/internal/ops/point"
)

// Definition returns the filter "colorconv".
func Definition() filter.Definition {
	return filter.Definition{
		Name:    "colorconv",
		Summary: "Convert between colour spaces, tone-map HDR, and convert RGB to YUV.",
		New:     func() filter.Filter { return &colorconv{colorRange: frame.RangeLimited} },
	}
}

// colorconv only says what is wanted. Unless that is one conversion of RGB, the planner brings it about.
type colorconv struct {
	point.Fuser
	// Those that are unset depend on the input, and on the others.
	pixel      frame.PixelFormat
	matrix     frame.Matrix
	colorRange frame.Range
	primaries  frame.Primaries
	transfer   frame.Transfer
	peak       float64
}

func (c *colorconv) Options() []filter.Option {
	return []filter.Option{
		usually("nv12", filter.OneOf(&c.pixel, "format", pixels, "The pixel format to give. With `transfer` or `primaries`, the default keeps alpha, and has 10 bits for HDR.")),
		usually("bt709", filter.OneOf(&c.matrix, "matrix", matrices, "The matrix from RGB to YUV. For BT.2020's primaries, the default is bt2020.")),
		filter.OneOf(&c.colorRange, "range", ranges, "The codes from black to white."),
		filter.OneOf(&c.primaries, "primaries", primaries, "The gamut. `auto` is bt2020 if `transfer` names HDR, bt709 if it takes HDR to SDR, and otherwise the input's."),
		filter.OneOf(&c.transfer, "transfer", transfers, "The transfer function."),
		filter.Float(&c.peak, "peak", 0, kernel.PQPeak, "The brightest light of HDR input, in nits. 0 takes the stream's own, or else 1,000."),
	}
}

// usually names the default of an option whose field is unset until the user sets it.
func usually(value string, option filter.Option) filter.Option {
	option.Default = value
	return option
}

func (c *colorconv) namesColorSpace() bool { return c.primaries != "" || c.transfer != "" }

func (c *colorconv) keepsAlpha() bool {
	return c.pixel == samePixel || c.pixel.HasAlpha() || c.pixel == "" && c.namesColorSpace()
}

func (c *colorconv) Traits() filter.Traits {
	pad := filter.Pad{Pixels: ops.ConvertInputs(), Alpha: filter.AlphaIgnored, Texture: true}
	if c.keepsAlpha() {
		pad.Alpha = filter.AlphaPassed
	}
	return filter.Traits{
		Inputs: []filter.Pad{pad}, CUDA: true, OpenCL: true, Work: 0.8, Bands: true, Reopens: true, Resumable: true,
		NamesPixelFormat: c.pixel != samePixel, NamesColorSpace: c.namesColorSpace(),
	}
}

// Peak implements conversion.Requested.
func (c *colorconv) Peak() float64 { return c.peak }

func (c *colorconv) Output(inputs []filter.Stream) (frame.Format, error) {
	in := inputs[0].Format
	out := in
	out.Primaries, out.Transfer = c.primariesFor(in), cmp.Or(c.transfer, in.Transfer)
	if out.Transfer.IsCustom() && !out.Primaries.IsCustom() { // no tag could tell that curve
		out.Transfer = frame.TransferSRGB
	}
	pixel := c.pixelFor(in, out.Transfer)
	if !lavfi.IsYUV(pixel) {
		out.Pixel = pixel
		return out, nil
	}
	out = ops.Converted(out, pixel, cmp.Or(c.matrix, ops.MatrixFor(ops.PrimariesOf(out))), c.rangeFor(in, pixel))
	if !in.Pixel.IsRGB() {
		out.Siting = in.Siting
	}
	return out, nil
}

func (c *colorconv) primariesFor(in frame.Format) frame.Primaries {
	switch {
	case c.primaries != "":
		return c.primaries
	case c.transfer.IsHDR():
		return frame.PrimariesBT2020
	case c.transfer != "" && (in.Transfer.IsHDR() || in.Primaries.IsCustom()):
		return frame.PrimariesBT709
	default:
		return in.Primaries
	}
}

func (c *colorconv) pixelFor(in frame.Format, transfer frame.Transfer) frame.PixelFormat {
	deep, alpha := c.namesColorSpace() && transfer.IsHDR(), c.keepsAlpha() && in.Pixel.HasAlpha()
	switch {
	case c.pixel == samePixel && deep && in.Pixel.Depth() < 10:
		return ops.Planar{RGB: in.Pixel.IsRGB(), Alpha: alpha, Depth: 10, Like: in.Pixel}.Pixel()
	case c.pixel == samePixel:
		return in.Pixel
	case c.pixel != "":
		return c.pixel
	case alpha && deep:
		return yuva420p10
	case alpha:
		return frame.YUVA420P
	case deep:
		return frame.P010
	default:
		return frame.NV12
	}
}

func (c *colorconv) rangeFor(in frame.Format, pixel frame.PixelFormat) frame.Range {
	switch {
	case lavfi.IsFullRange(pixel):
		return frame.RangeFull
	case lavfi.IsYUV(in.Pixel):
		return cmp.Or(c.colorRange, in.Range, frame.RangeLimited)
	default:
		return cmp.Or(c.colorRange, frame.RangeLimited)
	}
}

func (*colorconv) Open(setup filter.Setup) (filter.Processor, error) {
	if setup.Inputs[0].Format.Pixel == setup.Output.Pixel {
		return conversion.Chain{ops.Retag{Format: setup.Output}}, nil
	}
	return conversion.Opened(ops.NewConvert(setup.Device, setup.Inputs[0].Format, setup.Output))
}

// Link implements point.Filter.
func (*colorconv) Link(in, out filter.Stream) (point.Link, bool) {
	return point.Link{Retags: true}, in.Format.Pixel != out.Format.Pixel
}
