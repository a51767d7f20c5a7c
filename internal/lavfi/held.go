package lavfi

import (
	"regexp"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// A picture that is held for longer than its rate says shows that in the time of the next. The last has only its
// duration, which many filters drop or leave in another time base. So a run remembers the latest picture of each
// input, and gives the duration back to the frame that comes of it.

// latestPicture is the one that an input was sent last. Its times count in the input's time base.
type latestPicture struct {
	// serial tells it from all others of the run, and earlier is that of the picture before it.
	serial, earlier        int64
	pts, duration, spacing int64
	timeBase               av.Rational
	// first is the time of the input's first picture.
	first int64
	// held says that it lasts longer than the rate says, and ended that no other follows.
	held, ended bool
}

func (p *latestPicture) note(f *frame.Frame, rate frame.Rational, serial int64) {
	timeBase := av.Rational(f.Format().TimeBase)
	if p.serial == 0 {
		p.first = f.PTS()
	}
	p.serial, p.earlier, p.timeBase = serial, p.serial, timeBase
	p.pts, p.duration, p.spacing = f.PTS(), f.Duration(), f.PTS()-p.pts
	p.held = rate.Num == 0 || outlastsRate(f, rate)
	av.FrameAt(f.AVFrame()).SetSerial(serial)
}

// outlastsRate reports whether a picture lasts more than one and a half periods of a known rate.
func outlastsRate(f *frame.Frame, rate frame.Rational) bool {
	return rate.Num > 0 && f.Duration() > av.Rescale(3, av.Rational{Num: rate.Den, Den: 2 * rate.Num}, av.Rational(f.Format().TimeBase))
}

// period returns that of a known rate, in the time base of a picture.
func period(rate frame.Rational, f *frame.Frame) int64 {
	return max(av.Rescale(1, av.Rational{Num: rate.Den, Den: rate.Num}, av.Rational(f.Format().TimeBase)), 1)
}

var counter = regexp.MustCompile(`\b(N|NB_CONSUMED_SAMPLES|NB_SAMPLES|S|PREV_OUTPTS|PREV_OUTT|RTCTIME)\b`)

// Renumbers reports whether an expression of setpts or asetpts counts frames, samples or the time of day. Any other
// only moves or stretches the timestamps, with the gaps between them.
func Renumbers(expression string) bool { return counter.MatchString(expression) }

func (f Filter) setsDurations() bool {
	return f.Has(setsPace) || f.Has(changesSpacing) && slices.ContainsFunc(f.Arguments, func(a Argument) bool { return Renumbers(a.Value) })
}

// shown is an input whose pictures a stream may end with, and the trims on their way.
type shown struct {
	input int
	trims []trim
}

// lastShown returns those of a stream, if they show for as long as they last.
func (s *Spec) lastShown(stream Pad) (inputs []shown) {
	seen := make([]bool, len(s.Filters))
	var follow func(pad Pad, trims []trim, retimed bool) bool
	follow = func(pad Pad, trims []trim, retimed bool) bool {
		if pad.Filter == FromInput {
			inputs = append(inputs, shown{pad.Index, trims})
			return true
		}
		f := s.Filters[pad.Filter]
		switch {
		case seen[pad.Filter] && f.Name != "concat":
			return true
		case f.setsDurations():
			return false
		case f.Name == "concat" && len(f.OutputMedia) > 0:
			return follow(f.Inputs[len(f.Inputs)-len(f.OutputMedia)+pad.Index], trims, true)
		case f.Name == "trim":
			trims = append(slices.Clip(trims), trim{f, retimed})
		}
		seen[pad.Filter] = true
		return !slices.ContainsFunc(f.Inputs, func(input Pad) bool { return !follow(input, trims, retimed || f.Has(changesSpacing)) })
	}
	if !follow(stream, nil, false) {
		return nil
	}
	return inputs
}

// holdKeeper gives the frames of one stream the durations of the held pictures that they come of.
type holdKeeper struct {
	sources   []source
	stretches bool
	// byField says that each picture becomes two frames, of which the second is held.
	byField bool
	// count is that of the frames so far, first is the time of the first, and the rest is of the last.
	count, first, pts, serial int64
}

// source is a shown in an open run.
type source struct {
	*entry
	trims []trim
}

func (r *Run) newHoldKeeper(stream Pad, rate frame.Rational) holdKeeper {
	k := holdKeeper{stretches: r.plan.Spec.stretches(stream)}
	for _, s := range r.plan.Spec.lastShown(stream) {
		k.sources = append(k.sources, source{r.entries[s.input], s.trims})
	}
	if len(k.sources) == 1 && rate.Num != 0 && k.sources[0].rate.Num != 0 {
		frames := av.Rescale(100, av.Rational(rate), av.Rational(k.sources[0].rate))
		if k.byField = frames == 200; !k.byField && frames != 100 {
			k.sources = nil
		}
	}
	return k
}

// restore reports whether the frame is held for longer than a known rate says.
func (k *holdKeeper) restore(f *frame.Frame) (held bool) {
	if f.Format().Media == frame.Audio || f.PTS() == frame.NoTimestamp {
		return false
	}
	if k.count++; k.count == 1 {
		k.first = f.PTS()
	}
	var duration int64
	for _, s := range k.sources {
		if s.latest.held && k.comesOf(f, s.entry) {
			duration = max(duration, k.durationOf(f, s))
			held = held || duration > 0 && s.rate.Num != 0
		}
	}
	if duration > 0 {
		f.SetDuration(duration)
	}
	k.pts, k.serial = f.PTS(), av.FrameAt(f.AVFrame()).Serial()
	return held
}

// comesOf goes by time or number for filters such as hstack, whose frames are new ones.
func (k *holdKeeper) comesOf(f *frame.Frame, e *entry) bool {
	if serial := av.FrameAt(f.AVFrame()).Serial(); serial != 0 {
		return serial == e.latest.serial && k.byField == (serial == k.serial)
	}
	return k.count == e.frames || av.CompareTimes(f.PTS(), av.Rational(f.Format().TimeBase), e.latest.pts, e.latest.timeBase) == 0
}

func (k *holdKeeper) durationOf(f *frame.Frame, s source) int64 {
	p := &s.latest
	duration := p.duration
	for _, e := range k.sources { // the frame lasts only until another input changes
		other := &e.latest
		switch {
		case other.serial == 0:
		case av.CompareTimes(other.pts, other.timeBase, p.pts, p.timeBase) > 0:
			return 0
		case !other.ended:
			duration = min(duration, av.Rescale(other.pts+other.duration, other.timeBase, p.timeBase)-p.pts)
		}
	}
	for _, t := range s.trims {
		if t.retimed {
			duration = t.shorten(duration, p.pts, p.first, p.timeBase)
		}
	}
	duration = k.retime(duration, f, p)
	for _, t := range s.trims {
		if !t.retimed {
			duration = t.shorten(duration, f.PTS(), k.first, av.Rational(f.Format().TimeBase))
		}
	}
	return duration
}

// retime does to a duration of a picture what the filters have done to its time.
func (k *holdKeeper) retime(duration int64, f *frame.Frame, p *latestPicture) int64 {
	timeBase, spacing := av.Rational(f.Format().TimeBase), f.PTS()-k.pts
	follows := k.count > 1 && p.earlier != 0 && (k.serial == p.earlier || k.serial == 0)
	switch {
	case k.byField:
		return av.Rescale(duration, p.timeBase, timeBase) - spacing
	case k.stretches && follows && p.spacing > 0:
		return int64(float64(duration) * float64(spacing) / float64(p.spacing))
	}
	return av.Rescale(duration, p.timeBase, timeBase)
}

var paceTable = []traitsRow{
	{setsPace, "fps fsync interleave loop random reverse shuffleframes tpad zoompan"},
	{setsPace | needsEveryFrame, "framerate minterpolate xfade"},
}
