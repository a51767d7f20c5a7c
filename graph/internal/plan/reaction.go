package plan

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// reaction is what a filter or a step does when its stream changes format.
type reaction int

const (
	restarts  reaction = iota // it is opened again, and nothing is lost by that
	remembers                 // it is opened again, but only if the change gets as far as it
	carries                   // it reads no pixels, and so goes on with pictures of any format
	keeps                     // it mixes streams or would lose its state, so frames are fitted before it
)

func reactionOf(node wiring.Node) reaction {
	switch {
	case node.Alpha == wiring.HelpsAlpha && node.Name == "blend": // both of its inputs come from one stream
		return restarts
	case len(node.Inputs) > 1 && node.Has(lavfi.IgnoresPixels) && slices.Contains(node.OutputMedia, frame.Video):
		return carries
	case len(node.Inputs) != 1:
		return keeps
	case node.Native != nil && node.Traits.TimeInvariant, node.IsDeinterlacer():
		return restarts
	case node.HasFallback && node.Traits.Reopens && node.Filter.Has(lavfi.Restarts) && !node.Filter.Has(lavfi.Remembers):
		return restarts
	case node.Native != nil && node.Traits.Reopens, node.Has(lavfi.Restarts | lavfi.Remembers):
		return remembers
	case node.Has(lavfi.Restarts):
		return restarts
	case node.Has(lavfi.IgnoresPixels) && !node.Has(lavfi.SendsCommands) && !node.Has(lavfi.SetsFormat):
		return carries
	default:
		return keeps
	}
}

// reaction returns what all the step's filters can do together, at a change of one input.
func (s *Step) reaction(input int) reaction {
	if len(s.In) > 1 && s.joinsUnread(input) {
		return carries
	}
	if s.Kind == Output || s.Kind == Repeat || len(s.In) != 1 {
		return keeps
	}
	return s.partsReaction()
}

// partsReaction is for a change that comes to all inputs at once.
func (s *Step) partsReaction() reaction {
	most, onlyPasses := restarts, true
	for _, part := range s.Parts {
		own := reactionOf(part.Node)
		if part.CountsFramesIn(s.In[0].Format.TimeBase) {
			own = keeps
		} else if len(part.Inputs) > 1 && part.Filter.Has(lavfi.Restarts) {
			own = restarts
		}
		most, onlyPasses = max(most, own), onlyPasses && (own == carries || part.Has(lavfi.PassesThrough))
	}
	switch once := s.In[0].Once; {
	case once && (most > remembers || s.In[0].Motion.IsOneFrame() != s.Out[0].Motion.IsOneFrame()), most == carries && (!onlyPasses || !s.Passes(0)):
		return keeps
	case once:
		return restarts
	default:
		return most
	}
}

// joinsUnread reports whether a run of several inputs, such as concat, passes on the frames of one with all their tags.
func (s *Step) joinsUnread(input int) bool {
	return s.Passes(input) && s.Held == nil && !s.In[input].Once && all(s.Parts, func(part *Part) bool {
		return !part.Has(lavfi.IgnoresPixels|lavfi.SetsFormat) && !part.Has(lavfi.SendsCommands)
	})
}

// cutForChanges marks the filters behind which a run ends so that they can be opened again, while the next go on.
func (l *layout) cutForChanges(order []int, cuts []bool) {
	reactions := l.reactions(order)
	for _, index := range order {
		own, begins := reactions[index], l.beginsChanges(index)
		if !l.isLibav(index) || own == keeps && !begins || l.graph.Nodes[index].Joined {
			continue
		}
		l.cutForChange[index] = slices.ContainsFunc(l.consumerNodes(index), func(to int) bool {
			return l.isLibav(to) && (begins || reactions[to] != own && (own != remembers || reactions[to] != restarts))
		})
		cuts[index] = cuts[index] || l.cutForChange[index]
	}
}

// reactions gives keeps for the nodes that no change can reach.
func (l *layout) reactions(order []int) []reaction {
	reactions := make([]reaction, len(order))
	for _, index := range order {
		node := l.graph.Nodes[index]
		reactions[index] = reactionOf(node)
		if reactions[index] == keeps || node.Turns {
			continue
		}
		switch from := node.Inputs[0]; {
		case !l.mayChange(from, reactions) || l.wholeRuns && l.isLibav(index) || l.motions[index] == Following && !l.mayResize(from):
			reactions[index] = keeps
		case node.Has(lavfi.PassesThrough) && l.isLibav(from.Filter) && !l.resizesForReader(from.Filter):
			reactions[index] = reactions[from.Filter]
		}
	}
	for _, index := range slices.Backward(order) {
		if !l.mayFollowNext(index) {
			continue
		}
		consumers := l.consumerNodes(index)
		next := reactions[consumers[0]]
		isShared := all(consumers, func(to int) bool { return reactions[to] == next })
		if next == carries && !l.isVideo(lavfi.Pad{Filter: index}) { // only pictures are carried
			next = keeps
		}
		if isShared && next != carries {
			reactions[index] = max(reactions[index], next)
		}
	}
	return reactions
}

