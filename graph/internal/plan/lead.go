package plan

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// In "fps=1,hqdn3d" most frames need no download, and behind "fps=30,split" one branch may need none. So
// the filters that lead into a run become a run of their own, where that cannot change what comes out.

// cutLeads marks the filters behind which frames from the GPU are best downloaded.
func (l *layout) cutLeads(order []int, cuts []bool) {
	leads := l.findLeads(order)
	// isRead marks the nodes whose input has to be on the host, given the cuts further on.
	isRead := make([]bool, len(order))
	for _, index := range slices.Backward(order) {
		node := l.graph.Nodes[index]
		if !l.isLibav(index) {
			continue
		}
		read, unread := 0, 0
		for _, pad := range l.graph.OutputsOf(index) {
			if to := l.consumers[pad].node; to != toOutput && isRead[to] && l.isVideo(pad) {
				read++
			} else {
				unread++
			}
		}
		cuts[index] = cuts[index] || leads[index] && read > 0 && (unread > 0 || node.Has(lavfi.DropsFrames))
		isRead[index] = !node.Has(lavfi.IgnoresPixels) || read > 0 && !cuts[index]
	}
}

// findLeads marks the filters of libavfilter's that only pass frames from the GPU on, with no say in their format.
func (l *layout) findLeads(order []int) []bool {
	leads, onGPU := make([]bool, len(order)), make([]bool, len(order))
	// A run pairs live streams by its own inputs.
	if slices.ContainsFunc(l.inputs, func(input Stream) bool { return input.Live }) || l.graph.Uses(lavfi.ReadsDurations) {
		return leads
	}
	isOnGPU := func(pad lavfi.Pad) bool {
		if pad.Filter == lavfi.FromInput {
			return l.inputs[pad.Index].Format.Memory != frame.Host
		}
		return onGPU[pad.Filter]
	}
	for _, index := range order {
		node := l.graph.Nodes[index]
		onGPU[index] = slices.ContainsFunc(node.Inputs, isOnGPU) || node.Native != nil && l.placement == OnGPU
		if l.isLibav(index) {
			leads[index] = onGPU[index] && l.motions[index] == Moving && node.TakesAnyFormat() && l.precedesConsumers(index)
			onGPU[index] = leads[index]
		}
	}
	return leads
}

// precedesConsumers reports whether libavfilter comes to a node first, and so converts behind it and not before it.
func (l *layout) precedesConsumers(index int) bool {
	return !slices.ContainsFunc(l.consumerNodes(index), func(to int) bool { return l.isLibav(to) && to < index })
}
