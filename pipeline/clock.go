package pipeline

import (
	"time"

	"github.com/gofilter/gofilter/frame"
)

// A clock gives each frame of a stream a duration and a timestamp later than the one before.
type clock interface{ stamp(*frame.Frame) }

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
}

func (c *videoClock) stamp(f *frame.Frame) {
	from := f.Format().TimeBase
	pts, duration := rescale(f.PTS(), from, c.timeBase), rescale(f.Duration(), from, c.timeBase)
	if pts == frame.NoTimestamp || c.renumber {
		pts, duration = c.anchor+rescale(c.sinceAnchor, period(c.rate), c.timeBase), 0
	} else {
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
	started bool
	next    time.Duration
}

func (c *audioClock) stamp(f *frame.Frame) {
	from, sample := f.Format().TimeBase, frame.Rational{Num: 1, Den: f.Format().SampleRate}
	pts, expected := rescale(f.PTS(), from, sample), toTicks(c.next, sample)
	rounding := rescale(1, from, sample) * 3 / 2
	if pts == frame.NoTimestamp || c.started && max(pts-expected, expected-pts) <= rounding {
		pts = expected
	}
	c.started, c.next = true, toTime(pts+int64(f.Samples()), sample)
	setTimeBase(f, sample)
	f.SetPTS(pts)
	f.SetDuration(int64(f.Samples()))
}
