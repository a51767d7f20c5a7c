package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops/conversion"
	"github.com/gofilter/gofilter/internal/syntax"
)

// recoloring is a change of colours that the user did not write. It becomes a node of the graph, since it decides
// which filters share a run and what formats they choose. What it leaves unset stays as it is.
type recoloring struct {
	// Filter only makes the node a native one. The planner converts in its place.
	filter.Filter
	// from is what the stream is taken to be in, whatever its tags say.
	from, to colorSpace
	onlyTags bool
	// pixel is set, and nothing else, where the first picture is given room for later ones.
	pixel frame.PixelFormat
	// depth is the least to give, unless eightBits is set. RGB and grey become a format that is like this one.
	depth     int
	eightBits bool
	like      frame.PixelFormat
	addsAlpha bool
	// matrixTag and rangeTag go with matrix, and are unset if the frames are not to tell.
	matrix, matrixTag    frame.Matrix
	colorRange, rangeTag frame.Range

	// reason is empty if there is nothing to do.
	reason, note string
}

// node returns one that takes some pixel formats.
func (r recoloring) node(takes func(frame.PixelFormat) bool) wiring.Node {
	r.Filter = conversion.Filter{}
	traits := filter.Traits{Inputs: []filter.Pad{{Pixels: lavfi.PixelFormats(takes)}}, TimeInvariant: true}
	return wiring.Node{Filter: lavfi.Use("colorconv"), Native: r, Traits: traits}
}

// requirement is a recoloring that a graph lacks.
type requirement struct {
	at consumer
	recoloring
}

// colorWork is what a survey of its colours has found a graph to lack.
type colorWork struct {
	required []requirement
	// deepOverlays are libavfilter's overlays that need more bits.
	deepOverlays []int
	// fork comes first, since the rest then differs between its branches.
	fork *fork
}

func (w colorWork) isEmpty() bool {
	return w.required == nil && w.deepOverlays == nil && w.fork == nil
}

func (w colorWork) apply(graph *wiring.Graph) *wiring.Graph {
	if graph = withOwnNodes(graph); w.fork != nil {
		w.fork.apply(graph)
		return graph
	}
	for _, r := range w.required {
		// A scaler that makes HDR is not to lose the bits that it needs.
		feeder := r.at.feeder(graph).Filter
		makesHDR := r.depth > 0 && r.to == colorSpace{} && feeder != lavfi.FromInput && namesColorSpace(graph.Nodes[feeder])
		r.at.insert(graph, r.node(func(pixel frame.PixelFormat) bool { return !makesHDR || isDeep(pixel) }))
	}
	for _, index := range w.deepOverlays {
		node := &graph.Nodes[index]
		node.Arguments = append(slices.Clip(node.Arguments), lavfi.Argument{Key: "format", Value: "yuv420p10"})
	}
	return graph
}

func (p *planner) planRecoloring(index int, r recoloring) error {
	pad := lavfi.Pad{Filter: index}
	edge := p.edges[p.graph.Nodes[index].Inputs[0]]
	if r.note != "" && !slices.Contains(p.Notes, r.note) {
		p.Notes = append(p.Notes, r.note)
	}
	if r.onlyTags {
		p.edges[pad] = p.retag(edge, withSpace(edge.Stream, r.to), r.reason)
		return nil
	}
	edge = p.retag(edge, withSpace(edge.Stream, r.from), r.reason)
	to := target{pixel: cmp.Or(r.pixel, r.pixelFor(edge.Stream, p.needsAlpha(pad))), matrix: r.matrix, colorRange: r.colorRange}
	to.primaries, to.transfer = r.to.primaries, r.to.transfer
	if err := to.checkColorSpace(edge.Stream); err != nil {
		return &syntax.Error{Err: fmt.Errorf("%s, but %w", r.reason, err)}
	}
	edge = p.convert(edge, to, r.reason)
	if tagged := edge.Stream; r.matrix != "" && lavfi.IsYUV(edge.Software) {
		tagged.Matrix, tagged.Format.Matrix, tagged.Format.Range = r.matrix, r.matrixTag, r.rangeTag
		edge = p.retag(edge, tagged, r.reason)
	}
	p.edges[pad] = edge
	return nil
}

func (r recoloring) pixelFor(stream Stream, needsAlpha bool) frame.PixelFormat {
	pixel, depth := stream.Software, max(stream.Software.Depth(), r.depth)
	if r.eightBits {
		depth = 8
	}
	like := pixel
	switch touchesHDR := stream.Format.Transfer.IsHDR() || r.to.transfer.IsHDR(); {
	case lavfi.IsYUV(pixel) && depth == pixel.Depth() && !r.addsAlpha && cmp.Or(r.colorRange, frame.RangeFull) == frame.RangeFull && r.to == colorSpace{}:
		return pixel
	case lavfi.IsYUV(pixel):
	case r.like != "":
		like = r.like
	case touchesHDR && pixel.IsRGB(): // our kernels write YUV, and so that stays on the GPU
		like = frame.YUV444P
	}
	return planar(like, depth, r.addsAlpha || pixel.HasAlpha() && needsAlpha)
}

func withSpace(stream Stream, space colorSpace) Stream {
	format := &stream.Format
	format.Primaries, format.Transfer = cmp.Or(space.primaries, format.Primaries), cmp.Or(space.transfer, format.Transfer)
	return stream
}

// retag gives a stream other tags, and changes no sample.
func (b *builder) retag(edge *Edge, tagged Stream, reason string) *Edge {
	if tagged.Stream == edge.Stream.Stream {
		return edge
	}
	return b.insertConversion(conversion.Retag, edge, tagged, reason)
}
