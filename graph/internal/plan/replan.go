package plan

import (
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
)

// Arrival is all that a plan depends on in the frames of a stream. The stream has changed when this has.
type Arrival struct {
	Format      frame.Format
	Orientation frame.Orientation
	// Interlaced says that the stream has had a flagged frame that its plan did not foresee. It stays set, since
	// broadcasts switch often, and a deinterlacer lets progressive frames pass.
	Interlaced bool
}

// Then returns what the stream is with its next frame.
func (e *Edge) Then(before Arrival, f *frame.Frame) Arrival {
	return Arrival{Format: f.Format(), Orientation: f.Orientation(), Interlaced: e.TurnsInterlaced(before, f)}
}

// Arrival returns what the edge has been planned for.
func (e *Edge) Arrival() Arrival { return Arrival{Format: e.Format, Orientation: e.orientation} }

// replanning is what a Request has more when it is for a Stretch.
type replanning struct {
	*Stretch
	// fitAt is the node that fits frames into the format that the stretch was first planned for, or -1.
	fitAt int
	// gainsChannels says that sound comes with more channels than were planned.
	gainsChannels bool
}

// Replan plans the stretch for other frames, with an output for each End. changed has the filters whose options
// have changed, by their ID. If the filters cannot work on such frames, those are first fitted into the planned
// format, and refusal says why.
func (s *Stretch) Replan(arrival Arrival, changed map[int]wiring.Node) (planned *Plan, refusal, err error) {
	if planned, refusal = s.replan(arrival, changed, false); refusal != nil {
		planned, err = s.replan(arrival, changed, true)
	}
	return planned, refusal, err
}

func (s *Stretch) replan(arrival Arrival, changed map[int]wiring.Node, fitFirst bool) (*Plan, error) {
	request := s.plan.origin.request
	request.Inputs, request.Orientations = []Stream{s.streamOf(arrival)}, []frame.Orientation{arrival.Orientation}
	request.Interlaced, request.Outputs, request.again = []bool{arrival.Interlaced}, nil, &replanning{Stretch: s, fitAt: -1}
	request.again.gainsChannels = channelCount(arrival.Format) > channelCount(s.From.Format)
	c := copier{Stretch: s, changed: changed, copies: map[int]int{}, entry: lavfi.Pad{Filter: lavfi.FromInput}}
	c.graph = wiring.Graph{Inputs: []wiring.Port{{Media: arrival.Format.Media}}, ScalerFlags: s.plan.origin.written.ScalerFlags, Rules: s.plan.origin.written.Rules}
	if fitFirst {
		fit := wiring.Node{Filter: lavfi.Use("null")}
		fit.Inputs, fit.OutputMedia = []lavfi.Pad{c.entry}, []frame.MediaType{arrival.Format.Media}
		c.graph.Nodes, c.entry, request.again.fitAt = []wiring.Node{fit}, lavfi.Pad{}, 0
	}
	for _, end := range s.Ends {
		from := c.copy(end.pad)
		c.graph.Outputs = append(c.graph.Outputs, wiring.Port{Media: end.Format.Media, From: from})
		request.Outputs = append(request.Outputs, request.again.sinkFor(end))
	}
	graph, err := careForAlpha(&c.graph, request) // which the first frame may not have had
	if err != nil {
		return nil, err
	}
	return makeUpright(graph, request)
}

// streamOf describes frames that are not as planned, from what is known of the stream.
func (s *Stretch) streamOf(arrival Arrival) Stream {
	first := s.From.AsGiven()
	stream := first
	stream.Format, stream.Motion = arrival.Format, Moving
	stream.Live, stream.MayStall, stream.MaxGap = false, false, 0
	if first.Format.Matrix != "" && !arrival.Format.SameSamples(first.Format) {
		stream.Matrix = "" // it is another stream, and the tag of the first says nothing of it
	}
	pixel := arrival.Format.Pixel
	// Only a decoder gives a layout that stands for another, and it may have begun in software.
	mayBeDecoded := s.isAtInput && arrival.Format.Memory != frame.Host &&
		(first.Format.Memory == frame.Host || first.Software != first.Format.Pixel)
	switch planar, hasPlanar := ops.Resampled(pixel, pixel); {
	case pixel == first.Format.Pixel, mayBeDecoded && isOnlyRepacked(stream):
	case mayBeDecoded && hasPlanar:
		stream.Software = planar
	default:
		stream.Software = pixel
	}
	return stream
}

