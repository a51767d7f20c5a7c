package plan

import (
	"slices"

	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// Behind a scale whose size changes with time, a run goes on only through the filters that go by the size of each frame.
// It ends before any other, which is then opened again or gets fitted frames, as at any change of format.

// resizesForReader reports whether a node gives pictures of many sizes to a filter that is set up for one.
func (l *layout) resizesForReader(index int) bool {
	return !l.wholeRuns && !l.graph.Nodes[index].Joined && l.manySizes.of(index, l.givesManySizes) &&
		slices.ContainsFunc(l.graph.OutputsOf(index), l.needsOneSize)
}

func (l *layout) givesManySizes(index int) bool {
	if !l.isLibav(index) {
		return false
	}
	node := l.graph.Nodes[index]
	if node.ResizesWithTime() {
		return true
	}
	if node.Alpha != wiring.HelpsAlpha && !node.PassesSizes() {
		return false
	}
	for i, pad := range node.Inputs {
		if !node.IsTop(i) && l.isVideo(pad) && l.manySizes.of(pad.Filter, l.givesManySizes) {
			return true
		}
	}
	return false
}

// needsOneSize reports whether a stream goes to such a filter, or to the helpers that lead to one.
func (l *layout) needsOneSize(pad lavfi.Pad) bool {
	to := l.consumers[pad].node
	if !l.isVideo(pad) || !l.isLibav(to) {
		return false
	}
	node := l.graph.Nodes[to]
	if node.Alpha == wiring.HelpsAlpha {
		return node.Joined && l.needsOneSize(lavfi.Pad{Filter: to})
	}
	return !node.TakesAnySize()
}
