// Package timeline is the arithmetic of time in a pipeline: time bases, windows, the repair of timestamps and
// the conversion of frame rates.
package timeline

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// Never is later than any other time.
const Never = time.Duration(math.MaxInt64)

// Nanosecond is the time base of a time.Duration.
var Nanosecond = av.Rational{Num: 1, Den: int(time.Second)}

// fraction is either package's Rational.
type fraction interface{ frame.Rational | av.Rational }

// Rescale converts a timestamp between time bases.
func Rescale[From, To fraction](timestamp int64, from From, to To) int64 {
	return av.Rescale(timestamp, av.Rational(from), av.Rational(to))
}

// ToTime converts a timestamp to a time.
func ToTime[T fraction](timestamp int64, timeBase T) time.Duration {
	return time.Duration(Rescale(timestamp, timeBase, Nanosecond))
}

// ToTicks converts a time to a timestamp.
func ToTicks[T fraction](t time.Duration, timeBase T) int64 {
	return Rescale(int64(t), Nanosecond, timeBase)
}

// Period returns the time base in which a frame lasts one tick.
func Period(rate frame.Rational) frame.Rational { return frame.Rational{Num: rate.Den, Den: rate.Num} }

// KnownRate replaces a rate that is not stated with FFmpeg's default.
func KnownRate(rate frame.Rational) frame.Rational {
	if rate.Num <= 0 || rate.Den <= 0 {
		return frame.Rational{Num: 25, Den: 1}
	}
	return rate
}

// SetTimeBase relabels a frame, and leaves its timestamps as they are.
func SetTimeBase(f *frame.Frame, timeBase frame.Rational) {
	format := f.Format()
	format.TimeBase = timeBase
	f.Retag(format)
}

// Sleep ends early with ctx, and then returns its cause.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(duration):
		return nil
	}
}

// Window is the span of time that is kept, from Start up to but not including End.
type Window struct{ Start, End time.Duration }

// NewWindow returns it on the timeline where start has become zero. A zero start or duration cuts nothing off.
func NewWindow(start, duration time.Duration) Window {
	if start == 0 {
		return Window{-Never, cmp.Or(duration, Never)}
	}
	return Window{0, cmp.Or(duration, Never)}
}

// Shift moves the ends that the window has.
func (w Window) Shift(by time.Duration) Window {
	if w.Start != -Never {
		w.Start += by
	}
	if w.End != Never {
		w.End += by
	}
	return w
}

// Cut takes over a frame and returns the part of it that lies in the window, if any, and whether
// later frames can have such a part. Audio must count its time in samples.
func (w Window) Cut(f *frame.Frame) (part *frame.Frame, more bool, err error) {
	format := f.Format()
	length := int64(max(f.Samples(), 1))
	first := max(f.PTS(), ToTicks(w.Start, format.TimeBase))
	end := ToTicks(w.End, format.TimeBase)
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
	if err := av.FrameAt(part.AVFrame()).CopySamples(av.FrameAt(f.AVFrame()), int(first-f.PTS())); err != nil {
		part.Release()
		return nil, false, err
	}
	return part, more, nil
}

// Shorten returns the duration of a picture that is held past the window's end. It leaves one period of the rate.
func (w Window) Shorten(pts, duration int64, timeBase, rate frame.Rational) int64 {
	if w.End == Never || pts == frame.NoTimestamp {
		return duration
	}
	period := Rescale(1, Period(KnownRate(rate)), timeBase)
	if !isHeld(duration, period) {
		return duration
	}
	return min(duration, max(ToTicks(w.End, timeBase)-pts, period, 1))
}

// IsHeld reports whether a picture lasts well beyond a period of the rate.
func IsHeld(f *frame.Frame, rate frame.Rational) bool {
	return isHeld(f.Duration(), Rescale(1, Period(KnownRate(rate)), f.Format().TimeBase))
}

func isHeld(duration, period int64) bool { return duration > period+period/2 }

// IsBefore reports whether a frame starts before the window.
func (w Window) IsBefore(f *frame.Frame) bool {
	return f.PTS() != frame.NoTimestamp && f.PTS() < ToTicks(w.Start, f.Format().TimeBase)
}

// Admit moves a picture that IsBefore the window to its start, if it is held until then and beyond. It reports whether it has.
func (w Window) Admit(f *frame.Frame, rate frame.Rational) bool {
	timeBase := f.Format().TimeBase
	start, period := ToTicks(w.Start, timeBase), Rescale(1, Period(KnownRate(rate)), timeBase)
	rest := f.PTS() + f.Duration() - start
	if !isHeld(f.Duration(), period) || rest <= period/2 {
		return false
	}
	f.SetPTS(start)
	f.SetDuration(rest)
	return true
}
