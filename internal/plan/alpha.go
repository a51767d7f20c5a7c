package plan

import (
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// needsAlpha reports whether anything further on may use the alpha of a stream.
func (p *planner) needsAlpha(pad lavfi.Pad) bool {
	needs, known := p.wantsAlpha[pad]
	if !known {
		needs = p.consumerNeedsAlpha(pad)
		p.wantsAlpha[pad] = needs
	}
	return needs
}

func (p *planner) consumerNeedsAlpha(pad lavfi.Pad) bool {
	to := p.consumers[pad]
	if to.node == toOutput {
		pixels := p.acceptedAt(pad).Pixels
		return len(pixels) == 0 || slices.ContainsFunc(pixels, frame.PixelFormat.HasAlpha)
	}
	node := p.graph.Nodes[to.node]
	if pixel, isFormat := namedPixel(node); isFormat && !pixel.HasAlpha() {
		return false
	}
	if node.Native != nil {
		if use := node.Native.Traits().Inputs[to.index].Alpha; use != filter.AlphaPassed {
			return use == filter.AlphaApplied
		}
	} else if !node.IsSteady() || node.Name == "colorchannelmixer" {
		return true
	}
	for i := range node.OutputMedia {
		if p.needsAlpha(lavfi.Pad{Filter: to.node, Index: i}) {
			return true
		}
	}
	return false
}

var libavKeyers = []string{"chromakey", "colorkey", "lumakey", "hsvkey", "backgroundkey", "alphamerge"}

// warnOfLostAlpha follows the main stream back from an output with no alpha, to where it had some.
func (p *planner) warnOfLostAlpha(pad lavfi.Pad, output string, pixel frame.PixelFormat) {
	warning := func(origin string) string {
		return fmt.Sprintf("the alpha of %s is discarded, because %s is %s; to keep it, overlay the picture on a background, "+
			"or write a format with alpha, such as -c:v prores_ks -pix_fmt yuva444p10le out.mov", origin, output, pixel)
	}
	untouched := true // by any filter that the user would expect to use or drop the input's alpha
	for pad.Filter != lavfi.FromInput {
		node := p.graph.Nodes[pad.Filter]
		if p.makesAlpha[pad.Filter] || node.Native == nil && slices.Contains(libavKeyers, node.Name) {
			p.Warnings = append(p.Warnings, warning(node.Name))
			return
		}
		if len(node.Inputs) == 0 || slices.Contains([]string{"alphaextract", "extractplanes", "premultiply"}, node.Name) {
			return
		}
		untouched = untouched && len(node.Inputs) == 1 && !p.namesPixel(pad)
		pad = node.Inputs[0]
	}
	if input := p.Inputs[pad.Index]; untouched && input.Out[0].Format.Pixel.HasAlpha() {
		input.IfTransparent = warning(input.Name)
	}
}
