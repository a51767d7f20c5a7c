package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
)

// planRun plans a group of libavfilter's filters as one step.
func (p *planner) planRun(group []int) error {
	step := p.describeRun(group)
	timeInvariant := all(group, func(index int) bool { return p.graph.Nodes[index].Has(lavfi.TimeInvariant) })
	spec := lavfi.Spec{ScalerFlags: p.scalerFlags}
	var in []*Edge
	var readers []string
	var entering, leaving []lavfi.Pad
	for position, index := range group {
		node := p.graph.Nodes[index]
		f := p.filterToRun(node)
		for i, pad := range f.Inputs {
			if feeder, inside := slices.BinarySearch(group, pad.Filter); inside {
				f.Inputs[i].Filter = feeder
				continue
			}
			edge := p.edges[pad]
			if edge.Motion == Looped || !isOnlyRepacked(edge.Stream) {
				edge = p.asSoftware(edge)
			}
			f.Inputs[i] = lavfi.Pad{Filter: lavfi.FromInput, Index: len(in)}
			in, entering, readers = append(in, edge), append(entering, pad), append(readers, node.Name)
		}
		spec.Filters = append(spec.Filters, f)
		for i, pad := range p.graph.OutputsOf(index) {
			if _, inside := slices.BinarySearch(group, p.consumers[pad].node); !inside {
				leaving = append(leaving, pad)
				spec.Outputs = append(spec.Outputs, lavfi.Output{From: lavfi.Pad{Filter: position, Index: i}, Accept: p.acceptedFromRun(pad)})
			}
		}
	}
	if step.Switches = len(group) == 1 && p.switchesLive(group[0]); step.Switches {
		step.Reasons = append(step.Reasons, "it does not wait for a live input that it does not show")
	} else {
		step.hold(spec.Filters, in, leadOf(spec))
	}
	for i := range in {
		if !timeInvariant && !step.Holds(i) {
			in[i] = p.repeated(in[i], readers[i])
		}
	}
	p.describeInputs(step, &spec, in, entering)
	spec.Fixed = p.fixedPixels(group, in)
	if err := p.negotiate(step, spec, in); err != nil {
		return err
	}
	p.noteStreams(group, step.Run)
	step.Reasons = append(step.Reasons, p.noteConversions(group, entering, step.Run)...)
	p.addRun(step, in, leaving, timeInvariant)
	p.liftSubsamplings(group)
	p.liftFieldConversions(group)
	return nil
}

// filterToRun returns a copy of a node's filter, as libavfilter is to get it.
func (p *planner) filterToRun(node wiring.Node) lavfi.Filter {
	f := p.endingWithMotion(node)
	if f.Has(lavfi.MovesRows) && !node.Forced && p.isInterlaced(node.Inputs[0]) {
		f = f.OnFieldGrid()
	}
	f.Inputs, f.TakesCodes = slices.Clone(f.Inputs), node.Forced
	return f
}

// noteStreams records what a run has found out about those at its filters.
func (p *planner) noteStreams(group []int, run *lavfi.Plan) {
	for position, index := range group {
		for i, pad := range p.graph.Nodes[index].Inputs {
			p.arrivals[pad] = run.Arrivals[position][i]
		}
		for i, pad := range p.graph.OutputsOf(index) {
			p.playsFields[pad] = run.Interlaced[lavfi.Pad{Filter: position, Index: i}]
		}
	}
}

// fixedPixels returns the formats that the filters of a run would have in ffmpeg, by their place in the run.
func (p *planner) fixedPixels(group []int, in []*Edge) map[int]lavfi.Pixels {
	entering := map[frame.PixelFormat]bool{}
	for _, edge := range in {
		if edge.Format.Media == frame.Video {
			entering[edge.Software] = true
		}
	}
	var probed map[int]lavfi.Pixels
	fixed := map[int]lavfi.Pixels{}
	for position, index := range group {
		if !p.formatMatters(index, len(entering) > 1) {
			continue
		}
		if probed == nil {
			probed = p.formatProbe.pixelsOf(group)
		}
		if pixels, found := probed[index]; found {
			fixed[position] = pixels
		}
	}
	return fixed
}

