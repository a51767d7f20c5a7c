package lavfi

import (
	"slices"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// Duration returns how long a frame lasts, going by the frame rate if the frame does not say.
func Duration(f *frame.Frame, rate frame.Rational) int64 {
	format := f.Format()
	if format.Media == frame.Audio {
		return av.Rescale(int64(f.Samples()), av.Rational{Num: 1, Den: format.SampleRate}, av.Rational(format.TimeBase))
	}
	if f.Duration() > 0 || rate.Num == 0 {
		return max(f.Duration(), 0)
	}
	return av.Rescale(1, av.Rational{Num: rate.Den, Den: rate.Num}, av.Rational(format.TimeBase))
}

// clock gives durations to the frames that leave a run. Older versions of libavfilter leave them
// alone whatever happens to the times, and no version tells its caller when a stream has ended.
type clock struct {
	rate frame.Rational
	// keeps says that the durations with which frames came in still hold.
	keeps bool
	// stretches says that the frame rate may not tell how far apart frames are.
	stretches     bool
	last, spacing int64
	padding       padding
}

// Pace is what a run knows of the spacing of a stream's frames, besides their rate.
type Pace struct {
	// variable is libavfilter's word that there is no rate, and stretched says that the rate may be wrong.
	variable, stretched bool
}

func (s *Spec) paceOf(input int) Pace {
	if input < len(s.Paces) {
		return s.Paces[input]
	}
	return Pace{}
}

func (s *Spec) stretches(from Pad) bool {
	seen := make([]bool, len(s.Filters))
	var isStretched func(Pad) bool
	isStretched = func(pad Pad) bool {
		if pad.Filter == FromInput {
			return s.paceOf(pad.Index).stretched
		}
		if seen[pad.Filter] {
			return false
		}
		seen[pad.Filter] = true
		return s.Filters[pad.Filter].Has(changesSpacing) || slices.ContainsFunc(s.Filters[pad.Filter].Inputs, isStretched)
	}
	return isStretched(from)
}

// padding takes the hold off the copies that tpad makes of a picture, since they are one period apart.
type padding struct {
	active bool
	// serial is that of the last picture.
	serial int64
}

func (f Filter) padsEnd() bool {
	isSet := func(option string) bool { return strings.Trim(f.Option(option), "0.:") != "" }
	return f.Name == "tpad" && (isSet("stop") || isSet("stop_duration"))
}

func (p *padding) setDuration(f *frame.Frame, rate frame.Rational) {
	if !p.active {
		return
	}
	serial := av.FrameAt(f.AVFrame()).Serial()
	if serial == p.serial && outlastsRate(f, rate) {
		f.SetDuration(period(rate, f))
	}
	p.serial = serial
}

func newClock(plan *Plan, output int) clock {
	spec, out := &plan.Spec, plan.Outputs[output]
	c := clock{rate: out.FrameRate, stretches: plan.Paces[output].stretched, last: frame.NoTimestamp}
	pad := spec.Outputs[output].From
	for pad.Filter != FromInput && len(spec.Filters[pad.Filter].Inputs) == 1 && spec.Filters[pad.Filter].Name != "fps" {
		c.padding.active = c.padding.active || spec.Filters[pad.Filter].padsEnd()
		pad = spec.Filters[pad.Filter].Inputs[0]
	}
	if c.keeps = plan.Played[output]; pad.Filter == FromInput {
		in := spec.Inputs[pad.Index]
		c.keeps = in.Format.TimeBase == out.Format.TimeBase && (in.FrameRate == c.rate || c.rate.Num == 0)
	}
	return c
}

func (c *clock) setDuration(f *frame.Frame) {
	if !c.keeps {
		f.SetDuration(0)
	}
	f.SetDuration(Duration(f, c.rate))
	c.padding.setDuration(f, c.rate)
	if !c.stretches || f.Format().Media == frame.Audio || f.PTS() == frame.NoTimestamp {
		return
	}
	if c.last != frame.NoTimestamp {
		spacing := f.PTS() - c.last
		if isRegular := c.spacing > 0 && spacing > 0 && max(spacing-c.spacing, c.spacing-spacing) <= 1; isRegular {
			f.SetDuration(spacing)
		}
		c.spacing = spacing
	}
	c.last = f.PTS()
}
