package schedule

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

var (
	// errUnderrun says that a stream cannot be read until other streams of its input have been.
	errUnderrun = errors.New("the stream is waiting behind others")
	// errNotYet says that a live input has nothing for now. It will wake the scheduler.
	errNotYet = errors.New("the stream has no frame yet")
)

// Graph is a filter graph with what feeds each of its inputs and takes each of its outputs.
type Graph struct {
	// Running is set before the scheduler runs.
	Running *graph.Graph
	// Shared says that a Branch may take its outputs.
	Shared bool

	inlets []*inlet
	// unasked lists the inlets that the graph may not ask for: real-time video, and stills that are pushed.
	unasked []*inlet
	tracks  []*Track
	// switchedTo is the input of a switch that it has last asked for.
	switchedTo *inlet
	// fedForOthers marks a graph that has been sent a frame for which it did not ask.
	fedForOthers bool
	// fed counts the frames that it has been sent.
	fed atomic.Int64
}

// AddGraph adds one with so many outputs.
func (s *Scheduler) AddGraph(outputs int) *Graph {
	g := &Graph{tracks: make([]*Track, outputs)}
	s.graphs = append(s.graphs, g)
	return g
}

// Connect makes a stream the next input of the graph. It returns a queue if the stream still needs a decoder: it
// is decoded once, however many use it.
func (g *Graph) Connect(stream Stream) (queue *FrameQueue) {
	in, s := stream.Input, stream.Input.scheduler
	index := slices.IndexFunc(s.inlets, func(other *inlet) bool { return other.Stream == stream })
	switch {
	case index >= 0:
	case in.source != nil:
		in.Used = append(in.Used, stream.Stream)
		index, s.inlets = len(s.inlets), append(s.inlets, &inlet{Stream: stream, supply: in.source})
	default:
		queue = newFrameQueue(stream)
		index, s.inlets = len(s.inlets), append(s.inlets, &inlet{Stream: stream, supply: queue})
	}
	inlet := s.inlets[index]
	inlet.users = append(inlet.users, graphInput{g, len(g.inlets), &gap{}})
	g.inlets = append(g.inlets, inlet)
	if inlet.isRealTimeVideo() || in.Kind == endpoint.StillSource {
		g.unasked = append(g.unasked, inlet)
	}
	return queue
}

// SettleInputs returns what the graph is to be planned for, once all queues are primed.
func (g *Graph) SettleInputs() (inputs []graph.Input) {
	for _, i := range g.inlets {
		_, isDecoded := i.supply.(*FrameQueue)
		joined := slices.ContainsFunc(g.inlets, func(other *inlet) bool { return other.Input != i.Input })
		// Graphs do not wait for real-time video anyway.
		if isDecoded && joined && i.Input.hasLeader() && !i.isRealTimeVideo() && !i.supply.describe().Still {
			i.supply = newStandIn(i.Stream, i.supply)
		}
		description := i.supply.describe()
		description.Live = i.Input.Kind == endpoint.StillSource || i.isRealTimeVideo() && !description.Still
		description.MayStall, description.MaxGap = i.mayStall(), i.maxGap()
		inputs = append(inputs, description)
	}
	return inputs
}

func (g *Graph) hasSource() bool {
	return slices.ContainsFunc(g.inlets, func(i *inlet) bool { return i.Input.source != nil })
}

// inlet hands the frames of one stream to all the graphs that use it. It belongs to the scheduler.
type inlet struct {
	Stream
	supply supply
	users  []graphInput
	outlet Outlet
	// started and reached are when the last frame starts and ends.
	started, reached time.Duration
	ended, stopped   bool
	// filled is the time up to which silence has stood in for its sound.
	filled time.Duration
}

// supply is where the frames of an inlet come from: a FrameQueue, a standIn for one, or a SourceQueue.
type supply interface {
	describe() graph.Input
	// next returns a frame, io.EOF or errUnderrun, or errNotYet if it is not to wait.
	next(ctx context.Context, wait bool) (*frame.Frame, error)
	// stop ends a stream that is no longer wanted. failure may be nil.
	stop(failure error)
	close()
}

