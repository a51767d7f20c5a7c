package plan

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
)

// Each field of interlaced 4:2:0 has chroma rows of its own. Our resampler keeps them apart. Our conversion from RGB
// does not, and libswscale does only at some heights, so those leave the resampling to it.

// viaResampler returns the two targets between which a conversion of interlaced pictures is to resample, if it needs them.
func viaResampler(from Stream, to target) (before, after target, needed bool) {
	a, b := from.Software, to.pixel
	blends := canConvert(from, to) || !lavfi.ConvertsByField(a, b, from.Format.Height)
	if !lavfi.ResamplesRows(a, b) || canConvertYUV(from, to) || !blends {
		return before, after, false
	}
	const deepestResampled = 12
	depth, alpha := min(max(a.Depth(), b.Depth()), deepestResampled), a.HasAlpha() && b.HasAlpha()
	before.pixel, after.pixel = planar(yuvLike(a), depth, alpha), planar(yuvLike(b), depth, alpha)
	if lavfi.IsYUV(b) {
		before.matrix, before.colorRange = to.colors(from)
	}
	return before, after, ops.CanScale(before.pixel, after.pixel)
}

func yuvLike(pixel frame.PixelFormat) frame.PixelFormat {
	if pixel.IsRGB() {
		return frame.YUV444P
	}
	return pixel
}

// liftFieldConversions takes out of a run those in which libswscale would blend the chroma of fields.
func (p *planner) liftFieldConversions(group []int) {
	for _, index := range group {
		node := p.graph.Nodes[index]
		for i, pad := range node.Inputs {
			sent, pixel := p.arrivals[pad].Sent, p.arrivals[pad].Received
			if given, _ := p.streamAt(lavfi.Pad{Filter: index}); node.Name == "scale" && given.Format.Height == sent.Format.Height {
				pixel = given.Format.Pixel
			}
			_, isLifted := p.lifted[pad.Filter] // and so planning ends
			if !p.isVideo(pad) || isLifted || p.wholeRuns && p.isLibav(pad.Filter) || !p.isInterlaced(pad) {
				continue
			}
			l, from := lift{consumer{index, i}, target{pixel: pixel}}, sent.Format.Pixel
			if lavfi.ResamplesRows(from, pixel) && !lavfi.ConvertsByField(from, pixel, sent.Format.Height) &&
				!slices.ContainsFunc(p.lifts, func(other lift) bool { return other.at == l.at }) {
				p.lifts = append(p.lifts, l)
			}
		}
	}
}

// isInterlaced reports whether a stream is known to be, with the deinterlacers that the graph has so far.
func (p *planner) isInterlaced(pad lavfi.Pad) bool { return p.knownScan(pad) >= flagged }

func (p *planner) knownScan(pad lavfi.Pad) scan {
	return p.knownScans.of(pad, func(lavfi.Pad) scan { return p.scanFrom(p.graph, pad, p.knownScan) })
}
