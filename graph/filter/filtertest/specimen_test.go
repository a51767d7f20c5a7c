package filtertest

import (
	"io"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/hwctx"
)

// flaw is one mistake that the author of a filter might make.
type flaw int

const (
	sound flaw = iota
	hasNoHelp
	bindsToACopy
	panicsOnAnOption
	misnamesAFormat
	hasAnImpureOutput
	keepsStateShared
	panicsOnOnePixel
	assumesAStride
	skipsTheLastByte
	misreadsStrips
	writesToItsInput
	releasesItsInput
	retimesItsInput
	emitsItsInput
	emitsNothing
	emitsAnotherSize
	releasesItsResult
	reusesItsResult
	forgetsTheTime
	repeatsTheTime
	leaksAFrame
	leaksItsPool
	leaksAGoroutine
	ignoresDisabled
	ignoresChanges
	resetsAtAChange
	differsOnCUDA
	endsItsStream
	claimsTimeInvariance
	claimsToBeResumable
	passesFalseBands
)

var endOfTest chan struct{}

// specimen brightens a picture, a little more with each frame and each row.
type specimen struct {
	flaw          flaw
	amount, calls int
}

func specimenWith(f flaw) filter.Definition {
	return filter.Definition{Name: "specimen", Summary: "Brighten.", New: func() filter.Filter { return &specimen{flaw: f} }}
}

func (s *specimen) Options() []filter.Option {
	field := &s.amount
	if s.flaw == bindsToACopy {
		field = new(s.amount)
	}
	option := filter.Int(field, "amount", 0, 255, "How much.").Changeable()
	switch s.flaw {
	case hasNoHelp:
		option.Help = ""
	case panicsOnAnOption:
		option.Set = func(text string) error { s.amount = int(text[0]); return nil }
	}
	return []filter.Option{option}
}

func (s *specimen) Traits() filter.Traits {
	pixels := []frame.PixelFormat{"gray", "gray10le"}
	if s.flaw == misnamesAFormat {
		pixels[0] = "gray8"
	}
	return filter.Traits{
		Inputs: []filter.Pad{{Pixels: pixels}}, Enable: true, CUDA: s.flaw == differsOnCUDA,
		TimeInvariant: s.flaw == claimsTimeInvariance, Resumable: s.flaw == claimsToBeResumable, Bands: s.flaw == passesFalseBands,
	}
}

func (s *specimen) Output(inputs []filter.Stream) (frame.Format, error) {
	if s.flaw == hasAnImpureOutput {
		s.calls++
	}
	return inputs[0].Format, nil
}

func (s *specimen) Open(setup filter.Setup) (filter.Processor, error) {
	switch s.flaw {
	case keepsStateShared:
		s.calls++
	case emitsAnotherSize:
		setup.Output.Width++
	case leaksAGoroutine:
		go func(end chan struct{}) { <-end }(endOfTest)
	}
	pool, err := setup.Device.NewPool(setup.Output)
	return &brightener{specimen: *s, device: setup.Device, pool: pool}, err
}

type brightener struct {
	specimen
	device *hwctx.Device
	pool   *hwctx.Pool
	count  int
	last   *frame.Frame
}

func (b *brightener) Process(in filter.Input, emit filter.Emit) error {
	if in.Changed != nil && b.flaw != ignoresChanges {
		if b.amount = in.Changed.(*specimen).amount; b.flaw == resetsAtAChange {
			b.count = 0
		}
	}
	if b.count++; b.flaw == endsItsStream && b.count > 1 {
		return io.EOF
	}
	source := in.Frames[0]
	if b.flaw == emitsItsInput {
		emit(source)
		return nil
	} else if in.Disabled && b.flaw != ignoresDisabled {
		emit(source.Ref())
		return nil
	}
	result, err := b.resultFor(source)
	if err != nil {
		return err
	}
	if result.Format().Memory == frame.Host {
		b.brighten(result.Plane(0), source.Plane(0))
	}
	b.hand(result, source, emit)
	return nil
}

func (b *brightener) resultFor(source *frame.Frame) (result *frame.Frame, err error) {
	if b.last != nil {
		result = b.last.Ref()
	} else if result, err = b.pool.Get(); err != nil {
		return nil, err
	}
	if b.flaw == forgetsTheTime {
		return result, nil
	}
	return result, result.CopyProperties(source)
}

func (b *brightener) brighten(to, from frame.Plane) {
	length := from.RowBytes
	switch b.flaw {
	case skipsTheLastByte:
		length--
	case panicsOnOnePixel:
		_ = from.Row(0)[1]
	}
	b.device.ForEachStrip(from.Rows, from.RowBytes, func(first, end int) {
		for y := first; y < end; y++ {
			row, slope := from.Row(y), y
			if b.flaw == misreadsStrips {
				slope -= first
			} else if b.flaw == assumesAStride && from.Stride < 0 {
				row = from.Row(from.Rows - 1 - y)
			}
			for x := range length {
				to.Row(y)[x] = row[x] + byte(b.amount+b.count+slope)
			}
		}
	})
}

func (b *brightener) hand(result, source *frame.Frame, emit filter.Emit) {
	switch b.flaw {
	case writesToItsInput:
		source.Plane(0).Row(0)[0]++
	case releasesItsInput:
		source.Release()
	case retimesItsInput:
		source.SetPTS(0)
	case passesFalseBands:
		result.SetBands(source.Bands())
	case repeatsTheTime:
		result.SetPTS(0)
	case leaksAFrame:
		result.Ref()
	case releasesItsResult:
		defer result.Release()
	case reusesItsResult:
		b.last.Release()
		b.last = result.Ref()
	case emitsNothing:
		result.Release()
		return
	}
	emit(result)
}

func (*brightener) Flush(filter.Emit) error { return nil }

func (b *brightener) Close() error {
	b.last.Release()
	if b.flaw != leaksItsPool {
		b.pool.Close()
	}
	return nil
}
