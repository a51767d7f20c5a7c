// Package conversion holds the filters that the planner inserts where a stream needs another format or memory.
package conversion

import (
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/internal/ops/fusion"
	"github.com/gofilter/gofilter/internal/ops/point"
)

// Kind is a sort of conversion.
type Kind struct {
	// Name is what a plan calls it.
	Name string
	work float64
	open func(setup filter.Setup, from, to filter.Stream) (Step, error)
}

// The kinds of conversion.
var (
	// Convert turns packed RGB into YUV.
	Convert = &Kind{"convert", 0.8, func(s filter.Setup, from, _ filter.Stream) (Step, error) {
		return ops.NewConvert(s.Device, from.Format, s.Output)
	}}
	// Recolor gives YUV another matrix, range or depth.
	Recolor = &Kind{"recolor", 0.6, func(s filter.Setup, from, to filter.Stream) (Step, error) {
		return ops.NewRecolor(s.Device, from.Format, s.Output, from.Matrix, to.Matrix)
	}}
	// Colors gives YUV or planar RGB other primaries or another transfer function, and does what Recolor does.
	Colors = &Kind{"colorconv", 8, nil}
	// Resample gives YUV another subsampling.
	Resample = &Kind{"resample", 0.8, func(s filter.Setup, from, _ filter.Stream) (Step, error) {
		return ByFlags(func(fields bool) (Step, error) {
			return ops.NewScale(s.Device, from.Format, s.Output, kernel.Bicubic, fields)
		})
	}}
	// ResampleByAlpha does so with each pixel counting as much as it shows.
	ResampleByAlpha = &Kind{"resample", 1.6, func(s filter.Setup, from, _ filter.Stream) (Step, error) {
		return ByFlags(func(fields bool) (Step, error) {
			return ops.NewAlphaScale(s.Device, from.Format, s.Output, kernel.Bicubic, fields)
		})
	}}
	// Scale, ScaleByAlpha and Pad fit a picture into another size, centred on black.
	Scale        = &Kind{"scale", 1.2, Resample.open}
	ScaleByAlpha = &Kind{"scale", 2.4, ResampleByAlpha.open}
	Pad          = centring(color.NRGBA{A: math.MaxUint8})
	// PadClear leaves the borders transparent, if the picture has alpha.
	PadClear = centring(color.NRGBA{})
	// Repack moves samples and changes none.
	Repack = &Kind{"repack", 0.3, func(s filter.Setup, from, _ filter.Stream) (Step, error) {
		return ops.NewRepack(s.Device, from.Format, s.Output)
	}}
	// Relabel renames the pixel format of pictures on the host.
	Relabel = &Kind{"relabel", 0, func(s filter.Setup, _, _ filter.Stream) (Step, error) {
		return ops.NewRelabel(s.Output), nil
	}}
	// Retag changes the colour tags and no sample.
	Retag = &Kind{"retag", 0, func(s filter.Setup, _, _ filter.Stream) (Step, error) {
		return ops.Retag{Format: s.Output}, nil
	}}
	// Transfer uploads or downloads.
	Transfer = &Kind{"transfer", 0, func(s filter.Setup, from, _ filter.Stream) (Step, error) {
		return ops.NewTransfer(s.Device, from.Format, s.Output.Memory)
	}}
)

func centring(border color.NRGBA) *Kind {
	return &Kind{"pad", 0.3, func(s filter.Setup, from, _ filter.Stream) (Step, error) {
		return ByFlags(func(fields bool) (Step, error) { return openCentred(s, from, border, fields) })
	}}
}

// openCentred pads by whole chroma samples, and with fields by whole pairs of their rows.
func openCentred(s filter.Setup, from filter.Stream, border color.NRGBA, fields bool) (Step, error) {
	x, y := from.Format.Pixel.ChromaShift()
	if fields {
		y++
	}
	size := image.Pt(from.Format.Width, from.Format.Height)
	corner := image.Pt((s.Output.Width-size.X)/2>>x<<x, (s.Output.Height-size.Y)/2>>y<<y)
	window := image.Rectangle{Min: corner, Max: corner.Add(size)}
	return ops.NewPad(s.Device, from.Format, s.Output, ops.PadSettings{Window: window, Color: border, Matrix: from.Matrix})
}

