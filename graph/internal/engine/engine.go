// Package engine runs a plan. It has no goroutine: sending queues a frame, and receiving does the work.
//
// Frames that have entered move on as far as they can, so that they wait only where streams meet.
// When none can move, demand travels up from an output until a source makes a frame or an input is
// found wanting. A step that can do without a live input goes on if that is the one.
//
// A step is open for one format. What happens when a stream changes its own is told at conformer.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"slices"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/plan"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/fault"
)

// Config is what a plan is opened with.
type Config struct {
	Device *hwctx.Device
	Logger *slog.Logger
	Create func(path string) (io.WriteCloser, error)
	// Threads limits those of each libavfilter run. None means one for each core.
	Threads int
	Rules   wiring.Rules
	// Keeps has that of each graph.Output.
	Keeps []func(*frame.Frame) bool
	// InMidStream binds the filters to their planned formats, as the frames that they have missed would have.
	InMidStream bool

	// An engine shares these with its detours.
	log      *log
	progress *progress
	isDetour bool
}

// worker is what differs between the kinds of step.
type worker interface {
	// advance does a little work on what is queued, and reports whether anything happened.
	advance() (bool, error)
	// request is called when nothing can advance. It works towards a frame for an output, or else returns
	// the inputs for which it waits.
	request(output int) (waitsFor []*edge, err error)
	close() error
}

// node is an open step.
type node struct {
	step    *plan.Step
	in, out []*edge
	worker  worker
	retired bool
	// asked holds the round of demand in which each output was last requested.
	asked []int
	// goesLast says that the node waits until those before it are at rest, to get their newest frames.
	goesLast bool
	// forwards says that it has nothing to do until its only input has. A graph may have hundreds of such nodes.
	forwards bool
	stats    counters
	// threads is for a run of libavfilter's.
	threads int

	// parts has the step's Parts with their options as they are now.
	parts []wiring.Node
	// version counts the changes and the replays.
	version uint64

	// pausing says that the node is being closed for a change of format, and that its filters will go on.
	pausing bool
	// bypassedBy is set while a detour does the node's work.
	bypassedBy *conformer
	// resized is set if the first frame of its main input had another size than was planned.
	resized *plan.Resized
	// lent is the time that the node has just spent on the work of others.
	lent time.Duration
}

// Engine is an open plan. One goroutine uses it at a time, apart from SetOptions and Stats.
type Engine struct {
	config  Config
	plan    *plan.Plan
	edges   map[*plan.Edge]*edge
	control *control
	nodes   []*node
	inputs  []*edge
	outputs []*output
	budget  *budget
	mix     mix
	// switched marks the inputs that come to a switcher.
	switched map[*edge]bool
	round    int
	failure  error
	// reported says that Send or Receive has returned the failure.
	reported bool
}

type output struct {
	*edge
	// reached is the time in seconds of the last frame received.
	reached float64
}

// Each run of libavfilter's starts threads of its own, and a long graph may have thousands of runs.
const maxThreadedRuns = 16

// Open opens the steps of a plan. The caller closes the engine.
func Open(p *plan.Plan, config Config) (*Engine, error) {
	if !config.isDetour {
		config.log, config.progress = newLog(config.Logger), newProgress()
		config.Logger = slog.New(config.log)
	}
	edges := map[*plan.Edge]*edge{}
	e := &Engine{
		config: config, plan: p, edges: edges, control: newControl(p.Parts), budget: newBudget(config.Rules.Limits.BufferedBytes),
		switched: map[*edge]bool{},
	}
	runs := 0
	entries := map[*plan.Step]*edge{}
	for _, step := range p.Steps {
		if step.Kind == plan.Output {
			continue
		}
		n := &node{step: step, threads: config.Threads, asked: make([]int, len(step.Out))}
		for _, part := range step.Parts {
			n.parts, e.control.nodes[part] = append(n.parts, part.Node), n
		}
		for _, planned := range step.In {
			n.in = append(n.in, edges[planned])
		}
		for input, planned := range step.EndsWith {
			n.in[input].endsWith = edges[planned]
		}
		for pad, planned := range step.Out {
			edges[planned] = e.budget.newEdge(planned, n, pad)
			n.out = append(n.out, edges[planned])
		}
		if step.Kind == plan.Input {
			entries[step] = e.budget.newEdge(step.Out[0], nil, 0)
			n.in = []*edge{entries[step]}
		}
		for _, in := range n.in {
			in.consumer, in.keeps = n, n.runsOnce() && len(step.Parts) > 0 && in.planned.Motion.IsOneFrame()
		}
		if step.Kind == plan.Libav {
			if runs++; runs > maxThreadedRuns {
				n.threads = 1
			}
		}
		e.nodes = append(e.nodes, n)
		if err := e.start(n); err != nil {
			return nil, errors.Join(err, e.Close())
		}
	}
	e.begin(entries)
	return e, nil
}

