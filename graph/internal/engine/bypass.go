package engine

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/plan"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/av"
)

// bypassed stands for a step while a detour does its work. Demand and the end of the stream still pass through it.
type bypassed struct{ *node }

func (b bypassed) advance() (bool, error) {
	timed := cmp.Or(b.in[0].endsWith, b.in[0])
	for _, out := range b.out {
		out.endTime = av.Rescale(timed.endTime, av.Rational(timed.planned.Format.TimeBase), av.Rational(out.planned.Format.TimeBase))
	}
	return b.forward(func(*frame.Frame) error { return errors.New("a frame has reached a step that is bypassed") })
}

func (b bypassed) change(part int, _ wiring.Node) error { return b.bypassedBy.change(b.parts[part]) }

// bypass lets the nodes of the stretch finish their frames, as at the end of the stream, and closes them.
func (c *conformer) bypass() error {
	type state struct {
		ended, closed bool
		endTime       int64
	}
	states := map[*edge]state{}
	for _, n := range c.nodes {
		for _, e := range slices.Concat(n.in, n.out) {
			states[e] = state{e.ended, e.closed, e.endTime}
		}
	}
	for _, n := range c.nodes {
		if n.bypassedBy = c; n.retired {
			continue
		}
		for _, in := range n.in {
			in.ended = true
		}
		n.pausing = true
		err := errors.Join(n.runToEnd(), n.worker.close())
		n.stats.unseen.Add(max(0, n.stats.withheld.Swap(0)))
		if n.worker, n.pausing = (bypassed{n}), false; err != nil {
			return err
		}
		for _, in := range n.in {
			in.clear()
		}
	}
	for e, was := range states {
		e.ended, e.closed, e.endTime = was.ended, was.closed, was.endTime
	}
	c.bypassing = true
	return nil
}

// runToEnd is for a node whose input has ended.
func (n *node) runToEnd() error {
	for output, out := range n.out {
		for !out.isOver() {
			advanced, err := n.worker.advance()
			if !advanced && err == nil {
				_, err = n.worker.request(output)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// resume opens the nodes of the stretch again, for frames that are as planned once more.
func (c *conformer) resume() error {
	c.bypassing = false
	for _, e := range c.ends {
		if next := e.next; next != nil && next.bypassing {
			if err := next.turnTo(next.out.planned.Arrival()); err != nil {
				return err
			}
		}
	}
	for _, n := range c.nodes {
		if n.retired {
			continue
		}
		n.version++
		if err := c.engine.start(n); err != nil {
			return err
		}
	}
	return nil
}

// standIn is a node of a detour whose figures count for one that is bypassed.
type standIn struct {
	*node
	original *node
	credited Stats
}

func (c *conformer) findStandIns(detour *Engine) (found []standIn) {
	for _, original := range c.nodes {
		for _, n := range detour.nodes {
			if last := len(original.parts) - 1; last >= 0 && slices.ContainsFunc(n.step.Parts, func(part *plan.Part) bool { return part.ID == original.parts[last].ID }) {
				found = append(found, standIn{node: n, original: original})
			}
		}
	}
	return found
}

// credit brings the figures of the bypassed nodes up to date.
func (c *conformer) credit() {
	for i := range c.detour.standIns {
		s := &c.detour.standIns[i]
		now := s.figures()
		for _, out := range s.original.out {
			c.countPast(out, now.Frames-s.credited.Frames)
		}
		s.original.stats.unseen.Add(now.Dropped - s.credited.Dropped)
		s.original.stats.nanoseconds.Add(int64(now.Time - s.credited.Time))
		if i == 0 || c.detour.standIns[i-1].node != s.node {
			c.owner.lent += now.Time - s.credited.Time
		}
		s.credited = now
	}
}

// countPast counts frames that have gone round an edge.
func (c *conformer) countPast(e *edge, frames int64) {
	if !slices.ContainsFunc(c.ends, func(end end) bool { return end.edge == e }) {
		e.entered.Add(frames)
		e.left.Add(frames)
	}
}
