package schedule

import (
	"cmp"
	"slices"
	"time"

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