// begin joins the ends of an engine whose steps are open, and logs what the planner has to say.
func (e *Engine) begin(entries map[*plan.Step]*edge) {
	for i, step := range e.plan.Inputs {
		entries[step].pad = i
		e.inputs = append(e.inputs, entries[step])
	}
	for _, edge := range e.edges {
		edge.used = e.config.InMidStream && !e.config.isDetour
	}
	for i, step := range e.plan.Outputs {
		last := e.edges[step.In[0]]
		if e.outputs = append(e.outputs, &output{last, math.Inf(-1)}); !e.config.isDetour {
			last.counts = e.config.Keeps[i]
		}
		last.used = last.counts == nil
	}
	for _, note := range e.plan.Notes {
		e.config.Logger.Info(note)
	}
	for _, warning := range e.plan.Warnings {
		e.config.Logger.Warn(warning)
	}
}

// start opens a node's worker, with the options that it has now.
func (e *Engine) start(n *node) (err error) {
	config := e.config
	if n.bypassedBy != nil {
		config.Logger, n.bypassedBy = config.log.once(), nil
	}
	n.forwards = n.step.Kind == plan.Input || n.step.Kind == plan.Split
	switch n.step.Kind {
	case plan.Input:
		n.worker = e.mix.join(&entry{node: n, config: config, conformer: e.newConformer(n.out[0], n)})
	case plan.Libav:
		if n.step.Switches {
			n.worker = e.newSwitcher(n)
		} else {
			n.worker, err = e.openRun(n)
		}
	case plan.Repeat:
		n.worker = newRepeater(n)
	case plan.Split:
		n.worker = splitter{n}
	default:
		var opened *native
		if opened, err = e.openNative(n, config); err == nil {
			n.worker = opened.asWorker()
		}
	}
	n.retired = err != nil
	return err
}

// report returns the failure, if there is one, for the caller to hear of.
func (e *Engine) report() error {
	e.reported = e.failure != nil
	return e.failure
}

// Close frees every frame and step. It also returns a failure that nothing has reported, such as one in CloseOutput.
func (e *Engine) Close() error {
	e.control.close()
	var errs []error
	if !e.reported {
		errs = append(errs, e.failure)
	}
	for _, n := range e.nodes {
		errs = append(errs, n.retire())
	}
	for _, edge := range e.budget.edges {
		edge.close()
		edge.kept.Release()
	}
	if !e.config.isDetour {
		errs = append(errs, e.config.progress.close())
	}
	e.failure, e.reported = fault.ErrClosed, true
	return errors.Join(errs...)
}

// Send queues a new reference to a frame. An input that is not wanted discards it.
func (e *Engine) Send(input int, f *frame.Frame) error {
	entry := e.inputs[input]
	switch media := entry.planned.Format.Media; {
	case e.failure != nil:
		return e.report()
	case entry.ended:
		return fault.Mark(fault.ErrClosed, fmt.Errorf("%s is closed", entry.planned.From.Name))
	case f.Format().Media != media:
		return fmt.Errorf("%s takes %v, not %v", entry.planned.From.Name, media, f.Format().Media)
	}
	if err := e.config.Rules.Limits.CheckSize(f.Format().Width, f.Format().Height); err != nil {
		return fmt.Errorf("%s: %w", entry.planned.From.Name, err)
	}
	if entry.isSwappable() && !entry.closed {
		entry.clear() // a picture that has not been looked at
	} else if entry.wantsSwap() {
		if e.failure = e.replay(entry.consumer); e.failure != nil {
			return e.report()
		}
	}
	entry.push(f.Ref())
	e.failure = e.budget.check()
	return e.report()
}

// CloseInput ends the stream of an input.
func (e *Engine) CloseInput(input int) { e.inputs[input].ended = true }