func (r *replanning) sinkFor(end End) Sink {
	f := end.Format
	switch {
	case end.free && end.To.Kind == Output:
		return r.plan.sinkOf(end.To)
	case !end.isPinned():
		return Sink{}
	case r.gainsChannels: // the fit is to mix those down, not the run before it
		return Sink{Accept: lavfi.Accept{Samples: []frame.SampleFormat{f.Sample}, SampleRates: []int{f.SampleRate}}}
	case f.Media == frame.Audio:
		return Sink{Accept: soundOf(f)}
	}
	sink := Sink{Accept: lavfi.Accept{Pixels: []frame.PixelFormat{end.given}, Matrix: end.Matrix, Range: rangeOf(f)}}
	if end.To.Kind == Output {
		asked := r.plan.sinkOf(end.To)
		sink.EvenSize, sink.Primaries, sink.Transfer = asked.EvenSize, asked.Primaries, asked.Transfer
	}
	return sink
}

// demandAt returns what becomes of the colours beyond an End.
func (s *Stretch) demandAt(end End) demand {
	switch {
	case !end.isPinned():
		return s.plan.origin.demandAt(end.pad)
	case !spaceOf(end.Format).isStandard():
		return demand{gamut: anyGamut, depth: everyDepth}
	case isDeep(end.given):
		return demand{depth: everyDepth}
	default:
		return demand{}
	}
}

// worksOnColors reports whether the consumer of an End needs its final colours.
func (s *Stretch) worksOnColors(end End) bool {
	return end.isPinned() || colorSurvey{planner: s.plan.origin}.worksOnColors(end.pad)
}

// copier makes the graph of a stretch.
type copier struct {
	*Stretch
	graph   wiring.Graph
	changed map[int]wiring.Node
	// copies gives the number of each node in the new graph.
	copies map[int]int
	entry  lavfi.Pad
}

// copy adds the filters that lead to a stream, apart from those that the first frame needed.
func (c *copier) copy(pad lavfi.Pad) lavfi.Pad {
	if pad == c.start || c.plan.origin.written.Nodes[pad.Filter].Turns {
		return c.entry
	}
	node := c.plan.origin.written.Nodes[pad.Filter]
	if _, isOurs := node.Native.(recoloring); isOurs || node.IsDeinterlacer() {
		return c.copy(node.Inputs[0])
	}
	if _, copied := c.copies[pad.Filter]; !copied {
		inputs := make([]lavfi.Pad, len(node.Inputs))
		for i, input := range node.Inputs {
			inputs[i] = c.copy(input)
		}
		if latest, found := c.changed[node.ID]; found {
			if node = latest; node.HasFallback {
				node.Arguments = lavfi.Latest(slices.Concat(node.Arguments, node.Settings))
			}
		}
		node.Inputs = inputs
		c.copies[pad.Filter], c.graph.Nodes = len(c.graph.Nodes), append(c.graph.Nodes, node)
	}
	return lavfi.Pad{Filter: c.copies[pad.Filter], Index: pad.Index}
}

// fitsAt reports whether a node is the one that fits frames. r may be nil.
func (r *replanning) fitsAt(index int) bool { return r != nil && r.fitAt == index }

// planFit brings upright frames to the format that the filters of the stretch were first planned for.
func (p *planner) planFit(index int) (err error) {
	r := p.request.again
	stream := r.From.AsGiven()
	if f := &stream.Format; r.From.orientation.Degrees%180 != 0 && r.From.orientation.Degrees%90 == 0 {
		f.Width, f.Height, f.Aspect = f.Height, f.Width, frame.Rational{Num: f.Aspect.Den, Den: f.Aspect.Num}
	}
	p.edges[lavfi.Pad{Filter: index}], err = p.conform(p.edges[p.graph.Nodes[index].Inputs[0]], stream, r.fittingAt(r.start, false))
	return err
}

