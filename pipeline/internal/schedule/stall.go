package schedule

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// pipePatience is how long a pipe may keep a real-time input waiting. A capture device's queue holds
// about four times that.
const pipePatience = 250 * time.Millisecond

// leads reports whether the input goes on with the clock, and so must not wait long for a pipe.
// Two pipes that are both played in real time are equals.
func (in *Input) leads(pipe *Input) bool {
	return pipe.Kind.IsPipe() && in.Kind.IsRealTime() && (!in.Kind.IsPipe() || !pipe.Kind.IsRealTime())
}

func (in *Input) hasLeader() bool {
	return slices.ContainsFunc(in.scheduler.inputs, func(other *Input) bool { return other.leads(in) })
}

// lead returns how far the inputs that lead a pipe have come, and whether any of them goes on. It is
// for the scheduler.
func (in *Input) lead() (reached time.Duration, running bool) {
	for _, inlet := range in.scheduler.inlets {
		if inlet.Input.leads(in) {
			reached, running = max(reached, inlet.reached), running || !inlet.ended && !inlet.stopped
		}
	}
	for _, t := range in.scheduler.tracks {
		if t.copier != nil && !t.IsSparse() && t.copier.Input.leads(in) {
			reached, running = max(reached, t.Time()+t.output.Start), running || !t.Ended
		}
	}
	return reached, running
}

// holdsBackAt returns the time that other tracks must not pass while a track waits for a stream. That
// is its own, unless a pipe has left it behind the clock.
func (s *Scheduler) holdsBackAt(t *Track, awaited Stream) time.Duration {
	if !awaited.Input.hasLeader() || !awaited.isDry() {
		return t.Time()
	}
	reached, running := awaited.Input.lead()
	now := time.Since(s.began) - t.output.Start
	if !running {
		return max(t.Time(), min(now-pipePatience, reached-t.output.Start))
	}
	s.wakeWithin(pipePatience / 2)
	if !t.IsSparse() && min(now, reached-t.output.Start)-t.Time() > stage.MaxLoss {
		awaited.warnOfStall("the other streams go on without it")
	}
	return max(t.Time(), now-pipePatience)
}

// warnOfStall warns once for each stream. It is for the scheduler.
func (s Stream) warnOfStall(consequence string) {
	if scheduler := s.Input.scheduler; !slices.Contains(scheduler.stalled, s) {
		scheduler.stalled = append(scheduler.stalled, s)
		scheduler.Warnf("%s has stalled, so %s", s, consequence)
	}
}

// wakeWithin bounds the scheduler's next wait, for a time at which no input would wake it.
func (s *Scheduler) wakeWithin(wait time.Duration) {
	s.alarm = min(max(wait, time.Millisecond), cmp.Or(s.alarm, timeline.Never))
}

const (
	// silenceStep is the length of a frame of silence, and maxRepeatInterval the most between repeats of a picture.
	silenceStep       = 20 * time.Millisecond
	maxRepeatInterval = 100 * time.Millisecond
)

// standIn supplies a stream of a pipe that a graph joins with other inputs, in a job with a real-time
// input. While the pipe keeps up, it passes on its frames, so that they are paired exactly. While it stalls,
// it gives the last picture again, or silence, so that no filter has to know of stalls.
//
// Pictures that come too late are skipped, and the latest shows. Sound is never skipped: it goes on where
// it stopped, and that delays the whole input. A standIn belongs to the scheduler.
type standIn struct {
	Stream
	supply
	description graph.Input
	// step is the length of a frame that is made up.
	step time.Duration

	// last is the latest frame that was given. unshown says that it has taken a late picture's pixels since.
	last    *frame.Frame
	unshown bool
	// owed is the time spent waiting, less the length of the frames that it has brought, so that a trickle
	// is a stall too. dryAt is when the pipe was last found empty, if no frame has come since.
	owed  time.Duration
	dryAt time.Time
	// stall is nil while the pipe keeps up.
	stall *stall
}

// stall says when the next frame was due, and where the stream stood. The last real frame lasts until covered.
type stall struct {
	since         time.Time
	from, covered time.Duration
}

func newStandIn(stream Stream, decoded supply) *standIn {
	s := &standIn{Stream: stream, supply: decoded, description: decoded.describe(), step: silenceStep}
	if s.isAudio() {
		return s
	}
	// A picture every few seconds needs repeats in between, and so times to give them.
	s.step = min(timeline.ToTime(1, timeline.Period(s.description.FrameRate)), maxRepeatInterval)
	for timeBase := &s.description.Format.TimeBase; timeline.ToTime(1, *timeBase) > maxRepeatInterval; {
		timeBase.Den *= 2
	}
	return s
}

