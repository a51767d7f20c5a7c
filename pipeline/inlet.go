package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
)

// inlet hands the frames of one stream to all the graphs that use it. It belongs to the scheduler.
type inlet struct {
	inputStream
	supply supply
	users  []graphInput
	// started and reached are when the last frame starts and ends.
	started, reached time.Duration
	ended, stopped   bool
}

// supply is where the frames of an inlet come from: a decoder, a standIn for one, or a Source.
type supply interface {
	// next returns a frame, io.EOF or errStarved, or errNotYet if it is not to wait.
	next(ctx context.Context, wait bool) (*frame.Frame, error)
	// stop ends a stream that is no longer wanted. failure may be nil.
	stop(failure error)
}

type graphInput struct {
	graph *filterGraph
	index int
}

func (u graphInput) wants() bool { return u.graph.running.Wants(u.index) }

func (p *Pipeline) newInlet(s inputStream) (*inlet, error) {
	in := s.input
	if in.Source != nil {
		in.kept = append(in.kept, s.stream)
		return &inlet{inputStream: s, supply: in.Source}, nil
	}
	decoder, err := newDecoder(in, s.stream)
	if err != nil {
		return nil, fmt.Errorf("cannot decode %s: %w", in, err)
	}
	depth := queuedFrames(s.stream.Kind)
	if in.isLive() {
		depth = max(depth, 1) // the scheduler does not wait at the channel
	}
	decoded := &decodedStream{
		input: in, stream: s.stream, decoder: decoder, rate: p.frameRate(s),
		frames: make(chan *frame.Frame, depth),
	}
	in.decoded = append(in.decoded, decoded)
	return &inlet{inputStream: s, supply: decoded}, nil
}

func (i *inlet) description() (description graph.Input) {
	switch supply := i.supply.(type) {
	case *decodedStream:
		description = supply.description
	case *standIn:
		description = supply.description
	case *Source:
		description = supply.config.description()
	}
	description.Live = i.input.isSwappable() || i.isRealTimeVideo() && !description.Still
	return description
}

func (i *inlet) isRealTimeVideo() bool {
	return i.stream.Kind == av.VideoStream && i.input.isRealTime()
}

// feed passes on the next frame for a graph that has asked. Graphs do not ask for a live second input,
// so those are first brought up to the frame's time.
func (i *inlet) feed(ctx context.Context, asker *filterGraph) error {
	f, err := i.take(ctx, i.input.wake == nil)
	if err != nil {
		return err
	}
	defer f.Release()
	for _, other := range asker.inlets {
		if f == nil || other == i || i.input.isSwappable() {
			continue
		}
		if err := other.keepUp(ctx, asker, i, f); err != nil {
			return err
		}
	}
	return i.deliver(asker, f)
}

// keepUp passes on what a live input has for the moment of another's frame.
func (i *inlet) keepUp(ctx context.Context, asker *filterGraph, leader *inlet, moment *frame.Frame) error {
	if i.input.isSwappable() {
		return i.feedIfReady(ctx, asker)
	}
	wait := i.input.isPlayedFile() && leader.input.isPlayedFile() // files do not stall, and so are paired exactly
	for now, _ := moment.Time(); i.isRealTimeVideo() && !i.ended && i.started <= now; {
		f, err := i.take(ctx, wait)
		if err != nil {
			return unlessWaiting(err)
		}
		err = i.deliver(asker, f)
		if f.Release(); err != nil {
			return err
		}
	}
	return nil
}

func (i *inlet) feedIfReady(ctx context.Context, asker *filterGraph) error {
	if i.ended {
		return nil
	}
	return unlessWaiting(i.feed(ctx, asker))
}

func unlessWaiting(err error) error {
	if errors.Is(err, errNotYet) || errors.Is(err, errStarved) {
		return nil
	}
	return err
}

// take returns a frame, or nil at the end.
func (i *inlet) take(ctx context.Context, wait bool) (*frame.Frame, error) {
	f, err := i.supply.next(ctx, wait)
	switch {
	case errors.Is(err, io.EOF):
		i.ended = true
		return nil, nil
	case err == nil && !i.input.isSwappable():
		i.started, _ = f.Time()
		i.reached = i.started + toTime(f.Duration(), f.Format().TimeBase)
	}
	return f, err
}

// deliver lends a frame to all users, or with nil ends their inputs.
func (i *inlet) deliver(asker *filterGraph, f *frame.Frame) error {
	for _, user := range i.users {
		switch {
		case f == nil:
			user.graph.running.CloseInput(user.index)
		case user.wants():
			if err := user.graph.running.Send(user.index, f); err != nil {
				return err
			}
			user.graph.fed.Add(1)
			user.graph.fedForOthers = user.graph.fedForOthers || user.graph != asker
		}
	}
	return nil
}

// drain passes on the frames that are ready, and then the end.
func (i *inlet) drain() error {
	for !i.ended {
		f, err := i.take(context.Background(), false)
		if err = unlessWaiting(err); f == nil {
			i.ended = true
		}
		if err == nil {
			err = i.deliver(nil, f)
		}
		if f.Release(); err != nil {
			return err
		}
	}
	return nil
}

// stopIfUnwanted ends a decoder whose packets would fill the buffer of their input, and a Source whose
// application would wait for ever.
func (i *inlet) stopIfUnwanted() {
	if !i.stopped && !slices.ContainsFunc(i.users, graphInput.wants) {
		i.stopped = true
		i.supply.stop(nil)
	}
}
