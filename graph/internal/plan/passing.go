package plan

import (
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
)

// A run of libavfilter's filters works on the host, but the pictures of an input that none of them reads
// may pass through it in any memory. A run's Memory is theirs; all its other streams are on the host.

func (l *layout) isVideo(pad lavfi.Pad) bool { return l.graph.MediaOf(pad) == frame.Video }

// isWorkedOn reports whether all the pictures of a stream come from filters of libavfilter's that need them on the host.
func (l *layout) isWorkedOn(pad lavfi.Pad) bool {
	if !l.isLibav(pad.Filter) {
		return false
	}
	node := l.graph.Nodes[pad.Filter]
	if !node.Has(lavfi.IgnoresPixels) || node.Forced && node.Has(lavfi.ChoosesFormat) {
		return true
	}
	for i, input := range node.Inputs {
		if slices.Contains(node.VideoOutputs(i), pad.Index) && !l.workedOn.of(input, l.isWorkedOn) {
			return false
		}
	}
	return true
}

// willBeRead reports whether a stream comes to a filter of libavfilter's that needs its pixels, with no native step on the way.
func (l *layout) willBeRead(pad lavfi.Pad) bool {
	to := l.consumers[pad]
	if !l.isLibav(to.node) {
		return false
	}
	node := l.graph.Nodes[to.node]
	return !node.Has(lavfi.IgnoresPixels) || slices.ContainsFunc(node.VideoOutputs(to.index), func(output int) bool {
		return l.read.of(lavfi.Pad{Filter: to.node, Index: output}, l.willBeRead)
	})
}

// isOnlyRepacked reports whether a stream differs from that of software decoding in nothing but its layout.
func isOnlyRepacked(stream Stream) bool {
	actual, software := stream.Format.Pixel, stream.Software
	return ops.CanRepack(actual, software) && ops.CanRepack(software, actual) && !target{pixel: software}.recolors(stream)
}

// Passes reports whether the step is a run through which the pictures of an input go unread.
func (s *Step) Passes(input int) bool {
	return s.Kind == Libav && s.Run.Routes[input].Unread
}

// Carries reports whether the step is a run that gives unread pictures at an output.
func (s *Step) Carries(output int) bool {
	return s.Kind == Libav && len(s.Run.Origins[output].Inputs) > 0
}

// leavesOnHost reports whether an edge starts on the host, wherever its step is placed.
func (e *Edge) leavesOnHost() bool {
	return e.From.Kind == Libav && !e.From.Carries(slices.Index(e.From.Out, e))
}

// arrivesOnHost reports whether an edge ends on the host, wherever its step is placed.
func (e *Edge) arrivesOnHost() bool {
	return e.To.Kind == Libav && !e.To.Passes(slices.Index(e.To.In, e))
}

// sourcesOf counts the streams that make up an output of a run.
func sourcesOf(origin lavfi.Origin) int64 {
	if origin.Others {
		return int64(len(origin.Inputs)) + 1
	}
	return int64(len(origin.Inputs))
}

// transferCost is cost, put right for the runs at the ends of an edge.
func (e *Edge) transferCost() int64 {
	weight := cost(e)
	// The number of frames that a run drops or repeats is unknown, so that only settles ties.
	if output := slices.Index(e.From.Out, e); e.From.Carries(output) {
		before, after := e.From.In[e.From.Run.Origins[output].Inputs[0]].FrameRate.Float(), e.FrameRate.Float()
		if before > 0 && after > before {
			weight += weight / 100
		} else if slices.ContainsFunc(e.From.Parts, func(part *Part) bool { return part.Has(lavfi.DropsFrames) }) {
			weight -= weight / 100
		}
	}
	// An input of concat is only a part of the stream that goes on.
	shares := int64(1)
	if input := slices.Index(e.To.In, e); e.To.Passes(input) {
		for _, origin := range e.To.Run.Origins {
			if slices.Contains(origin.Inputs, input) {
				shares = max(shares, sourcesOf(origin))
			}
		}
	}
	return weight / shares
}

// uploadsWithin returns the cost of the pictures that a run on the GPU would give from the host.
func (s *Step) uploadsWithin() (total int64) {
	for output, edge := range s.Out {
		if s.Carries(output) && s.Run.Origins[output].Others {
			total += cost(edge) / sourcesOf(s.Run.Origins[output])
		}
	}
	return total
}

// carriedLayout returns the pixel format for an output of a run, which is NVDEC's if any input has that.
func carriedLayout(software frame.PixelFormat, origin lavfi.Origin, in []*Edge) frame.PixelFormat {
	for _, input := range origin.Inputs {
		if pixel := in[input].Format.Pixel; pixel != software {
			return pixel
		}
	}
	return software
}

// explainPassing gives the reasons of a run that is placed on the GPU.
func (s *Step) explainPassing() (reasons []string) {
	reasons = []string{"it reads no pixels, so the frames stay on the GPU"}
	if slices.ContainsFunc(s.In, func(e *Edge) bool { return e.Format.Media == frame.Video && e.arrivesOnHost() }) {
		reasons = nil
		for input := range s.In {
			if s.Passes(input) {
				reasons = append(reasons, fmt.Sprintf("it reads no pixels of its input %d, so those frames stay on the GPU", input+1))
			}
		}
	}
	if slices.ContainsFunc(s.Run.Origins, func(origin lavfi.Origin) bool { return origin.Others }) {
		reasons = append(reasons, "the pictures that it makes on the host are uploaded as they leave")
	}
	if slices.ContainsFunc(s.Run.Routes, func(route lavfi.Route) bool { return route.Kept }) {
		reasons = append(reasons, "the frames that it holds may take half of the GPU's free memory; the rest wait on the host")
	}
	return reasons
}
