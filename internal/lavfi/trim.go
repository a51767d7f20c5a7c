package lavfi

import (
	"math"
	"strconv"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// trim is such a filter on the way of held pictures. It only drops frames, even if one lasts beyond its end.
type trim struct {
	Filter
	// retimed says that a later filter moves the times. Its own are then taken to be those of the run's input.
	retimed bool
}

// shorten returns the duration that the filter leaves to the picture at pts, in a stream that begins at first.
func (t trim) shorten(duration, pts, first int64, timeBase av.Rational) int64 {
	if start, given := t.time("start", timeBase); given {
		first = max(first, start)
	}
	if end, given := t.time("end", timeBase); given && end > pts {
		duration = min(duration, end-pts)
	}
	if length, given := t.time("duration", timeBase); given && length > 0 && first+length > pts {
		duration = min(duration, first+length-pts)
	}
	return duration
}

// time returns an option in ticks, under whichever of its names it was given.
func (t trim) time(option string, timeBase av.Rational) (ticks int64, given bool) {
	if at, ok := av.ParseDuration(t.Option(option, option+"i")); ok {
		return av.Rescale(at.Microseconds(), av.Microsecond, timeBase), true
	}
	ticks, err := strconv.ParseInt(t.Option(option+"_pts"), 0, 64)
	return ticks, err == nil
}

// window keeps from a trim the frames that it would only drop. A film that is cut into many segments sends each frame
// to all of their trims, and libavfilter looks through all of its filters several times for each.
type window struct {
	start, end int64
	// passed says that the trim has had a frame beyond its end, after which it takes no more.
	passed bool
}

// windowOf returns that of the filter which an input goes to, or nil.
func (r *Run) windowOf(e *entry, consumers map[Pad]Pad, input Pad) *window {
	to, inside := consumers[input]
	for inside && r.plan.Spec.Filters[to.Filter].Name == "format" {
		to, inside = consumers[Pad{Filter: to.Filter}]
	}
	if !inside {
		return nil
	}
	t := trim{Filter: r.plan.Spec.Filters[to.Filter]}
	counts := t.Option("start_frame", "end_frame", "start_sample", "end_sample", "start_pts", "end_pts") != ""
	mayBeResampled := e.link.Audio && e.source.Consumer(0) != r.built.nodes[to.Filter].FilterNode
	if t.Name != "trim" && t.Name != "atrim" || counts || mayBeResampled {
		return nil
	}
	const rounding = 1 // tick, since atrim counts in samples
	w := &window{start: math.MinInt64, end: math.MaxInt64}
	if start, given := t.time("start", e.link.TimeBase); given {
		w.start = start - rounding
	}
	if end, given := t.time("end", e.link.TimeBase); given && t.Option("duration", "durationi") == "" {
		w.end = max(end, w.start+rounding) + rounding
	}
	return w
}

// Skips is offered a borrowed frame of an input before Send, and reports whether it need not be sent.
func (r *Run) Skips(input int, f *frame.Frame) bool {
	e := r.entries[input]
	if e.window == nil || f.PTS() == frame.NoTimestamp {
		return false
	}
	end := f.PTS() + Duration(f, frame.Rational(e.link.FrameRate))
	if !e.window.excludes(end) {
		return false
	}
	e.end = end
	r.hdr.note(f)
	return true
}

func (w *window) excludes(end int64) bool { return w.passed || end < w.start }

// drops is asked of each frame in turn, with the times at which that starts and ends. w may be nil.
func (w *window) drops(pts, end int64) bool {
	if w == nil || pts == frame.NoTimestamp {
		return false
	}
	if w.excludes(end) {
		return true
	}
	w.passed = pts > w.end
	return false
}
