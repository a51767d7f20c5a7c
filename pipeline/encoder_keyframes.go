package pipeline

import (
	"strconv"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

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

func (e *encoder) newHinter() hinter {
	out := e.track.output
	h := hinter{
		interval: usualKeyframeInterval, period: toTime(1, period(e.rate)), refresh: e.refreshes(),
		byTime: out.live || out.Video.KeyframeInterval != 0,
	}
	switch length, given := setting(e.offered(), "g", "keyint"); {
	case out.Video.KeyframeInterval > 0:
		h.interval = out.Video.KeyframeInterval
	case out.Video.KeyframeInterval == OnRequest || e.codec().ID().IsIntraOnly():
		h.interval = never
	case given:
		h.interval = never
		if frames, err := strconv.ParseInt(length, 10, 32); err == nil && frames > 0 {
			h.interval = toTime(frames, period(e.rate))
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
	settled := h.refresh && avFrame(f).IsSettled()
	if settled && (!h.settled || hints.Key) {
		hints.Reference, hints.Finer = true, refreshSteps
	}
	h.settled = settled
	return hints
}

// sawKey hears of the keyframes that the encoder has made, asked or not.
func (h *hinter) sawKey(at time.Duration) { h.lastKey = max(h.lastKey, at) }
