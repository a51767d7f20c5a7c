package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/plan"
	"github.com/gofilter/gofilter/graph/internal/wiring"
)

// conformer passes on the frames of a stream that may change format. Those that are as planned take the planned
// steps. For any others, the stretch of steps that can be opened again is bypassed by a detour: a small graph
// with the same filters, whose outputs go to the edges where the stretch ends. No step sees a change.
type conformer struct {
	engine *Engine
	out    *edge
	// owner is the node whose work this is a part of.
	owner *node
	// now is what the last frame was.
	now plan.Arrival

	// stretch, with its nodes and its ends, is found at the first change.
	stretch *plan.Stretch
	nodes   []*node
	ends    []end
	// bypassing says that the nodes are closed. detour is opened for the next frame if it is nil.
	bypassing bool
	detour    *detour
	// adapted says that some end has been bound to another format than the planned steps give.
	adapted bool
	// warned keeps a stream that changes all the time from filling the log.
	warned bool
}

// end is an edge where a stretch ends, with the conformer of the one that goes on from there, if any.
type end struct {
	*edge
	next *conformer
}

// detour is an open plan for a stretch.
type detour struct {
	*Engine
	standIns []standIn
}

func (e *Engine) newConformer(out *edge, owner *node) *conformer {
	return &conformer{engine: e, out: out, owner: owner, now: out.planned.Arrival()}
}

// pass takes over a frame that has the planned time base.
func (c *conformer) pass(f *frame.Frame) error {
	if arrival := c.out.planned.Then(c.now, f); arrival != c.now {
		if err := c.turnTo(arrival); err != nil {
			f.Release()
			return err
		}
	}
	f.SetOrientation(frame.Orientation{})
	if !c.bypassing {
		c.out.push(f)
		return nil
	}
	defer f.Release()
	if c.detour == nil {
		if err := c.open(); err != nil {
			return fmt.Errorf("the format has changed from %v to %v: %w", c.out.planned.Format, f.Format(), err)
		}
	}
	f.SetBands(frame.Bands{}) // which may compare it with a picture that went another way
	if err := c.detour.Send(0, f); err != nil {
		return err
	}
	c.countPast(c.out, 1)
	return c.drain(false)
}

// passAsPlanned takes over a frame that differs from the plan at most in tags that it could not foresee.
func (c *conformer) passAsPlanned(f *frame.Frame) (err error) {
	if c.out.planned.TurnsInterlaced(c.now, f) || c.hasAdapted() {
		return c.pass(f)
	}
	if c.bypassing {
		err = c.turnTo(c.out.planned.Arrival())
	}
	c.out.push(f)
	return err
}

// turnTo finishes the frames so far, and readies the way for others.
func (c *conformer) turnTo(arrival plan.Arrival) error {
	if c.stretch == nil {
		c.adopt(c.engine.plan.StretchFrom(c.out.planned))
	}
	c.now = arrival
	if !c.bypassing {
		return c.bypass()
	}
	if err := c.leaveDetour(); err != nil || arrival != c.out.planned.Arrival() || c.hasAdapted() {
		return err
	}
	return c.resume()
}

func (c *conformer) adopt(stretch *plan.Stretch) {
	c.stretch = stretch
	for _, step := range stretch.Steps {
		c.nodes = append(c.nodes, c.engine.edges[step.In[0]].consumer)
	}
	for _, planned := range stretch.Ends {
		e := end{edge: c.engine.edges[planned.Carrier]}
		if planned.Next != nil {
			e.next = c.engine.newConformer(e.edge, c.owner)
			e.next.adopt(planned.Next)
		}
		c.ends = append(c.ends, e)
	}
}

func (c *conformer) open() error {
	changed := map[int]wiring.Node{}
	for _, n := range c.nodes {
		for i, part := range n.parts {
			if !slices.Equal(part.Settings, n.step.Parts[i].Settings) {
				changed[part.ID] = part
			}
		}
	}
	if err := c.adapt(changed); err != nil {
		return err
	}
	planned, refusal, err := c.stretch.Replan(c.now, changed)
	if err != nil {
		return err
	}
	config := c.engine.config
	config.Logger, config.isDetour = config.log.once(), true
	if name := c.out.planned.From.Name; refusal != nil && !c.warned {
		c.warned = true
		config.Logger.Warn(fmt.Sprintf("%s has changed to %v, which is fitted into its first format because of this: %v", name, c.now.Format, refusal))
	}
	opened, err := Open(planned, config)
	if err == nil {
		c.detour = &detour{opened, c.findStandIns(opened)}
	}
	return err
}

// drain passes on all that the detour gives. With pausing, its end is not that of the stream.
func (c *conformer) drain(pausing bool) error {
	defer c.credit()
	for output, e := range c.ends {
		if e.isOver() {
			c.detour.CloseOutput(output)
		}
		err := c.drainOutput(output)
		if errors.Is(err, io.EOF) {
			if err = nil; !pausing {
				err = e.next.flush()
				e.ended = e.ended || !c.detour.inputs[0].ended // else the bypassed nodes pass the end on, with its time
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *conformer) drainOutput(output int) error {
	e, fits := c.ends[output], c.detour.plan.Outputs[output].Fits
	for {
		f, _, err := c.detour.Receive(context.Background(), output)
		if f == nil {
			return err
		}
		setTime(f, f, e.planned.Format.TimeBase)
		if fits != nil && !f.Format().SameSamples(*fits) {
			defer f.Release()
			return fmt.Errorf("cannot convert %v to %v", c.now.Format, *fits)
		} else if fits != nil {
			f.Retag(*fits)
		}
		bands := f.Bands()
		bands.Versions = nil // which each detour would number afresh
		f.SetBands(bands)
		if e.next == nil {
			e.varies = e.varies || fits == nil
			e.push(f)
		} else if err := e.next.pass(f); err != nil {
			return err
		}
	}
}

// leaveDetour passes on what the detour holds back, and closes it so that its filters can go on elsewhere.
func (c *conformer) leaveDetour() error {
	if c.detour == nil {
		return nil
	}
	for _, n := range c.detour.nodes {
		n.pausing = true
	}
	c.detour.CloseInput(0)
	return errors.Join(c.drain(true), c.closeDetour())
}

// flush passes on what is held back at the end of the stream. c may be nil.
func (c *conformer) flush() (err error) {
	if c == nil || !c.bypassing {
		return nil
	}
	if c.detour != nil {
		c.detour.CloseInput(0)
		return errors.Join(c.drain(false), c.closeDetour())
	}
	for _, e := range c.ends {
		err = errors.Join(err, e.next.flush())
	}
	return err
}

func (c *conformer) closeDetour() error {
	opened := c.detour
	if c.detour = nil; opened == nil {
		return nil
	}
	return opened.Close()
}

// close frees the detours from here on. c may be nil.
func (c *conformer) close() error {
	if c == nil {
		return nil
	}
	err := c.closeDetour()
	for _, e := range c.ends {
		err = errors.Join(err, e.next.close())
	}
	return err
}

// change gives the detour new options for a filter, or leaves it if the filter runs in another way there.
func (c *conformer) change(latest wiring.Node) error {
	if c.detour == nil {
		return nil
	}
	control := c.detour.control
	part := control.parts[slices.IndexFunc(control.parts, func(part *plan.Part) bool { return part.ID == latest.ID })]
	if control.nodes[part] == nil || (part.Native == nil) != (latest.Native == nil) {
		return c.leaveDetour()
	}
	return control.queue(change{part, latest})
}
