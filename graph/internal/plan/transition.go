package plan

import (
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/ops/conversion"
)

func isTransition(node wiring.Node) bool {
	_, is := node.Native.(conversion.Transition)
	return is
}

// feedTransition gives both inputs all their frames, since the output goes on with each in turn.
func (p *planner) feedTransition(step *Step) {
	for i, edge := range step.In {
		step.In[i] = p.repeated(edge, step.Name)
	}
}
