package schedule

import (
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// A StartFunc is told the time of a track's first picture, the time that this had in its input, and the track's
// frame rate, which is zero for a copy.
type StartFunc func(at, origin time.Duration, rate frame.Rational) error

// OnStart adds a function that is called once, before the track's first picture leaves or when it ends with none.
func (t *Track) OnStart(f StartFunc) { t.onStart = append(t.onStart, f) }

// start takes the picture to be where the input had it, unless it knows better.
func (t *Track) start(at time.Duration, first *frame.Frame) error {
	if t.Count() == 0 {
		t.first.Store(int64(at))
	}
	if t.onStart == nil {
		return nil
	}
	origin := at + t.output.Start
	if t.copier != nil {
		origin -= t.copier.Input.Shift
	}
	return t.Started(at, originOf(first, origin), t.rate)
}

// Started calls the functions of OnStart that have not been called.
func (t *Track) Started(at, origin time.Duration, rate frame.Rational) error {
	waiting := t.onStart
	t.onStart = nil
	for _, f := range waiting {
		if err := f(at, origin, rate); err != nil {
			return endpoint.Named(t.output.Name, err)
		}
	}
	return nil
}

func originOf(f *frame.Frame, otherwise time.Duration) time.Duration {
	if f != nil {
		if origin, known := stage.AVFrame(f).Origin(); known {
			return origin
		}
	}
	return otherwise
}
