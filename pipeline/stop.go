package pipeline

import (
	"io"
	"time"
)

// longestFlush is how long a graph may work on one frame after Stop.
const longestFlush = 5 * time.Second

// Stop makes Run read no more, finish the outputs with the frames that have been pushed or decoded, and
// return nil. It does not wait for that.
func (p *Pipeline) Stop() {
	for _, source := range p.sources {
		source.Close()
	}
	p.stopReading(errStopped)
}

// lostInput returns the failure of a live input, if the job has been stopped for it.
func (p *Pipeline) lostInput() error {
	for _, in := range p.inputs {
		if err := in.buffer.loss(); err != nil {
			return err
		}
	}
	return nil
}

// flush ends the inputs, and runs what is on its way through the graphs. Filters may be endless, so the
// outputs end where the furthest stream has come to. What was read ahead of a file does not count.
func (s *scheduler) flush() error {
	s.decoders.Wait()
	s.stopping = true
	var furthest time.Duration
	for _, inlet := range s.inlets {
		furthest = max(furthest, inlet.reached)
		if err := inlet.drain(); err != nil {
			return err
		}
		if inlet.input.isLive() {
			furthest = max(furthest, inlet.reached)
		}
	}
	for _, out := range s.outputs {
		end := furthest - out.Start
		for _, t := range out.tracks {
			if end = max(end, t.time()); t.copier != nil && !t.ended {
				_ = t.endIfDone(io.EOF)
			}
		}
		out.shorten(end)
	}
	return s.schedule(s.life)
}
