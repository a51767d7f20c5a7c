package encode

import (
	"strconv"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

const (
	// usualKeyframeInterval keeps a stream with few frames seekable.
	usualKeyframeInterval = 10 * time.Second
	// maxGOP is that of libavcodec's own encoders.
	maxGOP = 600
	// refreshSteps is how much finer than usual a still picture is quantised. Six halve the step size.
	refreshSteps = 10
)

// grid finds the first picture at or after each multiple of an interval. It depends on no earlier keyframe, so
// all encoders with that interval agree, whenever they started and whatever else was asked of them.
type grid struct {
	interval time.Duration
	period   frame.Rational
	// cell is the number of the last multiple that has had its picture.
	cell int64
	// So many pictures have come, from first on.
	count int64
	first time.Duration
}

func (g *grid) startsCell(now time.Duration) bool {
	const rounding = 10 * time.Microsecond
	at := now
	if g.count == 0 {
		g.first = now
	} else if due := timeline.ToTime(timeline.ToTicks(now, g.period), g.period); due-now < (now-g.first)/time.Duration(2*g.count) {
		// Jitter must not make a picture miss its turn. The spacing is measured, since the stated rate may be too low.
		at = max(now, due)
	}
	at += rounding
	cell := int64(at / g.interval)
	if at%g.interval < 0 {
		cell--
	}
	starts := g.count == 0 || cell > g.cell
	if g.count++; starts {
		g.cell = cell
	}
	return starts
}

// hinter decides which pictures are keyframes, and which are refreshed. Encoders count frames, which
// says nothing of time once frames are dropped.
type hinter struct {
	// grid, unless it is nil, places the keyframes. Otherwise one comes when interval has passed since the last.
	grid             *grid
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
	period := timeline.Period(e.rate)
	h := hinter{interval: usualKeyframeInterval, period: timeline.ToTime(1, period), refresh: e.refreshes(), byTime: e.Live}
	switch frames, given := e.gopLength(); {
	case e.KeyframeInterval > 0:
		h.grid = &grid{interval: e.KeyframeInterval, period: period}
	case e.KeyframeInterval < 0 || e.codec.ID().IsIntraOnly() || given && frames <= 0:
		h.interval = timeline.Never
	case e.laysGOPOnGrid():
		h.grid = &grid{interval: timeline.ToTime(frames, period), period: period}
	case given:
		h.interval = timeline.ToTime(frames, period)
	}
	if h.grid != nil && e.planned != nil {
		h.grid, h.interval = nil, timeline.Never
	}
	return h
}

// gopLength returns the one in the user's options, or 0 for a word such as "infinite".
func (e *Encoder) gopLength() (frames int64, given bool) {
	text, given := setting(e.Options, "g", "keyint")
	if frames, err := strconv.ParseInt(text, 10, 32); err == nil {
		return frames, given
	}
	return 0, given
}

// laysGOPOnGrid reports whether the option "g" stands for a time, as the rungs of a live ladder need.
func (e *Encoder) laysGOPOnGrid() bool {
	frames, _ := e.gopLength()
	return e.Live && e.KeyframeInterval == 0 && frames > 1 && !e.codec.ID().IsIntraOnly()
}

// tuneKeyframes keeps the encoder's own count of frames from adding keyframes beside the grid.
func (e *Encoder) tuneKeyframes(t tuning) {
	switch frames, _ := e.gopLength(); {
	case e.KeyframeInterval != 0:
		t.apply(e.manualKeyframes, "g", strconv.Itoa(maxGOP), "sc_threshold", endlessGOP)
	case e.laysGOPOnGrid() && t.options["g"] != "" && !e.holdsFrames:
		// A clock that is a little fast puts one more frame between two lines. The count stays as a limit for a wrong rate.
		t.options["g"] = strconv.FormatInt(max(min(2*frames, maxGOP), frames), 10)
	}
}

func (h *hinter) isKeyDue(f *frame.Frame, now time.Duration) bool {
	const rounding = time.Millisecond
	if h.grid != nil {
		return h.grid.startsCell(now)
	}
	if !h.started {
		h.started, h.previous, h.lastKey = true, now, now
	}
	h.byTime = h.byTime || f.Bands().Rows > 0 || now-h.previous > h.period*3/2
	h.previous = now
	return h.byTime && now-h.lastKey+rounding >= h.interval
}

func (h *hinter) hints(f *frame.Frame, keyWanted bool) av.Hints {
	now, _ := f.Time()
	hints := av.Hints{Key: h.isKeyDue(f, now) || keyWanted, Region: h.refresh}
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
