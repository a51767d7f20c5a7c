package plan

import (
	"cmp"
	"slices"

	"github.com/gofilter/gofilter/internal/lavfi"
)

// Stretch is the part of a plan that is planned again when one stream changes format: the steps from there
// on that can be opened again.
type Stretch struct {
	From *Edge
	// Steps has each after the one that feeds it. With none, the only End is From.
	Steps []*Step
	Ends  []End

	plan *Plan
	// start is the stream of the graph that From carries.
	start lavfi.Pad
	// isAtInput says that frames come as they were sent.
	isAtInput bool
	// behindRun says that they come straight from a run.
	behindRun bool
}

// End is an edge by which frames leave a Stretch.
type End struct {
	*Edge
	// Carrier is the edge that takes the frames. Edge is another if the stretch does the work of a filter that has been
	// fused into the consumer.
	Carrier *Edge
	// Next is set before a filter that is opened again only if the change gets there. It starts with that filter.
	Next *Stretch
	// free says that the consumer takes frames of any format.
	free bool
	// adapts says that it is asked what size or format it would take, were it not bound to one.
	adapts bool
	// input is the number of the consumer's.
	input int
}

// isPinned reports whether the consumer always gets the planned format.
func (e End) isPinned() bool { return !e.free && e.Next == nil }

// StretchFrom returns the one that starts at the output of an input, of a run or of a step that has been resized.
func (p *Plan) StretchFrom(edge *Edge) *Stretch {
	s := &Stretch{From: edge, plan: p, start: edge.madeAs, isAtInput: edge.From.Kind == Input, behindRun: edge.From.Kind == Libav}
	s.follow(edge)
	return s
}

func (s *Stretch) follow(edge *Edge) {
	step, end := edge.To, End{Edge: edge, Carrier: edge, input: slices.Index(edge.To.In, edge)}
	end.Edge = cmp.Or(step.unfused[end.input], edge)
	switch step.reaction(end.input) {
	case restarts:
		s.take(step)
		return
	case remembers:
		next := &Stretch{From: edge, plan: s.plan, start: edge.pad}
		if next.take(step); !next.losesBands() {
			end.Next = next
		}
	case carries:
		end.free = true
	case keeps:
		end.free = step.Kind == Output && s.plan.sinkOf(step).AnySize
	}
	s.Ends = append(s.Ends, end)
	// Branches that meet again, frame for frame, need no common format but the one that they have.
	others := slices.DeleteFunc(slices.Clone(s.Ends), func(end End) bool { return end.To == step })
	if len(step.In) > 1 && len(s.Ends)-len(others) == len(step.In) && step.partsReaction() == restarts {
		s.Ends = others
		s.take(step)
	}
}

func (s *Stretch) take(step *Step) {
	s.Steps = append(s.Steps, step)
	for _, out := range step.Out {
		s.follow(out)
	}
}

// losesBands reports whether a fit behind the stretch would be all that discards the bands which it finds.
// Frames are then better fitted before it.
func (s *Stretch) losesBands() bool {
	return s.Steps[0].Traits.FindsBands && all(s.Steps, func(step *Step) bool { return step.Traits.Bands || step.Kind == Split }) && all(s.Ends, End.isPinned)
}

func (p *Plan) sinkOf(output *Step) Sink {
	return p.origin.request.Outputs[slices.Index(p.Outputs, output)]
}

// notePads records which streams of the graph the edges of a planned group carry. A lifted conversion has none.
func (p *planner) notePads(group []int) {
	for _, index := range group {
		for _, pad := range p.graph.OutputsOf(index) {
			if edge := p.edges[pad]; edge != nil && index < len(p.written.Nodes) {
				if edge.pad, edge.interlaced = pad, p.isInterlaced(pad); p.roles[index] != directiveRole {
					edge.madeAs = pad
				}
			}
		}
	}
}
