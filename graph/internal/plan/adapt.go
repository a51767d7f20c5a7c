package plan

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// A plan is made for the first frame of each input, but that may be dropped on its way. So a consumer that keeps one
// format is not bound to the planned one until it has had a frame. An output then takes the format that suits the frame,
// and a filter takes its size.

// Resized is what differs in a step whose main input has another size than was planned.
type Resized struct {
	// Inputs are those of a Native step's filter, or the one of a run.
	Inputs []filter.Stream
	// Output is for a Native step, and Run for a Libav one.
	Output frame.Format
	Run    *lavfi.Plan
}

// Adapt binds those Ends that are still unused to what other frames would give there. It returns the Ends that have
// changed, each with what its consumer must be opened for, or nil if that need not be opened again.
func (s *Stretch) Adapt(arrival Arrival, changed map[int]wiring.Node, isUnused func(end int) bool) map[int]*Resized {
	trial := *s
	trial.Ends = slices.Clone(s.Ends)
	for i := range trial.Ends {
		end := &trial.Ends[i]
		end.adapts = end.isPinned() && end.canAdapt() && isUnused(i)
		end.free = end.free || end.adapts && end.To.Kind == Output
	}
	if !slices.ContainsFunc(trial.Ends, func(end End) bool { return end.adapts }) || !s.mayAdapt() {
		return nil
	}
	planned, err := trial.replan(arrival, changed, false)
	if err != nil {
		return nil
	}
	adapted := map[int]*Resized{}
	for i, end := range trial.Ends {
		given, edge := planned.Outputs[i], *end.Edge
		if end.adapts && given.Fits != nil {
			edge.Format.Width, edge.Format.Height, edge.Format.Aspect = given.Fits.Width, given.Fits.Height, given.Fits.Aspect
		} else if last := given.In[0]; end.adapts {
			edge.Stream.Stream, edge.Software, edge.given = last.Stream.Stream, last.Software, last.given
			edge.Format.TimeBase, edge.FrameRate = end.Format.TimeBase, end.FrameRate
		}
		if edge.Format == end.Format || given.Fits != nil && sameSize(edge.Format, end.Format) {
			continue
		}
		if resized, takes := s.plan.origin.resize(end, edge.Format); takes {
			s.Ends[i].Edge, adapted[i] = &edge, resized
		}
	}
	return adapted
}

// mayAdapt is false behind a run that another stretch may take in, since that would not know of it. Nor is the first of
// many sizes that a filter gives on purpose any better than the planned one.
func (s *Stretch) mayAdapt() bool {
	from := s.From.From
	isWithinAnother := s.behindRun && len(from.In) > 0 && from.partsReaction() <= remembers
	return !isWithinAnother && !s.plan.origin.mayResize(s.start)
}

// canAdapt is false for the inputs that must match others in size, and where the consumer may have begun with those.
func (e End) canAdapt() bool {
	step := e.To
	switch {
	case e.Format.Media != frame.Video || e.Motion != Moving:
		return false
	case step.Kind == Output || len(step.In) == 1:
		return true
	default:
		return step.Kind == Native && step.Driver == 0 && all(step.Traits.Inputs[1:], func(pad filter.Pad) bool { return pad.AnySize })
	}
}

// resize asks whether the consumer of an End takes a format in place of the planned one.
func (p *planner) resize(end End, format frame.Format) (_ *Resized, takes bool) {
	step := end.To
	if step.Kind == Output || end.input > 0 {
		return nil, true
	}
	resized := &Resized{Inputs: step.FilterInputs()}
	resized.Inputs[0].Format = format
	var err error
	if bounds := p.graph.Rules.Limits; step.Kind == Libav {
		resized.Run, err = step.Run.Resized(format, bounds)
	} else if format, err = askOutput(step.Name, step.Filter, resized.Inputs); err == nil {
		resized.Output, err = step.Out[0].Format, bounds.CheckSize(format.Width, format.Height)
		resized.Output.Width, resized.Output.Height, resized.Output.Aspect = format.Width, format.Height, format.Aspect
	}
	return resized, err == nil
}
