package plan

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// bypasses puts helpers around libavfilter's filters. They are libavfilter's too, so that they share the run: commands
// reach the filter, and frames are paired in the same way whether or not the input is live.
type bypasses struct {
	changed *wiring.Graph
	written int
	// continued gives the stream that takes the place of a filter's output.
	continued map[lavfi.Pad]lavfi.Pad
	// rejoining gives the helper to which a filter's output goes, where unchanged alpha is about to join it.
	rejoining map[lavfi.Pad]int
}

func newBypasses(written *wiring.Graph) bypasses {
	return bypasses{withOwnNodes(written), len(written.Nodes), map[lavfi.Pad]lavfi.Pad{}, map[lavfi.Pad]int{}}
}

func (b *bypasses) resolve(pad lavfi.Pad) lavfi.Pad {
	if other, found := b.continued[pad]; found {
		return other
	}
	return pad
}

// finish returns the graph, in which the consumers of the filters that have helpers read from those.
func (b *bypasses) finish() *wiring.Graph {
	for index := range b.written {
		node := &b.changed.Nodes[index]
		node.Inputs = slices.Clone(node.Inputs)
		for i, pad := range node.Inputs {
			node.Inputs[i] = b.resolve(pad)
		}
	}
	b.changed.Outputs = slices.Clone(b.changed.Outputs)
	for i, output := range b.changed.Outputs {
		b.changed.Outputs[i].From = b.resolve(output.From)
	}
	return b.changed
}

func (b *bypasses) add(f lavfi.Filter, inputs ...lavfi.Pad) lavfi.Pad {
	f.Inputs, f.OutputMedia = inputs, []frame.MediaType{frame.Video}
	b.changed.Nodes = append(b.changed.Nodes, wiring.Node{Filter: f, Forced: true, Joined: true, Alpha: wiring.HelpsAlpha})
	return lavfi.Pad{Filter: len(b.changed.Nodes) - 1}
}

func (b *bypasses) chain(from lavfi.Pad, filters ...lavfi.Filter) lavfi.Pad {
	for _, f := range filters {
		from = b.add(f, from)
	}
	return from
}

// endWith lets the last helper's stream take the place of a filter's output.
func (b *bypasses) endWith(output, last lavfi.Pad) {
	b.continued[output], b.changed.Nodes[last.Filter].Joined = last, false
}

// feed makes a stream the main input of a filter.
func (b *bypasses) feed(index int, from lavfi.Pad) {
	node := &b.changed.Nodes[index]
	node.Inputs = append([]lavfi.Pad{from}, node.Inputs[1:]...)
}

func formatFilter(pixel frame.PixelFormat) lavfi.Filter {
	return lavfi.Use("format", "pix_fmts", string(pixel))
}

// leadAlphaPast gives the output of a filter the alpha of its input, in a planar format, and reports whether it could.
func (b *bypasses) leadAlphaPast(index int, pixel frame.PixelFormat) bool {
	node, output := b.changed.Nodes[index], lavfi.Pad{Filter: index}
	isCopied := node.Has(lavfi.MovesMatteAlike) && len(node.Inputs) == 1
	if len(node.OutputMedia) != 1 || !isCopied && !node.KeepsPlaces() {
		return false
	}
	why := node.Name + " has no format with alpha, so alpha goes round it"
	if isCopied {
		why = node.Name + " has no format with alpha, so alpha goes through a second one"
	}
	b.changed.Nodes[index].Why, b.changed.Nodes[index].Joined = why, true
	source := node.Inputs[0]
	if helper, follows := b.rejoining[source]; follows && !isCopied { // one bypass serves both
		b.feed(helper, output)
		b.continued[output], b.rejoining[output] = b.continued[source], helper
		delete(b.continued, source)
		return true
	}
	split := b.add(lavfi.Use("split"), b.resolve(source))
	b.changed.Nodes[split.Filter].OutputMedia = []frame.MediaType{frame.Video, frame.Video}
	opaque := b.add(lavfi.Use("scale"), split) // or libavfilter would drop alpha before the split
	if lavfi.IsYUV(pixel) {                    // and it might change the depth as it does so
		opaque = b.add(formatFilter(planar(pixel, pixel.Depth(), false)), opaque)
	}
	b.feed(index, opaque)
	colors, matte := b.add(formatFilter(pixel), output), lavfi.Pad{Filter: split.Filter, Index: 1}
	if isCopied {
		matte = b.chain(matte, formatFilter(pixel), lavfi.Use("alphaextract"), lavfi.Filter{Name: node.Name, Instance: node.Name, Arguments: node.Arguments},
			formatFilter(planar(frame.RGBA, pixel.Depth(), true)), lavfi.Use("shuffleplanes", "map3", "0"))
	} else {
		b.rejoining[output] = colors.Filter
	}
	// The scale lets the matte, and not the picture, give way if their matrices differ. alphamerge has only 8 bits.
	matte = b.chain(matte, lavfi.Use("scale"), formatFilter(pixel))
	b.endWith(output, b.add(lavfi.Use("blend", "c3_opacity", "0", "shortest", "1"), colors, matte))
	return true
}
