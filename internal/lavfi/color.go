package lavfi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
)

// IsYUV reports whether a format has chroma, and so depends on a matrix.
func IsYUV(pixel frame.PixelFormat) bool {
	descriptor := av.FindPixelFormat(string(pixel)).Descriptor()
	return descriptor != nil && !pixel.IsRGB() && len(descriptor.Components) >= 3 && !strings.HasPrefix(string(pixel), "xyz")
}

// IsIndexed reports whether libswscale reads a format's colours from a palette, its own or the picture's.
// It turns a palette into BT.601, whichever matrix it is told.
func IsIndexed(pixel frame.PixelFormat) bool {
	return slices.Contains([]frame.PixelFormat{"pal8", "rgb8", "bgr8", "rgb4_byte", "bgr4_byte"}, pixel)
}

// IsFullRange reports whether the name of a format fixes its range, as those of JPEG's do.
func IsFullRange(pixel frame.PixelFormat) bool { return strings.HasPrefix(string(pixel), "yuvj") }

// WithoutRange returns the format that has the same samples and whose name fixes no range.
func WithoutRange(pixel frame.PixelFormat) frame.PixelFormat {
	return frame.PixelFormat(strings.Replace(string(pixel), "yuvj", "yuv", 1))
}

// SameMatrix reports whether two names stand for one matrix.
func SameMatrix(a, b frame.Matrix) bool { return a == b || ScalerMatrix(a) == ScalerMatrix(b) }

// ScalerMatrix returns what the scale filter calls a matrix. It takes any that it lacks for BT.601.
func ScalerMatrix(matrix frame.Matrix) string {
	switch matrix {
	case frame.MatrixBT709, "fcc", "smpte240m":
		return string(matrix)
	case frame.MatrixBT2020, "bt2020c":
		return "bt2020"
	default:
		return "bt601"
	}
}

var scalerMatrices = map[string]frame.Matrix{
	"bt709": frame.MatrixBT709, "bt2020": frame.MatrixBT2020, "bt2020nc": frame.MatrixBT2020,
	"bt601": frame.MatrixBT470BG, "bt470": frame.MatrixBT470BG, "bt470bg": frame.MatrixBT470BG,
	"smpte170m": frame.MatrixBT470BG, "fcc": "fcc", "smpte240m": "smpte240m",
}

var scalerRanges = map[string]frame.Range{
	"tv": frame.RangeLimited, "mpeg": frame.RangeLimited, "limited": frame.RangeLimited,
	"pc": frame.RangeFull, "jpeg": frame.RangeFull, "full": frame.RangeFull,
}

// color is what is known of the colours of a stream inside a run. Streams that must agree share one.
type color struct {
	// tags holds only the colour tags of a format, as the frames inside the run bear them.
	tags frame.Format
	// matrix is the true one, which differs from the tag where that is unspecified.
	matrix frame.Matrix
	// made marks YUV whose colours a scaler in the run is told. Its matrix is open while it is "".
	made bool
	// recolored marks YUV whose matrix or range gofilter chose before the run.
	recolored bool
	// redrawn marks a colour that has passed a filter which may give its pictures without tags, as hstack did.
	redrawn bool
	// varies marks a colour that is only the first of several in its stream, so that each frame's tags count.
	varies bool
	// leader, if not nil, is the colour that an open one has taken on.
	leader *color
}

func tagsOf(f frame.Format) frame.Format {
	return frame.Format{Matrix: f.Matrix, Range: f.Range, Primaries: f.Primaries, Transfer: f.Transfer, Siting: f.Siting}
}

func (c *color) isOpen() bool { return c.made && c.matrix == "" && c.leader == nil }

// choose settles an open colour.
func (c *color) choose(matrix frame.Matrix, colorRange frame.Range) {
	switch {
	case c.leader != nil:
		c.leader.choose(matrix, colorRange)
		c.matrix, c.tags.Matrix, c.tags.Range = c.leader.matrix, c.leader.tags.Matrix, cmp.Or(c.tags.Range, c.leader.tags.Range)
	case c.isOpen():
		c.matrix = cmp.Or(matrix, frame.MatrixBT709)
		c.tags.Matrix, c.tags.Range = c.matrix, cmp.Or(c.tags.Range, colorRange, frame.RangeLimited)
	}
}

// onLink returns the colour as corrected by what newer versions of libavfilter have negotiated.
func (c *color) onLink(link av.FilterLink) *color {
	if c.made || link.Color == (av.Color{}) || !IsYUV(pixelOf(link)) && !pixelOf(link).IsRGB() {
		return c
	}
	corrected := *c
	corrected.tags.Matrix = cmp.Or(frame.Matrix(link.Color.Matrix), c.tags.Matrix)
	corrected.tags.Range = cmp.Or(frame.Range(link.Color.Range), c.tags.Range)
	corrected.matrix = cmp.Or(corrected.tags.Matrix, c.matrix)
	return &corrected
}