func (s *standIn) describe() graph.Input { return s.description }

func (s *standIn) isAudio() bool { return s.Kind == av.AudioStream }

func (s *standIn) next(ctx context.Context, wait bool) (*frame.Frame, error) {
	for {
		f, err := s.supply.next(ctx, wait)
		switch {
		case errors.Is(err, errNotYet) && s.last != nil:
			return s.fillIn()
		case errors.Is(err, io.EOF) && s.unshown:
			return s.makeUp()
		case err != nil:
			return nil, err
		}
		s.place(f)
		if s.stall == nil || s.isAudio() || f.PTS() > s.last.PTS() {
			s.countWait(false)
			s.owed, s.stall = max(s.owed-timeline.ToTime(f.Duration(), f.Format().TimeBase), 0), nil
			return s.give(f), nil
		}
		f.SetPTS(s.last.PTS())
		s.last.Release()
		s.last, s.unshown = f, true
	}
}

// place moves a frame by the input's delay, which grows by the silence that was put in its way.
func (s *standIn) place(f *frame.Frame) {
	timeBase := f.Format().TimeBase
	if !s.isAudio() {
		from := timeBase
		timeBase = s.description.Format.TimeBase
		f.SetPTS(timeline.Rescale(f.PTS(), from, timeBase))
		f.SetDuration(timeline.Rescale(f.Duration(), from, timeBase))
		timeline.SetTimeBase(f, timeBase)
	} else if s.stall != nil {
		s.Input.delay = max(s.Input.delay, s.position()-timeline.ToTime(f.PTS(), timeBase))
	}
	f.SetPTS(f.PTS() + timeline.ToTicks(s.Input.delay, timeBase))
}

func (s *standIn) give(f *frame.Frame) *frame.Frame {
	s.last.Release()
	s.last, s.unshown = f.Ref(), false
	return f
}

// nextPTS is the time of the frame that would be made up next.
func (s *standIn) nextPTS() int64 {
	if s.isAudio() {
		return s.last.PTS() + s.last.Duration()
	}
	return s.last.PTS() + max(timeline.ToTicks(s.step, s.last.Format().TimeBase), 1)
}

func (s *standIn) position() time.Duration {
	return timeline.ToTime(s.nextPTS(), s.last.Format().TimeBase)
}

func (s *standIn) countWait(isDry bool) {
	if !s.dryAt.IsZero() {
		s.owed += time.Since(s.dryAt)
	}
	if s.dryAt = (time.Time{}); isDry {
		s.dryAt = time.Now()
	}
}

// fillIn returns a frame in place of one that has not come, or errNotYet.
func (s *standIn) fillIn() (*frame.Frame, error) {
	isDry, position := s.isDry(), s.position()
	reached, running := s.Input.lead()
	if !running && position > reached+pipePatience {
		return nil, errNotYet // what is left of the job can wait
	}
	if s.stall == nil {
		if s.countWait(isDry); s.owed < pipePatience {
			return s.askAgainIn(pipePatience - s.owed)
		}
		covered := timeline.ToTime(s.last.PTS()+s.last.Duration(), s.last.Format().TimeBase)
		s.stall = &stall{since: time.Now().Add(-s.owed), from: position, covered: covered}
		s.owed, s.dryAt = 0, time.Time{}
	}
	// The clock keeps a graph from running away. A leader that is ahead of it may be caught up with.
	stalled := time.Since(s.stall.since)
	due := max(s.stall.from+stalled, min(reached, s.stall.from+2*stalled))
	if !isDry {
		due -= pipePatience // the decoder is working through what has come since
	}
	if position > due {
		return s.askAgainIn(position - due)
	}
	if s.isAudio() {
		s.warnOfStall("silence stands in for it, and what follows will be late by that much")
	} else if position > s.stall.covered+pipePatience {
		s.warnOfStall("its latest picture stands in for it")
	}
	return s.makeUp()
}

func (s *standIn) askAgainIn(wait time.Duration) (*frame.Frame, error) {
	s.Input.scheduler.wakeWithin(wait)
	return nil, errNotYet
}

func (s *standIn) makeUp() (f *frame.Frame, err error) {
	format := s.last.Format()
	length := max(timeline.ToTicks(s.step, format.TimeBase), 1)
	if !s.isAudio() {
		f = s.last.Ref()
	} else if f, err = frame.NewAudio(format, int(length)); err != nil {
		return nil, err
	}
	f.SetPTS(s.nextPTS())
	f.SetDuration(length)
	return s.give(f), nil
}

func (s *standIn) close() {
	s.last.Release()
	s.supply.close()
}
