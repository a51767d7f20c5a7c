package lavfi

import (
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

// trimmedBefore finds the entry's time of that name. A film that is cut into many segments sends most of its frames
// to trims that have yet to begin, and libavfilter looks through all of its filters several times for each.
func (r *Run) trimmedBefore(e *entry, consumers map[Pad]Pad, input Pad) int64 {
	to, inside := consumers[input]
	if !inside {
		return frame.NoTimestamp
	}
	t := trim{Filter: r.plan.Spec.Filters[to.Filter]}
	counts := t.Option("start_frame", "end_frame", "start_sample", "end_sample", "start_pts") != ""
	isConverted := e.source.Consumer(0) != r.built.nodes[to.Filter]
	if t.Name != "trim" && t.Name != "atrim" || counts || isConverted {
		return frame.NoTimestamp
	}
	if start, given := t.time("start", e.link.TimeBase); given {
		return start - 1 // atrim rounds to samples
	}
	return frame.NoTimestamp
}
