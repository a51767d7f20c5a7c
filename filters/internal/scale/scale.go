// Package scale is the filter that resizes a picture, with the options of FFmpeg's.
package scale

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/filters/internal/geometry"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/internal/ops/conversion"
)

// Definition returns the filter "scale".
func Definition() filter.Definition {
	return filter.Definition{
		Name:    "scale",
		Aliases: []string{"scale_cuda", "scale_npp"},
		Summary: "Resize the picture.",
		New:     func() filter.Filter { return &scale{sizing: sizing{multiple: 1}} },
	}
}

type scale struct {
	sizing
	method      kernel.Method
	nearest     bool
	fields      fieldMode
	in, out     colors
	weighsAlpha bool
}

// fieldMode says when the two fields of a picture are scaled apart.
type fieldMode int

const (
	never fieldMode = iota
	always
	ifFlagged
)

// colors are those that the user has named, if any.
type colors struct {
	matrix     frame.Matrix
	colorRange frame.Range
}

const methodNames = "bicubic, bilinear, fast_bilinear, lanczos, area"

var (
	methods = map[string]kernel.Method{
		"bicubic": kernel.Bicubic, "bilinear": kernel.Bilinear, "fast_bilinear": kernel.FastBilinear, "lanczos": kernel.Lanczos, "area": kernel.Area,
	}
	// These ask libswscale for a care that we always take.
	qualityFlags = []string{"", "accurate_rnd", "full_chroma_int", "full_chroma_inp"}

	matrices = []filter.Choice[frame.Matrix]{
		{Name: "auto"}, {Name: "bt709", Value: frame.MatrixBT709},
		{Name: "bt601", Value: frame.MatrixBT470BG, Aliases: []string{"bt470", "smpte170m"}},
		{Name: "bt2020", Value: frame.MatrixBT2020},
	}
	ranges = []filter.Choice[frame.Range]{
		{Name: "auto"},
		{Name: "limited", Value: frame.RangeLimited, Aliases: []string{"tv", "mpeg"}},
		{Name: "full", Value: frame.RangeFull, Aliases: []string{"pc", "jpeg"}},
	}
)

func (s *scale) Options() []filter.Option {
	return []filter.Option{
		dimension(&s.width, "w", "iw", "The width: 0 is the input's, and -N keeps the shape and is a multiple of N.").AlsoNamed("width"),
		dimension(&s.height, "h", "ih", "The height, likewise.").AlsoNamed("height"),
		{Name: "flags", Help: "The method.", Values: methodNames, Default: "bicubic", Set: s.setFlags},
		filter.OneOf(&s.fields, "interl", []filter.Choice[fieldMode]{
			{Name: "0", Aliases: []string{"false"}},
			{Name: "1", Value: always, Aliases: []string{"true"}},
			{Name: "-1", Value: ifFlagged, Aliases: []string{"auto"}},
		}, "Whether fields are scaled apart; -1 goes by each frame's flags."),
		{Name: "size", Aliases: []string{"s"}, Help: "The width and the height at once.", Values: "WxH, or a name such as hd720", Set: s.setSize},
		filter.OneOf(&s.in.matrix, "in_color_matrix", matrices, "The input's matrix, whatever its tag says."),
		filter.OneOf(&s.out.matrix, "out_color_matrix", matrices, "The matrix to convert to."),
		filter.OneOf(&s.in.colorRange, "in_range", ranges, "The input's range, whatever its tag says."),
		filter.OneOf(&s.out.colorRange, "out_range", ranges, "The range to convert to."),
		filter.OneOf(&s.fit, "force_original_aspect_ratio", []filter.Choice[fitting]{
			{Name: "disable", Aliases: []string{"0"}},
			{Name: "decrease", Value: within, Aliases: []string{"1"}},
			{Name: "increase", Value: around, Aliases: []string{"2"}},
		}, "Keep the input's shape, within the size or around it."),
		filter.Int(&s.multiple, "force_divisible_by", 1, 256, "With that, make both sides multiples of this."),
		filter.OneOf(new(bool), "eval", []filter.Choice[bool]{{Name: "init", Aliases: []string{"0"}}}, "When the expressions are computed."),
		filter.Bool(&s.squarePixels, "reset_sar", "Make the pixels square. A size that keeps the shape then keeps the one on screen."),
		filter.Bool(&s.nearest, "nearest", "Copy the nearest sample, whatever the flags say."),
	}
}

