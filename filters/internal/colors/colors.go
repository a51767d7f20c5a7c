// Package colors has the filters that change each pixel's colour. They are point filters, so a chain of them is one pass.
package colors

import (
	"errors"
	"fmt"
	"image/color"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/internal/ops/point"
)

// The work of a filter on YUV, of one that goes through RGB, and of one that also looks values up.
const lightWork, rgbWork, tableWork = 0.3, 1, 3

func traitsOf(work float64) filter.Traits {
	return filter.Traits{
		Inputs: []filter.Pad{{Pixels: slices.Concat(point.Pixels(), []frame.PixelFormat{"yuvj420p", "yuvj422p", "yuvj444p"})}},
		CUDA:   true, OpenCL: true, Work: work, Bands: true, Enable: true, Reopens: true, Resumable: true, Fallback: filter.FallbackByFormat,
	}
}

// makingAlpha leaves a filter that does so only the formats to which alpha can be added.
func makingAlpha(traits filter.Traits, does bool) filter.Traits {
	if traits.MakesAlpha = does; does {
		traits.Inputs[0].Pixels = slices.DeleteFunc(traits.Inputs[0].Pixels, func(pixel frame.PixelFormat) bool {
			_, exists := ops.Keyed(point.Planar(frame.Format{Pixel: pixel}).Pixel)
			return !exists
		})
	}
	return traits
}

func unsupported(format string, args ...any) error {
	return fault.Mark(errors.ErrUnsupported, fmt.Errorf(format, args...))
}

// outputOf returns the planar form of a stream's format, with alpha if the filter makes that.
func outputOf(in filter.Stream, traits filter.Traits) (frame.Format, error) {
	out := point.Planar(in.Format)
	if !ops.CanConvertTo(in.Matrix) && traits.Work != lightWork {
		return out, unsupported("it does not know the matrix %s", in.Matrix)
	}
	if traits.MakesAlpha {
		out.Pixel, _ = ops.Keyed(out.Pixel)
	}
	return out, nil
}

// grade is the options of a filter that does the same to every frame.
type grade interface {
	Options() []filter.Option
	Traits() filter.Traits
	// stage is nil if the filter has no effect.
	stage(in filter.Stream) (*kernel.Stage, error)
}

// steady makes a point filter of a grade.
type steady struct {
	point.Fuser
	grade
}

func define(name, summary string, defaults func() grade) filter.Definition {
	return filter.Definition{Name: name, Summary: summary, New: func() filter.Filter { return &steady{grade: defaults()} }}
}

func (s *steady) Traits() filter.Traits {
	traits := s.grade.Traits()
	traits.TimeInvariant = true
	return traits
}

// Output also refuses options that do not go together, or with the stream.
func (s *steady) Output(inputs []filter.Stream) (frame.Format, error) {
	out, err := outputOf(inputs[0], s.Traits())
	if checked, can := s.grade.(interface{ check(filter.Stream) error }); can && err == nil {
		err = checked.check(inputs[0])
	}
	return out, err
}

func (s *steady) Open(setup filter.Setup) (filter.Processor, error) { return point.Open(s, setup) }

func (*steady) Link(in, _ filter.Stream) (point.Link, bool) {
	return point.Link{Open: func() point.Stager {
		var of filter.Filter
		var stage *kernel.Stage
		return func(now filter.Filter, _ filter.Input) (_ *kernel.Stage, err error) {
			if now != of {
				of = now
				stage, err = now.(*steady).stage(in)
			}
			return stage, err
		}
	}}, true
}

func depthOf(in filter.Stream) int { return in.Format.Pixel.Depth() }

func maxSample(in filter.Stream) float64 { return float64(int(1)<<depthOf(in) - 1) }

func tripOf(in filter.Stream) kernel.RgbTrip {
	return ops.EncodingOf(in.Format, in.Matrix).Trip(depthOf(in))
}

func canvasOf(in filter.Stream) ops.Canvas { return ops.CanvasOf(in.Format, in.Matrix, in.Matrix) }

// signalsOf returns the R', G' and B' that a named colour has in a stream.
func signalsOf(named color.NRGBA, in filter.Stream) (r, g, b float64) {
	c := canvasOf(in).FromSDR(named)
	return float64(c.R) / 255, float64(c.G) / 255, float64(c.B) / 255
}

func flag(on bool) int32 {
	if on {
		return 1
	}
	return 0
}

// unchanged returns maps that leave every component as it is.
func unchanged() kernel.Affines {
	return kernel.Affines{kernel.Unchanged, kernel.Unchanged, kernel.Unchanged, kernel.Unchanged}
}
