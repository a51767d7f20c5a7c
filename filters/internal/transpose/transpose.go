// Package transpose is the filter that gives a picture a quarter turn, with the options of FFmpeg's.
package transpose

import (
	"slices"

	"github.com/gofilter/gofilter/filters/internal/geometry"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/internal/ops/conversion"
)

// Definition returns the filter "transpose".
func Definition() filter.Definition {
	return filter.Definition{
		Name:    "transpose",
		Aliases: []string{"transpose_cuda", "transpose_npp"},
		Summary: "Turn by a quarter, and perhaps flip.",
		New:     func() filter.Filter { return &transpose{} },
	}
}

// orientation is the shape of the pictures that are left as they are.
type orientation int

const (
	none orientation = iota
	landscape
	portrait
)

type transpose struct {
	mirror ops.Mirror
	keep   orientation
}

func (t *transpose) Options() []filter.Option {
	return []filter.Option{
		filter.OneOf(&t.mirror, "dir", []filter.Choice[ops.Mirror]{
			{Name: "cclock_flip", Aliases: []string{"0"}},
			{Name: "clock", Value: ops.Mirror{X: true}, Aliases: []string{"1"}},
			{Name: "cclock", Value: ops.Mirror{Y: true}, Aliases: []string{"2"}},
			{Name: "clock_flip", Value: ops.Mirror{X: true, Y: true}, Aliases: []string{"3"}},
		}, "Clockwise or counter-clockwise; _flip then swaps top and bottom."),
		filter.OneOf(&t.keep, "passthrough", []filter.Choice[orientation]{
			{Name: "none", Aliases: []string{"0"}},
			{Name: "landscape", Value: landscape, Aliases: []string{"1"}},
			{Name: "portrait", Value: portrait, Aliases: []string{"2"}},
		}, "Leave a picture of this shape, or a square one, as it is."),
	}
}

func (*transpose) Traits() filter.Traits {
	traits := geometry.Traits(0.5)
	pad := &traits.Inputs[0]
	pad.Pixels = slices.DeleteFunc(pad.Pixels, func(pixel frame.PixelFormat) bool { return !ops.CanTranspose(pixel) })
	return traits
}

func (t *transpose) keeps(in frame.Format) bool {
	return t.keep == landscape && in.Width >= in.Height || t.keep == portrait && in.Width <= in.Height
}

func (t *transpose) Output(inputs []filter.Stream) (frame.Format, error) {
	format := inputs[0].Format
	if !t.keeps(format) {
		format.Width, format.Height = format.Height, format.Width
		format.Aspect.Num, format.Aspect.Den = format.Aspect.Den, format.Aspect.Num
	}
	return format, nil
}

func (t *transpose) Open(setup filter.Setup) (filter.Processor, error) {
	in := setup.Inputs[0].Format
	if t.keeps(in) {
		return conversion.Chain{}, nil
	}
	return conversion.Opened(ops.NewTranspose(setup.Device, in, setup.Output, t.mirror))
}
