package pipeline

import (
	"context"
	"math"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

const never = time.Duration(math.MaxInt64)

var (
	nanosecond = av.Rational{Num: 1, Den: int(time.Second)}
	// defaultFrameRate is FFmpeg's, for video that states none.
	defaultFrameRate = frame.Rational{Num: 25, Den: 1}
)

// fraction is either package's Rational.
type fraction interface{ frame.Rational | av.Rational }

func rescale[From, To fraction](timestamp int64, from From, to To) int64 {
	return av.Rescale(timestamp, av.Rational(from), av.Rational(to))
}

func toTime[T fraction](timestamp int64, timeBase T) time.Duration {
	return time.Duration(rescale(timestamp, timeBase, nanosecond))
}

func toTicks[T fraction](t time.Duration, timeBase T) int64 {
	return rescale(int64(t), nanosecond, timeBase)
}

// period returns the time base in which a frame lasts one tick.
func period(rate frame.Rational) frame.Rational { return frame.Rational{Num: rate.Den, Den: rate.Num} }

func knownRate(rate frame.Rational) frame.Rational {
	if rate.Num <= 0 || rate.Den <= 0 {
		return defaultFrameRate
	}
	return rate
}

func setTimeBase(f *frame.Frame, timeBase frame.Rational) {
	format := f.Format()
	format.TimeBase = timeBase
	f.Retag(format)
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(duration):
		return nil
	}
}

// window is the span of time that is kept, from start up to but not including end.
type window struct{ start, end time.Duration }

func newWindow(start, duration time.Duration) window {
	if duration == 0 {
		return window{start, never}
	}
	return window{start, start + duration}
}

// cut takes over a frame and returns the part of it that lies in the window, if any, and whether
// later frames can have such a part. Audio must count its time in samples.
func (w window) cut(f *frame.Frame) (part *frame.Frame, more bool, err error) {
	format := f.Format()
	length := int64(max(f.Samples(), 1))
	first := max(f.PTS(), toTicks(w.start, format.TimeBase))
	end := toTicks(w.end, format.TimeBase)
	count := min(f.PTS()+length, end) - first
	if count == length {
		return f, true, nil
	}
	defer f.Release()
	if more = f.PTS()+length <= end; count <= 0 {
		return nil, more, nil
	}
	if part, err = frame.NewAudio(format, int(count)); err != nil {
		return nil, false, err
	}
	part.SetPTS(first)
	part.SetDuration(count)
	if err := avFrame(part).CopySamples(avFrame(f), int(first-f.PTS())); err != nil {
		part.Release()
		return nil, false, err
	}
	return part, more, nil
}
