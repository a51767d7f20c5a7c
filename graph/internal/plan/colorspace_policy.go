package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
)

// This file says where streams change their colour space. HDR that ends in SDR is mapped as late as it can be, which
// is after it has been scaled down, but before any filter that works on colours or mixes it with other pictures.

// colorSurvey goes through a graph whose streams are known, and finds the recolorings that it lacks.
type colorSurvey struct {
	*planner
	// stale marks the nodes that will give other pictures, and whose consumers must wait for the next attempt.
	stale map[int]bool
}

func (p *planner) surveyColors() {
	if len(p.lifted) > 0 { // an earlier attempt has found nothing lacking
		return
	}
	s := colorSurvey{p, map[int]bool{}}
	for _, index := range p.order {
		s.visit(index)
	}
	for i, port := range p.graph.Outputs {
		if stream, known := s.settledAt(port.From); known && port.Media == frame.Video {
			s.require(consumer{toOutput, i}, s.forOutput(i, stream))
		}
	}
}

// streamAt returns a stream as its producer gives it.
func (p *planner) streamAt(pad lavfi.Pad) (Stream, bool) {
	if edge := p.edges[pad]; edge != nil {
		return edge.AsGiven(), true
	}
	arrival, known := p.arrivals[pad]
	return Stream{Stream: arrival.Sent, Software: arrival.Sent.Format.Pixel, Motion: p.motionAt(pad)}, known
}

func (s colorSurvey) settledAt(pad lavfi.Pad) (Stream, bool) {
	stream, known := s.streamAt(pad)
	return stream, known && !s.stale[pad.Filter]
}

// picture is a stream at an input of a node, and what is to be done to it.
type picture struct {
	Stream
	pad   lavfi.Pad
	input int
	recoloring
}

// space returns the colour space that the picture is to have.
func (p picture) space() colorSpace { return cmp.Or(p.to, spaceOf(p.Format)) }

func (s colorSurvey) visit(index int) {
	node := s.graph.Nodes[index]
	if _, isOurs := node.Native.(recoloring); isOurs {
		s.stale[index] = s.stale[node.Inputs[0].Filter]
		return
	}
	var pictures []picture
	for i, pad := range node.Inputs {
		if !s.isVideo(pad) || node.IsFeedback(i) {
			continue
		}
		stream, known := s.settledAt(pad)
		if s.stale[index] = !known; !known {
			return
		}
		pictures = append(pictures, picture{stream, pad, i, s.forFilter(pad, stream)})
	}
	mixed := pictures[:min(len(pictures), mixedInputs(node))]
	if s.stale[index] = putsSDROnHDR(node, pictures, mixed) && s.forkAt(index); s.stale[index] {
		return
	}
	if node.Has(lavfi.DrawsSubtitles) && !node.Forced && !pictures[0].space().isStandard() {
		s.warnOnce(fmt.Sprintf("%s cannot convert its colours to %v where libavfilter draws on the video, as it does amid filters that take commands", node.Name, pictures[0].space()))
	}
	if len(mixed) > 1 {
		s.mix(index, mixed)
	}
	for i, p := range pictures {
		if s.require(consumer{index, p.input}, p.recoloring) && (i == 0 || (p.depth > 0 || p.addsAlpha) && node.Native == nil) {
			s.stale[index] = true
		}
	}
}

// forFilter returns what a stream needs on its way to SDR, before the filter that it goes to.
func (s colorSurvey) forFilter(pad lavfi.Pad, stream Stream) recoloring {
	space, wanted := spaceOf(stream.Format), s.demandAt(pad)
	switch {
	case space.isStandard() || wanted.keepsHDR() || wanted.gamut == wideGamut && !space.transfer.IsHDR():
		return recoloring{}
	case pad.Filter != lavfi.FromInput && s.graph.Nodes[pad.Filter].Has(lavfi.MapsTones) && space.transfer.IsHDR():
		name := s.graph.Nodes[pad.Filter].Name
		note := fmt.Sprintf("%s is taken to turn %v into BT.709; if it expects SDR, put colorconv=transfer=bt709 before it", name, space)
		return recoloring{to: bt709, onlyTags: true, reason: name + " has mapped the tones", note: note}
	case s.heritageAt(pad).insistsOn(space, wanted) || !s.worksOnColors(pad):
		return recoloring{}
	}
	if err := ops.CheckColorSpace(stream.Format, stream.Matrix); err != nil { // a camera's log curve, say
		s.warnOnce(fmt.Sprintf("%v is left as it is: %v", space, err))
		return recoloring{}
	}
	r := recoloring{to: space.standard(), reason: "the stream ends in SDR"}
	if all(s.request.Outputs, func(sink Sink) bool { return sink.Transfer == "" }) { // or the user has asked for it
		r.note = fmt.Sprintf("%v is converted to BT.709 for an SDR output; to keep it, use -c:v hevc and no 8-bit format", space)
	}
	if space.primaries.IsCustom() {
		r.note = fmt.Sprintf("%v is converted to BT.709, since the output cannot carry the profile", space)
	}
	if again := s.request.again; again != nil && spaceOf(again.From.Format).isStandard() {
		r.note = fmt.Sprintf("%v in mid-stream is converted to BT.709, which the stream began in", space)
	}
	r.eightBits = wanted.depth == eightBits || wanted.depth == sdrsDepth && space.transfer.IsHDR()
	return r
}

