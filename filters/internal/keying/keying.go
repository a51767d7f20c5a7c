// Package keying is what the keyers share with each other, and with the overlay that they are fused into.
package keying

import (
	"slices"
	"sync"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
)

var keyable = sync.OnceValue(func() []frame.PixelFormat {
	return lavfi.PixelFormats(func(pixel frame.PixelFormat) bool {
		_, can := ops.Keyed(pixel)
		return can && !lavfi.IsFullRange(pixel)
	})
})

// Traits returns those of a keyer that does so much work.
func Traits(work float64) filter.Traits {
	return filter.Traits{
		Inputs: []filter.Pad{{Pixels: slices.Clone(keyable())}}, CUDA: true, OpenCL: true, Work: work,
		Enable: true, MakesAlpha: true, Reopens: true, Resumable: true,
	}
}

// Output returns a format with alpha added.
func Output(format frame.Format) frame.Format {
	format.Pixel, _ = ops.Keyed(format.Pixel)
	return format
}

// Keyer is a filter that makes alpha, alone or while an overlay reads its top input. Its Open returns Open.
type Keyer interface {
	filter.Filter
	// CanBlend reports whether a Key can blend these formats. top is the one before the key.
	CanBlend(main, top frame.PixelFormat) bool
	OpenKey(Setup) (Key, error)
}

// Setup is the keyer's own, or that of the overlay which it is fused into.
type Setup struct {
	filter.Setup
	// Input is the stream to key, and Main the format that it is blended into, or nil.
	Input filter.Stream
	Main  *frame.Format
}

// Key is an open Keyer. It is asked to Blend only if its Setup has a Main. The overlay then still asks it to Apply where
// the keyed picture needs more work, under the rules of Blend.
type Key interface {
	Apply(picture *frame.Frame) (*frame.Frame, error)
	// Blend gives the bytes of Apply and then an overlay at x and y. A top that lasts for several moments is
	// the same pointer each time, and one that no moment shows is never passed.
	Blend(main, top *frame.Frame, x, y int) (*frame.Frame, error)
	// Resize readies a Key that blends for tops of another size. It repeats nothing that it has told the user.
	Resize(top frame.Format) error
	// Change gives it the keyer with new options, which is of the type that opened it.
	Change(keyer filter.Filter) error
	Close()
}

// Open returns the processor of a keyer that runs alone.
func Open(setup filter.Setup, keyer Keyer) (filter.Processor, error) {
	key, err := keyer.OpenKey(Setup{Setup: setup, Input: setup.Inputs[0]})
	return &processor{setup: setup, key: key}, err
}

type processor struct {
	setup filter.Setup
	key   Key
	// opaque only adds alpha. It is opened when the filter is first disabled.
	opaque *ops.Key
}

func (p *processor) Process(in filter.Input, emit filter.Emit) (err error) {
	if in.Changed != nil {
		err = p.key.Change(in.Changed)
	}
	if err == nil && in.Disabled && p.opaque == nil {
		p.opaque, err = ops.NewKey(p.setup.Device, p.setup.Inputs[0].Format, ops.KeySettings{})
	}
	if err != nil {
		return err
	}
	apply := p.key.Apply
	if in.Disabled {
		apply = p.opaque.Apply
	}
	keyed, err := apply(in.Frames[0])
	if err == nil {
		emit(keyed)
	}
	return err
}

func (*processor) Flush(filter.Emit) error { return nil }

func (p *processor) Close() error {
	if p.opaque != nil {
		p.opaque.Close()
	}
	p.key.Close()
	return nil
}
