package engine

import (
	"sync/atomic"
	"time"
)

// Stats are the figures of one step. Package graph documents them.
type Stats struct {
	Name            string
	Frames, Dropped int64
	Queued          int
	Time            time.Duration
}

// counters are written by the engine's goroutine, and read by any.
type counters struct {
	// withheld counts the moments that gave no frame, and unseen the frames that were in no moment.
	withheld, unseen atomic.Int64
	nanoseconds      atomic.Int64
}

// Stats returns the figures of each step so far. Any goroutine may call it.
func (e *Engine) Stats() []Stats {
	all := make([]Stats, len(e.nodes))
	for i, n := range e.nodes {
		all[i] = n.figures()
	}
	return all
}

func (n *node) figures() Stats {
	stats := Stats{
		Name: n.step.Name, Dropped: max(0, n.stats.withheld.Load()) + n.stats.unseen.Load(), Time: time.Duration(n.stats.nanoseconds.Load()),
	}
	for _, in := range n.in {
		left := in.left.Load() // first, so that the difference is never negative
		stats.Queued += int(in.entered.Load() - left)
	}
	for _, out := range n.out {
		stats.Frames = max(stats.Frames, out.entered.Load())
	}
	return stats
}

var epoch = time.Now()

// clock reads only the monotonic one of the two that time.Now reads.
func clock() time.Duration { return time.Since(epoch) }

func (n *node) addTime(start time.Duration) {
	n.stats.nanoseconds.Add(int64(max(0, clock()-start-n.lent)))
	n.lent = 0
}

func (n *node) timedAdvance() (bool, error) {
	start := clock()
	advanced, err := n.worker.advance()
	if advanced {
		n.addTime(start)
	}
	return advanced, err
}

func (n *node) timedRequest(output int) ([]*edge, error) {
	start := clock()
	waitsFor, err := n.worker.request(output)
	n.addTime(start)
	return waitsFor, err
}