// mayFollowNext reports whether a filter may as well see frames as the next one does, and stay in its run. One that sets
// their format may not, nor one that decides which is the first, nor one before the top of overlay, which needs no fit.
func (l *layout) mayFollowNext(index int) bool {
	node, consumers := l.graph.Nodes[index], l.consumerNodes(index)
	if !l.isLibav(index) || node.Turns || len(consumers) == 0 || !all(consumers, l.isLibav) {
		return false
	}
	to := l.consumers[lavfi.Pad{Filter: index}]
	picksFrames := len(node.Inputs) > 1 || node.Has(lavfi.DropsFrames|lavfi.MayEndStream)
	return !node.Has(lavfi.SetsFormat) && !picksFrames && !l.graph.Nodes[to.node].IsTop(to.index)
}

// mayChange reports whether a stream may change its format, given the reactions of the nodes before it.
func (l *layout) mayChange(pad lavfi.Pad, reactions []reaction) bool {
	switch {
	case pad.Filter == lavfi.FromInput:
		return l.inputs[pad.Index].Motion == Moving || l.inputs[pad.Index].Live
	case l.graph.Nodes[pad.Filter].Turns:
		return l.mayChange(l.graph.Nodes[pad.Filter].Inputs[0], reactions)
	case !l.isVideo(pad):
		return reactions[pad.Filter] < carries
	default:
		return reactions[pad.Filter] != keeps || l.beginsChanges(pad.Filter)
	}
}

// beginsChanges reports whether a node ends its run with pictures that may change, whatever the graph's inputs do.
func (l *layout) beginsChanges(index int) bool {
	return l.playsVideo(index) || l.resizesForReader(index)
}

// playsVideo reports whether a node plays a file's pictures in a run of its own, which makes them like an input's.
func (l *layout) playsVideo(index int) bool {
	node := l.graph.Nodes[index]
	return node.Has(lavfi.PlaysFile) && slices.Contains(node.OutputMedia, frame.Video) && !l.wholeRuns
}

// acceptedFromRun is acceptedAt, but where a run is cut for changes of format, it is what one run would have chosen.
func (p *planner) acceptedFromRun(pad lavfi.Pad) lavfi.Accept {
	to := p.consumers[pad]
	if !p.isLibav(to.node) || !p.cutForChange[pad.Filter] {
		return p.acceptedAt(pad)
	}
	if !p.isVideo(pad) {
		if sounds := p.formatProbe.pixelsOf([]int{pad.Filter})[to.node].Sounds; sounds != nil {
			return sounds[to.index]
		}
		return lavfi.Accept{}
	}
	accept := p.colorsWanted(pad)
	if accept.Pixels = nil; p.isWorkedOn(pad) {
		if pixels := p.formatProbe.pixelsOf([]int{pad.Filter})[to.node].Inputs; pixels != nil {
			accept.Pixels = pixels[to.index : to.index+1]
		}
	}
	return accept
}

// colorsWanted follows a stream through libavfilter's filters, to an output or to YUV that it is mixed with.
func (p *planner) colorsWanted(pad lavfi.Pad) lavfi.Accept {
	to := p.consumers[pad].node
	if !p.isLibav(to) {
		return p.acceptedAt(pad)
	}
	node := p.graph.Nodes[to]
	for _, other := range node.Inputs {
		for other != pad && p.edges[other] == nil && len(p.graph.Nodes[other.Filter].Inputs) > 0 {
			other = p.graph.Nodes[other.Filter].Inputs[0]
		}
		if edge := p.edges[other]; other != pad && edge != nil && edge.Matrix != "" {
			return lavfi.Accept{Matrix: edge.Matrix, Range: rangeOf(edge.Format)}
		}
	}
	if len(node.OutputMedia) == 0 || node.IsFeedback(1) {
		return lavfi.Accept{}
	}
	return p.colorsWanted(lavfi.Pad{Filter: to})
}
