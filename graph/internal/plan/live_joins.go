package plan

import (
	"slices"

	"github.com/gofilter/gofilter/internal/lavfi"
)

// Inside a run, libavfilter waits for every input of a filter. The engine can prevent that only where streams enter the
// run, so runs are cut where inputs that may stall meet. A graph that needs whole runs is left as it is.

func (l *layout) cutAtLiveJoins(cuts []bool) {
	for index, node := range l.graph.Nodes {
		switches := l.switchesLive(index)
		if !switches && !l.pairsLive(index) {
			continue
		}
		cuts[index] = cuts[index] || switches
		for _, pad := range node.Inputs {
			if l.isLibav(pad.Filter) && !cuts[pad.Filter] && (switches || l.dependsOnTime(pad)) {
				cuts[pad.Filter], l.cutForChange[pad.Filter] = true, !switches // which keeps the formats of one run
			}
		}
	}
}

// switchesLive reports whether a node is a streamselect with an input that may stall. It then gets a step of its own,
// for which libavfilter only settles the formats and checks the options.
func (l *layout) switchesLive(index int) bool {
	node := l.graph.Nodes[index]
	mayStall := func(pad lavfi.Pad) bool { return len(l.stallingInputs(pad)) > 0 }
	return node.Has(lavfi.Switches) && !l.wholeRuns && slices.ContainsFunc(node.Inputs, mayStall) &&
		all(node.Inputs, func(pad lavfi.Pad) bool { return l.motionAt(pad) == Moving })
}

// pairsLive reports whether one of libavfilter's filters pairs the pictures of a live input with those of another.
func (l *layout) pairsLive(index int) bool {
	node := l.graph.Nodes[index]
	if !l.isLibav(index) || len(node.Inputs) < 2 || !l.isVideo(node.Inputs[0]) || !node.PairsByTime() {
		return false
	}
	main := l.stallingInputs(node.Inputs[0])
	isLive := func(input int) bool { return l.inputs[input].Live }
	isOther := func(input int) bool { return isLive(input) && !slices.Contains(main, input) }
	return slices.ContainsFunc(main, isLive) &&
		slices.ContainsFunc(node.Inputs, func(pad lavfi.Pad) bool { return slices.ContainsFunc(l.stallingInputs(pad), isOther) })
}

// dependsOnTime reports whether a stream's filters, back to the start of their run, may hold, drop or make frames.
func (l *layout) dependsOnTime(pad lavfi.Pad) bool {
	for ; l.isLibav(pad.Filter); pad = l.graph.Nodes[pad.Filter].Inputs[0] {
		if node := l.graph.Nodes[pad.Filter]; !node.Has(lavfi.TimeInvariant) || len(node.Inputs) == 0 {
			return true
		}
	}
	return false
}

// stallingInputs lists the moving inputs that a stream comes of and that may stall. The graph has no feedback.
func (l *layout) stallingInputs(pad lavfi.Pad) (inputs []int) {
	if pad.Filter == lavfi.FromInput {
		if input := l.inputs[pad.Index]; input.MayStall && input.Motion == Moving {
			return []int{pad.Index}
		}
		return nil
	}
	for _, from := range l.graph.Nodes[pad.Filter].Inputs {
		inputs = append(inputs, l.stalling.of(from, l.stallingInputs)...)
	}
	slices.Sort(inputs)
	return slices.Compact(inputs)
}
