package graphtest

import (
	"io"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
)

// FaultyFrames is how many frames the source "faultysrc" gives.
const FaultyFrames = 3

// Faulty returns two filters of an application: "faulty", which passes its input on, and the source "faultysrc".
// Each of their methods first calls hook with its own name, and returns that error if it can. Both have the
// live option "level", whose method is "Set". Process also calls hook with "strip" from the device's threads.
func Faulty(hook func(method string) error) []filter.Definition {
	define := func(name string, inputs []filter.Pad) filter.Definition {
		return filter.Definition{Name: name, New: func() filter.Filter {
			_ = hook("New")
			return &faulty{hook: hook, inputs: inputs}
		}}
	}
	return []filter.Definition{define("faulty", []filter.Pad{{Pixels: []frame.PixelFormat{"yuv420p"}}}), define("faultysrc", nil)}
}

type faulty struct {
	hook   func(method string) error
	inputs []filter.Pad
	setup  filter.Setup
}

func (f *faulty) Options() []filter.Option {
	_ = f.hook("Options")
	return []filter.Option{{Name: "level", Live: true, Set: func(string) error { return f.hook("Set") }}}
}

func (f *faulty) Traits() filter.Traits {
	_ = f.hook("Traits")
	return filter.Traits{Inputs: f.inputs}
}

func (f *faulty) Output(inputs []filter.Stream) (frame.Format, error) {
	if len(inputs) > 0 {
		return inputs[0].Format, f.hook("Output")
	}
	return frame.Format{Width: 16, Height: 16, Pixel: "yuv420p", TimeBase: frame.Rational{Num: 1, Den: 10}}, f.hook("Output")
}

func (f *faulty) Open(setup filter.Setup) (filter.Processor, error) {
	if err := f.hook("Open"); err != nil {
		return nil, err
	}
	return &faulty{hook: f.hook, setup: setup}, nil
}

func (f *faulty) Process(in filter.Input, emit filter.Emit) error {
	const rows, worthAThread = 4, 1 << 20
	f.setup.Device.ForEachStrip(rows, worthAThread, func(int, int) { _ = f.hook("strip") })
	switch {
	case len(in.Frames) > 0:
		emit(in.Frames[0].Ref())
	case in.Number == FaultyFrames:
		return io.EOF
	default:
		picture, err := frame.New(f.setup.Output)
		if err != nil {
			return err
		}
		emit(picture)
	}
	return f.hook("Process")
}

func (f *faulty) Flush(filter.Emit) error { return f.hook("Flush") }
func (f *faulty) Close() error            { return f.hook("Close") }