// describeInputs tells a run what it will be sent.
func (p *planner) describeInputs(s *Step, spec *lavfi.Spec, in []*Edge, entering []lavfi.Pad) {
	for i, edge := range in {
		stream := onHost(withPixel(edge.Stream, edge.Software).Stream)
		if s.Holds(i) {
			stream.Format.TimeBase, stream.FrameRate = in[s.Driver].Format.TimeBase, in[s.Driver].FrameRate
		} else if edge.Motion == Moving || edge.Motion == Following && p.mayResize(entering[i]) {
			spec.AdmitAnySize(i)
		}
		spec.Inputs = append(spec.Inputs, stream)
	}
}

// formatMatters reports whether a filter is to have ffmpeg's formats. One that only passes pictures on takes
// them as they come, so that they can stay on the GPU, unless it has to bring mixed formats to one.
func (p *planner) formatMatters(index int, mixed bool) bool {
	node, pad := p.graph.Nodes[index], lavfi.Pad{Filter: index}
	if node.Name == "scale" || !slices.ContainsFunc(node.Inputs, p.isVideo) && !slices.Contains(node.OutputMedia, frame.Video) {
		return false // scale is the conversion between its neighbours' formats
	}
	return !node.Has(lavfi.IgnoresPixels) || len(node.OutputMedia) > 0 && (p.isWorkedOn(pad) || len(node.Inputs) > 1 && (mixed || p.willBeRead(pad)))
}

// negotiate settles the formats of a run.
func (p *planner) negotiate(step *Step, spec lavfi.Spec, in []*Edge) (err error) {
	step.EndsWith, spec.Paces = make([]*Edge, len(in)), make([]lavfi.Pace, len(in))
	for i, edge := range in {
		if earlier := earlierRun(edge); earlier != nil {
			run, output := earlier.From.Run, slices.Index(earlier.From.Out, earlier)
			run.WatchEnd(output)
			step.EndsWith[i], spec.Paces[i] = earlier, run.Paces[output]
		}
	}
	if len(spec.Filters) > 1 || len(in) > 1 {
		for _, edge := range in {
			spec.Recolored = append(spec.Recolored, p.wasRecolored(edge))
		}
	}
	step.Run, err = lavfi.Negotiate(spec, p.graph.Rules.Limits)
	return err
}

// addRun adds the step of a run whose formats are settled.
func (p *planner) addRun(step *Step, in []*Edge, leaving []lavfi.Pad, timeInvariant bool) {
	for i, edge := range in {
		if step.Passes(i) {
			step.movable = true
		} else {
			in[i] = p.asSoftware(edge)
		}
	}
	out := make([]Stream, len(leaving))
	for i, stream := range step.Run.Outputs {
		out[i] = Stream{Stream: stream, Software: stream.Format.Pixel, Motion: p.motionAt(leaving[i])}
		out[i].Format.Pixel = carriedLayout(out[i].Software, step.Run.Origins[i], in)
		if !timeInvariant && out[i].Motion == Looped || step.Held != nil && out[i].Motion.IsOneFrame() {
			out[i].Motion = Following
		}
	}
	for i, edge := range p.add(step, in, out...).Out {
		p.edges[leaving[i]] = edge
	}
}

// wasRecolored reports whether a step has changed the matrix or the range of a stream, or has hidden
// the range from libavfilter by renaming the format.
func (p *planner) wasRecolored(edge *Edge) bool {
	if len(edge.From.In) == 0 {
		return false
	}
	if output := slices.Index(edge.From.Out, edge); edge.From.Carries(output) { // any new tags are the user's
		return p.recolored.of(edge.From.In[edge.From.Run.Origins[output].Inputs[0]], p.wasRecolored)
	}
	in := edge.From.In[0]
	return in.Matrix != edge.Matrix || rangeOf(in.Format) != rangeOf(edge.Format) ||
		lavfi.IsFullRange(in.Software) != lavfi.IsFullRange(edge.Software) || p.recolored.of(in, p.wasRecolored)
}

func onHost(stream filter.Stream) filter.Stream {
	stream.Format.Memory = frame.Host
	return stream
}

