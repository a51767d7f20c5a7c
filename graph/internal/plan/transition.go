package plan

import (
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/ops/conversion"
)

func isTransition(node wiring.Node) bool {
	_, is := node.Native.(conversion.Transition)
	return is
}

// feedTransition gives both inputs one layout and all their frames, since the output goes on with each in turn.
func (p *planner) feedTransition(step *Step) {
	layoutsDiffer := step.In[0].Format.Pixel != step.In[1].Format.Pixel
	for i, edge := range step.In {
		if layoutsDiffer {
			edge = p.asSoftware(edge)
		}
		step.In[i] = p.repeated(edge, step.Name)
	}
}
