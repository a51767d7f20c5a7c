package pipeline

import (
	"time"

	"github.com/gofilter/gofilter/frame"
)

// A clock gives each frame of a stream a duration and a timestamp later than the one before.
type clock interface{ stamp(*frame.Frame) }

// largestJitter is the longest step back that is not taken for a clock that has started again.
const largestJitter = time.Second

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
	switch r.recent = step < -largestJitter; {
	case r.recent:
		r.earlier, r.offset = r.offset, due-at
	case step > largestJitter && (stepBefore.Abs() <= largestJitter || recent && stepBefore > 0):
		r.offset = r.earlier // the frames between were strays
	}
	return r.offset
}

// videoClock keeps the spacing of timestamps. A missing one comes from the rate, and an equal or
// backward one moves to a tick after the last.
type videoClock struct {
	timeBase frame.Rational
	rate     frame.Rational
	// renumber treats every timestamp as missing.
	renumber bool

	started bool
	last    int64
	// Missing timestamps count from the last real one, so that rounding does not add up.
	anchor, sinceAnchor int64
	restarts            restarts
}

func (c *videoClock) stamp(f *frame.Frame) {
	from := f.Format().TimeBase
	pts, duration := rescale(f.PTS(), from, c.timeBase), rescale(f.Duration(), from, c.timeBase)
	if pts == frame.NoTimestamp || c.renumber {
		pts, duration = c.anchor+rescale(c.sinceAnchor, period(c.rate), c.timeBase), 0
	} else {
		if c.started {
			pts += toTicks(c.restarts.place(toTime(pts, c.timeBase), toTime(c.last+1, c.timeBase)), c.timeBase)
		}
		c.anchor, c.sinceAnchor = pts, 0
	}
	c.sinceAnchor++
	if c.started {
		pts = max(pts, c.last+1)
	}
	if duration <= 0 {
		duration = max(rescale(1, period(c.rate), c.timeBase), 1)
	}
	c.started, c.last = true, pts
	setTimeBase(f, c.timeBase)
	f.SetPTS(pts)
	f.SetDuration(duration)
}

// audioClock counts time in samples. It closes the small gaps and overlaps that come from rounding
// to a container's coarser time base, and keeps real ones, on which sync depends.
type audioClock struct {
	started  bool
	next     time.Duration
	restarts restarts
}

func (c *audioClock) stamp(f *frame.Frame) {
	from, sample := f.Format().TimeBase, frame.Rational{Num: 1, Den: f.Format().SampleRate}
	pts, expected := rescale(f.PTS(), from, sample), toTicks(c.next, sample)
	if pts != frame.NoTimestamp && c.started {
		pts += toTicks(c.restarts.place(toTime(pts, sample), c.next), sample)
	}
	rounding := rescale(1, from, sample) * 3 / 2
	if pts == frame.NoTimestamp || c.started && max(pts-expected, expected-pts) <= rounding {
		pts = expected
	}
	c.started, c.next = true, toTime(pts+int64(f.Samples()), sample)
	setTimeBase(f, sample)
	f.SetPTS(pts)
	f.SetDuration(int64(f.Samples()))
}
