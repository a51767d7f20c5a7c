package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/limits"
)

// planNative converts the inputs of a native filter to what it takes, and adds its step.
func (p *planner) planNative(index int) error {
	if why := p.fallbackByFormat(index); why != "" {
		p.graph.Nodes[index].FallBack(why)
		p.roles[index], p.swapped = libavRole, true
		return p.planRun([]int{index})
	}
	node := p.graph.Nodes[index]
	traits := node.Traits
	if p.request.Placement == OnGPU && p.request.gpu() == frame.CUDA && !traits.CUDA && !node.IsInserted() {
		return node.At.Errorf("%s has no CUDA kernel; use --device auto", node.Name)
	}
	step := &Step{Name: node.Title(), Inserted: node.IsInserted()}
	step.run(node.Native, traits)
	for _, pad := range node.Inputs {
		step.In = append(step.In, p.edges[pad])
	}
	var shared sharedColor
	if traits.SharedColor && len(step.In) > 0 {
		shared = shareColor(step.In, traits.SharedPixels)
	}
	pads := padsFor(node, step.In)
	if node.Alpha == wiring.WeighsAlpha {
		if step.Reasons = append(step.Reasons, whyWeighed); node.Scales() && p.isWidened(index) {
			pads = withAllChroma(pads)
		}
	}
	if p.keepsDepth(index) {
		step.Reasons = append(step.Reasons, node.Name+" keeps the bits of its deepest input")
	}
	if traits.SharedPixels {
		p.feedAlike(node, step.In, shared)
	} else if err := p.feedEach(node, step, pads, shared); err != nil {
		return node.At.Errorf("%w", err)
	}
	if isTransition(node) {
		p.feedTransition(step)
	}
	step.chooseDriver()
	if len(step.In) > 0 && !node.Has(lavfi.TimeInvariant) {
		step.In[step.Driver] = p.repeated(step.In[step.Driver], step.Name)
	}
	out, err := outputOf(step, p.graph.Rules.Limits)
	if err != nil {
		return node.At.Errorf("%s: %w", node.Name, err)
	}
	part := p.addPart(index)
	step.Parts, part.inputs, part.Format = []*Part{part}, step.FilterInputs(), out.Format
	if len(step.In) > 0 {
		part.Format = step.In[0].Format
	}
	shared.tag(&out)
	out.Motion = p.motions[index]
	p.edges[lavfi.Pad{Filter: index}] = p.add(step, step.In, out).Out[0]
	return nil
}

// feedEach brings each input of a step to a format that its pad takes.
func (p *planner) feedEach(node wiring.Node, step *Step, pads []filter.Pad, shared sharedColor) error {
	for i, pad := range pads {
		keepAlpha := p.needsAlpha(node.Inputs[i])
		if wanted, isForPlanner := requestedBy(step, keepAlpha); !isForPlanner {
			step.In[i] = p.feed(step.In[i], pad, keepAlpha, shared, node.Name)
		} else if err := p.convertBefore(step, wanted); err != nil {
			return err
		}
	}
	return nil
}

// feed returns the stream in a format that a pad takes.
func (p *planner) feed(edge *Edge, pad filter.Pad, keepAlpha bool, shared sharedColor, name string) *Edge {
	wanted := target{pixel: edge.Software, matrix: shared.matrix, colorRange: shared.colorRange}
	reason := fmt.Sprintf("%s brings its inputs to %s %s", name, shared.matrix, shared.colorRange)
	if !slices.Contains(pad.Pixels, edge.Software) {
		wanted.pixel = closest(pad.Pixels, edge.Software, keepAlpha)
		reason = fmt.Sprintf("%s does not take %s", name, edge.Software)
	} else if !wanted.recolors(edge.Stream) {
		if pad.ExactLayout || !slices.Contains(pad.Pixels, edge.Format.Pixel) || edge.Format.Pixel.Depth() != edge.Software.Depth() {
			return p.asSoftware(edge)
		}
		return edge
	}
	return p.convert(edge, wanted, reason)
}

// chooseDriver finds the input whose frames the output follows: the first of those that move most.
func (s *Step) chooseDriver() {
	for i, edge := range s.In {
		if edge.Motion < s.In[s.Driver].Motion {
			s.Driver = i
		}
	}
	if s.Merges = s.merges(); s.Driver != 0 {
		s.Reasons = append(s.Reasons, "its main input is a still picture, which follows the moving input")
	}
}

