package timeline

import (
	"time"

	"github.com/gofilter/gofilter/frame"
)

// A Clock gives each frame of a stream a duration and a timestamp later than the one before.
type Clock interface{ Stamp(*frame.Frame) }

// maxJitter is the longest step back that is not taken for a clock that has started again.
const maxJitter = time.Second

// restarts joins the runs of a clock that starts again, so that the frames after keep their spacing.
type restarts struct {
	offset, earlier time.Duration
	// recent says that the last frame began a run.
	recent bool
}

// place returns how far to move a frame, given the earliest time at which it could go on.
func (r *restarts) place(at, due time.Duration) time.Duration {
	step, stepBefore := at+r.offset-due, at+r.earlier-due
	recent := r.recent
	switch r.recent = step < -maxJitter; {
	case r.recent:
		r.earlier, r.offset = r.offset, due-at
	case step > maxJitter && (stepBefore.Abs() <= maxJitter || recent && stepBefore > 0):
		r.offset = r.earlier // the frames between were strays
	}
	return r.offset
}

// VideoClock keeps the spacing of timestamps. A missing one comes from the rate, and an equal or
// backward one moves to a tick after the last.
type VideoClock struct {
	TimeBase, Rate frame.Rational
	// Renumber treats every timestamp as missing.
	Renumber bool
	// Anchor is where missing timestamps count from, so that rounding does not add up. It moves to each real one.
	Anchor int64

	started           bool
	last, sinceAnchor int64
	restarts          restarts
}

// Stamp also moves the frame to the clock's time base.
func (c *VideoClock) Stamp(f *frame.Frame) {
	from := f.Format().TimeBase
	pts, duration := Rescale(f.PTS(), from, c.TimeBase), Rescale(f.Duration(), from, c.TimeBase)
	if pts == frame.NoTimestamp || c.Renumber {
		pts, duration = c.Anchor+Rescale(c.sinceAnchor, Period(c.Rate), c.TimeBase), 0
	} else {
		if c.started {
			pts += ToTicks(c.restarts.place(ToTime(pts, c.TimeBase), ToTime(c.last+1, c.TimeBase)), c.TimeBase)
		}
		c.Anchor, c.sinceAnchor = pts, 0
	}
	c.sinceAnchor++
	if c.started {
		pts = max(pts, c.last+1)
	}
	if duration <= 0 {
		duration = max(Rescale(1, Period(c.Rate), c.TimeBase), 1)
	}
	c.started, c.last = true, pts
	SetTimeBase(f, c.TimeBase)
	f.SetPTS(pts)
	f.SetDuration(duration)
}

// StartAt has the clock's first frame get a timestamp, which earlier frames that it never sees have decided.
func (c *VideoClock) StartAt(first *frame.Frame, pts int64) {
	if c.Anchor, c.started, c.last = pts, true, pts-1; first.PTS() != frame.NoTimestamp && !c.Renumber {
		c.restarts.offset = ToTime(pts-Rescale(first.PTS(), first.Format().TimeBase, c.TimeBase), c.TimeBase)
	}
}

// AudioClock counts time in samples. It closes the small gaps and overlaps that come from rounding
// to a container's coarser time base, and keeps real ones, on which sync depends.
type AudioClock struct {
	started  bool
	next     time.Duration
	restarts restarts
}

// Stamp also makes the frame count its time in samples.
func (c *AudioClock) Stamp(f *frame.Frame) {
	from, sample := f.Format().TimeBase, frame.Rational{Num: 1, Den: f.Format().SampleRate}
	pts, expected := Rescale(f.PTS(), from, sample), ToTicks(c.next, sample)
	if pts != frame.NoTimestamp && c.started {
		pts += ToTicks(c.restarts.place(ToTime(pts, sample), c.next), sample)
	}
	rounding := Rescale(1, from, sample) * 3 / 2
	if pts == frame.NoTimestamp || c.started && max(pts-expected, expected-pts) <= rounding {
		pts = expected
	}
	c.started, c.next = true, ToTime(pts+int64(f.Samples()), sample)
	SetTimeBase(f, sample)
	f.SetPTS(pts)
	f.SetDuration(int64(f.Samples()))
}
