package plan

import (
	"cmp"
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/geometry"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// A geometry filter has a twin in libavfilter that can always run in its place. This file says when it does.

// twinByShape gives the reason, if any, that the graph alone has for a twin. The node's feeders have roles.
func (l *layout) twinByShape(index int) string {
	node := l.graph.Nodes[index]
	if !node.HasTwin {
		return ""
	}
	isScale, isFed := node.Name == "scale", l.isWorkedOn(node.Inputs[0])
	switch {
	case isScale && l.graph.ScalerFlags != "":
		return "sws_flags is for libavfilter's scale"
	// The others give the same bytes either way, and must not hide from a run which formats are wanted.
	case isFed && (!isScale || l.leadsTo(index, l.goesToLibav, &l.reachesLibav)):
		return node.Name + " stays in libavfilter's run, with its choice of formats"
	default:
		return ""
	}
}

// leadsTo reports whether a stream from a node is one that found looks for. It looks through the
// filters that leave the choice of a format to their neighbours.
func (l *layout) leadsTo(index int, found func(lavfi.Pad) bool, answers *memo[int, bool]) bool {
	return answers.of(index, func(int) bool {
		for i := range l.graph.Nodes[index].OutputMedia {
			pad := lavfi.Pad{Filter: index, Index: i}
			to := l.consumers[pad].node
			looksThrough := to != toOutput && (l.graph.Nodes[to].HasTwin || l.graph.Nodes[to].IsIncidental())
			if looksThrough && l.leadsTo(to, found, answers) || !looksThrough && found(pad) {
				return true
			}
		}
		return false
	})
}

// goesToLibav reports whether a stream goes to a filter that only libavfilter has.
func (l *layout) goesToLibav(pad lavfi.Pad) bool {
	to := l.consumers[pad].node
	return to != toOutput && l.graph.Nodes[to].Native == nil && (!isSimple(l.graph.Nodes[to]) || l.leadsTo(to, l.goesToLibav, &l.reachesLibav))
}

// twinByFormat gives the reason, if any, that the input of a node has for its twin.
func (p *planner) twinByFormat(index int) string {
	node := p.graph.Nodes[index]
	if !node.HasTwin {
		return ""
	}
	edge := p.edges[node.Inputs[0]]
	input := edge.Stream.Stream
	input.Format.Pixel = edge.Software
	if !node.Native.(geometry.Filter).Takes(input) {
		return fmt.Sprintf("the native %s cannot do this to %s", node.Name, edge.Software)
	}
	widens := func(pad lavfi.Pad) bool { return hasMoreChroma(p.pixelAt(pad, edge.Software), edge.Software) }
	p.widened[edge.Software] = cmp.Or(p.widened[edge.Software], new(memo[int, bool]))
	if node.Name == "scale" && p.leadsTo(index, widens, p.widened[edge.Software]) {
		return "scaling and converting at once keeps more of the chroma"
	}
	return ""
}

// pixelAt returns what the consumer of a stream makes of a format, as far as that is known.
func (p *planner) pixelAt(pad lavfi.Pad, pixel frame.PixelFormat) frame.PixelFormat {
	to := p.consumers[pad].node
	if to == toOutput {
		if pixels := p.acceptedAt(pad).Pixels; !takes(pixels, pixel) {
			return closest(pixels, pixel, true)
		}
		return pixel
	}
	node := p.graph.Nodes[to]
	if named, isFormat := namedPixel(node); isFormat {
		return named
	}
	if node.Name == "palettegen" || node.Name == "paletteuse" {
		return frame.BGRA
	}
	return pixel
}

func hasMoreChroma(a, b frame.PixelFormat) bool {
	aX, aY := a.ChromaShift()
	bX, bY := b.ChromaShift()
	return (a.IsRGB() || lavfi.IsYUV(a)) && aX+aY < bX+bY
}
