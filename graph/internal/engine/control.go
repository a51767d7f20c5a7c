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
	parts []*plan.Part
	// nodes lacks the parts that need no work.
	nodes map[*plan.Part]*node
	// latest has each part with the changes that were accepted so far.
	latest map[*plan.Part]wiring.Node
	// checking is held while a change is checked, which may be slow, and mutex only to hand it over.
	checking, mutex sync.Mutex
	pending         []change
	closed          bool
}

// change is a part with all that has been accepted for it.
type change struct {
	part   *plan.Part
	latest wiring.Node
}

// changer is a worker whose options can change. It is told which of its node's parts has, and what that was.
type changer interface {
	change(part int, was wiring.Node) error
}

func newControl(parts []*plan.Part) *control {
	c := &control{parts: parts, nodes: map[*plan.Part]*node{}, latest: map[*plan.Part]wiring.Node{}}
	for _, part := range parts {
		c.latest[part] = part.Node
	}
	return c
}

// SetOptions checks new values for options of a filter, and has them applied before the next frame. Any
// goroutine may call it. A refusal is a *syntax.Error.
func (e *Engine) SetOptions(name string, options []lavfi.Argument) error {
	c := e.control
	c.checking.Lock()
	defer c.checking.Unlock()
	parts, err := c.find(name)
	if err != nil {
		return &syntax.Error{Err: err}
	}
	var changes []change
	for _, part := range parts {
		changed, err := c.latest[part].Changed(options, e.config.Rules)
		if err != nil {
			return &syntax.Error{Err: err}
		}
		if len(options) == 0 {
			return c.queue()
		}
		if err := c.check(part, changed); err != nil {
			return &syntax.Error{Err: fmt.Errorf("%s: %w", part.Title(), err)}
		}
		changes = append(changes, change{part, changed})
	}
	for _, accepted := range changes {
		c.latest[accepted.part] = accepted.latest
	}
	return c.queue(changes...)
}

// find returns the parts of one filter, which has several if it runs once for each of some outputs.
func (c *control) find(name string) (found []*plan.Part, _ error) {
	var titles []string
	written := map[syntax.Place]bool{}
	for _, part := range c.parts {
		if part.IsCalled(name) {
			found, written[part.At] = append(found, part), true
		} else if !part.IsInserted() {
			titles = append(titles, part.Title())
		}
	}
	switch len(written) {
	case 0:
		return nil, fault.Mark(fault.ErrNoSuchFilter, fmt.Errorf("the graph has no filter %q%s", name, syntax.Suggest(name, titles)))
	case 1:
		return found, nil
	default:
		plain, _, _ := strings.Cut(name, "@")
		return nil, fmt.Errorf("the graph has %d filters called %q; tell them apart by writing %s@first, %[3]s@second", len(written), name, plain)
	}
}

func (c *control) check(part *plan.Part, changed wiring.Node) error {
	n := c.nodes[part]
	if n == nil {
		return fault.ErrNotLive
	}
	if reader := n.lastingReader(part); reader != nil {
		return fault.Mark(fault.ErrNotLive,
			fmt.Errorf("it works on a still picture that %s takes only once; to change it, make that input Live", reader.step.Name))
	}
	if changed.Native == nil {
		return n.step.Run.Try(changed.At, changed.Settings)
	}
	if err := part.Check(changed.Native); err != nil {
		return err
	}
	states := make([]plan.PartState, len(n.step.Parts))
	for i, member := range n.step.Parts {
		states[i].Filter = c.latest[member].Native
	}
	states[slices.Index(n.step.Parts, part)].Filter = changed.Native
	_, err := n.step.FilterFor(states)
	return err
}

// lastingReader returns a run of libavfilter's that keeps for good a part's work on a still picture.
func (n *node) lastingReader(part *plan.Part) *node {
	edges := n.in
	if n.runsOnce() {
		edges = n.results()
	} else if !part.Still {
		return nil
	}
	for _, e := range edges {
		if e.planned.Once && !e.replaceable && e.consumer != nil && e.consumer.step.Kind == plan.Libav && len(e.consumer.in) > 1 {
			return e.consumer
		}
	}
	return nil
}

// queue replaces what is pending for the same parts, so that a graph that stands idle does not grow.
func (c *control) queue(changes ...change) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.closed {
		return fault.ErrClosed
	}
	for _, next := range changes {
		c.pending = append(slices.DeleteFunc(c.pending, func(old change) bool { return old.part == next.part }), next)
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
		n := e.control.nodes[c.part]
		part := slices.Index(n.step.Parts, c.part)
		was := n.parts[part]
		n.parts[part] = c.latest
		var err error
		switch {
		case n.bypassedBy != nil && n.runsOnce():
			err = e.resend(n.bypassedBy.owner)
		case n.hasRun():
			err = e.replay(n)
		case !n.retired:
			err = n.worker.(changer).change(part, was)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
