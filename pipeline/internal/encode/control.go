package encode

import (
	"fmt"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// ForceKeyframe may be called from any goroutine.
func (e *Encoder) ForceKeyframe() {
	e.keyWanted.Store(true)
	e.requested.Raise()
}

// SetBitRate may be called from any goroutine, after CheckTakesBitRate.
func (e *Encoder) SetBitRate(bitsPerSecond int64) { e.newBitRate.Store(bitsPerSecond) }

// CheckTakesBitRate refuses one beside options that leave it no effect.
func (e *Encoder) CheckTakesBitRate() error {
	for _, name := range []string{"qp", "q"} {
		if _, given := e.Options[name]; given {
			return stage.Invalid("%s fixes the quantiser, so a bit rate would have no effect", e.Option(name))
		}
	}
	return nil
}

// followBitRate is called between frames.
func (e *Encoder) followBitRate() error {
	before, wanted := e.BitRate, e.newBitRate.Load()
	refused := e.context.RefusedRates()
	if (wanted == 0 || wanted == before) && !refused {
		return nil
	}
	e.BitRate = wanted
	if before > 0 && !refused && e.changesBitRate {
		rates := e.context.Rates()
		if rates.Average > 0 {
			rates.Average = wanted
		}
		rates.Most, rates.Buffer = wanted, int64(float64(rates.Buffer)*float64(wanted)/float64(before))
		e.context.SetRates(rates)
		return nil
	}
	if err := e.encode(av.Frame{}, av.Hints{}); err != nil {
		return err
	}
	if err := e.open(e.format); err != nil {
		return fmt.Errorf("%s cannot go on at %d bits a second: %w", e.name, wanted, err)
	}
	return nil
}

func (e *Encoder) repeatIfWanted() error {
	if e.last == nil || !e.keyWanted.Load() {
		return nil
	}
	repeat := e.last.Ref()
	defer repeat.Release()
	repeat.SetPTS(e.lastPTS + repeat.Duration())
	return e.processPicture(repeat)
}
