package timeline

import (
	"cmp"
	"math"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// Timing says how the pictures of a track are spaced.
type Timing struct {
	// Rate, unless it is zero, replaces the graph's. Constant holds the graph's own, and Variable repeats no frame.
	// MaxRate replaces only a higher one, and Renumbers spaces all frames evenly.
	Rate, MaxRate                 frame.Rational
	Constant, Variable, Renumbers bool
	// TimeBase, unless it is zero, is that of frames that keep their times.
	TimeBase frame.Rational
	// KeepsStart says that the time before the first frame is not to be filled.
	KeepsStart bool
	// CountsFrames is for a format with no timestamps, and Pushed for frames that an application has timed.
	CountsFrames, Pushed bool
	// RealTime is for frames that come as they happen.
	RealTime bool
}

// GraphTimeBase as a TimeBase stands for that of the graph.
var GraphTimeBase = frame.Rational{Num: -1, Den: 1}

// A Retimer puts the frames of a graph on the timeline of a track.
type Retimer interface {
	// Retime borrows a frame, and hands over to emit the frames that stand for it.
	Retime(f *frame.Frame, emit func(*frame.Frame) error) error
	Close()
}

// A Resumer is a Retimer of pictures, which can go on from where another has been. Only the frames that it repeats from
// before its first are wrong.
type Resumer interface {
	Mark() int64
	Resume(mark int64)
}

// finestTicks is the least number of ticks in a second. Filters that speed video up leave several
// frames on one tick of a coarse time base, and moving them apart must not slow it down again.
const finestTicks = 10_000

// NewRetimer returns the one for a track whose graph gives this format and rate, with the time
// base and the rate of its result.
func NewRetimer(t Timing, format frame.Format, graphRate frame.Rational) (r Retimer, timeBase, rate frame.Rational) {
	if format.Media == frame.Audio {
		return &soundRetimer{holes: Holes{RealTime: t.RealTime, Joins: true}}, frame.Rational{Num: 1, Den: format.SampleRate}, frame.Rational{}
	}
	if t.Rate.Num == 0 && t.MaxRate.Num != 0 && (graphRate.Num == 0 || graphRate.Float() > t.MaxRate.Float()) {
		t.Rate = t.MaxRate
	}
	switch rate = KnownRate(cmp.Or(t.Rate, graphRate)); {
	case t.Renumbers:
		return keepTimes{&VideoClock{TimeBase: Period(rate), Rate: rate, Renumber: true}}, Period(rate), rate
	case t.Rate.Num != 0 || t.Constant:
		return &rateConverter{rate: rate, repeats: !t.Variable, pushed: t.Pushed, keepsStart: t.KeepsStart}, Period(rate), rate
	}
	timeBase = frame.Rational{Num: 1, Den: format.TimeBase.Den}
	for timeBase.Den < finestTicks {
		timeBase.Den *= 2
	}
	if t.TimeBase == GraphTimeBase {
		t.TimeBase = format.TimeBase
	}
	if timeBase = cmp.Or(t.TimeBase, timeBase); t.CountsFrames {
		timeBase = Period(rate)
	}
	return keepTimes{&VideoClock{TimeBase: timeBase, Rate: rate}}, timeBase, rate
}

// keepTimes passes every frame on.
type keepTimes struct{ clock *VideoClock }

func (k keepTimes) Retime(f *frame.Frame, emit func(*frame.Frame) error) error {
	k.clock.Stamp(f)
	return emit(f.Ref())
}

func (k keepTimes) Mark() int64 {
	if k.clock.Renumber {
		return k.clock.sinceAnchor
	} else if !k.clock.started {
		return frame.NoTimestamp
	}
	return k.clock.last
}

func (k keepTimes) Resume(mark int64) {
	if k.clock.Renumber {
		k.clock.sinceAnchor = mark
	} else {
		k.clock.started, k.clock.last = mark != frame.NoTimestamp, mark
	}
}

func (keepTimes) Close() {}

// maxLeadIn is how late pushed video may start and still be filled in from zero. A later start is
// that of a clock such as the system's, and filling it would take days.
const maxLeadIn = 10 * time.Second

// rateConverter drops frames that come too fast for a rate and, if it repeats, fills gaps. Its
// thresholds are those of FFmpeg's -r, so that both give the same frames.
type rateConverter struct {
	rate                        frame.Rational
	repeats, pushed, keepsStart bool
	next                        int64
	previous                    *frame.Frame
	// owesKey is set from a keyframe of the source until a frame has been given for it.
	owesKey bool
}

func (c *rateConverter) Retime(f *frame.Frame, emit func(*frame.Frame) error) error {
	if start, timed := f.Time(); timed && c.next == 0 && (c.pushed && start > maxLeadIn || c.keepsStart && start > 0) {
		c.next = ToTicks(start, Period(c.rate))
	}
	c.owesKey = c.owesKey || av.FrameAt(f.AVFrame()).IsKey()
	ofPrevious, total := c.slots(f)
	for slot := range total {
		shown := f
		if slot < ofPrevious && c.previous != nil {
			shown = c.previous
		}
		timed := shown.Ref()
		av.FrameAt(timed.AVFrame()).SetKey(c.owesKey && shown == f)
		c.owesKey = c.owesKey && shown != f
		timed.SetBands(frame.Bands{}) // they told of changes since a frame that may have been dropped
		SetTimeBase(timed, Period(c.rate))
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
	start := float64(float64(f.PTS())*slotsPerTick) - float64(c.next) + bias
	end := start + float64(float64(f.Duration())*slotsPerTick)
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

func (c *rateConverter) Mark() int64 { return c.next }

func (c *rateConverter) Resume(mark int64) { c.next = mark }

func (c *rateConverter) Close() { c.previous.Release() }

// IdleEdges keeps the length of an output whose window starts or ends while band_hash withholds
// unchanged frames, by showing the picture of that time at the edge.
type IdleEdges struct{ previous *frame.Frame }

// Before borrows a frame, and lends to emit those that must come before it.
func (e *IdleEdges) Before(f *frame.Frame, w Window, emit func(*frame.Frame) error) error {
	shown := e.previous
	e.previous = f.Ref()
	if shown == nil {
		return nil
	}
	defer shown.Release()
	timeBase, length := f.Format().TimeBase, max(shown.Duration(), 1)
	for _, edge := range []int64{ToTicks(w.Start, timeBase), ToTicks(w.End, timeBase) - length} {
		if edge > f.PTS()-length || edge < shown.PTS()+length {
			continue
		}
		shown.SetPTS(edge)
		repeat := shown.Ref() // emit may change its time base
		err := emit(repeat)
		repeat.Release()
		if err != nil {
			return err
		}
	}
	return nil
}

// Close releases the picture that was shown last.
func (e *IdleEdges) Close() { e.previous.Release() }
