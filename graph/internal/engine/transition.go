package engine

import (
	"errors"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops/conversion"
)

// transition drives a conversion.Transition. It asks for no frame of the second input before that is shown.
type transition struct {
	*native
	first, second steadyInput
	// These count ticks of the output.
	offset, duration int64
	// earliest and latest are times of the first input, and delay is what those of the second are moved by.
	earliest, latest, delay int64
}

// asWorker returns what pairs the inputs of the filter.
func (w *native) asWorker() worker {
	f, follows := w.step.Filter.(conversion.Transition)
	if !follows {
		return w
	}
	t := &transition{native: w, first: steadyInput{edge: w.in[0]}, second: steadyInput{edge: w.in[1]}}
	t.offset, t.duration = f.Span(w.output.TimeBase)
	t.first.replaceable, t.second.replaceable = false, false
	return t
}

func (t *transition) advance() (bool, error) {
	if err := t.offloadBacklog(); err != nil {
		return false, t.named(err)
	}
	if t.waitsFor = t.first.edge; !t.first.isReady() {
		return false, nil
	}
	first := t.first.peek()
	if first != nil {
		if t.latest = t.timeOf(first); t.input.Number == 0 {
			t.earliest = t.latest
		}
		if t.latest-t.earliest < t.offset {
			return true, t.show(0, &t.first)
		}
	}
	if t.waitsFor = t.second.edge; !t.second.isReady() {
		return false, nil
	}
	second := t.second.peek()
	if second == nil {
		return true, t.finish()
	}
	if first != nil || t.second.taken == 0 {
		t.delay = t.latest - t.timeOf(second)
	}
	if first == nil {
		return true, t.show(t.delay, &t.second)
	}
	if t.latest-t.earliest-t.offset > t.duration {
		defer t.first.close()
	}
	return true, t.show(0, &t.first, &t.second)
}

func (t *transition) timeOf(f *frame.Frame) int64 { return ticksIn(t.output.TimeBase, f.PTS(), f) }

// show gives the filter the next frame of some inputs.
func (t *transition) show(delay int64, inputs ...*steadyInput) error {
	frames := t.input.Frames
	defer func() {
		for _, f := range frames {
			f.Release()
		}
		clear(frames)
	}()
	var failure error
	for i, input := range inputs {
		if frames[i] = input.take(); frames[i].Format().Memory != input.planned.Format.Memory {
			var err error
			frames[i], err = t.mover.deliver(frames[i], input.planned.Format)
			failure = errors.Join(failure, err)
		}
	}
	if failure != nil {
		return t.named(failure)
	}
	main := frames[0]
	if main.PTS() != frame.NoTimestamp {
		setTime(main, main, t.output.TimeBase)
		main.SetPTS(main.PTS() + delay)
	}
	t.input.Writable = main.Format().Memory == frame.Host && av.FrameAt(main.AVFrame()).IsWritable()
	return t.process(seconds(main))
}

// steadyInput gives a last picture that is held again and again, at the stream's rate, until it ends.
type steadyInput struct {
	*edge
	spacing lavfi.Spacing
	// heldFrom is when that picture began, and repeats counts how often it has been given.
	heldFrom, repeats int64
}

// isReady reports whether the input has a frame to take, or has none any more.
func (s *steadyInput) isReady() bool { return s.isOver() || s.peek() != nil && !s.mayHold() }

func (s *steadyInput) mayHold() bool {
	return len(s.queue) == 1 && s.spacing.Holds(s.peek(), s.planned.FrameRate)
}

func (s *steadyInput) take() *frame.Frame {
	isHeld := s.repeats > 0 || s.mayHold()
	f := s.pop()
	if s.spacing.Note(f); !isHeld {
		return f
	}
	if s.repeats++; s.repeats == 1 {
		s.heldFrom = f.PTS()
	}
	rate, end := s.planned.FrameRate, f.PTS()+f.Duration()
	next := s.heldFrom + av.Rescale(s.repeats, av.Rational{Num: rate.Den, Den: rate.Num}, av.Rational(f.Format().TimeBase))
	if end-next > (next-f.PTS())/2 {
		rest := f.Ref()
		rest.SetPTS(next)
		rest.SetDuration(end - next)
		s.push(rest)
		f.SetDuration(next - f.PTS())
	}
	return f
}
