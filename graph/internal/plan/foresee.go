package plan

import (
	"cmp"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// pixelSetAt returns the format of a stream where that is known before any is chosen: at an input, at a filter that
// plays a file, and at one with which the user names it.
func (l *layout) pixelSetAt(pad lavfi.Pad) (pixel frame.PixelFormat, known bool) {
	if pad.Filter == lavfi.FromInput {
		return cmp.Or(l.inputs[pad.Index].Software, l.inputs[pad.Index].Format.Pixel), true
	}
	node := l.graph.Nodes[pad.Filter]
	if room, _ := node.Native.(recoloring); room.pixel != "" {
		return room.pixel, true
	}
	if node.Has(lavfi.PlaysFile) {
		pixel = node.PixelFor(nil, pad.Index)
		return pixel, pixel != ""
	}
	if named := namedPixels(node, frame.BGRA); named != nil && len(node.Inputs) == 1 {
		return closest(named, "yuva444p16le", true), true
	}
	return "", false
}

// namedPixels returns the formats that the user has told a filter to give, when its inputs come in one.
func namedPixels(node wiring.Node, given frame.PixelFormat) []frame.PixelFormat {
	if node.Native == nil || !node.Traits.NamesPixelFormat {
		return node.ListedPixels()
	}
	format, err := outputFor(node, given)
	if err != nil {
		return nil
	}
	return []frame.PixelFormat{format.Pixel}
}

// outputFor asks a native filter what it would make of small pictures of a format.
func outputFor(node wiring.Node, pixel frame.PixelFormat) (frame.Format, error) {
	sample := filter.Stream{Format: frame.Format{Width: 16, Height: 16, Pixel: pixel, TimeBase: frame.Rational{Num: 1, Den: 25}}}
	sample.Matrix = matrixOf(sample.Format, frame.MatrixBT709)
	return askOutput(node.Title(), node.Native, slices.Repeat([]filter.Stream{sample}, len(node.Inputs)))
}
