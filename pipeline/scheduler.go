package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/fault"
)

// catchUpFrames bounds the work done for other graphs when one has had a frame of a shared inlet.
const catchUpFrames = 4

// suspectStall is how long a full Source waits for another input before that is logged.
const suspectStall = 2 * time.Second

// scheduler runs the graphs and the copies. It works for the track that is furthest behind, so that no
// queue grows and the files are interleaved. While that one waits for a live input, only the tracks of
// other live inputs go ahead of it, unless it is a pipe that has fallen behind the clock.
type scheduler struct {
	*Pipeline
	// pacers has the live inlet that a track last asked for.
	pacers map[*track]*inlet
	began  time.Time
	// stopping is set once the inputs are closed, and only what the graphs hold is left.
	stopping       bool
	warnedOfSource bool
}

func newScheduler(p *Pipeline) *scheduler {
	for _, in := range p.inputs {
		p.watchDrops(in)
	}
	return &scheduler{Pipeline: p, pacers: map[*track]*inlet{}, began: time.Now()}
}

// schedule returns when every track has ended, or with errStopped.
func (s *scheduler) schedule(ctx context.Context) error {
	for ctx.Err() == nil {
		tracks := s.tracksInTurn()
		if len(tracks) == 0 {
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
func (p *Pipeline) tracksInTurn() []*track {
	tracks := slices.DeleteFunc(p.tracks(), func(t *track) bool { return t.ended })
	slices.SortStableFunc(tracks, func(a, b *track) int { return cmp.Compare(a.urgency(), b.urgency()) })
	if len(tracks) > 0 && tracks[0].graph != nil {
		first, preferred := tracks[0], tracks[0].graph.nextTrack()
		if preferred != nil && preferred != first && (preferred.output != first.output || !first.output.Shortest) {
			tracks = slices.Insert(tracks, 0, preferred)
		}
	}
	return tracks
}

func (g *filterGraph) nextTrack() *track {
	if port, ok := g.running.NextOutput(); ok && !g.tracks[port].ended {
		return g.tracks[port]
	}
	return nil
}

// step advances the first of the tracks that can go on, or else waits until one may.
func (s *scheduler) step(ctx context.Context, tracks []*track) error {
	var firstStarved, firstAwaited *input
	awaited := never
	for _, t := range tracks {
		if t.time() > awaited && !s.mayGoAhead(t) {
			continue
		}
		switch waitedFor, err := s.advance(ctx, t); {
		case errors.Is(err, errNotYet):
			awaited, firstAwaited = min(awaited, s.holdsBackAt(t, waitedFor)), cmp.Or(firstAwaited, waitedFor.input)
		case errors.Is(err, errStarved):
			firstStarved = cmp.Or(firstStarved, waitedFor.input)
		default:
			return err
		}
	}
	for _, inlet := range s.inlets {
		inlet.stopIfUnwanted()
	}
	if awaited == never {
		return firstStarved.overdraw()
	}
	s.await(ctx, firstAwaited)
	return nil
}

// await waits for news of a live input. It explains what an application would see as a deadlock.
func (s *scheduler) await(ctx context.Context, awaited *input) {
	s.activity.set(obstacle{stage: waiting})
	var stalled <-chan time.Time
	held := slices.IndexFunc(s.inputs, func(in *input) bool { return in.Source != nil && in.Source.isHeldUp() })
	if held >= 0 && !s.warnedOfSource {
		stalled = time.After(suspectStall)
	}
	select {
	case <-s.wake:
	case <-s.alarm.take():
	case <-ctx.Done():
	case <-stalled:
		s.warnedOfSource = true
		remedy := ""
		if awaited.Source != nil {
			remedy = "; push to each Source from a goroutine of its own, or lengthen its Queue"
		}
		s.job.Logger.Warn(fmt.Sprintf("%s is full while the job waits for %s%s", s.inputs[held], awaited, remedy))
	}
}

// mayGoAhead reports whether a live input keeps a track from running away.
func (s *scheduler) mayGoAhead(t *track) bool {
	if t.copier != nil {
		return t.origin.input.setsPaceOf(t)
	}
	isPaced := func(t *track) bool {
		pacer := s.pacers[t]
		return pacer != nil && !t.ended && (!pacer.ended || t.time() < pacer.reached) && pacer.input.setsPaceOf(t)
	}
	return isPaced(t) || t == t.graph.nextTrack() && slices.ContainsFunc(t.graph.tracks, isPaced)
}

func (in *input) setsPaceOf(t *track) bool {
	const slack = time.Second
	switch {
	case in.Source != nil || in.captures:
		return true
	case !in.isLive() || t.output.Shortest:
		return false
	default:
		return in.Realtime || t.time() <= time.Since(in.opened)+slack // a pipe or a server may be sending a whole file
	}
}

// advance does one piece of work for a track. With errStarved or errNotYet it returns the stream that it waits for.
func (s *scheduler) advance(ctx context.Context, t *track) (inputStream, error) {
	if t.copier != nil {
		s.activity.ask(t, t.origin)
		if !t.copier.queue.wouldWait() {
			s.activity.set(obstacle{stage: writing, track: t})
		} else if t.origin.input.isLive() {
			return t.origin, errNotYet
		}
		return t.origin, t.endIfDone(t.copier.advance(ctx))
	}
	for _, inlet := range t.graph.inlets {
		if inlet.input.isSwappable() {
			if err := inlet.feedIfReady(ctx, t.graph); err != nil {
				return inputStream{}, err
			}
		}
	}
	needed, err := s.pull(ctx, t)
	if needed == nil {
		return inputStream{}, err
	}
	if needed.input.isLive() {
		s.pacers[t] = needed
	}
	s.activity.ask(t, needed.inputStream)
	if err := needed.feed(ctx, t.graph); err != nil {
		return needed.inputStream, err
	}
	return inputStream{}, s.catchUp(ctx)
}

// pull takes a frame from a track's graph, or returns the inlet that the graph needs one from.
func (s *scheduler) pull(ctx context.Context, t *track) (*inlet, error) {
	if s.stopping {
		// A graph can work for ever and give nothing.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, longestFlush, fault.ErrGiveUp)
		defer cancel()
	}
	s.activity.set(obstacle{stage: filtering})
	f, err := s.receive(ctx, t)
	if need, ok := errors.AsType[*graph.NeedInputError](err); ok {
		return t.graph.inlets[need.Input], nil
	}
	if err == nil {
		s.activity.set(obstacle{stage: encoding, track: t})
		err = t.accept(s.life, f)
	}
	return nil, t.endIfDone(err)
}

func (s *scheduler) receive(ctx context.Context, t *track) (f *frame.Frame, err error) {
	err = s.scope.Claim(func() error {
		f, err = t.graph.running.Receive(ctx, t.port)
		return err
	})
	return f, err
}

// catchUp runs the graphs that have been fed for another's sake. One that emits rarely stays furthest
// behind, and frames must not pile up for the others.
func (s *scheduler) catchUp(ctx context.Context) error {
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
