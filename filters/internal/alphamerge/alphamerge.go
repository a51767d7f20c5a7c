// Package alphamerge is the filter that gives a picture the brightness of another as its alpha, with the options of FFmpeg's.
package alphamerge

import (
	"fmt"
	"slices"
	"sync"

	"github.com/gofilter/gofilter/filters/internal/framesync"
	"github.com/gofilter/gofilter/filters/internal/geometry"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
)

// Definition returns the filter "alphamerge".
func Definition() filter.Definition {
	return filter.Definition{
		Name:    "alphamerge",
		Summary: "Make the brightness of the second input the alpha of the first.",
		New:     func() filter.Filter { return &alphamerge{framesync.Default()} },
	}
}

type alphamerge struct{ ending framesync.Ending }

func (a *alphamerge) Options() []filter.Option {
	eofAction, shortest, repeatLast := a.ending.Options("mask")
	return []filter.Option{eofAction, shortest, repeatLast}
}

var (
	pictures = sync.OnceValue(func() []frame.PixelFormat {
		return slices.DeleteFunc(geometry.YUV(), func(pixel frame.PixelFormat) bool {
			_, hasKeyed := ops.Keyed(pixel)
			return !hasKeyed
		})
	})
	masks = sync.OnceValue(func() []frame.PixelFormat { return lavfi.PixelFormats(ops.CanMask) })
)

func (a *alphamerge) Traits() filter.Traits {
	return filter.Traits{
		Inputs: []filter.Pad{{Pixels: slices.Clone(pictures())}, {Pixels: slices.Clone(masks()), Alpha: filter.AlphaIgnored, Converts: true}},
		CUDA:   true, OpenCL: true, Work: 0.1, Enable: true, MakesAlpha: true, AtEnd: a.ending.Action(), Fallback: filter.FallbackByFormat,
		Resumable: true,
	}
}

func (*alphamerge) Output(inputs []filter.Stream) (frame.Format, error) {
	format, mask := inputs[0].Format, inputs[1].Format
	if mask.Width != format.Width || mask.Height != format.Height {
		return frame.Format{}, fmt.Errorf("the mask is %dx%d, but the picture is %dx%d; scale them to one size", mask.Width, mask.Height, format.Width, format.Height)
	}
	format.Pixel, _ = ops.Keyed(format.Pixel)
	return format, nil
}

func (*alphamerge) Open(setup filter.Setup) (filter.Processor, error) {
	step, err := ops.NewAlphaMerge(setup.Device, setup.Inputs[0].Format, setup.Inputs[1].Format)
	return processor{step}, err
}

type processor struct{ step *ops.AlphaMerge }

func (p processor) Process(in filter.Input, emit filter.Emit) error {
	mask := in.Frames[1]
	if in.Disabled {
		mask = nil
	}
	result, err := p.step.Apply(in.Frames[0], mask)
	if err == nil {
		emit(result)
	}
	return err
}

func (processor) Flush(filter.Emit) error { return nil }

func (p processor) Close() error {
	p.step.Close()
	return nil
}
