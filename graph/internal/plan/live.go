package plan

import (
	"errors"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops/patch"
)

// Part is a filter of the graph, with what it takes to change its options later.
type Part struct {
	wiring.Node
	// Still says that it is fed by still pictures alone.
	Still bool
	// Input is the input of its Native step on which it lies. Only a fused filter has another than the main one.
	Input int
	// Format is that of the pictures that a native filter works on: its main input's, or a source's own.
	Format frame.Format
	// inputs are those of a native filter.
	inputs []filter.Stream
}

func (p *planner) addPart(index int) *Part {
	part := &Part{Node: p.graph.Nodes[index], Still: p.motions[index] != Moving}
	p.Parts = append(p.Parts, part)
	return part
}

// Check refuses new options of a native filter that would not give the planned format.
func (p *Part) Check(changed filter.Filter) error {
	if drawing, is := changed.(*patch.Filter); is {
		return drawing.Try(p.inputs[0])
	}
	before, beforeErr := askOutput(p.Title(), p.Native, p.inputs)
	after, afterErr := askOutput(p.Title(), changed, p.inputs)
	if err := errors.Join(beforeErr, afterErr); err != nil || before == after {
		return err
	}
	return lavfi.FormatChange(before, after)
}

// timing returns Live and Once for the outputs of a step that has inputs.
func (s *Step) timing() (live, once bool) {
	once = s.Kind != Repeat && !slices.ContainsFunc(s.In, func(e *Edge) bool { return !e.Once })
	return slices.ContainsFunc(s.In, func(e *Edge) bool { return e.Live && e.Once == once }), once
}

// hold chooses the driver of a run, and the live inputs that must not make libavfilter wait. lead is
// the input that the run's main stream comes from, or -1.
func (s *Step) hold(filters []lavfi.Filter, in []*Edge, lead int) {
	isMoving := func(e *Edge) bool { return e.Format.Media == frame.Video && e.Motion == Moving }
	driver := lead
	if lead < 0 || !isMoving(in[lead]) {
		driver = slices.IndexFunc(in, isMoving)
	}
	if driver < 0 {
		return
	}
	held := make([]bool, len(in))
	for i, edge := range in {
		held[i] = i != driver && edge.Live && (edge.Once || isMoving(edge) && in[driver].Live && lead >= 0)
	}
	if !slices.Contains(held, true) || !all(filters, lavfi.Filter.PairsByTime) {
		return
	}
	s.Driver, s.Held, s.Applies = driver, held, map[int][]int{}
	s.Reasons = append(s.Reasons, "the latest frame of a live input goes with each frame of the one that sets the pace")
	for part, f := range filters {
		if !f.PassesMain() || s.Parts[part].IsInserted() {
			continue
		}
		if second := firstOrigin(filters, f.Inputs[1]); second != firstOrigin(filters, f.Inputs[0]) {
			s.Applies[second] = append(s.Applies[second], part)
		}
	}
}

// Holds reports whether Held marks an input.
func (s *Step) Holds(input int) bool { return s.Held != nil && s.Held[input] }

// leadOf follows the first input of each filter back from a run's first output, to an input of the run.
func leadOf(spec lavfi.Spec) int {
	if len(spec.Outputs) == 0 {
		return -1
	}
	return firstOrigin(spec.Filters, spec.Outputs[0].From)
}

// firstOrigin does that from any stream of a run. It returns -1 if the stream comes from a source.
func firstOrigin(filters []lavfi.Filter, pad lavfi.Pad) int {
	for pad.Filter != lavfi.FromInput {
		if len(filters[pad.Filter].Inputs) == 0 {
			return -1
		}
		pad = filters[pad.Filter].Inputs[0]
	}
	return pad.Index
}