type graphInput struct {
	graph *Graph
	index int
	gap   *gap
}

func (u graphInput) wants() bool { return u.graph.Running.Wants(u.index) }

func (i *inlet) isRealTimeVideo() bool {
	return i.Kind == av.VideoStream && i.Input.Kind.IsRealTime()
}

// mayStall is false for a pipe in a job that does not go by the clock, which counts as a file there.
func (i *inlet) mayStall() bool {
	return i.Input.Kind.IsLive() && (i.Input.Kind != endpoint.Pipe || i.Input.hasLeader())
}

// feedSwitched keeps the inputs of a switch level with the one that the graph has asked for, so that their senders go on.
// If that one has just come on show, it gets level with the one before, or its backlog would look like another clock.
func (g *Graph) feedSwitched(ctx context.Context, asked int) error {
	if !g.Running.Switches(asked) {
		return nil
	}
	before := cmp.Or(g.switchedTo, g.inlets[asked])
	g.switchedTo = g.inlets[asked]
	for index, i := range g.inlets {
		level := g.switchedTo
		if i == level {
			level = before
		}
		if i == level || !i.mayStall() || !g.Running.Switches(index) {
			continue
		}
		if err := i.feedWhile(ctx, g, false, func() bool { return i.started <= level.reached }); err != nil {
			return err
		}
	}
	return nil
}

// feed passes on the next frame for a graph that has asked. Graphs do not ask for a live second input,
// so those are first brought up to the frame's time.
func (i *inlet) feed(ctx context.Context, asker *Graph) error {
	f, err := i.take(ctx, !i.Input.Kind.IsLive())
	if err != nil {
		return err
	}
	defer f.Release()
	for _, other := range asker.unasked {
		if f == nil || other == i || i.Input.Kind == endpoint.StillSource {
			continue
		}
		if err := other.keepUp(ctx, asker, i, f); err != nil {
			return err
		}
	}
	return i.deliver(asker, f)
}

// keepUp passes on what a live input has for the moment of another's frame.
func (i *inlet) keepUp(ctx context.Context, asker *Graph, leader *inlet, moment *frame.Frame) error {
	if i.Input.Kind == endpoint.StillSource {
		return i.feedIfReady(ctx, asker)
	}
	wait := i.Input.Kind == endpoint.PlayedFile && leader.Input.Kind == endpoint.PlayedFile // files do not stall, and so are paired exactly
	now, _ := moment.Time()
	hasOtherClock := i.Input.Kind == endpoint.DroppingSource && i.Kind == av.VideoStream && i.started > now+time.Second
	return i.feedWhile(ctx, asker, wait, func() bool { return i.started <= now || hasOtherClock && i.isQueued() })
}

// feedWhile passes on frames for which the graph has not asked, as long as they are wanted and there are any.
func (i *inlet) feedWhile(ctx context.Context, asker *Graph, wait bool, wanted func() bool) error {
	for !i.ended && wanted() {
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

func (i *inlet) feedIfReady(ctx context.Context, asker *Graph) error {
	if i.ended {
		return nil
	}
	return unlessWaiting(i.feed(ctx, asker))
}

func unlessWaiting(err error) error {
	if errors.Is(err, errNotYet) || errors.Is(err, errUnderrun) {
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
	case err == nil && i.Input.Kind != endpoint.StillSource:
		i.followSilence(f)
		i.started, _ = f.Time()
		i.reached = i.started + timeline.ToTime(f.Duration(), f.Format().TimeBase)
	}
	return f, err
}

// deliver lends a frame to all users, or with nil ends their inputs.
func (i *inlet) deliver(asker *Graph, f *frame.Frame) error {
	i.outlet.offer(f)
	for _, user := range i.users {
		switch {
		case f == nil:
			user.graph.Running.CloseInput(user.index)
		case user.wants():
			if err := user.graph.Running.Send(user.index, f); err != nil {
				return err
			}
			user.graph.fed.Add(1)
			user.gap.interrupt()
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
		i.outlet.offer(nil)
	}
}
