package plan

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
)

// A conversion that subsamples chroma averages pixels too, and only our kernels weigh those by alpha.

// markWeighing tells the conversions of some streams that are about to be used.
func (p *planner) markWeighing(pads ...lavfi.Pad) {
	for _, pad := range pads {
		if edge := p.edges[pad]; edge != nil {
			edge.weighsAlpha = edge.Software.HasAlpha() && p.weighsAlpha(pad)
		}
	}
}

// beforeSubsampling returns the format in which a stream with alpha is best handed to our kernels, if it is to lose
// chroma. libswscale would mix in the chroma of transparent pixels.
func beforeSubsampling(from, to frame.PixelFormat) (full frame.PixelFormat, subsamples bool) {
	full = planar(frame.YUV444P, to.Depth(), true)
	return full, from.HasAlpha() && to.HasAlpha() && hasMoreChroma(from, to) && ops.CanScale(full, to)
}

// liftSubsamplings takes such conversions out of a run.
func (p *planner) liftSubsamplings(group []int) {
	for _, index := range group {
		node := p.graph.Nodes[index]
		for i, pad := range node.Inputs {
			arrival, isForced := p.arrivals[pad], node.Forced
			if node.Alpha == wiring.HelpsAlpha && node.Name == "scale" && !node.Joined {
				given, _ := p.streamAt(lavfi.Pad{Filter: index})
				arrival.Received, isForced = given.Format.Pixel, false // it is there only to convert
			}
			_, subsamples := beforeSubsampling(arrival.Sent.Format.Pixel, arrival.Received)
			l := lift{consumer{index, i}, target{pixel: arrival.Received}}
			mustStay := p.isLibav(pad.Filter) && (p.wholeRuns || p.mayResize(pad) && p.willBeRead(pad))
			if subsamples && !isForced && !mustStay && p.weighsAlpha(pad) &&
				!slices.ContainsFunc(p.lifts, func(other lift) bool { return other.at == l.at }) {
				p.lifts = append(p.lifts, l)
			}
		}
	}
}
