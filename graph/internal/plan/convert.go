package plan

import (
	"cmp"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/internal/ops/conversion"
)

// target is what a stream is to be converted to.
type target struct {
	pixel frame.PixelFormat
	// matrix and colorRange may be unset, to keep those of YUV and to make limited range of RGB. For RGB, and where
	// the primaries change, the matrix is then the usual one of the result's primaries.
	matrix     frame.Matrix
	colorRange frame.Range
	// primaries and transfer may be unset, to keep the stream's.
	primaries frame.Primaries
	transfer  frame.Transfer
	// peak, in nits, may stand in for the one that HDR states.
	peak float64
	// forNVENC says that the 16 bits of a sample need hold only 10.
	forNVENC bool
}

// matrixOf returns the matrix that YUV of this format has: its tag, or assumed, or that of its height.
func matrixOf(format frame.Format, assumed frame.Matrix) frame.Matrix {
	switch {
	case !lavfi.IsYUV(format.Pixel):
		return ""
	case format.Matrix != "" && format.Matrix != "gbr":
		return format.Matrix
	case assumed != "":
		return assumed
	case format.Primaries == frame.PrimariesBT2020 || format.Transfer.IsHDR():
		return frame.MatrixBT2020
	default:
		return matrixByHeight(format.Height)
	}
}

// matrixByHeight returns the matrix that players assume of untagged video.
func matrixByHeight(rows int) frame.Matrix {
	const tallestStandardDefinition = 576
	if rows <= tallestStandardDefinition {
		return frame.MatrixBT601
	}
	return frame.MatrixBT709
}

func rangeOf(format frame.Format) frame.Range { return cmp.Or(format.Range, frame.RangeLimited) }

// closest returns the candidate that loses least of a format.
func closest(candidates []frame.PixelFormat, pixel frame.PixelFormat, keepAlpha bool) frame.PixelFormat {
	if slices.Contains(candidates, lavfi.WithoutRange(pixel)) {
		return lavfi.WithoutRange(pixel)
	}
	// libav takes p010 for 16 bits.
	if same, exists := ops.Resampled(pixel, pixel); exists && slices.Contains(candidates, same) {
		return same
	}
	formats := make([]av.PixelFormat, len(candidates))
	for i, candidate := range candidates {
		formats[i] = av.FindPixelFormat(string(candidate))
	}
	best := av.ClosestPixelFormat(formats, av.FindPixelFormat(string(pixel)), keepAlpha && pixel.HasAlpha())
	chosen := frame.PixelFormat(best.String())
	// It gives grey the full range of JPEG, which few players of video expect.
	if limited := lavfi.WithoutRange(chosen); isGray(pixel) && slices.Contains(candidates, limited) {
		return limited
	}
	return chosen
}

// colors returns the matrix and the range that YUV made from a stream is to have.
func (t target) colors(from Stream) (frame.Matrix, frame.Range) {
	matrix, colorRange := cmp.Or(t.matrix, ops.MatrixFor(ops.PrimariesOf(t.tagged(from.Format)))), cmp.Or(t.colorRange, frame.RangeLimited)
	if lavfi.IsYUV(from.Software) {
		colorRange = cmp.Or(t.colorRange, rangeOf(from.Format))
		if !t.changesPrimaries(from) {
			matrix = cmp.Or(t.matrix, from.Matrix)
		}
	}
	if lavfi.IsFullRange(t.pixel) {
		colorRange = frame.RangeFull
	}
	return matrix, colorRange
}

// recolors reports whether the target has another colour space than the stream, or is YUV of another matrix or range.
func (t target) recolors(from Stream) bool {
	matrix, colorRange := t.colors(from)
	return t.changesColorSpace(from) || lavfi.IsYUV(t.pixel) &&
		(!lavfi.IsYUV(from.Software) || !lavfi.SameMatrix(matrix, from.Matrix) || colorRange != rangeOf(from.Format))
}

func withPixel(stream Stream, pixel frame.PixelFormat) Stream {
	stream.Format.Pixel, stream.Software = pixel, pixel
	return stream
}

// asSoftware returns the stream in the layout that software decoding gives.
func (b *builder) asSoftware(edge *Edge) *Edge {
	return b.convert(edge, target{pixel: edge.Software}, "what follows sees the format that software decoding gives")
}

// convert adds the steps that bring a stream to a target: none, our own kernels, or else libswscale.
func (b *builder) convert(edge *Edge, to target, reason string) *Edge {
	if edge.interlaced {
		edge = b.recolorFields(edge, to, reason)
	}
	if to.primaries != "" || to.transfer != "" {
		return b.convertColors(edge, to, reason)
	}
	if edge.interlaced {
		edge = b.resampleFields(edge, to, reason)
	}
	return b.convertDirectly(edge, to, reason)
}

