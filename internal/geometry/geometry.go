// Package geometry is what the filters share that resize, cut, pad and turn pictures.
package geometry

import (
	"slices"
	"sync"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
)

var reshapable = sync.OnceValue(func() []frame.PixelFormat { return lavfi.PixelFormats(ops.CanReshape) })

// Traits returns those of a filter that does so much work. No picture is converted just to be resized or
// turned, since libavfilter's filter takes any format and gives the same picture.
func Traits(work float64) filter.Traits {
	return filter.Traits{
		Inputs: []filter.Pad{{Pixels: slices.Clone(reshapable())}},
		CUDA:   true, Work: work, TimeInvariant: true, Fallback: filter.FallbackAfterLibavfilter,
	}
}

// Stretched returns the shape of a pixel after its picture has been resized without changing its shape.
func Stretched(in frame.Format, width, height int) frame.Rational {
	if in.Aspect.Num == 0 {
		return in.Aspect
	}
	stretch := av.Reduce(height*in.Width, width*in.Height)
	return frame.Rational(av.Reduce(stretch.Num*in.Aspect.Num, stretch.Den*in.Aspect.Den))
}

// Step makes one picture of another.
type Step interface {
	Apply(*frame.Frame) (*frame.Frame, error)
	Close()
}

// Chain is a processor that puts each picture through some steps, or through none while it is disabled.
type Chain []Step

// Opened returns the processor of a step that has just been opened.
func Opened(step Step, err error) (filter.Processor, error) {
	if err != nil {
		return nil, err
	}
	return Chain{step}, nil
}

// Process implements filter.Processor.
func (c Chain) Process(in filter.Input, emit filter.Emit) error {
	if in.Disabled {
		c = nil
	}
	picture := in.Frames[0].Ref()
	for _, step := range c {
		result, err := step.Apply(picture)
		picture.Release()
		if err != nil {
			return err
		}
		picture = result
	}
	emit(picture)
	return nil
}

// Flush implements filter.Processor.
func (Chain) Flush(filter.Emit) error { return nil }

// Close implements filter.Processor.
func (c Chain) Close() error {
	for _, step := range c {
		step.Close()
	}
	return nil
}
