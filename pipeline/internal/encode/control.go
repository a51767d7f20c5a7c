package encode

import (
	"fmt"
	"strconv"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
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

const (
	// usualKeyframeInterval keeps a stream with few frames seekable.
	usualKeyframeInterval = 10 * time.Second
	// refreshSteps is how much finer than usual a still picture is quantised. Six halve the step size.
	refreshSteps = 10
)

// hinter decides which pictures are keyframes, and which are refreshed. Encoders count frames, which
// says nothing of time once frames are dropped.
type hinter struct {
	// interval is never if keyframes are not placed by time.
	interval, period time.Duration
	// byTime is set once frames may be missing.
	byTime   bool
	refresh  bool
	started  bool
	settled  bool
	previous time.Duration
	lastKey  time.Duration
}

func (e *Encoder) newHinter() hinter {
	h := hinter{
		interval: usualKeyframeInterval, period: timeline.ToTime(1, timeline.Period(e.rate)), refresh: e.refreshes(),
		byTime: e.Live || e.KeyframeInterval != 0,
	}
	switch length, given := setting(e.Options, "g", "keyint"); {
	case e.KeyframeInterval > 0:
		h.interval = e.KeyframeInterval
	case e.KeyframeInterval < 0 || e.codec.ID().IsIntraOnly():
		h.interval = timeline.Never
	case given:
		h.interval = timeline.Never
		if frames, err := strconv.ParseInt(length, 10, 32); err == nil && frames > 0 {
			h.interval = timeline.ToTime(frames, timeline.Period(e.rate))
		}
	}
	return h
}

func (h *hinter) hints(f *frame.Frame, keyWanted bool) av.Hints {
	const rounding = time.Millisecond
	now, _ := f.Time()
	if !h.started {
		h.started, h.previous, h.lastKey = true, now, now
	}
	h.byTime = h.byTime || f.Bands().Rows > 0 || now-h.previous > h.period*3/2
	h.previous = now
	hints := av.Hints{Key: keyWanted || h.byTime && now-h.lastKey+rounding >= h.interval, Region: h.refresh}
	if hints.Key {
		h.lastKey = now
	}
	// A keyframe would bring a refreshed picture back to the usual quality.
	settled := h.refresh && stage.AVFrame(f).IsSettled()
	if settled && (!h.settled || hints.Key) {
		hints.Reference, hints.Finer = true, refreshSteps
	}
	h.settled = settled
	return hints
}