// outputOf asks the filter what it gives, both for its real inputs and for those of software decoding.
func outputOf(step *Step, bounds limits.Limits) (Stream, error) {
	inputs := step.FilterInputs()
	format, err := askOutput(step.Name, step.Filter, inputs)
	if err != nil {
		return Stream{}, err
	}
	if err := bounds.CheckSize(format.Width, format.Height); err != nil {
		return Stream{}, err
	}
	if av.CheckPictureSize(format.Width, format.Height) != nil {
		return Stream{}, fmt.Errorf("no picture can be %dx%d", format.Width, format.Height)
	}
	if format.TimeBase.Num <= 0 || format.TimeBase.Den <= 0 {
		return Stream{}, fmt.Errorf("its output has the time base %v", format.TimeBase)
	}
	out := Stream{Stream: filter.Stream{Format: format}}
	out.FrameRate = frame.Rational{Num: format.TimeBase.Den, Den: format.TimeBase.Num}
	if len(inputs) > 0 {
		out.FrameRate, out.Matrix = inputs[0].FrameRate, inputs[0].Matrix
	}
	if step.Merges {
		step.mergeTimes(&out)
	}
	if factor := step.Traits.RateFactor; factor > 1 && out.FrameRate.Num > 0 {
		out.FrameRate = frame.Rational(av.Reduce(factor*out.FrameRate.Num, out.FrameRate.Den))
	}
	out.Matrix = matrixOf(format, out.Matrix)
	for i := range inputs {
		inputs[i].Format.Pixel = step.In[i].Software
	}
	format, err = askOutput(step.Name, step.Filter, inputs)
	out.Software = format.Pixel
	return out, err
}

func askOutput(name string, f filter.Filter, inputs []filter.Stream) (format frame.Format, err error) {
	err = fault.Call(name, func() (err error) {
		format, err = f.Output(inputs)
		return err
	})
	return format, err
}

// sharedColor is the matrix and range to which a filter's inputs are brought. Its zero value is none.
type sharedColor struct {
	matrix     frame.Matrix
	colorRange frame.Range
	// leader is the input that they come from, if it is not the main one.
	leader *Edge
	// mixes says that some input has to be converted to them.
	mixes bool
}

// shareColor takes the main input's colours, or another's when the main is RGB or a still picture. Among equals it takes
// those of the one that would lose most in a conversion.
func shareColor(inputs []*Edge, areEquals bool) sharedColor {
	isYUV := func(edge *Edge) bool { return lavfi.IsYUV(edge.Software) }
	leader := 0
	if areEquals {
		rank := func(edge *Edge) []int {
			return ranksOf(append([]bool{isYUV(edge), edge.Motion == Moving}, merits(edge.Stream)...))
		}
		leader = slices.Index(inputs, slices.MaxFunc(inputs, func(a, b *Edge) int { return slices.Compare(rank(a), rank(b)) }))
	} else if !isYUV(inputs[0]) || inputs[0].Motion != Moving {
		leader = 1 + slices.IndexFunc(inputs[1:], isYUV)
	}
	if !isYUV(inputs[leader]) {
		return sharedColor{matrix: frame.MatrixBT709, colorRange: frame.RangeLimited}
	}
	shared := sharedColor{matrix: inputs[leader].Matrix, colorRange: rangeOf(inputs[leader].Format)}
	shared.mixes = slices.ContainsFunc(inputs, func(edge *Edge) bool {
		return !isYUV(edge) || !lavfi.SameMatrix(edge.Matrix, shared.matrix)
	})
	if leader != 0 {
		shared.leader = inputs[leader]
	}
	return shared
}

// tag labels the output where the main input's own tags would mislead a player.
func (s sharedColor) tag(out *Stream) {
	if s.matrix == "" {
		return
	}
	out.Matrix = s.matrix
	if s.leader != nil {
		lead := s.leader.Format
		out.Format.Matrix, out.Format.Range = cmp.Or(lead.Matrix, out.Format.Matrix), cmp.Or(lead.Range, out.Format.Range)
		out.Format.Primaries = cmp.Or(lead.Primaries, out.Format.Primaries)
		out.Format.Transfer = cmp.Or(lead.Transfer, out.Format.Transfer)
	}
	if (s.mixes || s.leader != nil) && !lavfi.SameMatrix(matrixOf(out.Format, ""), s.matrix) {
		out.Format.Matrix, out.Format.Range = s.matrix, s.colorRange
	}
}
