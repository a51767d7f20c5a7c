package engine

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gofilter/gofilter/graph/internal/plan"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/syntax"
)

// control takes changes of options from any goroutine. It reads only what never changes in a node.
type control struct {
	targets []*target
	// checking is held while a change is checked, which may be slow, and mutex only to hand it over.
	checking, mutex sync.Mutex
	pending         []change
	closed          bool
}

// target is a filter of the graph.
type target struct {
	part *plan.Part
	// node is nil if the filter needs no work. siblings lists all that it runs, and the filter is at index.
	node     *node
	siblings []*target
	index    int
	// latest has the changes that were accepted so far.
	latest wiring.Node
}

// change is a target with all that has been accepted for it.
type change struct {
	target *target
	latest wiring.Node
}

// changer is a worker whose options can change. It is told which of its node's parts has, and what that was.
type changer interface {
	change(part int, was wiring.Node) error
}

func newControl(p *plan.Plan, nodes []*node) *control {
	c := &control{}
	targets := map[*plan.Part]*target{}
	for _, part := range p.Parts {
		targets[part] = &target{part: part, latest: part.Node}
		c.targets = append(c.targets, targets[part])
	}
	for _, n := range nodes {
		siblings := make([]*target, len(n.step.Parts))
		for i, part := range n.step.Parts {
			siblings[i] = targets[part]
			siblings[i].node, siblings[i].siblings, siblings[i].index = n, siblings, i
		}
	}
	return c
}

// SetOptions checks new values for options of a filter, and has them applied before the next frame. Any
// goroutine may call it. A refusal is a *syntax.Error.
func (e *Engine) SetOptions(name string, options []lavfi.Argument) error {
	c := e.control
	c.checking.Lock()
	defer c.checking.Unlock()
	t, err := c.find(name)
	if err != nil {
		return &syntax.Error{Err: err}
	}
	changed, err := t.latest.Changed(options, e.config.Rules)
	if err != nil {
		return &syntax.Error{Err: err}
	}
	if len(options) == 0 {
		return c.queue()
	}
	if err := t.check(changed); err != nil {
		return &syntax.Error{Err: fmt.Errorf("%s: %w", t.part.Title(), err)}
	}
	t.latest = changed
	return c.queue(change{t, changed})
}

func (c *control) find(name string) (*target, error) {
	var found []*target
	var titles []string
	for _, t := range c.targets {
		if t.part.IsCalled(name) {
			found = append(found, t)
		} else if !t.part.IsInserted() {
			titles = append(titles, t.part.Title())
		}
	}
	switch len(found) {
	case 0:
		return nil, fault.Mark(fault.ErrNoSuchFilter, fmt.Errorf("the graph has no filter %q%s", name, syntax.Suggest(name, titles)))
	case 1:
		return found[0], nil
	default:
		plain, _, _ := strings.Cut(name, "@")
		return nil, fmt.Errorf("the graph has %d filters called %q; tell them apart by writing %s@first, %[3]s@second", len(found), name, plain)
	}
}

func (t *target) check(changed wiring.Node) error {
	if t.node == nil {
		return fault.ErrNotLive
	}
	if reader := t.lastingReader(); reader != nil {
		return fault.Mark(fault.ErrNotLive,
			fmt.Errorf("it works on a still picture that %s takes only once; to change it, make that input Live", reader.step.Name))
	}
	if changed.Native == nil {
		return t.node.step.Run.Try(changed.At, changed.Settings)
	}
	if err := t.part.Check(changed.Native); err != nil {
		return err
	}
	states := make([]plan.PartState, len(t.siblings))
	for i, sibling := range t.siblings {
		states[i].Filter = sibling.latest.Native
	}
	states[t.index].Filter = changed.Native
	_, err := t.node.step.FilterFor(states)
	return err
}

// lastingReader returns a run of libavfilter's that keeps for good the target's work on a still picture.
func (t *target) lastingReader() *node {
	edges := t.node.in
	if t.node.runsOnce() {
		edges = t.node.results()
	} else if !t.part.Still {
		return nil
	}
	for _, e := range edges {
		if e.planned.Once && !e.replaceable && e.consumer != nil && e.consumer.step.Kind == plan.Libav && len(e.consumer.in) > 1 {
			return e.consumer
		}
	}
	return nil
}

// queue replaces what is pending for the same targets, so that a graph that stands idle does not grow.
func (c *control) queue(changes ...change) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.closed {
		return fault.ErrClosed
	}
	for _, next := range changes {
		c.pending = append(slices.DeleteFunc(c.pending, func(old change) bool { return old.target == next.target }), next)
	}
	return nil
}

func (c *control) take() (changes []change) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	changes, c.pending = c.pending, nil
	return changes
}

func (c *control) close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.closed, c.pending = true, nil
}

// applyChanges runs on the engine's own goroutine.
func (e *Engine) applyChanges() error {
	for _, c := range e.control.take() {
		n, part := c.target.node, c.target.index
		was := n.parts[part]
		n.parts[part] = c.latest
		var err error
		if n.hasRun() {
			err = e.replay(n)
		} else if !n.retired {
			err = n.worker.(changer).change(part, was)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
