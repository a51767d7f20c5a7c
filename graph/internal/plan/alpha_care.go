package plan

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/internal/ops/conversion"
)

// Before a graph is planned, it is given what keeps alpha right wherever something further on uses it: filters that
// average pixels weigh colours by it, and it is led past those that have no format for it. That has to come first, since
// libavfilter would drop alpha as early as it can.

// alphaCare walks the graph as it was written, and changes a copy.
type alphaCare struct {
	*planner
	bypasses
	// pixels holds the format that each stream would have if no filter further on had a say.
	pixels map[lavfi.Pad]frame.PixelFormat
}

// surveyorOf returns a planner that can answer questions about a graph, and has planned none of it.
func surveyorOf(written *wiring.Graph, request Request) *planner {
	return &planner{layout: &layout{graph: written, inputs: request.Inputs, consumers: consumersOf(written)}, request: request}
}

func careForAlpha(written *wiring.Graph, request Request) (*wiring.Graph, error) {
	order, err := written.Order()
	if err != nil {
		return nil, err
	}
	c := alphaCare{
		planner:  surveyorOf(written, request),
		bypasses: newBypasses(written), pixels: map[lavfi.Pad]frame.PixelFormat{},
	}
	for _, index := range order {
		for _, pad := range written.OutputsOf(index) {
			if c.useOfAlpha(pad) != alphaUnused {
				c.pixels[pad] = c.visit(pad)
			}
		}
	}
	return c.finish(), nil
}

func (c *alphaCare) pixelOf(pad lavfi.Pad) frame.PixelFormat {
	pixel, known := c.pixels[pad]
	if !known {
		pixel, _ = c.pixelSetAt(pad)
	}
	return cmp.Or(pixel, frame.YUV420P)
}

// visit sees to the filter that gives a stream, and returns the stream's format.
func (c *alphaCare) visit(pad lavfi.Pad) frame.PixelFormat {
	node := c.graph.Nodes[pad.Filter]
	if pixel, known := c.pixelSetAt(pad); known || len(node.Inputs) == 0 {
		return pixel
	}
	pixel := c.pixelOf(mainInput(node, pad.Index))
	if mixesAlpha(node) {
		return c.mixedPixel(node, pixel)
	}
	switch _, canWeigh := node.Native.(conversion.Weighing); {
	case node.Joined || node.Alpha == wiring.HelpsAlpha: // an earlier plan has seen to it
		return pixel
	case node.Scales() && (canWeigh || node.Native == nil):
		return c.visitScaler(pad, pixel)
	case canWeigh:
		return c.visitAverager(pad, pixel)
	case node.Native != nil && node.Has(lavfi.MakesAlpha):
		return planar(closest(node.Traits.Inputs[0].Pixels, pixel, true), pixel.Depth(), true)
	case node.Native != nil || node.Has(lavfi.IgnoresPixels) || !pixel.HasAlpha() && !node.Has(lavfi.MakesAlpha):
		return pixel
	}
	return c.visitLibav(pad, pixel)
}

// visitLibav sees to a filter of libavfilter's that works on pictures with alpha.
func (c *alphaCare) visitLibav(pad lavfi.Pad, pixel frame.PixelFormat) frame.PixelFormat {
	node := c.graph.Nodes[pad.Filter]
	inputs := make([]frame.PixelFormat, len(node.Inputs))
	for i, input := range node.Inputs {
		if c.isVideo(input) {
			inputs[i] = withoutPalette(c.pixelOf(input))
		}
	}
	given := cmp.Or(node.PixelFor(inputs, pad.Index), pixel)
	if given.HasAlpha() && c.needsPremultiplying(pad, pixel) {
		return c.premultiplyAround(pad, given)
	}
	if given.HasAlpha() || !pixel.HasAlpha() || node.Has(lavfi.ConsumesAlpha) {
		return given
	}
	if !c.leadAlphaPast(pad.Filter, planarWithAlpha(pixel)) {
		c.changed.Nodes[pad.Filter].Alpha = wiring.LosesAlpha
		return given
	}
	return planarWithAlpha(pixel)
}

