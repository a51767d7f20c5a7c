package plan

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// This file is for the native filters whose inputs are equals, as those of a stack are.

// sharedPixel returns the format to which a filter with SharedPixels has its inputs brought. A still picture beside
// video has no say in its depth.
func (p *planner) sharedPixel(pads []lavfi.Pad) frame.PixelFormat {
	main := p.edges[pads[0]].Software
	if all(pads, func(pad lavfi.Pad) bool { return p.edges[pad].Software == main }) {
		return main
	}
	moves := slices.ContainsFunc(pads, func(pad lavfi.Pad) bool { return p.edges[pad].Motion == Moving })
	depth, alpha := 8, false
	for _, pad := range pads {
		edge := p.edges[pad]
		if edge.Motion == Moving || !moves {
			depth = max(depth, edge.Software.Depth())
		}
		alpha = alpha || edge.Software.HasAlpha() && p.useOfAlpha(pad) != alphaUnused
	}
	return planar(main, depth, alpha)
}

// feedAlike brings all inputs to one pixel format. They stay in NVDEC's layout of it only if all can.
func (p *planner) feedAlike(node wiring.Node, in []*Edge, shared sharedColor) {
	pixel := p.sharedPixel(node.Inputs)
	pad := filter.Pad{Pixels: []frame.PixelFormat{pixel}}
	if layout := in[0].Format.Pixel; slices.Contains(node.Traits.Inputs[0].Pixels, layout) &&
		all(in, func(edge *Edge) bool { return edge.Software == pixel && edge.Format.Pixel == layout }) {
		pad.Pixels = append(pad.Pixels, layout)
	}
	for i, edge := range in {
		in[i] = p.feed(edge, pad, pixel.HasAlpha(), shared, node.Name)
	}
	if !all(in, func(edge *Edge) bool { return edge.Format.Pixel == in[0].Format.Pixel }) {
		for i, edge := range in {
			in[i] = p.asSoftware(edge)
		}
	}
}

// merges reports whether each timestamp of any moving input makes a frame. A live input that follows another is not
// waited for, so the driver then sets the pace alone.
func (s *Step) merges() bool {
	others := slices.DeleteFunc(slices.Clone(s.In), func(edge *Edge) bool { return edge.Motion != Moving || edge == s.In[s.Driver] })
	return s.Traits.FollowsAll && len(others) > 0 && !(s.In[s.Driver].Live && slices.ContainsFunc(others, func(edge *Edge) bool { return edge.Live }))
}

// mergeTimes gives the output of a step that Merges the time base and the rate that FFmpeg's has: a tick divides those
// of all moving inputs, and the rate is unknown unless they agree on it.
func (s *Step) mergeTimes(out *Stream) {
	const finest = 1_000_000
	timeBase := &out.Format.TimeBase
	for _, edge := range s.In {
		if edge.Motion != Moving {
			continue
		}
		if edge.FrameRate.Float() != out.FrameRate.Float() {
			out.FrameRate = frame.Rational{}
		}
		if other := edge.Format.TimeBase; other != *timeBase {
			den := timeBase.Den / gcd(timeBase.Den, other.Den) * other.Den
			if *timeBase = (frame.Rational{Num: gcd(timeBase.Num, other.Num), Den: den}); den >= finest/2 {
				*timeBase = frame.Rational{Num: 1, Den: finest}
			}
		}
	}
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
