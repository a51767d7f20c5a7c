package plan

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops/patch"
)

// wantsPatch notes a filter whose colours come from a file, if it would draw them as code values of another colour space.
func (s colorSurvey) wantsPatch(index int, pictures []picture) bool {
	node := s.graph.Nodes[index]
	if !node.Has(lavfi.DrawsSubtitles) || node.Forced || pictures[0].space().isStandard() {
		return false
	}
	if s.wholeRuns {
		s.warnOnce(node.Name + " cannot convert its colours to " + pictures[0].space().String() + " amid filters that take commands")
		return false
	}
	s.colorWork.patches = append(s.colorWork.patches, patching{index, pictures[0].Software})
	return true
}

// patching is such a filter, and the format of its pictures.
type patching struct {
	node  int
	pixel frame.PixelFormat
}

// overlayFormat returns the one in which the pictures lose nothing.
func (p patching) overlayFormat() string {
	switch x, y := p.pixel.ChromaShift(); {
	case isDeep(p.pixel):
		return "auto"
	case p.pixel.IsRGB():
		return "rgb"
	case y > 0:
		return "yuv420"
	case x > 0:
		return "yuv422"
	default:
		return "yuv444"
	}
}

// apply has the filter draw in SDR, and mixes the result with its stream.
func (p patching) apply(graph *wiring.Graph) error {
	index, written := p.node, graph.Nodes[p.node]
	overlay, err := graph.Rules.Inserted("overlay=format=" + p.overlayFormat())
	if err != nil {
		return err
	}
	top := consumer{index, 0}.branch(graph)
	drawing := patch.Filter{Drawing: written.Filter, Limits: graph.Rules.Limits}
	drawer := wiring.Node{Filter: lavfi.Use(written.Name), Native: drawing, Traits: drawing.Traits()}
	drawer.Inputs, drawer.OutputMedia = []lavfi.Pad{top}, []frame.MediaType{frame.Video}
	overlay.Inputs = []lavfi.Pad{graph.Nodes[index].Inputs[0], {Filter: len(graph.Nodes)}}
	overlay.ID, overlay.Joined = written.ID, written.Joined
	graph.Nodes = append(graph.Nodes, drawer)
	graph.Nodes[index] = overlay
	return nil
}
