package pipeline

import (
	"math"
	"time"

	"github.com/gofilter/gofilter/frame"
)

// A retimer puts the frames of a graph on the timeline of a track.
type retimer interface {
	// retime borrows a frame, and hands over to emit the frames that stand for it.
	retime(f *frame.Frame, emit func(*frame.Frame) error) error
	close()
}

// finestTicks is the least number of ticks in a second. Filters that speed video up leave several
// frames on one tick of a coarse time base, and moving them apart must not slow it down again.
const finestTicks = 10_000

// newRetimer returns the retimer for a track whose graph gives this format and rate, with the time
// base and the rate of its result.
func newRetimer(t *track, format frame.Format, graphRate frame.Rational) (r retimer, timeBase, rate frame.Rational) {
	video := t.output.Video
	switch {
	case format.Media == frame.Audio:
		return keepTimes{&audioClock{}}, frame.Rational{Num: 1, Den: format.SampleRate}, frame.Rational{}
	case video.FrameRate.Num != 0:
		return &rateConverter{rate: video.FrameRate, repeats: video.Timing != VariableTiming, pushed: t.graph.hasSource()},
			period(video.FrameRate), video.FrameRate
	}
	rate = knownRate(graphRate)
	if video.Timing == ConstantTiming {
		return &rateConverter{rate: rate, repeats: true, pushed: t.graph.hasSource()}, period(rate), rate
	}
	timeBase = frame.Rational{Num: 1, Den: format.TimeBase.Den}
	for timeBase.Den < finestTicks {
		timeBase.Den *= 2
	}
	if t.output.countsFrames() {
		timeBase = period(rate)
	}
	return keepTimes{&videoClock{timeBase: timeBase, rate: rate}}, timeBase, rate
}

// keepTimes passes every frame on.
type keepTimes struct{ clock clock }

func (k keepTimes) retime(f *frame.Frame, emit func(*frame.Frame) error) error {
	k.clock.stamp(f)
	return emit(f.Ref())
}

func (keepTimes) close() {}

// longestLeadIn is how late pushed video may start and still be filled in from zero. A later start is
// that of a clock such as the system's, and filling it would take days.
const longestLeadIn = 10 * time.Second

// rateConverter drops frames that come too fast for a rate and, if it repeats, fills gaps. Its
// thresholds are those of FFmpeg's -r, so that both give the same frames.
type rateConverter struct {
	rate            frame.Rational
	repeats, pushed bool
	next            int64
	previous        *frame.Frame
}

func (c *rateConverter) retime(f *frame.Frame, emit func(*frame.Frame) error) error {
	if start, _ := f.Time(); c.pushed && c.next == 0 && start > longestLeadIn {
		c.next = toTicks(start, period(c.rate))
	}
	ofPrevious, total := c.slots(f)
	for slot := range total {
		shown := f
		if slot < ofPrevious && c.previous != nil {
			shown = c.previous
		}
		timed := shown.Ref()
		timed.SetBands(frame.Bands{}) // they told of changes since a frame that may have been dropped
		setTimeBase(timed, period(c.rate))
		timed.SetPTS(c.next)
		timed.SetDuration(1)
		c.next++
		if err := emit(timed); err != nil {
			return err
		}
	}
	c.previous.Release()
	c.previous = f.Ref()
	return nil
}

// slots returns how many output frames pass until f ends, and how many of those come before it starts.
func (c *rateConverter) slots(f *frame.Frame) (before, total int64) {
	const (
		constantSlack, variableSlack = 1.1, 0.6
		// bias settles exact ties as FFmpeg does.
		bias = 1.0 / (1 << 17)
	)
	if f.PTS() == frame.NoTimestamp {
		return 0, 1
	}
	slotsPerTick := f.Format().TimeBase.Float() * c.rate.Float()
	start := float64(f.PTS())*slotsPerTick - float64(c.next) + bias
	end := start + float64(f.Duration())*slotsPerTick
	switch {
	case !c.repeats && end <= -variableSlack, c.repeats && end < -constantSlack:
		return 0, 0
	case !c.repeats && end > variableSlack:
		c.next += int64(math.Round(max(start, 0)))
	case c.repeats && end > constantSlack:
		if start > constantSlack {
			before = int64(math.Round(start - variableSlack))
		}
		return before, int64(math.Round(end))
	}
	return 0, 1
}

func (c *rateConverter) close() { c.previous.Release() }
