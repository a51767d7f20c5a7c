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

// flush ends the inputs, and runs what is on its way through the graphs. Filters may be endless, so the
// outputs end where the furthest stream has come to.
func (s *scheduler) flush() error {
	s.readers.Wait()
	s.stopping = true
	var furthest time.Duration
	for _, inlet := range s.inlets {
		if err := inlet.drain(); err != nil {
			return err
		}
		furthest = max(furthest, inlet.reached)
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
