package plan

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops/conversion"
)

// FFmpeg's overlay and eq bring deep pictures down to 8 bits. Ours do not.

// mayBeDeep reports whether a stream was last known to have more than 8 bits, or has been mixed with such a video.
func (l *layout) mayBeDeep(pad lavfi.Pad) bool {
	return l.deep.of(pad, func(lavfi.Pad) bool {
		if pixel, known := l.pixelSetAt(pad); known {
			return isDeep(pixel)
		}
		return l.hasDeepInput(l.graph.Nodes[pad.Filter])
	})
}

// hasDeepInput counts a still picture only as the main input, so that a 16-bit logo does not deepen a video.
func (l *layout) hasDeepInput(node wiring.Node) bool {
	for i, pad := range node.Inputs {
		if !node.IsFeedback(i) && l.isVideo(pad) && (i == 0 || l.motionAt(pad) == Moving) && l.mayBeDeep(pad) {
			return true
		}
	}
	return false
}

// keepsDepth reports whether a node is native, and may get deep pictures that libavfilter's would not keep so.
func (l *layout) keepsDepth(index int) bool {
	node := l.graph.Nodes[index]
	return (deepens(node) || node.HasFallback && node.Filter.Has(lavfi.OnlyEightBits)) && l.hasDeepInput(node)
}

func deepens(node wiring.Node) bool {
	f, can := node.Native.(conversion.Deepening)
	return can && f.Deepens()
}

// settleAutoFormat leaves format=auto to libavfilter, which can also mix in RGB, unless depth or one of our
// own options is at stake.
func (l *layout) settleAutoFormat(index int) {
	node := &l.graph.Nodes[index]
	isOnlyOurs := func(setting lavfi.Argument) bool { return !node.HasOption(setting.Key) }
	if !deepens(*node) || !node.Sets("format") || l.hasDeepInput(*node) || slices.ContainsFunc(node.Settings, isOnlyOurs) {
		return
	}
	if equivalent, found := l.graph.FFmpegEquivalent(index); found {
		node.Arguments = equivalent.Arguments
		if node.Instance == "" {
			node.Instance = equivalent.Instance
		}
		node.FallBack("the native " + node.Name + " takes format=auto only for deep video")
	}
}

// padsFor returns the inputs of a native filter, for the streams that have come to it.
func padsFor(node wiring.Node, inputs []*Edge) []filter.Pad {
	isMoving := func(edge *Edge) bool { return edge.Motion == Moving }
	setsDepth := func(edge *Edge) bool { return isDeep(edge.Software) && (edge == inputs[0] || isMoving(edge)) }
	if !deepens(node) || !slices.ContainsFunc(inputs, setsDepth) {
		return node.Traits.Inputs
	}
	leader := inputs[max(0, slices.IndexFunc(inputs, isMoving))]
	return node.Native.(conversion.Deepening).PadsIn(deepFormatFor(leader.Software))
}

// deepFormatFor returns planar YUV of at least 10 bits that holds a format, and that also exists with alpha.
func deepFormatFor(pixel frame.PixelFormat) frame.PixelFormat {
	like := pixel
	if pixel.IsRGB() && isDeep(pixel) {
		like = frame.YUV444P
	} else if pixel.IsRGB() {
		like = frame.YUV420P
	}
	return planar(like, planar(like, max(pixel.Depth(), hdrDepth), true).Depth(), false)
}
