package schedule

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// catchUpFrames bounds the work done for other graphs when one has had a frame of a shared inlet.
const catchUpFrames = 4

// SuspectStall is how long an input may keep another waiting before that is logged.
const SuspectStall = 2 * time.Second

// schedule returns when every track has ended, or with errStopped.
func (s *Scheduler) schedule(ctx context.Context) error {
	for ctx.Err() == nil {
		if err := s.followChanges(); err != nil {
			return err
		}
		tracks := s.tracksInTurn()
		if len(tracks) == 0 {
			for _, out := range s.outputs {
				out.warnOfEmptyTracks()
			}
			return nil
		}
		if err := s.step(ctx, tracks); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// tracksInTurn returns the tracks that have not ended. Among those of one graph, the graph's own
// choice comes first, since it knows where frames are waiting, unless that could overrun Shortest.
func (s *Scheduler) tracksInTurn() []*Track {
	tracks := slices.DeleteFunc(append(s.turn[:0], s.tracks...), func(t *Track) bool { return t.Ended })
	slices.SortStableFunc(tracks, func(a, b *Track) int { return cmp.Compare(a.urgency(), b.urgency()) })
	if len(tracks) > 0 && tracks[0].graph != nil {
		first, preferred := tracks[0], tracks[0].graph.nextTrack()
		if preferred != nil && preferred != first && (preferred.output != first.output || !first.output.Shortest) {
			tracks = slices.Insert(tracks, 0, preferred)
		}
	}
	s.turn = tracks
	return tracks
}

func (g *Graph) nextTrack() *Track {
	if port, ok := g.Running.NextOutput(); ok && !g.tracks[port].Ended {
		return g.tracks[port]
	}
	return nil
}

// step advances the first of the tracks that can go on, or else waits until one may.
func (s *Scheduler) step(ctx context.Context, tracks []*Track) error {
	var firstUnderrun, firstAwaited *Input
	awaited := timeline.Never
	for _, t := range tracks {
		if t.Time() > awaited && (!s.mayGoAhead(t) || t.wouldHoldUp()) {
			continue
		}
		switch waitedFor, err := s.advance(ctx, t); {
		case errors.Is(err, errNotYet):
			awaited, firstAwaited = min(awaited, s.holdsBackAt(t, waitedFor)), cmp.Or(firstAwaited, waitedFor.Input)
		case errors.Is(err, errUnderrun):
			firstUnderrun = cmp.Or(firstUnderrun, waitedFor.Input)
		default:
			return err
		}
	}
	for _, inlet := range s.inlets {
		inlet.stopIfUnwanted()
	}
	if awaited == timeline.Never {
		return firstUnderrun.overfill()
	}
	s.await(ctx, firstAwaited)
	return nil
}

// Wake makes the scheduler ask the graphs again what they need, as a change of their options may call for. Any goroutine may call it.
func (s *Scheduler) Wake() { s.wake.Raise() }

// await waits for news of a live input. It explains what an application would see as a deadlock.
func (s *Scheduler) await(ctx context.Context, awaited *Input) {
	s.activity.set(obstacle{work: waiting})
	var alarm, stalled <-chan time.Time
	if s.alarm > 0 {
		alarm, s.alarm = time.After(s.alarm), 0
	}
	held := slices.IndexFunc(s.inputs, func(in *Input) bool { return in.source != nil && in.source.isHeldUp() })
	if held >= 0 && !s.warnedOfSource {
		stalled = time.After(SuspectStall)
	}
	select {
	case <-s.wake:
	case <-alarm:
	case <-ctx.Done():
	case <-stalled:
		s.warnedOfSource = true
		remedy := ""
		if awaited.source != nil {
			remedy = "; push to each Source from a goroutine of its own, or lengthen its Queue"
		}
		s.Warnf("%s is full while the job waits for %s%s", s.inputs[held], awaited, remedy)
	}
}

// mayGoAhead reports whether a live input keeps a track from running away.
func (s *Scheduler) mayGoAhead(t *Track) bool {
	if t.copier != nil {
		return t.copier.Input.setsPaceOf(t)
	}
	isPaced := func(t *Track) bool {
		return t.pacer != nil && !t.Ended && (!t.pacer.ended || t.Time() < t.pacer.reached) && t.pacer.Input.setsPaceOf(t)
	}
	return isPaced(t) || t == t.graph.nextTrack() && slices.ContainsFunc(t.graph.tracks, isPaced)
}

func (in *Input) setsPaceOf(t *Track) bool {
	const slack = time.Second
	switch {
	case in.source != nil || in.Kind == endpoint.Capture:
		return true
	case !in.Kind.IsLive() || t.output.Shortest:
		return false
	default:
		return in.Kind.IsPlayed() || t.Time()-in.Shift <= time.Since(in.Opened)+slack // a pipe or a server may be sending a whole file
	}
}

// advance does one piece of work for a track. With errUnderrun or errNotYet it returns the stream that it waits for.
func (s *Scheduler) advance(ctx context.Context, t *Track) (Stream, error) {
	if t.copier != nil {
		s.activity.ask(t, t.copier.Stream)
		if !t.copier.queue.is(dry) {
			s.activity.set(obstacle{work: writing, track: t})
		} else if t.copier.Input.Kind.IsLive() {
			return t.copier.Stream, errNotYet
		}
		return t.copier.Stream, t.endIfDone(t.copyPacket(ctx))
	}
	for _, inlet := range t.graph.unasked {
		if inlet.Input.Kind == endpoint.StillSource {
			if err := inlet.feedIfReady(ctx, t.graph); err != nil {
				return Stream{}, err
			}
		}
	}
	need, err := s.pull(ctx, t)
	if need == nil {
		return Stream{}, err
	}
	needed := t.graph.inlets[need.Input]
	if needed.Input.Kind.IsLive() {
		t.pacer = needed
	}
	s.activity.ask(t, needed.Stream)
	if err = needed.feed(ctx, t.graph); errors.Is(err, errNotYet) {
		err = t.graph.fillGap(ctx, need.Input)
	}
	if err = cmp.Or(t.graph.feedSwitched(ctx, need.Input), err); err != nil {
		return needed.Stream, err
	}
	return Stream{}, s.catchUp(ctx)
}

// pull takes a frame from a track's graph, or returns which input the graph needs one from.
func (s *Scheduler) pull(ctx context.Context, t *Track) (*graph.NeedInputError, error) {
	if s.stopping {
		// A graph can work for ever and give nothing.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, flushTimeout, fault.ErrGiveUp)
		defer cancel()
	}
	s.activity.set(obstacle{work: filtering})
	var f *frame.Frame
	var err error
	s.Scope.Run(func() { f, err = t.graph.Running.Receive(ctx, t.port) })
	if need, ok := errors.AsType[*graph.NeedInputError](err); ok {
		return need, nil
	}
	if err == nil {
		s.activity.set(obstacle{work: encoding, track: t})
		err = t.accept(s.life, f)
	}
	return nil, t.endIfDone(err)
}

// catchUp runs the graphs that have been fed for another's sake. One that emits rarely stays furthest
// behind, and frames must not pile up for the others.
func (s *Scheduler) catchUp(ctx context.Context) error {
	for _, g := range s.graphs {
		for pulls := 0; g.fedForOthers && pulls < catchUpFrames; pulls++ {
			t := g.nextTrack()
			if t == nil {
				break
			}
			needed, err := s.pull(ctx, t)
			if err != nil {
				return err
			}
			if needed != nil {
				break
			}
		}
		g.fedForOthers = false
	}
	return nil
}