func (p *planner) describeRun(group []int) *Step {
	step := &Step{Kind: Libav, Inserted: true}
	var names []string
	for _, index := range group {
		node := p.graph.Nodes[index]
		if step.Parts = append(step.Parts, p.addPart(index)); node.Alpha != wiring.HelpsAlpha {
			names = append(names, node.Title())
		}
		if node.Alpha == wiring.LosesAlpha {
			p.warnOfDroppedAlpha(node)
		}
		step.Inserted = step.Inserted && node.IsInserted()
		if node.Why != "" {
			step.Reasons = append(step.Reasons, node.Why)
		}
		if node.DetectsScenes() {
			step.Reasons = append(step.Reasons, "select compares pictures to detect scenes")
		}
		if node.Forced && !node.IsInserted() {
			step.Reasons = append(step.Reasons, wiring.LibavPrefix+node.Name+" asks for libavfilter's")
		}
	}
	step.Name = cmp.Or(strings.Join(names, ", "), "alpha")
	return step
}

// endingWithMotion makes a filter that pairs still pictures with one moving input end with that input.
func (p *planner) endingWithMotion(node wiring.Node) lavfi.Filter {
	count := map[Motion]int{}
	for _, pad := range node.Inputs {
		count[p.motionAt(pad)]++
	}
	f := node.Filter
	if count[Moving] != 1 || count[Following] > 0 || (count[Looped] > 0) == (count[Picture] > 0) {
		return f
	}
	if f.HasOption("shortest") {
		shortest := lavfi.Argument{Key: "shortest", Value: "0"}
		if count[Looped] > 0 {
			shortest.Value = "1"
		}
		f.Arguments = append(slices.Clip(f.Arguments), shortest)
	}
	return f
}

// acceptedAt returns what the consumer of a stream takes, for libavfilter to choose from.
func (p *planner) acceptedAt(pad lavfi.Pad) lavfi.Accept { return p.acceptedBy(pad, p.consumers[pad]) }

func (p *planner) acceptedBy(pad lavfi.Pad, to consumer) lavfi.Accept {
	if to.node == toOutput {
		sink := p.request.Outputs[to.index]
		if sink.DefaultPixels != nil && !p.namesPixel(pad) {
			sink.Pixels = sink.DefaultPixels
		}
		return sink.Accept
	}
	node := p.graph.Nodes[to.node]
	if node.Native == nil || node.HasFallback {
		return lavfi.Accept{}
	}
	// RGB is left as it is, because its matrix is best chosen once the other inputs are known.
	input := node.Traits.Inputs[to.index]
	if p.keepsDepth(to.node) {
		input.Pixels = lavfi.PixelFormats(func(pixel frame.PixelFormat) bool { return ops.CanOverlay(pixel, pixel) })
	}
	anyRGB := !slices.ContainsFunc(input.Pixels, frame.PixelFormat.IsRGB)
	// Some filters draw or fade alpha only if their consumer insists on it.
	insists := input.Alpha == filter.AlphaApplied
	return lavfi.Accept{Pixels: lavfi.PixelFormats(func(pixel frame.PixelFormat) bool {
		return (slices.Contains(input.Pixels, pixel) || anyRGB && isTrueColor(pixel)) && (pixel.HasAlpha() || !insists)
	})}
}

// isTrueColor reports whether a format is RGB that a scaler can write without dithering.
func isTrueColor(pixel frame.PixelFormat) bool {
	return pixel.IsRGB() && pixel.Depth() >= 8 && !lavfi.IsIndexed(pixel)
}

// earlierRun returns the output of a run whose pictures an edge continues, if only conversions and filters with
// a fallback lie between. libavfilter could have done those itself, and would then have kept the stream's timing.
func earlierRun(edge *Edge) *Edge {
	for edge.Format.Media == frame.Video && edge.From != nil { // the edge of a trial comes from no step
		step := edge.From
		if step.Kind == Libav && step.Parts != nil {
			return edge
		}
		if len(step.In) != 1 || step.Kind == Repeat || step.isNativeFilter() && !step.Parts[0].HasFallback {
			break
		}
		edge = step.In[0]
	}
	return nil
}
