package plan

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
)

// Each field of interlaced 4:2:0 has chroma rows of its own. Our resampler keeps them apart. Our conversion from RGB
// does not, and libswscale does only at some heights, so those leave the resampling to it.

// resampleFields gives interlaced pictures the subsampling of a target, if the direct way there would blend their chroma.
func (b *builder) resampleFields(edge *Edge, to target, reason string) *Edge {
	from := edge.Software
	blends := canConvert(edge.Stream, to) || !lavfi.ConvertsByField(from, to.pixel, edge.Format.Height)
	if !lavfi.ResamplesRows(from, to.pixel) || canConvertYUV(edge.Stream, to) || !blends {
		return edge
	}
	const deepestResampled = 12
	depth, alpha := min(max(from.Depth(), to.pixel.Depth()), deepestResampled), from.HasAlpha() && to.pixel.HasAlpha()
	yuvLike := func(pixel frame.PixelFormat) target {
		if pixel.IsRGB() {
			pixel = frame.YUV444P
		}
		return target{pixel: planar(pixel, depth, alpha)}
	}
	before, after := yuvLike(from), yuvLike(to.pixel)
	if !ops.CanScale(before.pixel, after.pixel) {
		return edge
	}
	if from.IsRGB() {
		before.matrix, before.colorRange = to.colors(edge.Stream)
	}
	return b.convertDirectly(b.convertDirectly(edge, before, reason), after, reason)
}

// recolorFields changes the matrix or the colour space of interlaced 4:2:0 in 4:2:2. Otherwise the new luma of every
// second row would depend on the chroma of the other field.
func (b *builder) recolorFields(edge *Edge, to target, reason string) *Edge {
	_, rows := edge.Software.ChromaShift()
	to.matrix, to.colorRange = to.colors(edge.Stream)
	if rows == 0 || !lavfi.IsYUV(to.pixel) || !to.changesColorSpace(edge.Stream) && lavfi.SameMatrix(to.matrix, edge.Matrix) {
		return edge
	}
	alpha := edge.Software.HasAlpha() && to.pixel.HasAlpha()
	edge = b.convert(edge, target{pixel: planar("yuv422p", edge.Software.Depth(), alpha)}, reason)
	to.pixel, to.forNVENC = planar("yuv422p", to.pixel.Depth(), alpha), false
	return b.convert(edge, to, reason)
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
