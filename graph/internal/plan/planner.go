package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops/conversion"
)

// builder adds steps to a plan.
type builder struct {
	Plan
	scalerFlags string
}

// add appends a step that reads the edges in, and gives it an edge for each of the streams out.
func (b *builder) add(step *Step, in []*Edge, out ...Stream) *Step {
	step.In = in
	for _, edge := range in {
		edge.To = step
	}
	live, once := step.timing()
	for _, stream := range out {
		edge := &Edge{Stream: stream, From: step, given: stream.Software}
		if len(in) > 0 {
			edge.Live, edge.Once, edge.madeAs, edge.pad = live, once, in[0].pad, in[0].pad
			edge.interlaced = in[0].interlaced
		}
		step.Out = append(step.Out, edge)
	}
	b.Steps = append(b.Steps, step)
	return step
}

// insert appends a step of one input and one output that the user did not write.
func (b *builder) insert(step Step, in *Edge, out Stream, reason string) *Edge {
	step.Name, step.Inserted, step.Reasons = cmp.Or(step.Name, string(step.Kind)), true, []string{reason}
	return b.add(&step, []*Edge{in}, out).Out[0]
}

func (b *builder) insertConversion(kind *conversion.Kind, in *Edge, out Stream, reason string) *Edge {
	var step Step
	step.convertBy(kind, out)
	return b.insert(step, in, out, reason)
}

func (b *builder) warnOnce(warning string) {
	if !slices.Contains(b.Warnings, warning) {
		b.Warnings = append(b.Warnings, warning)
	}
}

func (b *builder) addInput(name string, stream Stream) *Edge {
	stream.Software = cmp.Or(stream.Software, stream.Format.Pixel)
	if lavfi.IsFullRange(stream.Format.Pixel) {
		stream.Format.Range = frame.RangeFull
	}
	stream.Matrix, stream.Once = matrixOf(stream.Format, stream.Matrix), stream.Motion != Moving
	step := b.add(&Step{Kind: Input, Name: name, Memory: stream.Format.Memory}, nil, stream)
	b.Inputs = append(b.Inputs, step)
	return step.Out[0]
}

func (b *builder) addOutput(name string, edge *Edge, memory frame.Memory) {
	b.Outputs = append(b.Outputs, b.add(&Step{Kind: Output, Name: name, Memory: memory}, []*Edge{edge}))
}

// planner turns the nodes of a graph into steps.
type planner struct {
	builder
	*layout
	// written is the graph before any fallback or lift.
	written     *wiring.Graph
	request     Request
	formatProbe formatProbe
	// edges holds the newest edge of each stream that has been planned.
	edges map[lavfi.Pad]*Edge

	// arrivals holds the streams that go to libavfilter's filters.
	arrivals map[lavfi.Pad]lavfi.Arrival
	// playsFields marks the streams from files whose first picture is flagged as interlaced.
	playsFields map[lavfi.Pad]bool

	wantsAlpha, workedOnColors memo[lavfi.Pad, bool]
	pixelNamers                memo[lavfi.Pad, int]
	demands                    memo[lavfi.Pad, demand]
	heritages                  memo[lavfi.Pad, heritage]
	alphaUses                  memo[lavfi.Pad, alphaUse]
	premultiplied              memo[lavfi.Pad, bool]
	alphaOrigins               memo[lavfi.Pad, alphaOrigin]
	knownScans                 memo[lavfi.Pad, scan]
	recolored                  memo[*Edge, bool]
	widened                    map[frame.PixelFormat]*memo[int, bool]
	// swapped says that a filter has been swapped for its fallback.
	swapped bool
	// lifts lists the conversions that the next attempt can do outside their runs.
	lifts     []lift
	colorWork colorWork
	fields    *fieldSurvey
	fieldWork fieldWork
}

// Make plans a graph. Its errors are of type *syntax.Error.
func Make(written *wiring.Graph, request Request) (*Plan, error) {
	written, err := careForAlpha(withHeadroom(written, request), request)
	if err != nil {
		return nil, err
	}
	upmixEarly(written, request)
	for i := range written.Nodes {
		written.Nodes[i].ID = i + 1
	}
	return makeUpright(written, request)
}

// makeUpright plans a graph behind the filters that turn its inputs upright.
func makeUpright(written *wiring.Graph, request Request) (_ *Plan, err error) {
	turns := make([]*wiring.Graph, len(written.Inputs))
	for i, orientation := range request.Orientations {
		if turns[i], err = written.Rules.Upright(orientation); err != nil {
			return nil, err
		}
	}
	written = written.Surround(turns, nil)
	graph, lifted := withOwnNodes(written), map[int]target{}
	for {
		p, err := newPlanner(written, graph, lifted, request)
		if err != nil {
			return nil, err
		}
		// An attempt goes on to the end whatever it finds, or a long graph would need as many as it has filters.
		planned, err := p.plan()
		switch {
		case !p.fieldWork.isEmpty():
			if written, err = p.withFieldWork(written); err != nil {
				return nil, err
			}
			graph, lifted = withOwnNodes(written), map[int]target{}
		case !p.colorWork.isEmpty(): // which changes the formats that fallbacks and lifts were chosen by
			written = p.colorWork.apply(written)
			graph, lifted = withOwnNodes(written), map[int]target{}
		case p.swapped: // the fallbacks may now join their neighbours' runs
		case p.lifts != nil:
			for _, l := range p.lifts {
				lifted[l.apply(graph)] = l.to
			}
		default:
			return planned, err
		}
	}
}

func withOwnNodes(graph *wiring.Graph) *wiring.Graph {
	own := *graph
	own.Nodes = slices.Clone(graph.Nodes)
	return &own
}

