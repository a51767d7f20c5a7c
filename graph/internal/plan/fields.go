package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// Scaling or turning an interlaced picture as a whole blends two moments into ghosts. So a stream that is flagged as
// interlaced is deinterlaced, as early as all that it goes to wants that. Where the fields are needed further on, a
// scale keeps them apart instead.

// fieldWork is what a graph lacks: the reasons for deinterlacers before some consumers, and for scales to keep fields apart.
type fieldWork struct {
	deinterlacers map[consumer]string
	scales        map[int]string
}

func (w fieldWork) isEmpty() bool { return len(w.deinterlacers) == 0 && len(w.scales) == 0 }

func hasFields(graph *wiring.Graph, request Request) bool {
	return slices.Contains(request.Interlaced, true) || slices.ContainsFunc(graph.Nodes, func(node wiring.Node) bool {
		return node.FieldUse() == lavfi.FlagsFields || node.FieldUse() == lavfi.Interlaces
	})
}

func (p *planner) surveyFields() {
	s := &fieldSurvey{planner: p, consumers: p.formatProbe.consumers}
	p.fields, p.fieldWork = s, fieldWork{map[consumer]string{}, map[int]string{}}
	for pad, to := range s.consumers {
		if s.isToBeDeinterlaced(pad) {
			p.fieldWork.deinterlacers[to] = s.needsOf(pad).blender + " would blend the two fields of interlaced frames"
		}
	}
	for index, node := range p.written.Nodes {
		if reason := s.whyKeepFields(index); reason != "" && node.ForFields == "" {
			p.fieldWork.scales[index] = "the fields of interlaced frames are scaled apart, because " + reason
		}
	}
}

// withFieldWork returns a graph with what a survey of its fields has found it to lack.
func (p *planner) withFieldWork(graph *wiring.Graph) (*wiring.Graph, error) {
	graph = withOwnNodes(graph)
	for index, reason := range p.fieldWork.scales {
		graph.Nodes[index].KeepFields(reason)
	}
	inOrder := func(a, b consumer) int { return slices.Compare([]int{a.node, a.index}, []int{b.node, b.index}) }
	for _, to := range slices.SortedFunc(maps.Keys(p.fieldWork.deinterlacers), inOrder) {
		node, err := wiring.Deinterlacer(p.fieldWork.deinterlacers[to])
		if err != nil {
			return nil, fmt.Errorf("cannot deinterlace: %w", err)
		}
		if p.wholeRuns && p.isLibav(to.feeder(graph).Filter) {
			node.FallBack("commands and feedback need one run of libavfilter's")
		}
		to.insert(graph, node)
	}
	return graph, nil
}

// noteFields explains what has been done, and tells each edge what a change in mid-stream would need.
func (p *planner) noteFields() {
	const note = "interlaced frames are deinterlaced with bwdif, since scaling or turning them would blend their fields"
	for _, step := range p.Steps {
		for _, part := range step.Parts {
			if part.ForFields != "" {
				step.Reasons = slices.Insert(step.Reasons, 0, part.ForFields)
			}
			if part.IsDeinterlacer() && !slices.Contains(p.Notes, note) {
				p.Notes = append(p.Notes, note)
			}
		}
		for _, edge := range step.Out {
			if _, isWritten := p.fields.consumers[edge.pad]; isWritten && edge.Format.Media == frame.Video {
				edge.scan, edge.needs = p.fields.scanOf(edge.pad), p.fields.needsOf(edge.pad)
			}
		}
	}
}

// TurnsInterlaced reports whether a stream that was planned as progressive has to be planned again for its fields,
// from this frame on or since an earlier one. A filter that remembers frames is disturbed only if fields would be blended.
func (e *Edge) TurnsInterlaced(before Arrival, f *frame.Frame) bool {
	return e.scan == unflagged && (before.Interlaced || f.FieldOrder() != frame.Progressive) &&
		(e.needs.blender != "" || e.To.reaction(0) != remembers)
}
