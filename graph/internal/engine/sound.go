package engine

import (
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

var nanosecond = av.Rational{Num: 1, Den: int(time.Second)}

func toTime(ticks int64, timeBase frame.Rational) time.Duration {
	return time.Duration(av.Rescale(ticks, av.Rational(timeBase), nanosecond))
}

func toTicks(t time.Duration, timeBase frame.Rational) int64 {
	return av.Rescale(int64(t), nanosecond, av.Rational(timeBase))
}

// sampleOf returns the time base that counts the samples of a frame.
func sampleOf(f *frame.Frame) frame.Rational {
	return frame.Rational{Num: 1, Den: f.Format().SampleRate}
}

// lengthOf returns how long sound lasts, or a picture as far as it says.
func lengthOf(f *frame.Frame) time.Duration {
	if f.Format().Media == frame.Audio {
		return toTime(int64(f.Samples()), sampleOf(f))
	}
	return toTime(f.Duration(), f.Format().TimeBase)
}

// withoutStart borrows sound, and returns what is left of it after some time, or nil. The caller gives that a timestamp.
func withoutStart(f *frame.Frame, length time.Duration) (*frame.Frame, error) {
	skipped := int(toTicks(length, sampleOf(f)))
	switch {
	case skipped <= 0:
		return f.Ref(), nil
	case skipped >= f.Samples():
		return nil, nil
	}
	rest, err := frame.NewAudio(f.Format(), f.Samples()-skipped)
	if err != nil {
		return nil, err
	}
	if err := av.FrameAt(rest.AVFrame()).CopySamples(av.FrameAt(f.AVFrame()), skipped); err != nil {
		rest.Release()
		return nil, err
	}
	rest.SetDuration(toTicks(lengthOf(rest), rest.Format().TimeBase))
	return rest, nil
}