// stream describes a link of this colour. What was converted is fully tagged.
func (c *color) stream(link av.FilterLink) filter.Stream {
	f := untaggedFormat(link)
	f.Matrix, f.Range, f.Siting = c.tags.Matrix, c.tags.Range, c.tags.Siting
	f.Primaries, f.Transfer = c.tags.Primaries, c.tags.Transfer
	if c.made {
		f.Matrix, f.Range = c.matrix, cmp.Or(f.Range, frame.RangeLimited)
		if !f.Transfer.IsHDR() {
			f.Primaries, f.Transfer = cmp.Or(f.Primaries, frame.PrimariesBT709), cmp.Or(f.Transfer, frame.TransferBT709)
		}
	}
	if IsFullRange(f.Pixel) {
		f.Range = frame.RangeFull
	}
	stream := filter.Stream{Format: f, FrameRate: frame.Rational(link.FrameRate)}
	if IsYUV(f.Pixel) {
		stream.Matrix = c.matrix
	}
	return stream
}

// conversion is a place in a run where a scaler must be told the colours.
type conversion struct {
	filter int
	// input is that of the filter before which libavfilter converts, or byFilter.
	input    int
	from, to frame.PixelFormat
	in, out  *color
	// retags says that the frames must get their tags back before the scaler reads them.
	retags bool
	// oddWidth says that libswscale may have RGB rows to subsample which end in half a pair.
	oddWidth bool
	// byField says that the scaler must keep the chroma of two fields apart, and keepsColors that it needs no more.
	byField, keepsColors bool
}

// byFilter is the input of a conversion that the user's own scale filter does.
const byFilter = -1

// pin makes the conversion explicit.
func (c conversion) pin(spec *Spec) {
	if !c.keepsColors {
		c.in.choose("", "")
		c.out.choose("", "")
	}
	if c.input != byFilter {
		before := []Filter{Use("format", "pix_fmts", string(c.from))}
		input := &spec.Filters[c.filter].Inputs[c.input]
		scaler := Use("scale")
		if spec.hidesSizes(*input, true) {
			scaler = FollowSize()
		}
		*input = spec.Extend(*input, append(before, c.filters(scaler, spec.ScalerFlags)...)...)
		return
	}
	spec.replace(c.filter, c.filters(spec.Filters[c.filter], spec.ScalerFlags)...)
}

func (c conversion) filters(scaler Filter, defaultFlags string) []Filter {
	constraint := Use("format", "pix_fmts", string(c.to))
	if c.byField {
		scaler = scaler.withDefault("interl", "-1")
	}
	if c.keepsColors {
		return []Filter{scaler, constraint}
	}
	if IsYUV(c.from) && c.in.tags.Matrix == "" {
		scaler = scaler.withDefault("in_color_matrix", ScalerMatrix(c.in.matrix))
	}
	if !IsYUV(c.to) {
		return append(c.preparation(), scaler, constraint)
	}
	changesMatrix := !c.from.IsRGB() && !SameMatrix(cmp.Or(scalerMatrices[scaler.Option("in_color_matrix")], c.in.matrix), c.out.matrix)
	if extra := ExactFlags(c.from, changesMatrix, c.oddWidth); extra != "" {
		flags := Argument{"flags", cmp.Or(scaler.Option("flags"), defaultFlags, "bicubic") + extra}
		scaler.Arguments = Latest(append(slices.Clip(scaler.Arguments), flags))
	}
	tag := Use("setparams", "colorspace", string(cmp.Or(c.out.tags.Matrix, "unknown")))
	scaler = scaler.withDefault("out_color_matrix", ScalerMatrix(c.out.matrix))
	if c.out.made {
		scaler = scaler.withDefault("out_range", string(cmp.Or(c.out.tags.Range, frame.RangeLimited)))
		tag = tag.withDefault("range", string(cmp.Or(c.out.tags.Range, "unknown")))
	}
	return append(c.preparation(), scaler, constraint, tag)
}

// preparation returns the filters without which the scaler would get the colours wrong.
func (c conversion) preparation() []Filter {
	constraint := Use("format", "pix_fmts", string(c.from))
	switch {
	case IsIndexed(c.from):
		return []Filter{constraint, Use("format", "pix_fmts", string(frame.BGRA))}
	case c.retags:
		return []Filter{constraint, Retagging(c.in.tags)}
	default:
		return nil
	}
}

// Retagging returns the filter that tags frames with the matrix and the range of a format.
func Retagging(format frame.Format) Filter {
	return Use("setparams", "colorspace", string(cmp.Or(format.Matrix, "unknown")), "range", string(cmp.Or(format.Range, "unknown")))
}

// ExactFlags returns what must be added to a scaler's flags for it to make YUV rightly.
func ExactFlags(from frame.PixelFormat, changesMatrix, oddWidth bool) (flags string) {
	// It changes a matrix by way of bgr24. Its short cut from there tints grey, and depends on the number of threads.
	if from == "bgr24" || changesMatrix {
		flags += "+accurate_rnd"
	}
	// It would average the last column with the padding beside it.
	if oddWidth {
		flags += "+full_chroma_inp+full_chroma_int"
	}
	return flags
}