// Filter converts a stream. The planner has checked that its Kind can, so it lists no pixel formats.
type Filter struct {
	Kind *Kind
	To   filter.Stream
	// Peak, in nits, stands in for the one that HDR states, unless it is 0.
	Peak float64
}

// Options implements filter.Filter.
func (Filter) Options() []filter.Option { return nil }

// Traits implements filter.Filter.
func (f Filter) Traits() filter.Traits {
	return filter.Traits{Inputs: []filter.Pad{{Texture: f.Kind == Convert}}, CUDA: true, OpenCL: true, Work: f.Kind.work, Bands: true, TimeInvariant: true}
}

// Output implements filter.Filter.
func (f Filter) Output([]filter.Stream) (frame.Format, error) { return f.To.Format, nil }

// Open implements filter.Filter.
func (f Filter) Open(setup filter.Setup) (filter.Processor, error) {
	if f.Kind == Colors {
		return point.Open(f, setup)
	}
	return Opened(f.Kind.open(setup, setup.Inputs[0], f.To))
}

// Link implements point.Filter.
func (f Filter) Link(in, _ filter.Stream) (point.Link, bool) {
	if f.Kind == Colors {
		return f.colorLink(in), true
	}
	if f.Kind == Recolor {
		return point.Link{Open: point.Fixed(ops.RecolorStage(in.Format, f.To.Format, in.Matrix, f.To.Matrix)), Retags: true}, true
	}
	return point.Link{Retags: f.Kind == Convert}, f.Kind == Convert || f.Kind == Repack
}

// Fuse lets a conversion from RGB write the layout that a repack would give, which needs no stage.
func (Filter) Fuse(pair fusion.Pair) (filter.Filter, string) {
	repack, _ := pair.Consumer.Filter.(Filter)
	in, out := pair.Feeder.Output.Format, pair.Consumer.Output.Format
	if repack.Kind != Repack || !ConvertsRGB(pair.Feeder) || in.Width != out.Width || in.Height != out.Height ||
		!slices.Contains(ops.ConvertOutputs(), out.Pixel) || in.Pixel.Depth() == 8 != (out.Pixel.Depth() == 8) {
		return point.Fuser{}.Fuse(pair)
	}
	return Filter{Kind: Convert, To: repack.To}, "the conversion writes the final layout"
}

// Requested is a filter by which the user asks for a conversion to its Output. Where Convert is all that takes, it
// is Convert. Anything else it only tags, once the planner has converted it.
type Requested interface {
	filter.Filter
	// Peak is that of a Filter.
	Peak() float64
}

// Deepening is a filter whose Traits list 8-bit formats, and that the planner may feed with deeper ones.
type Deepening interface {
	filter.Filter
	// Deepens is false if the user has named the format to work in.
	Deepens() bool
	// PadsIn returns its inputs when it works in a planar YUV format, which also exists with alpha.
	PadsIn(frame.PixelFormat) []filter.Pad
}

// Weighing is a filter that makes each pixel a mean of others. Whether its options allow weights is decided by
// lavfi.Filter.AveragesPixels, as for libavfilter's filter of the same name.
type Weighing interface {
	filter.Filter
	// WeighingAlpha returns one in which each pixel counts only as much as it shows.
	WeighingAlpha() filter.Filter
}

// Resizing is a filter whose result another may have written into a part of its own.
type Resizing interface {
	filter.Filter
	// Method reports whether the filter does to a format just what an ops.Scale of whole frames does, and by which method.
	Method(frame.PixelFormat) (kernel.Method, bool)
}

// ConvertsRGB reports whether a filter is Convert and nothing else.
func ConvertsRGB(member fusion.Member) bool {
	_, isRequested := member.Filter.(Requested)
	inserted, _ := member.Filter.(Filter)
	return inserted.Kind == Convert || isRequested && member.Inputs[0].Format.Pixel.IsRGB() && !member.Output.Format.Pixel.IsRGB()
}
