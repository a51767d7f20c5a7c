// Package xfade is the filter that goes over from one clip to another, with the options of FFmpeg's.
package xfade

import (
	"fmt"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
)

// Definition returns the filter "xfade".
func Definition() filter.Definition {
	return filter.Definition{
		Name:    "xfade",
		Summary: "Fade, wipe or slide from the first input to the second.",
		New:     func() filter.Filter { return &xfade{effect: effects[0].Value, duration: time.Second} },
	}
}

type xfade struct {
	effect           *effect
	duration, offset time.Duration
}

func (x *xfade) Options() []filter.Option {
	return []filter.Option{
		filter.OneOf(&x.effect, "transition", effects, "How the second input takes the place of the first."),
		filter.Duration(&x.duration, "duration", "How long that takes, up to 60 seconds."),
		{Name: "offset", Help: "When it begins, after the first frame.", Values: "seconds, or a time such as 1:30", Default: "0", Set: x.setOffset},
	}
}

func (x *xfade) setOffset(text string) error {
	var ok bool
	if x.offset, ok = av.ParseDuration(text); !ok {
		return fmt.Errorf("%q is not a time such as 2.5, 200ms or 1:30", text)
	}
	return nil
}

func (*xfade) Traits() filter.Traits {
	pixels := lavfi.PixelFormats(ops.CanTransition)
	return filter.Traits{
		Inputs: []filter.Pad{{Pixels: pixels}, {Pixels: pixels, Converts: true}}, CUDA: true, OpenCL: true, Work: 0.3,
		SharedColor: true, SharedPixels: true, Fallback: filter.FallbackByFormat,
	}
}

func (*xfade) Output(inputs []filter.Stream) (frame.Format, error) {
	first, second := inputs[0].Format, inputs[1].Format
	if first.Width != second.Width || first.Height != second.Height {
		return first, fmt.Errorf("the inputs are %dx%d and %dx%d; scale them to one size", first.Width, first.Height, second.Width, second.Height)
	}
	if a, b := inputs[0].FrameRate.Float(), inputs[1].FrameRate.Float(); a != b && min(a, b) > 0 {
		return first, fmt.Errorf("the inputs have %.6g and %.6g frames a second; give them one rate with fps", a, b)
	}
	return first, nil
}

// Span implements conversion.Transition.
func (x *xfade) Span(timeBase frame.Rational) (offset, duration int64) {
	ticks := func(t time.Duration) int64 {
		return av.Rescale(t.Microseconds(), av.Microsecond, av.Rational(timeBase))
	}
	return ticks(x.offset), ticks(x.duration)
}

func (x *xfade) Open(setup filter.Setup) (filter.Processor, error) {
	step, err := ops.NewTransition(setup.Device, setup.Output)
	if err != nil {
		return nil, err
	}
	p := &processor{effect: x.effect, step: step, format: setup.Output, levels: levelsOf(setup.Output, setup.Inputs[0].Matrix)}
	p.start, p.duration = x.Span(setup.Output.TimeBase)
	return p, nil
}

type processor struct {
	*effect
	step   *ops.Transition
	format frame.Format
	levels levels
	// These count ticks. start is an offset until the first frame has come.
	start, duration int64
}

func (p *processor) Process(in filter.Input, emit filter.Emit) (err error) {
	first, second := in.Frames[0], in.Frames[1]
	if in.Number == 0 {
		p.start += first.PTS()
	}
	var left float32
	if p.duration > 0 {
		left = min(max(1-float32(first.PTS()-p.start)/float32(p.duration), 0), 1)
	}
	var result *frame.Frame
	switch {
	case second == nil:
		result = first.Ref()
	case p.fade != nil:
		result, err = p.step.Fade(first, second, p.fade(float64(left), p.levels), in.Writable)
	default:
		result, err = p.step.Splice(first, second, p.splice(left, p.format.Width, p.format.Height), in.Writable)
	}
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
