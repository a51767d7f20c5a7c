package plan

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// alphaUse is what is known to become of a stream's alpha. Work that changes colours goes by this, whereas alpha
// is kept for whatever may need it.
type alphaUse int

const (
	alphaUnused alphaUse = iota
	alphaKept            // it leaves the graph
	alphaStraight
	alphaPremultiplied // the user says that the colours have been multiplied by it
)

func (p *planner) useOfAlpha(pad lavfi.Pad) alphaUse {
	return p.alphaUses.of(pad, p.consumersUseOfAlpha)
}

func (p *planner) consumersUseOfAlpha(pad lavfi.Pad) (use alphaUse) {
	to := p.consumers[pad]
	if !p.isVideo(pad) || !p.needsAlpha(pad) {
		return alphaUnused
	}
	if again := p.request.again; to.node == toOutput && again != nil {
		return again.plan.origin.useOfAlpha(again.Ends[to.index].pad)
	} else if to.node == toOutput {
		return alphaKept
	}
	node := p.graph.Nodes[to.node]
	if use, decides := useBy(node, to.index); decides {
		return use
	}
	for _, output := range p.graph.OutputsOf(to.node) {
		if !node.Has(lavfi.ParallelStreams) || output.Index == to.index {
			use = max(use, p.useOfAlpha(output))
		}
	}
	return use
}

// useBy returns what a filter makes of the alpha of an input, unless it passes that on.
func useBy(node wiring.Node, input int) (use alphaUse, decides bool) {
	listed := node.ListedPixels()
	switch {
	case node.Native != nil:
		pad := node.Traits.Inputs[input]
		if pad.Alpha == filter.AlphaApplied {
			return alphaStraight, true
		}
		return alphaUnused, !slices.ContainsFunc(pad.Pixels, frame.PixelFormat.HasAlpha)
	case node.IsFeedback(input), listed != nil && !slices.ContainsFunc(listed, frame.PixelFormat.HasAlpha):
		return alphaUnused, true
	case node.TakesPremultiplied(input):
		return alphaPremultiplied, true
	default:
		return alphaStraight, node.AppliesAlpha(input)
	}
}

// isPremultiplied reports whether a filter of the user's has multiplied the colours of a stream by its alpha.
func (p *planner) isPremultiplied(pad lavfi.Pad) bool {
	if again := p.request.again; pad.Filter == lavfi.FromInput {
		return again != nil && again.plan.origin.isPremultiplied(again.start)
	}
	node := p.graph.Nodes[pad.Filter]
	if len(node.Inputs) == 0 || !node.IsInserted() && (node.Name == "premultiply" || node.Name == "unpremultiply") {
		return node.Name == "premultiply"
	}
	return p.premultiplied.of(mainInput(node, pad.Index), p.isPremultiplied)
}

// mainInput returns the stream that an output of a filter continues.
func mainInput(node wiring.Node, output int) lavfi.Pad {
	if node.Has(lavfi.ParallelStreams) {
		return node.Inputs[output]
	}
	return node.Inputs[0]
}

const whyWeighed = "it weighs colours by their alpha"

// weighsAlpha reports whether the pixels of a stream are to count by their alpha wherever it is resampled.
func (p *planner) weighsAlpha(pad lavfi.Pad) bool {
	use := p.useOfAlpha(pad)
	return (use == alphaKept || use == alphaStraight) && !p.isPremultiplied(pad)
}