// planEnd is planOutput for an End.
func (p *planner) planEnd(index int) (err error) {
	end, port := p.request.again.Ends[index], p.graph.Outputs[index]
	edge, name := p.edges[port.From], end.To.Name
	if end.free && end.To.Kind == Output {
		return p.planOutput(index)
	}
	if end.free || end.Next != nil && p.reaches(end, edge) {
		p.passOn(end, edge)
		return nil
	}
	want, sink := end.AsGiven(), p.request.Outputs[index]
	if edge = p.assumeNamed(edge, port.From, sink, name); want.Format.Media == frame.Video {
		edge = p.retag(edge, withSpace(edge.Stream, sink.space()), name+" names the colour space")
	}
	now := edge.Format
	if now.Pixel = want.Software; sink.EvenSize {
		now.Width, now.Height = roundUpToGrid(now)
	}
	shape := p.shapeFor(end, now)
	want.Format.Width, want.Format.Height = shape.Width, shape.Height
	if edge, err = p.conform(edge, want.withAspect(shape.Aspect), p.request.again.fittingAt(end.pad, sink.EvenSize)); err != nil {
		return err
	}
	if end.To.Kind == Output && want.Format.Media == frame.Video && !want.Software.HasAlpha() {
		p.warnOfLostAlpha(port.From, name, want.Software)
	}
	p.noteFit(end, now, shape)
	p.addOutput(name, edge, want.Format.Memory.Linear())
	p.Outputs[index].Fits = &want.Format
	return nil
}

// passOn ends a stream as it is, wherever it is. A frame cannot tell which format its layout stands for, so it has
// another than its own only where the plan does.
func (p *planner) passOn(end End, edge *Edge) {
	isVideo := edge.Format.Media == frame.Video
	if isVideo && (edge.Software != end.given || edge.Format.Pixel != end.Format.Pixel) {
		edge = p.asSoftware(edge)
	}
	// What is as planned but for its memory goes there, and so needs no other detour on one device than on another.
	moved := edge.Format
	moved.Memory = end.Format.Memory.Linear()
	p.addOutput(end.To.Name, edge, moved.Memory)
	edge.To.movable = isVideo && !moved.SameSamples(end.Format)
}

// noteFit tells of a fit that the user would see or hear. It names no new format, so that it is said only once.
func (p *planner) noteFit(end End, now, into frame.Format) {
	from := p.request.again.From
	note := func(what, fate string) {
		p.Notes = append(p.Notes, fmt.Sprintf("%s changes %s in mid-stream, and is %s for %s", from.From.Name, what, fate, end.To.Name))
	}
	arrived := p.Inputs[0].Out[0].Format
	switch {
	case now.Media == frame.Audio:
		if p.request.again.gainsChannels && channelCount(now) > channelCount(into) {
			note("its channels", "mixed down to "+string(into.Channels))
		}
	case !sameSize(now, into) && !sameSize(arrived, from.Format):
		note("size", fmt.Sprintf("fitted into %dx%d", into.Width, into.Height))
	case !sameShape(now, into):
		note("shape", fmt.Sprintf("fitted into %dx%d", into.Width, into.Height))
	}
	if now.Media == frame.Video && isGray(end.given) && isGray(from.given) && !isGray(arrived.Pixel) {
		note("to colour", "kept grey")
	}
}

// reaches reports whether a change gets as far as an End. One of memory or layout alone does not.
func (p *planner) reaches(end End, edge *Edge) bool {
	now, first := edge.Format, end.Format
	if now.Media == frame.Audio {
		return now.SampleRate != first.SampleRate || now.Channels != first.Channels
	}
	again := p.request.again
	// libavfilter may choose other formats for a stretch than for the whole graph, which is no change of the stream's.
	sameCoding := codedAlike(edge, again.plan.origin.edges[end.pad]) || codedAlike(p.Inputs[0].Out[0], again.From)
	return !sameCoding || !sameSize(now, first) || !sameShape(now, first) || spaceOf(now).matching(spaceOf(first)) != spaceOf(now)
}

// codedAlike reports whether two streams have the same samples for the same RGB.
func codedAlike(a, b *Edge) bool {
	return a.given == b.given && lavfi.SameMatrix(a.Matrix, b.Matrix) && rangeOf(a.Format) == rangeOf(b.Format)
}
