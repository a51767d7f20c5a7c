package engine

import (
	"math"
	"slices"
	"time"

	"github.com/gofilter/gofilter/frame"
)

// Filters such as amix take samples end to end. So the inputs that come to one, if they have a MaxGap, enter the graph as
// unbroken streams with a common start. That is done at the input, where no filter's delay can be taken for a stall.

const (
	// maxSoundJitter is how late a timestamp may be with no gap before it.
	maxSoundJitter = 50 * time.Millisecond
	// maxSoundLag is how far a live input may fall behind another before it counts as stalled.
	maxSoundLag   = 250 * time.Millisecond
	silenceLength = 100 * time.Millisecond
	// longAgo is before any time, yet safe to count from.
	longAgo = time.Duration(math.MinInt64 / 4)
)

// mix holds those inputs.
type mix struct {
	inputs []*mixedEntry
	begun  bool
	start  time.Duration
}

// join returns the worker of an input.
func (m *mix) join(e *entry) worker {
	if e.step.Mixed == nil {
		return e
	}
	mixed := &mixedEntry{entry: e, mix: m, format: e.step.Out[0].Format, fillUntil: longAgo}
	m.inputs = append(m.inputs, mixed)
	return mixed
}

// begin settles the start, or else returns an input that may yet begin before the others.
func (m *mix) begin() (waitsFor *edge) {
	if m.begun {
		return nil
	}
	isKnown := slices.ContainsFunc(m.inputs, func(e *mixedEntry) bool { return e.in[0].peek() != nil || e.fillUntil != longAgo })
	for _, e := range m.inputs {
		if in := e.in[0]; in.isQuiet() && !in.closed && e.fillUntil == longAgo && (!in.planned.Live || !isKnown) {
			return in
		}
	}
	m.start, m.begun = m.earliest(), true
	return nil
}

// earliest returns the start as far as it is known.
func (m *mix) earliest() time.Duration {
	if m.begun {
		return m.start
	}
	var starts []time.Duration
	for _, e := range m.inputs {
		if f := e.in[0].peek(); f != nil {
			starts = append(starts, e.startOf(f))
		}
		if e.step.Mixed.FromZero {
			starts = append(starts, 0)
		}
	}
	if starts == nil {
		return 0
	}
	return slices.Min(starts)
}

// mixedEntry is the entry of such an input. It makes silence only on demand, so a long gap takes no memory.
type mixedEntry struct {
	*entry
	mix *mix
	// format is that of the latest sound.
	format frame.Format
	// reached, once the input has begun, is where the sound that it has passed on ends.
	begun   bool
	reached time.Duration
	// filled says that the latest of that was silence, and stalled that the input has given nothing since it fell behind.
	filled, stalled bool
	fillUntil       time.Duration
	// delay is added to the timestamps of an input that has proved to be late for good.
	delay time.Duration
	// late is set while frames come for a time that silence has taken.
	late *lateness
}

// lateness is how late a frame was, and where the stream stood then.
type lateness struct{ by, at time.Duration }

func (e *Engine) mixedAt(input int) *mixedEntry {
	mixed, _ := e.inputs[input].consumer.worker.(*mixedEntry)
	return mixed
}

// Mixed returns how far an input has come, if it is part of the mix.
func (e *Engine) Mixed(input int) (until time.Duration, ok bool) {
	if mixed := e.mixedAt(input); mixed != nil {
		return mixed.position(), true
	}
	return 0, false
}

// FillGap allows silence up to a time, if the input is part of the mix.
func (e *Engine) FillGap(input int, until time.Duration) {
	if mixed := e.mixedAt(input); mixed != nil {
		mixed.fillUntil = until
	}
}

// position includes the frames that are queued.
func (e *mixedEntry) position() time.Duration {
	position := e.reached
	if !e.begun {
		position = e.mix.earliest()
	}
	for _, queued := range e.in[0].queue {
		if f := queued.frame; f.PTS() == frame.NoTimestamp {
			position += lengthOf(f)
		} else {
			position = max(position, e.startOf(f)+lengthOf(f))
		}
	}
	return position
}

func (e *mixedEntry) startOf(f *frame.Frame) time.Duration {
	if f.PTS() == frame.NoTimestamp {
		return e.reached
	}
	return toTime(f.PTS(), labeled(f.Format(), e.step.Out[0].Format).TimeBase) + e.delay
}

func (e *mixedEntry) begin() (waitsFor *edge) {
	if waitsFor = e.mix.begin(); waitsFor == nil && !e.begun {
		e.begun, e.reached = true, e.mix.start
	}
	return waitsFor
}

