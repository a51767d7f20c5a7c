package lavfi

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
)

// Duration returns how long a frame lasts, going by the frame rate if the frame does not say.
func Duration(f *frame.Frame, rate frame.Rational) int64 {
	format := f.Format()
	if format.Media == frame.Audio {
		return av.Rescale(int64(f.Samples()), av.Rational{Num: 1, Den: format.SampleRate}, av.Rational(format.TimeBase))
	}
	if f.Duration() > 0 {
		return f.Duration()
	}
	return period(rate, format.TimeBase)
}

func period(rate, timeBase frame.Rational) int64 {
	if rate.Num == 0 {
		return 0
	}
	return av.Rescale(1, av.Rational{Num: rate.Den, Den: rate.Num}, av.Rational(timeBase))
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
}

func newClock(spec Spec, output filter.Stream) clock {
	c := clock{rate: output.FrameRate, last: frame.NoTimestamp}
	c.stretches = slices.ContainsFunc(spec.Filters, func(f Filter) bool { return f.Name == "setpts" })
	if len(spec.Inputs) == 1 && !slices.ContainsFunc(spec.Filters, func(f Filter) bool { return len(f.Inputs) != 1 }) {
		in := spec.Inputs[0]
		c.keeps = in.Format.TimeBase == output.Format.TimeBase && (in.FrameRate == c.rate || c.rate.Num == 0)
	}
	return c
}

func (c *clock) setDuration(f *frame.Frame) {
	if !c.keeps {
		f.SetDuration(0)
	}
	f.SetDuration(Duration(f, c.rate))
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
