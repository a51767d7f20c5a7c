package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// This file says when libavfilter's filter of the same name runs in place of a native one. See filter.Fallback.

// mayFallBack reports whether libavfilter's filter would do as well as the native one.
func (l *layout) mayFallBack(index int) bool {
	node := l.graph.Nodes[index]
	return node.HasFallback && node.Alpha != wiring.WeighsAlpha && !l.keepsDepth(index)
}

func (l *layout) whyScalerFlags() string {
	if l.graph.ScalerFlags == "" {
		return ""
	}
	return "sws_flags is for libavfilter's scale"
}

func cannot(node wiring.Node, pixel frame.PixelFormat) string {
	return fmt.Sprintf("the native %s cannot do this to %s", node.Name, pixel)
}

// fallbackByShape gives the reason, if any, that the graph alone has for a fallback. The node's feeders have roles.
func (l *layout) fallbackByShape(index int) string {
	node := l.graph.Nodes[index]
	if !l.mayFallBack(index) {
		return ""
	}
	isScale := node.Name == "scale"
	isFed := node.Traits.Fallback == filter.FallbackAfterLibavfilter && l.isWorkedOn(node.Inputs[0])
	switch {
	case l.looping[index]:
		return "only libavfilter's filters can stand in the loop of feedback"
	case isScale && l.graph.ScalerFlags != "":
		return l.whyScalerFlags()
	case node.DrawsOnPatch() && l.wholeRuns:
		return node.Name + " stays in the run of feedback"
	case node.Filter.Has(lavfi.MovesRows) && l.hasFields:
		return "" // only the native one goes by each frame's flags
	// The others give the same bytes either way, and must not hide from a run which formats are wanted.
	case isFed && (!isScale || l.leadsTo(index, l.goesToLibav, &l.reachesLibav)):
		return node.Name + " stays in libavfilter's run, with its choice of formats"
	default:
		return ""
	}
}

// isInLoop reports whether a node is fed by the part of the picture that feedback sends round. Its feeders are known.
func (l *layout) isInLoop(node wiring.Node) bool {
	return !node.IsFeedback(1) && slices.ContainsFunc(node.Inputs, func(pad lavfi.Pad) bool {
		return pad.Filter != lavfi.FromInput && (l.looping[pad.Filter] || pad.Index == 1 && l.graph.Nodes[pad.Filter].IsFeedback(1))
	})
}

// leadsTo reports whether a stream from a node is one that found looks for. It looks through the
// filters that leave the choice of a format to their neighbours.
func (l *layout) leadsTo(index int, found func(lavfi.Pad) bool, answers *memo[int, bool]) bool {
	return answers.of(index, func(int) bool {
		return slices.ContainsFunc(l.graph.OutputsOf(index), func(pad lavfi.Pad) bool {
			if to := l.consumers[pad].node; to != toOutput && (l.graph.Nodes[to].HasFallback || l.graph.Nodes[to].Has(lavfi.FormatNeutral)) {
				return l.leadsTo(to, found, answers)
			}
			return found(pad)
		})
	})
}

// goesToLibav reports whether a stream goes to a filter that only libavfilter has.
func (l *layout) goesToLibav(pad lavfi.Pad) bool {
	to := l.consumers[pad].node
	return to != toOutput && l.graph.Nodes[to].Native == nil && (!isSimple(l.graph.Nodes[to]) || l.leadsTo(to, l.goesToLibav, &l.reachesLibav))
}

// fallbackByFormat gives the reason, if any, that the inputs of a node have for its fallback.
func (p *planner) fallbackByFormat(index int) string {
	node := p.graph.Nodes[index]
	if !p.mayFallBack(index) {
		return ""
	}
	if node.Filter.Has(lavfi.DrawsSubtitles) && !spaceOf(p.edges[node.Inputs[0]].Format).isStandard() {
		return "" // libavfilter's would take the colours for code values
	}
	inputs := make([]filter.Stream, len(node.Inputs))
	for i, pad := range node.Inputs {
		inputs[i] = withPixel(p.edges[pad].Stream, p.edges[pad].Software).Stream
		if taken := node.Traits.Inputs[i]; !taken.Converts && !slices.Contains(taken.Pixels, inputs[i].Format.Pixel) {
			return cannot(node, inputs[i].Format.Pixel)
		}
	}
	if node.Traits.SharedPixels {
		if pixel := p.sharedPixel(node.Inputs); !slices.Contains(node.Traits.Inputs[0].Pixels, pixel) {
			return cannot(node, pixel)
		}
	}
	if _, err := askOutput(node.Title(), node.Native, inputs); errors.Is(err, errors.ErrUnsupported) {
		return cannot(node, inputs[0].Format.Pixel)
	}
	if node.Name == "scale" && p.isWidened(index) {
		return "scaling and converting at once keeps more of the chroma"
	}
	return ""
}

// isWidened reports whether what a filter gives is then converted to a format with more chroma than its input has.
func (p *planner) isWidened(index int) bool {
	pixel := p.edges[p.graph.Nodes[index].Inputs[0]].Software
	widens := func(pad lavfi.Pad) bool { return hasMoreChroma(p.pixelAt(pad, pixel), pixel) }
	p.widened[pixel] = cmp.Or(p.widened[pixel], new(memo[int, bool]))
	return p.leadsTo(index, widens, p.widened[pixel])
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
	if node.Has(lavfi.TakesBGRA) {
		return frame.BGRA
	}
	return pixel
}

func hasMoreChroma(a, b frame.PixelFormat) bool {
	aX, aY := a.ChromaShift()
	bX, bY := b.ChromaShift()
	return (a.IsRGB() || lavfi.IsYUV(a)) && aX+aY < bX+bY
}
