// Package blur has the filters that blur and sharpen, with the options of FFmpeg's boxblur, gblur and unsharp.
package blur

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
)

var pixels = sync.OnceValue(func() []frame.PixelFormat { return lavfi.PixelFormats(ops.CanBlur) })

// groups are the planes that share options, in their positional order.
var groups = [...]string{"luma", "chroma", "alpha"}

func traits(work float64) filter.Traits {
	return filter.Traits{
		Inputs: []filter.Pad{{Pixels: slices.Clone(pixels())}},
		CUDA:   true, OpenCL: true, Work: work, Enable: true, TimeInvariant: true, Fallback: filter.FallbackByFormat,
	}
}

// blurred is the Output of a filter that opens a processor.
func blurred(in frame.Format) (frame.Format, error) {
	if !ops.FitsBlur(in) {
		return frame.Format{}, fault.Mark(errors.ErrUnsupported, fmt.Errorf("a line has more than %d samples", kernel.MaxBlurSide))
	}
	return in, nil
}

// processor runs boxblur and gblur.
type processor struct {
	step     *ops.Blur
	settings ops.BlurSettings
	weighs   bool
}

func open(setup filter.Setup, settings ops.BlurSettings, weighs bool) (filter.Processor, error) {
	step, err := ops.NewBlur(setup.Device, setup.Inputs[0].Format)
	if err != nil {
		return nil, err
	}
	return &processor{step, settings, weighs}, nil
}

func (p *processor) Process(in filter.Input, emit filter.Emit) error {
	if changed, isLive := in.Changed.(*gaussian); isLive {
		p.settings = changed.settings()
	}
	settings := p.settings
	if settings.ByAlpha = settings.ByAlpha && p.weighs; in.Disabled {
		settings = ops.BlurSettings{}
	}
	result, err := p.step.Apply(in.Frames[0], settings, in.Writable)
	if err == nil {
		emit(result)
	}
	return err
}

func (*processor) Flush(filter.Emit) error { return nil }

func (p *processor) Close() error {
	p.step.Close()
	return nil
}
