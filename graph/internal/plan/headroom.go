package plan

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// What keeps its first format has no room for colour, alpha or channels that only later frames have. Where those
// may well come, the first frames are given that room.

// withHeadroom returns a graph in which inputs of separate pictures have that room. It comes before the care for alpha,
// which must see the format that later pictures will be given.
func withHeadroom(written *wiring.Graph, request Request) *wiring.Graph {
	p, graph := surveyorOf(written, request), withOwnNodes(written)
	for i, stream := range request.Inputs {
		pad := lavfi.Pad{Filter: lavfi.FromInput, Index: i}
		if !stream.Sequence || stream.Motion != Moving || !p.comesTo(pad, p.keepsOneFormat) {
			continue
		}
		if first, _ := p.pixelSetAt(pad); p.roomFor(pad, first) != first {
			room := recoloring{pixel: p.roomFor(pad, first), reason: "later pictures may have colour or alpha"}
			p.consumers[pad].insert(graph, room.node(func(frame.PixelFormat) bool { return true }))
		}
	}
	return graph
}

// roomFor returns a format that holds the first picture of a stream, and all that its consumers can use of later ones.
func (p *planner) roomFor(pad lavfi.Pad, first frame.PixelFormat) frame.PixelFormat {
	gainsColor := isGray(first) && first.Depth() <= 8 && p.comesTo(pad, p.takesColor)
	gainsAlpha := !first.HasAlpha() && p.comesTo(pad, p.insistsOnAlpha)
	switch {
	case !gainsColor && !gainsAlpha:
		return first
	case !gainsAlpha && !first.HasAlpha():
		return "rgb24"
	case first.Depth() <= 8 && !lavfi.IsYUV(first):
		return frame.RGBA
	case first.Depth() > 16:
		return "gbrapf32le"
	default:
		return planarWithAlpha(first)
	}
}

// comesTo reports whether a stream goes to a consumer that found looks for, as a picture and in a format that no
// filter has named.
func (p *planner) comesTo(pad lavfi.Pad, found func(lavfi.Pad) bool) bool {
	seen := map[lavfi.Pad]bool{}
	for queue := []lavfi.Pad{pad}; len(queue) > 0; queue = queue[1:] {
		to := p.consumers[queue[0]]
		if seen[queue[0]] || !p.isVideo(queue[0]) || to.node != toOutput && p.takesAsMask(to) {
			continue
		}
		if seen[queue[0]] = true; found(queue[0]) {
			return true
		}
		if to.node != toOutput && !p.graph.Nodes[to.node].Has(lavfi.ChoosesFormat) {
			queue = append(queue, p.graph.OutputsOf(to.node)...)
		}
	}
	return false
}

func (p *planner) takesAsMask(to consumer) bool {
	node := p.graph.Nodes[to.node]
	return node.Has(lavfi.ConsumesAlpha) || to.index >= max(1, mixedInputs(node))
}

// keepsOneFormat reports whether the consumer of a stream does. An output counts if grey would sway its format.
func (p *planner) keepsOneFormat(pad lavfi.Pad) bool {
	to := p.consumers[pad]
	if to.node != toOutput {
		node := p.graph.Nodes[to.node]
		return reactionOf(node) == keeps || len(node.Inputs) > 1
	}
	sink := p.request.Outputs[to.index]
	chosenFor := func(pixel frame.PixelFormat) frame.PixelFormat {
		return p.pixelFor(&Edge{Stream: withPixel(Stream{}, pixel)}, pad, sink)
	}
	return !sink.AnySize && chosenFor("gray") != chosenFor("rgb24")
}

// namedAt returns the formats that the consumer of a stream takes, if it is an output or a format filter.
func (p *planner) namedAt(pad lavfi.Pad) (pixels []frame.PixelFormat, names bool) {
	to := p.consumers[pad].node
	if to == toOutput {
		return p.acceptedAt(pad).Pixels, true
	}
	pixels = p.graph.Nodes[to].ListedPixels()
	return pixels, pixels != nil
}

func (p *planner) takesColor(pad lavfi.Pad) bool {
	pixels, names := p.namedAt(pad)
	return names && (pixels == nil || !all(pixels, isGray))
}

func (p *planner) insistsOnAlpha(pad lavfi.Pad) bool {
	if pixels, names := p.namedAt(pad); names {
		return pixels != nil && all(pixels, frame.PixelFormat.HasAlpha)
	}
	to := p.consumers[pad]
	node := p.graph.Nodes[to.node]
	return node.Native != nil && node.Traits.Inputs[to.index].Alpha == filter.AlphaApplied || node.IsTop(to.index)
}

// upmixEarly moves the upmix that an output asks for before filters that keep one format, where that gives the same
// sound. They then have room for a stream that gains channels.
func upmixEarly(graph *wiring.Graph, request Request) {
	for i, sink := range request.Outputs {
		if graph.Outputs[i].Media != frame.Audio || len(sink.Channels) != 1 {
			continue
		}
		first, pad := -1, graph.Outputs[i].From
		for ; pad.Filter != lavfi.FromInput && graph.Nodes[pad.Filter].Has(lavfi.ChannelNeutral); pad = graph.Nodes[pad.Filter].Inputs[0] {
			if reactionOf(graph.Nodes[pad.Filter]) == keeps {
				first = pad.Filter
			}
		}
		layout := string(sink.Channels[0])
		if first < 0 || pad.Filter != lavfi.FromInput || av.ChannelCount(string(request.Inputs[pad.Index].Format.Channels)) >= av.ChannelCount(layout) {
			continue
		}
		upmix := wiring.Node{Filter: lavfi.Use("aformat", "channel_layouts", layout)}
		graph.Nodes[consumer{first, 0}.insert(graph, upmix)].OutputMedia = slices.Clone(graph.Nodes[first].OutputMedia)
	}
}