// gapBefore returns the silence that must precede a frame. A gap first makes up for any delay.
func (e *mixedEntry) gapBefore(f *frame.Frame) time.Duration {
	gap := e.startOf(f) - e.reached
	if e.delay > 0 && gap > maxSoundJitter {
		repaid := min(e.delay, gap)
		e.delay, gap = e.delay-repaid, gap-repaid
	}
	switch {
	case gap > e.in[0].planned.MaxGap, !e.started && e.step.Mixed.Retimed:
		e.reached += gap
	case gap > maxSoundJitter, e.filled && toTicks(gap, sampleOf(f)) > 0:
		return gap
	}
	return 0
}

func (e *mixedEntry) advance() (bool, error) {
	f := e.in[0].peek()
	if f == nil {
		return e.entry.advance()
	}
	if e.begin() != nil {
		return false, nil
	}
	if e.fillUntil, e.stalled = longAgo, false; e.gapBefore(f) > 0 {
		return false, nil
	}
	return e.forward(e.place)
}

// place passes on a borrowed frame, less what silence has stood in for. Sound that overlaps other sound is never dropped.
func (e *mixedEntry) place(f *frame.Frame) error {
	overlap := e.reached - e.startOf(f)
	if !e.filled && e.started {
		overlap = 0
	} else if e.staysLate(overlap) {
		e.delay, overlap = e.delay+overlap, 0
	}
	rest, err := withoutStart(f, overlap)
	if rest == nil {
		return err
	}
	defer rest.Release()
	if e.filled || e.delay != 0 || overlap > 0 {
		e.stamp(rest)
	}
	e.format, e.filled, e.late = rest.Format(), false, nil
	return e.pass(rest)
}

// staysLate reports whether an input is on another clock, or has been equally late for a while. Dropping its sound would
// then silence it for good. A backlog is not like that: it catches up.
func (e *mixedEntry) staysLate(by time.Duration) bool {
	switch first := e.late; {
	case by > e.in[0].planned.MaxGap:
		return true
	case by <= 0, first != nil && e.reached-first.at < maxSoundLag/2:
		return false
	case first != nil && by > first.by-maxSoundJitter && by < first.by+maxSoundLag:
		return true
	}
	e.late = &lateness{by, e.reached}
	return false
}

// stamp puts a frame right behind the one before.
func (e *mixedEntry) stamp(f *frame.Frame) {
	format := f.Format()
	format.TimeBase = e.step.Out[0].Format.TimeBase
	f.Retag(format)
	f.SetPTS(toTicks(e.reached, format.TimeBase))
	f.SetDuration(toTicks(lengthOf(f), format.TimeBase))
}

func (e *mixedEntry) pass(f *frame.Frame) error {
	if f.PTS() == frame.NoTimestamp {
		e.stamp(f)
	}
	e.reached = toTime(toTicks(e.reached, sampleOf(f))+int64(f.Samples()), sampleOf(f))
	return e.admit(f)
}

func (e *mixedEntry) request(int) ([]*edge, error) {
	if waitsFor := e.begin(); waitsFor != nil {
		return []*edge{waitsFor}, nil
	}
	if f := e.in[0].peek(); f != nil {
		e.format = f.Format()
		return nil, e.fill(e.gapBefore(f))
	}
	gap := max(e.fillUntil, e.overtakenAt()) - e.reached
	if toTicks(gap, frame.Rational{Num: 1, Den: e.format.SampleRate}) <= 0 {
		return e.in, nil
	}
	return nil, e.fill(gap)
}

// overtakenAt returns how far the other live inputs have come, if this one is live and has stalled.
func (e *mixedEntry) overtakenAt() time.Duration {
	furthest := longAgo
	for _, other := range e.mix.inputs {
		if other != e && e.in[0].planned.Live && other.in[0].planned.Live && (other.started || other.in[0].peek() != nil) {
			furthest = max(furthest, other.position())
		}
	}
	lag := furthest - e.reached
	if e.stalled = e.stalled || lag > maxSoundLag && lag <= e.in[0].planned.MaxGap; !e.stalled {
		return longAgo
	}
	return furthest
}

// fill passes on the first part of a gap, if there is one.
func (e *mixedEntry) fill(gap time.Duration) error {
	if gap <= 0 {
		return nil
	}
	samples := toTicks(min(gap, silenceLength), frame.Rational{Num: 1, Den: e.format.SampleRate})
	silence, err := frame.NewAudio(e.format, int(max(samples, 1)))
	if err != nil {
		return err
	}
	defer silence.Release()
	e.stamp(silence)
	e.filled = true
	return e.pass(silence)
}
