package plan

import (
	"slices"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/wiring"
)

// planRun plans a group of libavfilter's filters as one step.
func (p *planner) planRun(group []int) error {
	step := p.describeRun(group)
	steady := !slices.ContainsFunc(group, func(index int) bool { return !p.graph.Nodes[index].IsSteady() })
	spec := lavfi.Spec{ScalerFlags: p.scalerFlags}
	var in []*Edge
	var readers []string
	var leaving []lavfi.Pad
	for position, index := range group {
		node := p.graph.Nodes[index]
		f := p.endingWithMotion(node)
		f.Inputs = slices.Clone(f.Inputs)
		for i, pad := range f.Inputs {
			if feeder, inside := slices.BinarySearch(group, pad.Filter); inside {
				f.Inputs[i].Filter = feeder
				continue
			}
			edge := p.edges[pad]
			if !step.movable {
				edge = p.asSoftware(edge)
			}
			f.Inputs[i] = lavfi.Pad{Filter: lavfi.FromInput, Index: len(in)}
			in, readers = append(in, edge), append(readers, node.Name)
		}
		spec.Filters = append(spec.Filters, f)
		for i := range node.OutputMedia {
			pad := lavfi.Pad{Filter: index, Index: i}
			if _, inside := slices.BinarySearch(group, p.consumers[pad].node); !inside {
				leaving = append(leaving, pad)
				spec.Outputs = append(spec.Outputs, lavfi.Output{From: lavfi.Pad{Filter: position, Index: i}})
			}
		}
	}
	step.hold(spec.Filters, in, leadOf(spec))
	for i := range in {
		if !steady && !step.Holds(i) {
			in[i] = p.repeated(in[i], readers[i])
		}
		stream := onHost(in[i].Stream.Stream)
		if step.Holds(i) {
			stream.Format.TimeBase, stream.FrameRate = in[step.Driver].Format.TimeBase, in[step.Driver].FrameRate
		}
		spec.Inputs = append(spec.Inputs, stream)
	}
	return p.addRun(step, spec, in, leaving, steady)
}

// addRun settles the formats of the streams that leave a run, and adds its step.
func (p *planner) addRun(step *Step, spec lavfi.Spec, in []*Edge, leaving []lavfi.Pad, steady bool) (err error) {
	for i := 0; i < len(leaving) && !step.movable; i++ {
		spec.Outputs[i].Accept = p.acceptedAt(leaving[i])
	}
	if len(spec.Filters) > 1 || len(in) > 1 {
		for _, edge := range in {
			spec.Recolored = append(spec.Recolored, p.wasRecolored(edge))
		}
	}
	if step.Run, err = lavfi.Negotiate(spec, p.graph.Rules.Limits); err != nil {
		return err
	}
	out := make([]Stream, len(leaving))
	for i, stream := range step.Run.Outputs {
		out[i] = Stream{Stream: stream, Software: stream.Format.Pixel, Motion: p.motionAt(leaving[i])}
		if step.movable {
			out[i].Software = in[0].Software
		}
		if !steady && out[i].Motion == Looped || step.Held != nil && out[i].Motion.IsOneFrame() {
			out[i].Motion = Following
		}
	}
	for i, edge := range p.add(step, in, out...).Out {
		p.edges[leaving[i]] = edge
	}
	return nil
}

// wasRecolored reports whether a step has changed the matrix or the range of a stream, or has hidden
// the range from libavfilter by renaming the format.
func (p *planner) wasRecolored(edge *Edge) bool {
	if len(edge.From.In) == 0 {
		return false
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
	step := &Step{Kind: Libav, Inserted: true, movable: true}
	var names []string
	for _, index := range group {
		node := p.graph.Nodes[index]
		names, step.Parts = append(names, node.Title()), append(step.Parts, p.addPart(index))
		step.Inserted, step.movable = step.Inserted && node.IsInserted(), step.movable && node.IgnoresPixels()
		if node.Why != "" {
			step.Reasons = append(step.Reasons, node.Why)
		}
		if node.Forced {
			step.Reasons = append(step.Reasons, wiring.LibavPrefix+node.Name+" asks for libavfilter's")
		}
	}
	step.Name = strings.Join(names, ", ")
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
func (p *planner) acceptedAt(pad lavfi.Pad) lavfi.Accept {
	to := p.consumers[pad]
	if to.node == toOutput {
		sink := p.request.Outputs[to.index]
		if sink.DefaultPixels != nil && !p.namesPixel(pad) {
			sink.Pixels = sink.DefaultPixels
		}
		return sink.Accept
	}
	native := p.graph.Nodes[to.node].Native
	if native == nil || p.graph.Nodes[to.node].HasTwin {
		return lavfi.Accept{}
	}
	// RGB is left as it is, because its matrix is best chosen once the other inputs are known.
	input := native.Traits().Inputs[to.index]
	anyRGB := !slices.ContainsFunc(input.Pixels, frame.PixelFormat.IsRGB)
	// Some filters draw or fade alpha only if their consumer insists on it.
	insists := input.Alpha == filter.AlphaApplied
	return lavfi.Accept{Pixels: lavfi.PixelFormats(func(pixel frame.PixelFormat) bool {
		return (slices.Contains(input.Pixels, pixel) || anyRGB && pixel.IsRGB()) && (pixel.HasAlpha() || !insists)
	})}
}
