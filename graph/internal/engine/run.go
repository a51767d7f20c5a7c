package engine

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// runner drives a run of libavfilter's filters.
type runner struct {
	*node
	run        *lavfi.Run
	budget     *budget
	config     Config
	conformers []*conformer
	// earlier counts the frames that the filters had before they were opened again, and fed those since.
	earlier, fed int64
	// active says that the run has worked since its outputs were last found empty.
	active bool
	// wanted marks the outputs with a request that is waiting for input.
	wanted []bool
	holder holder
	mover  mover
}

func (e *Engine) openRun(n *node) (*runner, error) {
	planned := n.step.Run
	if n.resized != nil {
		planned = n.resized.Run
	}
	run, err := lavfi.Open(planned, n.threads)
	if err != nil {
		return nil, err
	}
	r := &runner{node: n, run: run, config: e.config, budget: e.budget, wanted: make([]bool, len(n.out)), earlier: e.config.progress.take(n)}
	for _, part := range n.parts { // which has settings if the node is opened again
		commands := part.Settings
		if enable := part.Option("enable"); enable != "" && r.earlier > 0 && !part.IsInserted() {
			commands = append([]lavfi.Argument{{Key: "enable", Value: enable}}, commands...)
		}
		if err := run.Command(part.At, lavfi.CountingFrom(r.earlier, commands)); err != nil {
			run.Close()
			return nil, err
		}
	}
	for _, out := range n.out {
		r.conformers = append(r.conformers, e.newConformer(out, n))
	}
	for input, in := range n.in {
		if n.step.Held == nil && !in.planned.Once {
			in.skips = func(f *frame.Frame) bool { return run.Skips(input, f) }
		}
	}
	r.holder, r.mover = newHolder(r), newMover(e.config.Device)
	return r, nil
}

// change sends the commands that the filter has not had. Newer settings come last, so they are those after the
// ones that it still has in their order.
func (r *runner) change(part int, was wiring.Node) error {
	unsent := r.parts[part].Settings
	for _, old := range was.Settings {
		if len(unsent) > 0 && unsent[0] == old {
			unsent = unsent[1:]
		}
	}
	if r.holder.disabled[part] { // it gets its "enable" when its second input begins
		unsent = slices.DeleteFunc(slices.Clone(unsent), func(a lavfi.Argument) bool { return a.Key == "enable" })
	}
	return r.run.Command(r.parts[part].At, lavfi.CountingFrom(r.earlier, unsent))
}

// advance empties the outputs before it feeds the inputs, so that the run holds only what it must.
func (r *runner) advance() (bool, error) {
	if collected, err := r.collect(); collected || err != nil {
		return collected, err
	}
	for input, in := range r.in {
		if in.closed || in.isQuiet() && !r.leads(input) {
			continue
		}
		if err := r.feed(input); err != nil {
			return false, err
		}
	}
	worked := r.active
	_, err := r.collect()
	return worked, err
}

// collect takes a frame from each output that has one. The run works only for those that are wanted.
func (r *runner) collect() (collected bool, err error) {
	if !r.active {
		return false, nil
	}
	if collected, err = r.run.Pump(false); err != nil {
		return false, err
	}
	for output := range r.out {
		received, err := r.receive(output, r.wanted[output])
		if err != nil {
			return false, err
		}
		r.wanted[output], collected = r.wanted[output] && !received, collected || received
	}
	// Frames that are ready to leave may be one picture many times over, as after a gap that fps fills.
	if buffered := r.run.Buffered(); !collected || buffered < r.budget.inside[r.step] {
		r.budget.setInside(r.step, buffered)
	}
	if len(r.in) == 1 && len(r.out) == 1 && r.in[0].planned.Format.Media == frame.Video && !collected {
		r.stats.withheld.Store(r.in[0].left.Load() - r.out[0].entered.Load() - int64(r.run.Held(0)))
	}
	r.active = collected
	return collected, nil
}

func (r *runner) feed(input int) error {
	in := r.in[input]
	leads := r.leads(input)
	if r.step.Holds(input) || leads && r.holder.unready() != nil || in.isQuiet() || r.repeats(input) {
		return nil
	}
	r.active = true
	if leads {
		if err := r.holder.accompany(in.peek()); err != nil {
			return err
		}
	}
	if in.isDrained() {
		in.close()
		return r.run.End(input, cmp.Or(in.endsWith, in).endTime)
	}
	f := in.pop()
	if input == 0 {
		r.fed++
	}
	taken := r.takes(input)
	if slices.Contains(r.step.Run.Spec.AnySize, input) {
		taken.Width, taken.Height = f.Format().Width, f.Format().Height
	}
	changed := f.Format() != taken
	if changed && !in.varies { // libavfilter takes a change of tags for a change of format
		f.Retag(taken)
	}
	return r.send(input, f, changed && in.varies)
}

