// Package colorconv is the filter that converts packed RGB to YUV, tagged to match its pixels.
package colorconv

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/internal/ops/conversion"
	"github.com/gofilter/gofilter/internal/ops/point"
)

// Definition returns the filter "colorconv".
func Definition() filter.Definition {
	return filter.Definition{
		Name:    "colorconv",
		Summary: "Convert packed RGB to YUV.",
		New: func() filter.Filter {
			return &colorconv{pixel: frame.NV12, matrix: frame.MatrixBT709, colorRange: frame.RangeLimited}
		},
	}
}

type colorconv struct {
	point.Fuser
	pixel      frame.PixelFormat
	matrix     frame.Matrix
	colorRange frame.Range
}

func (c *colorconv) Options() []filter.Option {
	return []filter.Option{
		filter.OneOf(&c.pixel, "format", []filter.Choice[frame.PixelFormat]{
			{Name: "nv12", Value: frame.NV12},
			{Name: "p010", Value: frame.P010, Aliases: []string{"p010le"}},
			{Name: "yuv444p10", Value: frame.YUV444P10, Aliases: []string{"yuv444p10le"}},
			{Name: "yuv420p", Value: frame.YUV420P},
			{Name: "yuv444p", Value: frame.YUV444P},
		}, "The pixel format to give."),
		filter.OneOf(&c.matrix, "matrix", []filter.Choice[frame.Matrix]{
			{Name: "bt709", Value: frame.MatrixBT709},
			{Name: "bt601", Value: frame.MatrixBT601, Aliases: []string{"smpte170m"}},
			{Name: "bt2020", Value: frame.MatrixBT2020, Aliases: []string{"bt2020nc"}},
		}, "The matrix from RGB to YUV."),
		filter.OneOf(&c.colorRange, "range", []filter.Choice[frame.Range]{
			{Name: "limited", Value: frame.RangeLimited, Aliases: []string{"tv"}},
			{Name: "full", Value: frame.RangeFull, Aliases: []string{"pc"}},
		}, "The codes from black to white."),
	}
}

func (*colorconv) Traits() filter.Traits {
	return filter.Traits{
		Inputs: []filter.Pad{{Pixels: ops.ConvertInputs(), Alpha: filter.AlphaIgnored, Texture: true}},
		CUDA:   true, Work: 0.8, NamesPixelFormat: true, Bands: true,
	}
}

// RequestsConversion implements conversion.Requested.
func (*colorconv) RequestsConversion() {}

func (c *colorconv) Output(inputs []filter.Stream) (frame.Format, error) {
	in := inputs[0].Format
	out := ops.Converted(in, c.pixel, c.matrix, c.colorRange)
	if !in.Pixel.IsRGB() {
		out.Siting = in.Siting
	}
	return out, nil
}

func (*colorconv) Open(setup filter.Setup) (filter.Processor, error) {
	if !setup.Inputs[0].Format.Pixel.IsRGB() {
		return conversion.Chain{tagger{setup.Output}}, nil
	}
	return conversion.Opened(ops.NewConvert(setup.Device, setup.Inputs[0].Format, setup.Output))
}

// Link implements point.Filter.
func (*colorconv) Link(in, _ filter.Stream) (point.Link, bool) {
	return point.Link{Retags: true}, in.Format.Pixel.IsRGB()
}

// tagger is for YUV, which the planner has converted.
type tagger struct{ format frame.Format }

func (t tagger) Apply(source *frame.Frame) (*frame.Frame, error) {
	tagged := source.Ref()
	tagged.Retag(t.format)
	return tagged, nil
}

func (tagger) Close() {}