// Wants reports whether a frame sent to an input could still reach an output.
func (e *Engine) Wants(input int) bool {
	return !e.inputs[input].isOver() || e.inputs[input].wantsSwap()
}

// CloseOutput discards what an output has and would get.
func (e *Engine) CloseOutput(index int) {
	e.outputs[index].close()
	e.failure = cmp.Or(e.failure, e.outputs[index].producer.retireUpstream())
}

// NextOutput returns an output that has something to report, or else the one furthest behind.
func (e *Engine) NextOutput() (next int, found bool) {
	for i, o := range e.outputs {
		switch {
		case o.closed:
		case o.ended || len(o.queue) > 0:
			return i, true
		case !found || o.reached < e.outputs[next].reached:
			next, found = i, true
		}
	}
	return next, found
}

// NoInput is the input that Receive needs when it needs none.
const NoInput = -1

// Receive returns the next frame of an output, or the input that it needs for that, or io.EOF.
func (e *Engine) Receive(ctx context.Context, index int) (f *frame.Frame, needed int, err error) {
	o := e.outputs[index]
	for needed = NoInput; needed == NoInput; {
		switch {
		case e.failure != nil:
			return nil, NoInput, e.report()
		case len(o.queue) > 0:
			f = o.pop()
			if f.PTS() != frame.NoTimestamp {
				o.reached = seconds(f)
			}
			return f, NoInput, nil
		case o.isOver():
			e.CloseOutput(index)
			return nil, NoInput, cmp.Or(e.report(), io.EOF)
		case ctx.Err() != nil:
			return nil, NoInput, fault.Cause(ctx)
		}
		needed, e.failure = e.work(o.edge)
	}
	return nil, needed, nil
}

// work does something towards a frame on an edge, or returns the input without which it cannot.
func (e *Engine) work(wanted *edge) (needed int, err error) {
	if err := e.applyChanges(); err != nil {
		return NoInput, err
	}
	moved := false
	for _, n := range e.nodes {
		if n.retired || n.goesLast && moved || n.forwards && n.in[0].isQuiet() {
			continue
		}
		advanced, err := n.timedAdvance()
		if err != nil {
			return NoInput, err
		}
		moved = moved || advanced
	}
	needed = NoInput
	if !moved {
		e.round++
		if moved, needed, err = e.demand(wanted); err != nil {
			return NoInput, err
		}
		if !moved && needed == NoInput {
			return NoInput, errors.New("the graph is stuck: its filters wait for each other")
		}
	}
	return needed, errors.Join(e.retire(), e.budget.check())
}

func (e *Engine) demand(wanted *edge) (moved bool, needed int, err error) {
	n := wanted.producer
	if n == nil {
		return false, wanted.pad, nil
	}
	needed = NoInput
	if n.asked[wanted.pad] == e.round {
		return false, needed, nil
	}
	n.asked[wanted.pad] = e.round
	waitsFor, err := n.timedRequest(wanted.pad)
	if err != nil || len(waitsFor) == 0 {
		return true, NoInput, err
	}
	for _, upstream := range waitsFor {
		moved, input, err := e.demand(upstream)
		if moved {
			return true, NoInput, err
		}
		if upstream.doesWithout != nil && !upstream.starved && (input == NoInput || upstream.doesWithout(e.inputs[input].planned)) {
			upstream.starved = true
			return true, NoInput, nil
		}
		if needed == NoInput {
			needed = input
		}
	}
	return false, needed, nil
}

// retire closes each step whose outputs are all over, and so in turn those that fed only it.
func (e *Engine) retire() (err error) {
	for _, n := range slices.Backward(e.nodes) {
		if n.isUnwanted() {
			err = errors.Join(err, n.retire())
		}
	}
	return err
}

// retireUpstream is retire after a change to the outputs of this node alone.
func (n *node) retireUpstream() error {
	if n == nil || !n.isUnwanted() {
		return nil
	}
	err := n.retire()
	for _, in := range n.in {
		err = errors.Join(err, in.producer.retireUpstream())
	}
	return err
}

func (n *node) isUnwanted() bool {
	return !n.retired && len(n.out) > 0 && !slices.ContainsFunc(n.out, func(out *edge) bool { return !out.isOver() })
}

func (n *node) retire() error {
	if n.retired {
		return nil
	}
	n.retired = true
	for _, in := range n.in {
		in.close()
	}
	return n.worker.close()
}
