package pipeline

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/gofilter/gofilter/graph"
)

// catchUpFrames bounds the work done for other graphs when one has had a frame of a shared source.
const catchUpFrames = 4

// schedule runs the graphs and the copies until every track has ended. It always works for the
// track that is furthest behind, so that no queue grows and the files are interleaved.
func (p *Pipeline) schedule(ctx context.Context) error {
	for {
		tracks := p.tracksInTurn()
		if len(tracks) == 0 {
			return nil
		}
		if err := p.step(ctx, tracks); err != nil {
			return err
		}
	}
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

// step advances the first of the tracks that is not starved.
func (p *Pipeline) step(ctx context.Context, tracks []*track) error {
	var firstStarved *input
	for _, t := range tracks {
		waitedFor, err := t.advance(ctx)
		if !errors.Is(err, errStarved) {
			return err
		}
		firstStarved = cmp.Or(firstStarved, waitedFor)
	}
	for _, source := range p.sources() {
		source.stopIfUnwanted()
	}
	return firstStarved.overdraw()
}

// advance does one piece of work for the track. With errStarved it returns the input that it waits for.
func (t *track) advance(ctx context.Context) (*input, error) {
	if t.copier != nil {
		return t.origin.input, t.endIfDone(t.copier.advance(ctx))
	}
	needed, err := t.pull(ctx)
	if needed == nil {
		return nil, err
	}
	return needed.input, needed.feed(ctx, t.graph)
}

// pull takes a frame from the track's graph, or returns the source that the graph needs one from.
func (t *track) pull(ctx context.Context) (*source, error) {
	f, err := t.graph.running.Receive(ctx, t.port)
	if need, ok := errors.AsType[*graph.NeedInputError](err); ok {
		return t.graph.sources[need.Input], nil
	}
	if err == nil {
		err = t.accept(ctx, f)
	}
	return nil, t.endIfDone(err)
}

// feed gives the source's next frame to all its users, on behalf of one of them.
func (s *source) feed(ctx context.Context, asker *filterGraph) error {
	f, err := s.next(ctx)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	defer f.Release()
	for _, user := range s.users {
		if f == nil {
			user.graph.running.CloseInput(user.index)
			continue
		}
		if !user.wants() {
			continue
		}
		if err := user.graph.running.Send(user.index, f); err != nil {
			return err
		}
		// An asker that emits rarely stays furthest behind, and frames must not pile up for the others.
		if user.graph != asker {
			if err := user.graph.catchUp(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *filterGraph) catchUp(ctx context.Context) error {
	for range catchUpFrames {
		t := g.nextTrack()
		if t == nil {
			return nil
		}
		if needed, err := t.pull(ctx); needed != nil || err != nil {
			return err
		}
	}
	return nil
}

func (u graphInput) wants() bool { return u.graph.running.Wants(u.index) }

// stopIfUnwanted ends a decoder whose packets would otherwise fill the buffer of their input.
func (s *source) stopIfUnwanted() {
	if !slices.ContainsFunc(s.users, graphInput.wants) {
		s.cancel()
	}
}
