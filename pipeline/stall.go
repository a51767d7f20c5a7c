package pipeline

import (
	"fmt"
	"slices"
	"time"
)

// pipePatience is how long a pipe may keep a real-time input waiting. A capture device's queue holds
// about four times that.
const pipePatience = 250 * time.Millisecond

// holdUps is what a Pipeline knows of the things that keep it waiting.
type holdUps struct {
	activity activity
	// alarm and stalled belong to the scheduler. stalled lists the streams that have been warned of.
	alarm   alarm
	stalled []inputStream
}

// leads reports whether the input goes on with the clock, and so must not wait long for a pipe.
// Two pipes that are both played in real time are equals.
func (in *input) leads(pipe *input) bool {
	return pipe.isPipe() && in.isRealTime() && (!in.isPipe() || !pipe.isRealTime())
}

func (p *Pipeline) hasLeader(pipe *input) bool {
	return slices.ContainsFunc(p.inputs, func(in *input) bool { return in.leads(pipe) })
}

// lead returns how far the inputs that lead a pipe have come, and whether any of them goes on. It is
// for the scheduler.
func (p *Pipeline) lead(pipe *input) (reached time.Duration, running bool) {
	for _, inlet := range p.inlets {
		if inlet.input.leads(pipe) {
			reached, running = max(reached, inlet.reached), running || !inlet.ended && !inlet.stopped
		}
	}
	for _, t := range p.tracks() {
		if t.copier != nil && !t.isSparse() && t.origin.input.leads(pipe) {
			reached, running = max(reached, t.time()+t.output.Start), running || !t.ended
		}
	}
	return reached, running
}

// isDry reports whether a stream that has no frame ready waits for its sender, and not for its decoder.
func (s inputStream) isDry() bool {
	return s.input.Source != nil ||
		slices.ContainsFunc(s.input.buffer.openQueues(), func(q *packetQueue) bool { return q.stream == s.stream && q.wouldWait() })
}

// isQueued reports whether a live stream has given something that has not been taken.
func (s inputStream) isQueued() bool {
	if s.input.Source != nil {
		return s.input.stats().Queued > 0
	}
	return s.input.isLive() &&
		slices.ContainsFunc(s.input.buffer.openQueues(), func(q *packetQueue) bool { return q.stream == s.stream && !q.isEmpty() })
}

func (s inputStream) String() string { return fmt.Sprintf("the %v of %s", s.stream.Kind, s.input) }

// holdsBackAt returns the time that other tracks must not pass while a track waits for a stream. That
// is its own, unless a pipe has left it behind the clock.
func (s *scheduler) holdsBackAt(t *track, awaited inputStream) time.Duration {
	if !s.hasLeader(awaited.input) || !awaited.isDry() {
		return t.time()
	}
	reached, running := s.lead(awaited.input)
	now := time.Since(s.began) - t.output.Start
	if !running {
		return max(t.time(), min(now-pipePatience, reached-t.output.Start))
	}
	s.alarm.ringWithin(pipePatience / 2)
	if !t.isSparse() && min(now, reached-t.output.Start)-t.time() > mostLost {
		s.warnOfStall(awaited, "the other streams go on without it")
	}
	return max(t.time(), now-pipePatience)
}

// warnOfStall warns once for each stream. It is for the scheduler.
func (p *Pipeline) warnOfStall(s inputStream, consequence string) {
	if !slices.Contains(p.stalled, s) {
		p.stalled = append(p.stalled, s)
		p.job.Logger.Warn(fmt.Sprintf("%s has stalled, so %s", s, consequence))
	}
}

// warnIfSlowToStart explains why a live job does not start: its graphs and its files' headers need the
// formats of all inputs. The caller calls done once the input has given what was wanted.
func (p *Pipeline) warnIfSlowToStart(in *input) (done func()) {
	beside := func(other Input) bool { return other.URL != in.URL && other.looksRealTime() }
	if !in.looksLikePipe() || !slices.ContainsFunc(p.job.Inputs, beside) {
		return func() {}
	}
	warned := make(chan struct{})
	timer := time.AfterFunc(suspectStall, func() {
		defer close(warned)
		p.job.Logger.Warn(fmt.Sprintf("nothing is recorded yet, because %s has not sent enough to describe its streams; "+
			"a lower -analyzeduration before its -i needs less", in))
	})
	return func() {
		if !timer.Stop() {
			<-warned
		}
	}
}

// alarm wakes the scheduler at a time when no input would. It belongs to the scheduler.
type alarm struct {
	// wait is 0 if the alarm is not set.
	wait time.Duration
}

func (a *alarm) ringWithin(wait time.Duration) {
	if wait = max(wait, time.Millisecond); a.wait == 0 || wait < a.wait {
		a.wait = wait
	}
}

// take unsets the alarm, and returns the channel on which it rings, or nil.
func (a *alarm) take() <-chan time.Time {
	wait := a.wait
	if a.wait = 0; wait == 0 {
		return nil
	}
	return time.After(wait)
}