func (s *scale) setFlags(text string) error {
	flags := slices.DeleteFunc(strings.Split(text, "+"), func(flag string) bool { return slices.Contains(qualityFlags, flag) })
	method, known := methods[cmp.Or(strings.Join(flags, "+"), "bicubic")]
	if !known {
		return leftToLibav(fmt.Errorf("%q is not one of %s", text, methodNames))
	}
	s.method = method
	return nil
}

// leftToLibav marks a mistake that is one only if libavfilter's scale finds it one too.
func leftToLibav(err error) error { return fault.Mark(errors.ErrUnsupported, err) }

func (*scale) Traits() filter.Traits { return geometry.Traits(1.2) }

// WeighingAlpha implements conversion.Weighing.
func (s *scale) WeighingAlpha() filter.Filter {
	weighing := *s
	weighing.weighsAlpha = !s.nearest // which mixes no pixels
	return &weighing
}

func (s *scale) chosenMethod() kernel.Method {
	if s.nearest {
		return kernel.Nearest
	}
	return s.method
}

// Method implements conversion.Resizing.
func (s *scale) Method(pixel frame.PixelFormat) (kernel.Method, bool) {
	return s.chosenMethod(), !s.recolors() && s.fields == never && (!s.weighsAlpha || !pixel.HasAlpha())
}

// KeepingFields implements conversion.FieldKeeping.
func (s *scale) KeepingFields() filter.Filter {
	keeping := *s
	keeping.fields = ifFlagged
	return &keeping
}

func (s *scale) openResize(device *hwctx.Device, in, out frame.Format) (conversion.Step, error) {
	open := func(fields bool) (conversion.Step, error) {
		if s.weighsAlpha {
			return ops.NewAlphaScale(device, in, out, s.chosenMethod(), fields)
		}
		return ops.NewScale(device, in, out, s.chosenMethod(), fields)
	}
	if s.fields == ifFlagged {
		return conversion.ByFlags(open)
	}
	return open(s.fields == always)
}

func (s *scale) recolors() bool { return s.in != colors{} || s.out != colors{} }

func (s *scale) matrices(in filter.Stream) (from, to frame.Matrix) {
	from = cmp.Or(s.in.matrix, in.Matrix)
	return from, cmp.Or(s.out.matrix, from)
}

func (s *scale) resized(format frame.Format) (frame.Format, error) {
	size, err := s.sizeFor(format)
	if err != nil {
		return frame.Format{}, err
	}
	format.Width, format.Height, format.Aspect = size.X, size.Y, geometry.Stretched(format, size.X, size.Y)
	if s.squarePixels {
		format.Aspect = frame.Rational{Num: 1, Den: 1}
	}
	return format, nil
}

func (s *scale) Output(inputs []filter.Stream) (frame.Format, error) {
	pixel := inputs[0].Format.Pixel
	if from, to := s.matrices(inputs[0]); s.recolors() && !ops.CanRecolor(pixel, pixel, from, to) {
		return frame.Format{}, leftToLibav(fmt.Errorf("cannot change the colours of %s", pixel))
	}
	if s.chosenMethod() == kernel.FastBilinear && pixel.IsRGB() { // of which libswscale keeps only half the chroma
		return frame.Format{}, leftToLibav(fmt.Errorf("fast_bilinear is for YUV, not %s", pixel))
	}
	format, err := s.resized(inputs[0].Format)
	format.Matrix, format.Range = cmp.Or(s.out.matrix, format.Matrix), cmp.Or(s.out.colorRange, format.Range)
	if format.Range == frame.RangeLimited {
		format.Pixel = lavfi.WithoutRange(format.Pixel)
	}
	return format, err
}

func (s *scale) Open(setup filter.Setup) (filter.Processor, error) {
	in, out := setup.Inputs[0].Format, setup.Output
	resized := in
	resized.Width, resized.Height, resized.Aspect = out.Width, out.Height, out.Aspect
	var steps conversion.Chain
	if !resized.SameSamples(in) {
		step, err := s.openResize(setup.Device, in, resized)
		if err != nil {
			return nil, err
		}
		steps = append(steps, step)
	}
	if s.recolors() {
		resized.Range = cmp.Or(s.in.colorRange, in.Range)
		from, to := s.matrices(setup.Inputs[0])
		step, err := ops.NewRecolor(setup.Device, resized, out, from, to)
		if err != nil {
			return nil, errors.Join(err, steps.Close())
		}
		steps = append(steps, step)
	}
	return steps, nil
}