func newPlanner(written, graph *wiring.Graph, lifted map[int]target, request Request) (*planner, error) {
	layout, err := layOut(graph, lifted, request)
	if err != nil {
		return nil, err
	}
	p := &planner{
		builder: builder{scalerFlags: graph.ScalerFlags}, layout: layout, written: written, request: request,
		edges: map[lavfi.Pad]*Edge{}, arrivals: map[lavfi.Pad]lavfi.Arrival{}, widened: map[frame.PixelFormat]*memo[int, bool]{},
		playsFields: map[lavfi.Pad]bool{},
	}
	p.formatProbe = formatProbe{
		graph: written, consumers: consumersOf(written), edges: p.edges, accept: p.acceptedBy, differs: p.keepsDepth,
		settled: map[int]lavfi.Pixels{},
	}
	p.origin = p
	return p, nil
}

func (p *planner) plan() (*Plan, error) {
	p.planInputs()
	p.markMixed()
	for _, group := range p.groups {
		if err := p.planGroup(group); err != nil {
			return nil, err
		}
		p.notePads(group)
	}
	planOutput := p.planOutput
	if p.request.again != nil {
		planOutput = p.planEnd
	}
	if p.surveyFields(); !p.fieldWork.isEmpty() {
		return nil, nil
	}
	if p.surveyColors(); !p.colorWork.isEmpty() {
		return nil, nil
	}
	for i, output := range p.graph.Outputs {
		p.markWeighing(output.From)
		if err := planOutput(i); err != nil {
			return nil, err
		}
	}
	p.fuse(false)
	p.place(p.request.Placement, p.request.gpu())
	p.fuse(true)
	p.noteFields()
	return &p.Plan, p.checkTextures()
}

func (p *planner) planGroup(group []int) error {
	for _, index := range group {
		p.markWeighing(p.graph.Nodes[index].Inputs...)
	}
	switch p.roles[group[0]] {
	case nativeRole:
		if r, isOurs := p.graph.Nodes[group[0]].Native.(recoloring); isOurs {
			return p.planRecoloring(group[0], r)
		}
		return p.planNative(group[0])
	case directiveRole:
		if p.request.again.fitsAt(group[0]) {
			return p.planFit(group[0])
		}
		p.planDirective(group[0])
		return nil
	default:
		return p.planRun(group)
	}
}

func portName(kind Kind, port wiring.Port, index int) string {
	if port.Label == "" {
		return fmt.Sprintf("%s %d", kind, index)
	}
	return fmt.Sprintf("%s [%s]", kind, port.Label)
}

// planInputs gives each still picture the rate and the time base of the first moving one.
func (p *planner) planInputs() {
	inputs := p.request.Inputs
	moving := slices.IndexFunc(inputs, func(s Stream) bool { return s.Format.Media == frame.Video && s.Motion == Moving })
	for i, stream := range inputs {
		var reasons []string
		if stream.Motion != Moving && moving >= 0 && inputs[moving].FrameRate.Num > 0 {
			stream.FrameRate, stream.Format.TimeBase = inputs[moving].FrameRate, inputs[moving].Format.TimeBase
			reasons = []string{"a still picture takes its rate from " + portName(Input, p.graph.Inputs[moving], moving)}
		}
		name := portName(Input, p.graph.Inputs[i], i)
		if p.request.again != nil {
			name = p.request.again.From.From.Name
		}
		edge, pad := p.addInput(name, stream), lavfi.Pad{Filter: lavfi.FromInput, Index: i}
		edge.From.Reasons, edge.madeAs, edge.pad, p.edges[pad] = reasons, pad, pad, edge
		edge.interlaced = p.isInterlaced(pad)
		if i < len(p.request.Orientations) && p.request.again == nil { // a detour's frames have been told by then
			edge.orientation = p.request.Orientations[i]
		}
	}
}

// planDirective plans null, split and format, which need no libavfilter and so no host memory.
func (p *planner) planDirective(index int) {
	node := p.addPart(index).Node
	edge := p.edges[node.Inputs[0]]
	if to, isLifted := p.lifted[index]; isLifted {
		edge = p.planLifted(index, edge, to)
	} else if pixel, isFormat := namedPixel(node); isFormat {
		wanted := target{pixel: pixel}
		if lavfi.IsFullRange(edge.Software) {
			wanted.colorRange = frame.RangeLimited // the way to ask for that in FFmpeg
		}
		if pixel != edge.Software { // NVDEC's layout of the same format may stay
			edge = p.convert(edge, wanted, "format="+string(pixel)+" asks for it")
		}
	}
	outputs := []*Edge{edge}
	if count := len(node.OutputMedia); count > 1 {
		if all(p.graph.OutputsOf(index), p.willBeRead) {
			edge = p.asSoftware(edge)
		}
		step := &Step{Kind: Split, Name: node.Title(), Inserted: node.IsInserted(), movable: edge.Format.Media == frame.Video}
		outputs = p.add(step, []*Edge{edge}, slices.Repeat([]Stream{edge.Stream}, count)...).Out
	}
	for i, output := range outputs {
		p.edges[lavfi.Pad{Filter: index, Index: i}] = output
	}
}

// repeated turns a looped picture into its stream of frames.
func (b *builder) repeated(edge *Edge, consumer string) *Edge {
	if edge.Motion != Looped {
		return edge
	}
	out := edge.Stream
	out.Motion, out.FrameRate = Following, cmp.Or(out.FrameRate, frame.Rational{Num: 25, Den: 1})
	return b.insert(Step{Kind: Repeat, movable: true}, edge, out, consumer+" needs every frame of the looped picture")
}