// mixedPixel returns the format of the first input with alpha, which the survey of colours gives to all, or else main.
func (c *alphaCare) mixedPixel(node wiring.Node, main frame.PixelFormat) frame.PixelFormat {
	for _, input := range node.Inputs[:node.MixedInputs()] {
		if c.isVideo(input) && c.pixelOf(input).HasAlpha() {
			return c.pixelOf(input)
		}
	}
	return main
}

// withoutPalette stands in for pal8, in which libavfilter sees no alpha as it chooses a format.
func withoutPalette(pixel frame.PixelFormat) frame.PixelFormat {
	if lavfi.IsIndexed(pixel) && pixel.HasAlpha() {
		return frame.BGRA
	}
	return pixel
}

func planarWithAlpha(pixel frame.PixelFormat) frame.PixelFormat {
	if isGray(pixel) { // which YUV would squeeze into limited range
		return planar(frame.RGBA, pixel.Depth(), true)
	}
	return planar(pixel, pixel.Depth(), true)
}

// visitScaler prefers the native filter, which is faster and leaves hidden colours as they are.
func (c *alphaCare) visitScaler(pad lavfi.Pad, pixel frame.PixelFormat) frame.PixelFormat {
	node := &c.changed.Nodes[pad.Filter]
	if !c.weighsAlpha(pad) || pad.Index > 0 {
		return pixel
	}
	if native, canWeigh := node.Native.(conversion.Weighing); canWeigh {
		node.Native = native.WeighingAlpha()
		if !pixel.HasAlpha() {
			return pixel
		}
		taken := closest(node.Traits.Inputs[0].Pixels, pixel, true)
		if !node.HasFallback || c.graph.ScalerFlags == "" && (ops.CanReshape(pixel) || pixel.Depth() <= 8) && supports(*node, taken) {
			node.Alpha = wiring.WeighsAlpha
			return taken
		}
		node.FallBack(cmp.Or(c.whyScalerFlags(), cannot(*node, pixel)))
	}
	if !c.needsPremultiplying(pad, pixel) {
		return pixel
	}
	return c.premultiplyAround(pad, withoutPalette(pixel))
}

// visitAverager has a native filter weigh colours wherever libavfilter's of that name would get them premultiplied.
// That one still runs for a format that the native one lacks.
func (c *alphaCare) visitAverager(pad lavfi.Pad, pixel frame.PixelFormat) frame.PixelFormat {
	node := &c.changed.Nodes[pad.Filter]
	if !c.weighsAlpha(pad) || !node.AveragesPixels(c.graph.ScalerFlags) {
		return pixel
	}
	node.Native = node.Native.(conversion.Weighing).WeighingAlpha()
	if !pixel.HasAlpha() {
		return pixel
	}
	taken := closest(node.Traits.Inputs[0].Pixels, pixel, true)
	if node.HasFallback && (taken != pixel || !supports(*node, pixel)) {
		node.FallBack(cannot(*node, pixel))
		return c.visitLibav(pad, pixel)
	}
	node.Alpha = wiring.WeighsAlpha
	return taken
}

func supports(node wiring.Node, pixel frame.PixelFormat) bool {
	_, err := outputFor(node, pixel)
	return !errors.Is(err, errors.ErrUnsupported)
}

// withAllChroma narrows the input of a scale to the formats that are not subsampled.
func withAllChroma(pads []filter.Pad) []filter.Pad {
	pad := pads[0]
	pad.Pixels = slices.DeleteFunc(slices.Clone(pad.Pixels), func(pixel frame.PixelFormat) bool { return hasMoreChroma(frame.YUV444P, pixel) })
	return []filter.Pad{pad}
}
