package schedule

import (
	"io"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// Frames move only when a track asks for them. So when an output ends while Branches take its streams, or may yet
// come to, a relay takes the place of each of its tracks. That is a track that discards what it gets.

// Remove ends the output's tracks between two frames. It may be called from any goroutine, and does not wait.
func (out *Output) Remove() {
	out.removed.Store(true)
	out.scheduler.noteChange()
}

// IsRemoved reports whether Remove has been called.
func (out *Output) IsRemoved() bool { return out.removed.Load() }

// Done is closed once the job has run, the output's tracks have ended, and their frames are consumed.
func (out *Output) Done() <-chan struct{} { return out.done }

// noteDone is called for the end of each track and of each consumer.
func (out *Output) noteDone() {
	if out.busy.Add(-1) == 0 {
		close(out.done)
	}
}

func (s *Scheduler) noteChange() {
	s.changed.Store(true)
	s.wake.Raise()
}

func (t *Track) isRelay() bool { return t.output == &t.output.scheduler.relays }

// followChanges ends the tracks of the outputs that have been removed, and the relays once nothing is left to serve.
func (s *Scheduler) followChanges() error {
	if !s.changed.Load() {
		return nil
	}
	s.changed.Store(false)
	if err := s.endTracks(func(t *Track) bool { return t.output.removed.Load() }); err != nil {
		return err
	}
	if s.idles || s.branches.Load() > 0 || slices.ContainsFunc(s.tracks, func(t *Track) bool { return !t.Ended && !t.isRelay() }) {
		return nil
	}
	return s.endTracks((*Track).isRelay)
}

func (s *Scheduler) endTracks(ends func(*Track) bool) error {
	for _, t := range s.tracks {
		if !t.Ended && ends(t) {
			if err := t.endIfDone(io.EOF); err != nil {
				return err
			}
		}
	}
	return nil
}

// leaveGraph is for a track that has ended.
func (t *Track) leaveGraph() error {
	s, g := t.output.scheduler, t.graph
	relayed := !t.isRelay() && (t.output.removed.Load() || s.branches.Load() > 0)
	if relayed && g.Shared {
		s.addRelay(t.Kind, g, t.port).outlet = t.outlet
		return nil
	}
	s.Scope.Run(func() { g.Running.CloseOutput(t.port) })
	t.outlet.offer(nil)
	for _, inlet := range g.inlets {
		// A shared graph may have ended while a Branch takes one of its inputs.
		if (relayed || g.Shared && s.branches.Load() > 0) && !inlet.ended && !inlet.stopped &&
			!inlet.supply.describe().Still && !slices.ContainsFunc(inlet.users, graphInput.wants) {
			if err := s.relayInlet(inlet); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Scheduler) addRelay(kind av.StreamKind, g *Graph, port int) *Track {
	t := s.relays.AddTrack(kind, av.MuxStream{}, g, port)
	t.Discard = func(*frame.Frame) error { return nil }
	return t
}

// AddSpare adds the stream of a Source that only Branches will take.
func (s *Scheduler) AddSpare(stream Stream) *Outlet {
	stream.Input.Used = append(stream.Input.Used, stream.Stream)
	spare := &inlet{Stream: stream, supply: stream.Input.source}
	s.inlets = append(s.inlets, spare)
	return &spare.outlet
}

// RelaySpares comes once the graphs are connected. A job with no output then goes on until it is stopped.
func (s *Scheduler) RelaySpares() error {
	s.idles = len(s.outputs) == 0
	for _, i := range s.inlets {
		if len(i.users) > 0 {
			continue
		}
		if err := s.relayInlet(i); err != nil {
			return err
		}
	}
	return nil
}

// relayInlet gives a stream that no graph wants any more to one that does nothing.
func (s *Scheduler) relayInlet(i *inlet) error {
	text := "null"
	if i.Kind == av.AudioStream {
		text = "anull"
	}
	description, err := graph.Parser{Limits: s.Limits}.Parse(text)
	if err != nil {
		return err
	}
	g := s.AddGraph(1)
	g.Connect(i.Stream)
	inputs := g.SettleInputs()
	inputs[0].Filters = nil
	output := graph.Output{AnySize: true, Interlaced: true, KeepsWideGamut: true}
	if format := inputs[0].Format; format.Memory == frame.CUDATexture {
		output.Memory = frame.CUDA
	} else {
		output.Memory = format.Memory
	}
	config := graph.Config{Device: s.Device, Logger: s.Logger, Threads: 1, Inputs: inputs, Outputs: []graph.Output{output}}
	if s.Scope.Run(func() { g.Running, err = graph.New(description, config) }); err != nil {
		return err
	}
	s.relayGraphs = append(s.relayGraphs, g.Running)
	s.addRelay(i.Kind, g, 0)
	return nil
}

// relay borrows a frame. It returns io.EOF for one beyond the end that Stop has set.
func (t *Track) relay(f *frame.Frame) error {
	at, _ := f.Time()
	if at >= t.output.window.End {
		return io.EOF
	}
	t.outlet.offer(f)
	t.position.Store(int64(max(t.Time(), at+timeline.ToTime(f.Duration(), f.Format().TimeBase))))
	return nil
}
