package engine

import (
	"errors"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/wiring"
)

// adapt lets the consumers that have had no frame yet take the format of the next. A filter is opened again for that,
// and what it gives is then a change for the steps behind it.
func (c *conformer) adapt(changed map[int]wiring.Node) error {
	if c.engine.config.isDetour {
		return nil
	}
	isUnused := func(end int) bool { return !c.ends[end].used && !c.ends[end].isOver() }
	for end, resized := range c.stretch.Adapt(c.now, changed, isUnused) {
		if c.adapted = true; resized == nil {
			continue
		}
		n := c.ends[end].consumer
		n.pausing = true
		err := n.worker.close()
		n.pausing, n.resized = false, resized
		if err := errors.Join(err, c.engine.start(n)); err != nil {
			return err
		}
	}
	return nil
}

// hasAdapted reports whether the planned steps no longer suit what lies behind them. c may be nil.
func (c *conformer) hasAdapted() bool {
	return c != nil && (c.adapted || slices.ContainsFunc(c.ends, func(e end) bool { return e.next.hasAdapted() }))
}

// takes returns the format that the worker is open for at an input.
func (n *node) takes(input int) frame.Format {
	if n.resized != nil && input == 0 {
		return n.resized.Inputs[0].Format
	}
	return n.in[input].planned.Format
}
