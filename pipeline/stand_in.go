package pipeline

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
)

const (
	// silenceStep is the length of a frame of silence, and longestRepeat the most between repeats of a picture.
	silenceStep   = 20 * time.Millisecond
	longestRepeat = 100 * time.Millisecond
)

// standIn supplies a stream of a pipe that a graph joins with other inputs, in a job with a real-time
// input. While the pipe keeps up, it passes on its frames, so that they are paired exactly. While it stalls,
// it gives the last picture again, or silence, so that no filter has to know of stalls.
//
// Pictures that come too late are skipped, and the latest shows. Sound is never skipped: it goes on where
// it stopped, and that delays the whole input. A standIn belongs to the scheduler.
type standIn struct {
	inputStream
	supply
	pipeline    *Pipeline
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

// addStandIns is called once the graphs have their inlets, and the inlets their first frames.
func (p *Pipeline) addStandIns(g *filterGraph) {
	for _, inlet := range g.inlets {
		decoded, isDecoded := inlet.supply.(*decodedStream)
		// Graphs do not wait for real-time video anyway.
		if isDecoded && p.hasLeader(inlet.input) && g.joins(inlet.input) && !inlet.isRealTimeVideo() && !decoded.description.Still {
			inlet.supply = p.newStandIn(inlet.inputStream, decoded)
		}
	}
}

func (p *Pipeline) newStandIn(stream inputStream, decoded *decodedStream) *standIn {
	s := &standIn{inputStream: stream, supply: decoded, pipeline: p, description: decoded.description, step: silenceStep}
	if s.isAudio() {
		return s
	}
	// A picture every few seconds needs repeats in between, and so times to give them.
	s.step = min(toTime(1, period(decoded.rate)), longestRepeat)
	for timeBase := &s.description.Format.TimeBase; toTime(1, *timeBase) > longestRepeat; {
		timeBase.Den *= 2
	}
	return s
}

func (s *standIn) isAudio() bool { return s.stream.Kind == av.AudioStream }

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
			s.owed, s.stall = max(s.owed-toTime(f.Duration(), f.Format().TimeBase), 0), nil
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
		f.SetPTS(rescale(f.PTS(), from, timeBase))
		f.SetDuration(rescale(f.Duration(), from, timeBase))
		setTimeBase(f, timeBase)
	} else if s.stall != nil {
		s.input.delay = max(s.input.delay, s.position()-toTime(f.PTS(), timeBase))
	}
	f.SetPTS(f.PTS() + toTicks(s.input.delay, timeBase))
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
	return s.last.PTS() + max(toTicks(s.step, s.last.Format().TimeBase), 1)
}

func (s *standIn) position() time.Duration { return toTime(s.nextPTS(), s.last.Format().TimeBase) }

func (s *standIn) countWait(dry bool) {
	if !s.dryAt.IsZero() {
		s.owed += time.Since(s.dryAt)
	}
	if s.dryAt = (time.Time{}); dry {
		s.dryAt = time.Now()
	}
}

// fillIn returns a frame in place of one that has not come, or errNotYet.
func (s *standIn) fillIn() (*frame.Frame, error) {
	dry, position := s.isDry(), s.position()
	reached, running := s.pipeline.lead(s.input)
	if !running && position > reached+pipePatience {
		return nil, errNotYet // what is left of the job can wait
	}
	if s.stall == nil {
		if s.countWait(dry); s.owed < pipePatience {
			return s.askAgainIn(pipePatience - s.owed)
		}
		covered := toTime(s.last.PTS()+s.last.Duration(), s.last.Format().TimeBase)
		s.stall = &stall{since: time.Now().Add(-s.owed), from: position, covered: covered}
		s.owed, s.dryAt = 0, time.Time{}
	}
	// The clock keeps a graph from running away. A leader that is ahead of it may be caught up with.
	stalled := time.Since(s.stall.since)
	due := max(s.stall.from+stalled, min(reached, s.stall.from+2*stalled))
	if !dry {
		due -= pipePatience // the decoder is working through what has come since
	}
	if position > due {
		return s.askAgainIn(position - due)
	}
	if s.isAudio() {
		s.pipeline.warnOfStall(s.inputStream, "silence stands in for it, and what follows will be late by that much")
	} else if position > s.stall.covered+pipePatience {
		s.pipeline.warnOfStall(s.inputStream, "its latest picture stands in for it")
	}
	return s.makeUp()
}

func (s *standIn) askAgainIn(wait time.Duration) (*frame.Frame, error) {
	s.pipeline.alarm.ringWithin(wait)
	return nil, errNotYet
}

func (s *standIn) makeUp() (f *frame.Frame, err error) {
	format := s.last.Format()
	length := max(toTicks(s.step, format.TimeBase), 1)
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
	s.last = nil
}