func (b *builder) convertDirectly(edge *Edge, to target, reason string) *Edge {
	from := edge.Format.Pixel
	if !to.recolors(edge.Stream) {
		out := withPixel(edge.Stream, to.pixel)
		switch {
		case from == to.pixel:
			edge.Software = from
			return edge
		case lavfi.WithoutRange(from) == lavfi.WithoutRange(to.pixel):
			return b.insertConversion(conversion.Relabel, edge, out, reason)
		case ops.CanRepack(from, to.pixel) && to.pixel.Depth() >= edge.Software.Depth():
			return b.insertConversion(conversion.Repack, edge, out, reason)
		}
	}
	if canConvert(edge.Stream, to) {
		return b.convertRGB(edge, to, reason)
	}
	if canConvertYUV(edge.Stream, to) {
		return b.convertYUV(edge, to, reason)
	}
	if full, subsamples := beforeSubsampling(edge.Software, to.pixel); subsamples && edge.weighsAlpha {
		first := to
		first.pixel = full
		return b.convert(b.convert(edge, first, reason), to, reason)
	}
	if to.pixel != edge.Software || to.recolors(edge.Stream) {
		edge = b.asSoftware(edge)
	}
	return b.swscale(edge, to, reason)
}

// canConvert reports whether our kernel makes the target from the stream, and loses no depth.
func canConvert(from Stream, to target) bool {
	matrix, _ := to.colors(from)
	return from.Software.IsRGB() && ops.CanConvertTo(matrix) &&
		(from.Software.Depth() <= 8 || slices.Contains(ops.ConvertInputs(), from.Software)) &&
		slices.Contains(ops.ConvertOutputs(), lavfi.WithoutRange(to.pixel)) && (to.pixel != frame.YUV444P16 || to.forNVENC)
}

func (b *builder) convertRGB(edge *Edge, to target, reason string) *Edge {
	if !slices.Contains(ops.ConvertInputs(), edge.Format.Pixel) {
		edge = b.swscale(edge, target{pixel: frame.BGRX}, "the conversion to YUV reads 32-bit pixels")
	}
	out := withPixel(edge.Stream, lavfi.WithoutRange(to.pixel))
	matrix, colorRange := to.colors(edge.Stream)
	out.Format, out.Matrix = ops.Converted(edge.Format, out.Software, matrix, colorRange), matrix
	edge = b.insertConversion(conversion.Convert, edge, out, reason)
	return b.convert(edge, to, reason)
}

// swscale converts on the host. It always names the matrix and the range, which libswscale would guess.
func (b *builder) swscale(edge *Edge, to target, reason string) *Edge {
	if lavfi.IsIndexed(edge.Software) && lavfi.IsYUV(to.pixel) {
		edge = b.swscale(edge, target{pixel: frame.BGRA}, "libswscale would turn a palette into BT.601")
	}
	out := withPixel(edge.Stream, to.pixel)
	format := &out.Format
	var options []string
	if lavfi.IsYUV(edge.Software) {
		options = []string{"in_color_matrix", lavfi.ScalerMatrix(edge.Matrix), "in_range", string(rangeOf(edge.Format))}
	}
	if to.recolors(edge.Stream) {
		format.Matrix, format.Range = to.colors(edge.Stream)
		out.Matrix, format.Siting = format.Matrix, ""
		changesMatrix := lavfi.IsYUV(edge.Software) && !lavfi.SameMatrix(edge.Matrix, out.Matrix)
		if flags := lavfi.ExactFlags(edge.Software, changesMatrix, format.Width%2 != 0); flags != "" {
			options = append(options, "flags", cmp.Or(b.scalerFlags, "bicubic")+flags)
		}
		if edge.Software.IsRGB() {
			format.Primaries, format.Transfer = ops.PrimariesOf(*format), cmp.Or(format.Transfer, frame.TransferBT709)
		}
	}
	if lavfi.ConvertsByField(edge.Format.Pixel, to.pixel, format.Height) {
		options = append(options, "interl", "-1")
	}
	var retag []lavfi.Filter
	switch {
	case lavfi.IsYUV(to.pixel):
		matrix := out.Matrix
		if isGray(edge.Software) { // which is the same in any matrix, but libswscale would tint it on the way to another
			matrix = frame.MatrixBT601
		}
		options = append(options, "out_color_matrix", lavfi.ScalerMatrix(matrix), "out_range", string(rangeOf(*format)))
		retag = append(retag, lavfi.Retagging(*format))
	case to.pixel.IsRGB():
		out.Matrix, format.Matrix, format.Range, format.Siting = "", "gbr", frame.RangeFull, ""
	default:
		out.Matrix, format.Matrix, format.Range, format.Siting = "", "", "", ""
	}
	filters := append([]lavfi.Filter{lavfi.Use("scale", options...), lavfi.Use("format", "pix_fmts", string(to.pixel))}, retag...)
	return b.insertRun("swscale", edge, out, reason, filters...)
}

func isGray(pixel frame.PixelFormat) bool {
	return !pixel.IsRGB() && len(av.FindPixelFormat(string(pixel)).Descriptor().Components) < 3
}

func (b *builder) insertRun(name string, edge *Edge, out Stream, reason string, filters ...lavfi.Filter) *Edge {
	run := lavfi.Exactly(onHost(edge.Stream.Stream), onHost(out.Stream), filters...)
	run.Spec.ScalerFlags = b.scalerFlags
	return b.insert(Step{Kind: Libav, Name: name, Run: run}, edge, out, reason)
}
