package plan

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// demand is what becomes of a stream's colours further on, on its most demanding branch. Its zero value asks least.
type demand struct {
	gamut gamutDemand
	depth depthDemand
	// takesHDR says that a video output would hold HDR if the user named it.
	takesHDR bool
	// partlySDR says that HDR is tone-mapped on some branch.
	partlySDR bool
}

func (d demand) keepsHDR() bool { return d.gamut > wideGamut }

type gamutDemand int

const (
	standardGamut gamutDemand = iota // HDR and wide gamut become BT.709
	wideGamut                        // only HDR does
	anyGamut                         // both are kept
	usersGamut                       // the user says what they become
)

type depthDemand int

const (
	eightBits  depthDemand = iota
	sdrsDepth              // SDR keeps its depth, and what is tone-mapped has 8 bits
	everyDepth             // no bit is lost
)

func (p *planner) demandAt(pad lavfi.Pad) demand { return p.demands.of(pad, p.consumersDemand) }

func (p *planner) consumersDemand(pad lavfi.Pad) (d demand) {
	to := p.consumers[pad]
	if again := p.request.again; to.node == toOutput && again != nil {
		return again.demandAt(again.Ends[to.index])
	} else if to.node == toOutput {
		return p.outputsDemand(pad, p.request.Outputs[to.index])
	}
	node := p.graph.Nodes[to.node]
	switch {
	case node.IsFeedback(to.index):
		return demand{}
	case namesColorSpace(node) || node.Has(lavfi.MapsTones):
		return demand{gamut: usersGamut, depth: everyDepth, takesHDR: true}
	}
	for _, output := range p.graph.OutputsOf(to.node) {
		if p.isVideo(output) {
			further := p.demandAt(output)
			d = demand{max(d.gamut, further.gamut), max(d.depth, further.depth), d.takesHDR || further.takesHDR, d.partlySDR || further.partlySDR}
		}
	}
	if depth, named := namedDepth(node); named && depth <= 8 && node.Alpha != wiring.HelpsAlpha && d.gamut != usersGamut {
		if d.gamut == wideGamut {
			return demand{gamut: wideGamut, partlySDR: true}
		}
		return demand{partlySDR: true}
	}
	return d
}

func (p *planner) outputsDemand(pad lavfi.Pad, sink Sink) demand {
	namesDeep := false
	if namer, named := p.pixelNamer(pad); named {
		depth, _ := namedDepth(namer)
		namesDeep = depth > 8
	}
	d := demand{gamut: anyGamut, depth: everyDepth, takesHDR: true}
	switch {
	case !takesDeep(sink.Pixels):
		d = demand{}
	case namesDeep || sink.Transfer.IsHDR():
	case !takesDeep(sink.DefaultPixels):
		d = demand{takesHDR: true}
	case sink.DefaultSDR:
		d = demand{depth: sdrsDepth}
	}
	switch stream, _ := p.streamAt(pad); {
	case !sink.space().isStandard():
		d.gamut = usersGamut
	case sink.Transfer != "":
		d.gamut, d.takesHDR = standardGamut, false
	case sink.KeepsWideGamut:
		d.gamut = max(d.gamut, wideGamut)
	case stream.Format.Primaries.IsCustom(): // which no tag can tell
		d.gamut = standardGamut
	}
	d.partlySDR = !d.keepsHDR()
	return d
}

func isDeep(pixel frame.PixelFormat) bool { return pixel.Depth() > 8 }

func takesDeep(accepted []frame.PixelFormat) bool {
	return len(accepted) == 0 || slices.ContainsFunc(accepted, isDeep)
}

// namesColorSpace reports whether the user has told a filter which primaries or transfer function to give.
func namesColorSpace(node wiring.Node) bool {
	return node.Native != nil && node.Traits.NamesColorSpace || node.Has(lavfi.NamesColorSpace)
}

// namedDepth returns that of the deepest pixel format which the user has told a filter to give.
func namedDepth(node wiring.Node) (depth int, named bool) {
	for _, pixel := range namedPixels(node, frame.YUV420P10) {
		depth = max(depth, pixel.Depth())
	}
	return depth, depth > 0
}

// heritage is what the sources and the filters before a pad have said of its colours.
type heritage struct {
	// These say which tags are known, and not just assumed of RGB.
	hasPrimaries, hasTransfer bool
	// named is the colour space that the user's filters have chosen, if any.
	named colorSpace
	// labelled says that they have only tagged the stream with it, which may be to say what a source is.
	labelled   bool
	namesRange bool
}

// insistsOn reports whether the user's choice of a colour space overrules a demand for SDR.
func (h heritage) insistsOn(space colorSpace, wanted demand) bool {
	return h.named == space && (!h.labelled || wanted.takesHDR)
}

func (p *planner) heritageAt(pad lavfi.Pad) heritage { return p.heritages.of(pad, p.feedersHeritage) }

func (p *planner) feedersHeritage(pad lavfi.Pad) (h heritage) {
	stream, _ := p.streamAt(pad)
	space := spaceOf(stream.Format)
	own := heritage{hasPrimaries: space.primaries != "", hasTransfer: space.transfer != ""}
	if pad.Filter == lavfi.FromInput || len(p.graph.Nodes[pad.Filter].Inputs) == 0 {
		return own
	}
	node := p.graph.Nodes[pad.Filter]
	for i, input := range node.Inputs {
		// A logo says nothing of the video that it is put on.
		if !p.isVideo(input) || node.IsFeedback(i) || p.motionAt(input) != Moving && p.motionAt(pad) == Moving {
			continue
		}
		before := p.heritageAt(input)
		h.hasPrimaries, h.hasTransfer = h.hasPrimaries || before.hasPrimaries, h.hasTransfer || before.hasTransfer
		if h.namesRange = h.namesRange || before.namesRange; before.named == space {
			h.named, h.labelled = space, before.labelled
		}
	}
	if namesColorSpace(node) {
		h.hasPrimaries, h.hasTransfer, h.named = own.hasPrimaries, own.hasTransfer, space
		h.labelled = node.Has(lavfi.IgnoresPixels)
	}
	h.namesRange = h.namesRange || namesRange(node)
	return h
}

func namesRange(node wiring.Node) bool {
	return slices.ContainsFunc([]string{"range", "out_range", "color_ranges"}, node.Sets) || node.Name == "zscale" && node.Sets("r") ||
		slices.ContainsFunc(node.ListedPixels(), lavfi.IsFullRange)
}