// leads reports whether the input is one that held inputs accompany.
func (r *runner) leads(input int) bool { return r.step.Held != nil && input == r.step.Driver }

// repeats reports whether an input has only repeats of its last picture left, which are made when they are asked for.
func (r *runner) repeats(input int) bool {
	return r.step.Held == nil && r.in[input].isDrained() && r.run.Repeats(input)
}

func (r *runner) receive(output int, work bool) (bool, error) {
	out := r.out[output]
	if out.ended {
		return false, nil
	}
	f, wasCarried, err := r.run.Receive(output, work)
	if errors.Is(err, io.EOF) {
		err := r.conformers[output].flush()
		out.ended, out.endTime = true, r.run.EndOf(output)
		return true, err
	}
	if wasCarried && err == nil {
		return true, r.conformers[output].pass(f)
	}
	if f != nil && r.step.Carries(output) && r.resized == nil {
		f, err = r.deliver(output, f)
	}
	if f == nil {
		return false, err
	}
	planned := out.planned.Format
	if format := f.Format(); !format.SameSamples(planned) {
		if err := r.config.Rules.Limits.CheckSize(format.Width, format.Height); err != nil {
			f.Release()
			return false, fault.In(r.step.Name, err)
		}
		return true, r.conformers[output].pass(f)
	}
	if format := completed(f.Format(), planned); format != f.Format() {
		f.Retag(format)
	}
	if r.step.Run.Played[output] {
		return true, r.conformers[output].pass(f)
	}
	return true, r.conformers[output].passAsPlanned(f)
}

// completed returns a format with its missing tags from the plan, which knows what scalers have done.
func completed(format, planned frame.Format) frame.Format {
	format.Matrix, format.Range = cmp.Or(format.Matrix, planned.Matrix), cmp.Or(format.Range, planned.Range)
	format.Primaries, format.Transfer = cmp.Or(format.Primaries, planned.Primaries), cmp.Or(format.Transfer, planned.Transfer)
	format.Aspect = planned.Aspect
	return format
}

func (r *runner) request(output int) (waitsFor []*edge, err error) {
	// libavfilter stops at the first filter that has to wait, even if others still have work.
	const attempts = 1000
	r.active = true
	for range attempts {
		if received, err := r.receive(output, true); received || err != nil {
			return nil, err
		}
		pumped, err := r.run.Pump(true)
		if err != nil {
			return nil, err
		}
		if pumped {
			if received, err := r.receive(output, true); received || err != nil {
				return nil, err
			}
		}
		asked := slices.DeleteFunc(r.run.Wanting(), func(input int) bool { return r.in[input].closed })
		if len(asked) > 0 || pumped {
			r.wanted[output] = true
			return r.supply(asked)
		}
	}
	if open := slices.IndexFunc(r.in, func(in *edge) bool { return !in.closed }); open >= 0 {
		return r.supply([]int{open})
	}
	return nil, fmt.Errorf("the graph is stuck: %s wait for each other", r.step.Name)
}

// supply repeats a picture for one of some inputs if it can, and otherwise returns the edges that they wait for.
func (r *runner) supply(inputs []int) (waitsFor []*edge, err error) {
	for _, input := range inputs {
		if r.repeats(input) {
			return nil, r.run.Repeat(input)
		}
		waitsFor = append(waitsFor, r.awaited(input))
	}
	return waitsFor, nil
}

// awaited returns the edge whose frame lets an input be fed.
func (r *runner) awaited(input int) *edge {
	if r.step.Holds(input) || r.leads(input) {
		return cmp.Or(r.holder.unready(), r.in[r.step.Driver])
	}
	return r.in[input]
}

func (r *runner) close() error {
	r.holder.release()
	r.run.Close()
	r.mover.close()
	r.config.progress.leave(r.node, r.earlier+r.fed)
	r.budget.setInside(r.step, 0)
	var errs []error
	for i := range r.conformers {
		errs = append(errs, r.conformers[i].close())
	}
	return errors.Join(errs...)
}