// worksOnColors reports whether the consumer of a stream would give another picture if it came in another colour space.
func (s colorSurvey) worksOnColors(pad lavfi.Pad) bool {
	to := s.consumers[pad].node
	if to == toOutput {
		return s.again == nil || s.again.worksOnColors(s.again.Ends[s.consumers[pad].index])
	}
	switch node := s.graph.Nodes[to]; {
	case node.Has(lavfi.PassesThrough): // one conversion before a split does for all its branches
		return all(s.graph.OutputsOf(to), func(pad lavfi.Pad) bool { return s.workedOnColors.of(pad, s.worksOnColors) })
	case mixedInputs(node) > 1 || node.Has(lavfi.ChoosesFormat):
		return true
	default:
		return !node.Has(lavfi.IgnoresPixels) && !node.Filter.Has(lavfi.MovesPixels) && !node.Traits.FindsBands
	}
}

// forOutput returns what a stream needs to have the colour space, and in HDR the depth, that its output wants.
func (s colorSurvey) forOutput(index int, stream Stream) recoloring {
	port, sink := s.graph.Outputs[index], s.request.Outputs[index]
	r, space, known := s.forFilter(port.From, stream), spaceOf(stream.Format), s.heritageAt(port.From)
	if r.onlyTags {
		return r
	}
	if named := sink.namedFor(space); known.hasPrimaries && named.primaries != space.primaries || known.hasTransfer && named.transfer != space.transfer {
		r.from, r.to = space, named
		if !known.hasPrimaries {
			r.from.primaries = cmp.Or(sink.Primaries, space.primaries)
		}
		if !known.hasTransfer {
			r.from.transfer = named.transfer
		}
		r.reason, r.note = fmt.Sprintf("%s asks for %v", portName(Output, port, index), named), ""
	}
	if to := cmp.Or(r.to, space); to.transfer.IsHDR() && (to != space || !isDeep(stream.Software) && takesDeep(sink.Pixels) && !s.namesPixel(port.From)) {
		r.depth, r.reason = hdrDepth, cmp.Or(r.reason, "HDR needs 10 bits")
	}
	return r
}

func (s Sink) space() colorSpace { return colorSpace{s.Primaries, s.Transfer} }

// namedFor returns the colour space that the sink names for a stream. A transfer function implies the usual primaries.
func (s Sink) namedFor(space colorSpace) colorSpace {
	if space.primaries.IsCustom() && s.space() != (colorSpace{}) {
		space = space.standard()
	}
	switch {
	case s.Transfer.IsHDR() && !space.transfer.IsHDR():
		space.primaries = frame.PrimariesBT2020
	case s.Transfer != "" && !s.Transfer.IsHDR(), s.Transfer == "" && s.Primaries != "" && (s.DefaultSDR || !takesDeep(s.Pixels)):
		space = space.standard()
	}
	return colorSpace{cmp.Or(s.Primaries, space.primaries), cmp.Or(s.Transfer, space.transfer)}
}

// mixedInputs returns how many of a filter's first video inputs it shows in one stream.
func mixedInputs(node wiring.Node) int {
	if node.Native != nil && node.Traits.SharedColor {
		return len(node.Inputs)
	}
	if node.Native != nil || node.Alpha == wiring.HelpsAlpha { // which takes only alpha from its second input
		return 0
	}
	return node.MixedInputs()
}

// require asks for a recoloring before an input, and reports whether it is new.
func (s colorSurvey) require(at consumer, r recoloring) bool {
	if r.reason == "" {
		return false
	}
	at, possible := s.withinCommandsReach(at)
	if !possible {
		if s.demandAt(at.feeder(s.graph)).gamut != standardGamut { // or the output will see to it
			s.warnOnce(r.reason + ", which cannot be done amid filters that take commands; put colorconv on the inputs")
		}
		return false
	}
	if feeder := at.feeder(s.graph).Filter; feeder != lavfi.FromInput {
		if done, isOurs := s.graph.Nodes[feeder].Native.(recoloring); isOurs && done.pixel == "" {
			return false
		}
	}
	if !slices.ContainsFunc(s.colorWork.required, func(other requirement) bool { return other.at == at }) {
		s.colorWork.required = append(s.colorWork.required, requirement{at, r})
	}
	return true
}

// withinCommandsReach moves a conversion to the start of its chain, if it would cut filters off from their commands.
func (s colorSurvey) withinCommandsReach(at consumer) (_ consumer, possible bool) {
	for s.isLibav(at.node) && s.isLibav(at.feeder(s.graph).Filter) && s.wholeRuns {
		index := at.feeder(s.graph).Filter
		feeder := s.graph.Nodes[index]
		if len(feeder.Inputs) == 0 {
			break
		}
		branches := len(feeder.OutputMedia) > 1 && s.demandAt(feeder.Inputs[0]).gamut != standardGamut
		if len(feeder.Inputs) > 1 || branches || !s.isVideo(feeder.Inputs[0]) || namesColorSpace(feeder) || feeder.Has(lavfi.MapsTones) {
			return at, false
		}
		at = consumer{index, 0}
	}
	return at, true
}
