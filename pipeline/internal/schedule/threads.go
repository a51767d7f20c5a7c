package schedule

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// flushTimeout is how long a graph may work on one frame after Stop.
const flushTimeout = 5 * time.Second

var errStopped = errors.New("the pipeline was stopped")

// Scheduler runs one job. It is set up on one goroutine, and Stop may be called from any.
type Scheduler struct {
	stage.Env
	// Device is the job's. It is set before Run and NewBranch.
	Device *hwctx.Device
	// life ends with the first failure, as its cause. Reading also ends when no more input is wanted.
	life, Reading      context.Context
	fail, stopReading  context.CancelCauseFunc
	decoders, encoders sync.WaitGroup
	// wake tells the scheduler that a live input has something new.
	wake     stage.Signal
	activity activity
	// changed says that an output or a Branch has ended, or is to. branches counts those that have not.
	changed  atomic.Bool
	branches atomic.Int64

	sources []*SourceQueue
	inputs  []*Input
	inlets  []*inlet
	graphs  []*Graph
	outputs []*Output
	tracks  []*Track

	// The rest belongs to the scheduler.
	began time.Time
	// turn is the memory of tracksInTurn.
	turn []*Track
	// alarm, unless it is 0, is how soon to look again if no input has woken it.
	alarm time.Duration
	// stopping is set once the inputs are closed, and only what the graphs hold is left.
	stopping, warnedOfSource bool
	// stalled lists the streams that have been warned of.
	stalled []Stream
	// relays has those tracks, and relayGraphs the graphs that were made for them.
	relays      Output
	relayGraphs []*graph.Graph
	// idles keeps a live job going whose last output has been removed.
	idles bool
}

// New returns a Scheduler, which reports failures by ending life with fail. The caller closes it.
func New(life context.Context, fail context.CancelCauseFunc, env stage.Env) *Scheduler {
	s := &Scheduler{Env: env, life: life, fail: fail, wake: make(stage.Signal, 1)}
	s.Reading, s.stopReading = context.WithCancelCause(life)
	s.relays.scheduler, s.relays.window = s, timeline.NewWindow(0, 0)
	return s
}

func (s *Scheduler) supervise(ctx context.Context, work func(context.Context) error) {
	// What goes wrong after the work was called off is only the result of that.
	if err := work(ctx); err != nil && ctx.Err() == nil {
		s.fail(err)
	}
}

// Run returns when every track has ended and its frames are encoded. If Stop comes first, it calls stopped
// while the tracks are as that found them.
func (s *Scheduler) Run(stopped func()) error {
	for _, in := range s.inputs {
		in.allowDrops()
	}
	for _, out := range s.outputs {
		out.busy.Store(int64(len(out.tracks)) + 1)
		out.noteDone() // for one with no track
	}
	for _, t := range s.tracks {
		if t.Consume != nil && t.Discard == nil {
			t.open()
			t.output.busy.Add(1)
			s.encoders.Go(func() {
				defer t.output.noteDone()
				s.supervise(s.life, func(ctx context.Context) error { return endpoint.Named(t.output.Name, t.Consume(ctx)) })
			})
		}
	}
	s.began = time.Now()
	err := s.endMuted()
	if err == nil {
		err = s.schedule(s.Reading)
	}
	if errors.Is(err, errStopped) {
		stopped()
		err = s.flush()
	}
	if err != nil {
		return err
	}
	s.Stop()
	s.endOutlets()
	s.encoders.Wait()
	s.decoders.Wait()
	for _, in := range s.inputs {
		in.warnOfDrops()
	}
	return context.Cause(s.life)
}

// Stop makes Run read no more, and finish with the frames that have been pushed or decoded.
func (s *Scheduler) Stop() {
	for _, source := range s.sources {
		source.Refuse(stage.ErrClosed)
	}
	s.stopReading(errStopped)
}

// flush ends the inputs, and runs what is on its way through the graphs. Filters may be endless, so the
// outputs end where the furthest stream has come to. What was read ahead of a file does not count.
func (s *Scheduler) flush() error {
	s.decoders.Wait()
	s.stopping = true
	var furthest time.Duration
	for _, inlet := range s.inlets {
		furthest = max(furthest, inlet.reached)
		if err := inlet.drain(); err != nil {
			return err
		}
		if inlet.Input.Kind.IsLive() {
			furthest = max(furthest, inlet.reached)
		}
	}
	for _, out := range s.outputs {
		end := furthest - out.Start
		for _, t := range out.tracks {
			if end = max(end, t.Time()); t.copier != nil && !t.Ended {
				_ = t.endIfDone(io.EOF)
			}
		}
		out.shorten(end)
	}
	s.relays.shorten(furthest)
	return s.schedule(s.life)
}

// LostInput returns the failure of a live input, if the job has been stopped for it.
func (s *Scheduler) LostInput() error {
	for _, in := range s.inputs {
		if err := in.loss(); err != nil {
			return err
		}
	}
	return nil
}

// End tells the Sources how the job has ended, which failure may be nil, and waits for the encoders.
func (s *Scheduler) End(failure error) {
	for _, source := range s.sources {
		source.stop(failure)
	}
	s.encoders.Wait()
}

// Close waits for all goroutines but the demuxers', and frees what is queued. life must have ended.
func (s *Scheduler) Close() {
	s.End(context.Cause(s.life))
	s.decoders.Wait()
	for _, t := range s.tracks {
		t.close()
	}
	for _, inlet := range s.inlets {
		inlet.supply.close()
	}
	for _, g := range s.relayGraphs {
		s.Scope.Run(func() { _ = g.Close() }) // it has no filter that could fail
	}
}
