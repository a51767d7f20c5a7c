package graph

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/plan"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/limits"
)

// Plan is how a graph runs: its formats, its steps on each device, and the reason for each decision.
// It is safe for concurrent use.
type Plan struct {
	plan *plan.Plan
	// wiring has the filters that the Config adds.
	wiring *wiring.Graph
}

// NewPlan plans a graph, and neither uses the device nor logs. A fault of the graph is an *Error.
func NewPlan(d *Description, config Config) (*Plan, error) {
	if len(config.Inputs) != len(d.wiring.Inputs) || len(config.Outputs) != len(d.wiring.Outputs) {
		return nil, fmt.Errorf("the graph has %d inputs and %d outputs, but the Config has %d and %d",
			len(d.wiring.Inputs), len(d.wiring.Outputs), len(config.Inputs), len(config.Outputs))
	}
	request, err := config.request(d.wiring)
	if err != nil {
		return nil, err
	}
	before, after := make([]*wiring.Graph, len(config.Inputs)), make([]*wiring.Graph, len(config.Outputs))
	for i, input := range config.Inputs {
		if before[i], err = d.chain(input.Filters, d.wiring.Inputs[i]); err != nil {
			return nil, err
		}
	}
	for i, output := range config.Outputs {
		if after[i], err = d.chain(output.Filters, d.wiring.Outputs[i]); err != nil {
			return nil, err
		}
	}
	whole := d.wiring.Surround(before, after)
	if config.Entry != nil {
		if whole, err = config.Entry.entry.Apply(whole); err != nil {
			return nil, err
		}
	}
	planned, err := plan.Make(whole, request)
	if err != nil {
		return nil, published(err)
	}
	return &Plan{planned, whole}, nil
}

// Output returns the format and the frame rate of an output. The rate is zero if it is unknown. After
// some of libavfilter's filters, the frames may bear more colour tags than the plan foresees.
func (p *Plan) Output(index int) (format frame.Format, frameRate frame.Rational) {
	edge := p.plan.Outputs[index].In[0]
	return edge.Format, edge.FrameRate
}

// String gives the plan as text for people.
func (p *Plan) String() string { return p.plan.String() }

// JSON gives the plan for programs.
func (p *Plan) JSON() []byte { return p.plan.JSON() }

// Graphviz gives the plan in the DOT language.
func (p *Plan) Graphviz() string { return p.plan.Graphviz() }

func (c Config) request(wired *wiring.Graph) (plan.Request, error) {
	request := plan.Request{Placement: plan.Placement(c.Placement), NoFuse: c.NoFuse}
	if c.Device != nil {
		request.GPU = c.Device.Memory()
	}
	for i, input := range c.Inputs {
		if err := input.check(wired.Inputs[i].Media, wired.Rules.Limits); err != nil {
			return request, published(fmt.Errorf("input %d: %w", i, err))
		}
		request.Inputs = append(request.Inputs, input.stream())
		request.Orientations = append(request.Orientations, input.Orientation)
		request.Interlaced = append(request.Interlaced, input.Interlaced)
	}
	for i, output := range c.Outputs {
		if err := checkPixels(slices.Concat(output.Pixels, output.DefaultPixels)...); err != nil {
			return request, fmt.Errorf("output %d: %w", i, err)
		}
		request.Outputs = append(request.Outputs, output.sink())
	}
	switch {
	case c.Device == nil:
		return request, nil
	case request.GPU != frame.Host:
		return request, c.checkMemories()
	}
	if c.Placement == OnCUDA || slices.ContainsFunc(c.Inputs, func(i Input) bool { return i.Format.Memory != frame.Host }) ||
		slices.ContainsFunc(c.Outputs, func(o Output) bool { return o.Memory != frame.Host }) {
		return request, fmt.Errorf("the graph needs a GPU, and its device has none: %w", hwctx.ErrNoCUDA)
	}
	request.Placement = plan.OnCPU
	return request, nil
}

func (c Config) checkMemories() error {
	var memories []frame.Memory
	for _, input := range c.Inputs {
		memories = append(memories, input.Format.Memory.Linear())
	}
	for _, output := range c.Outputs {
		memories = append(memories, output.Memory.Linear())
	}
	for _, memory := range memories {
		if memory != frame.Host && memory != c.Device.Memory() {
			return fmt.Errorf("the graph has frames in %v memory, and its device is %s", memory, c.Device.Name())
		}
	}
	if c.Placement == OnCUDA && c.Device.Memory() == frame.VAAPI {
		return fmt.Errorf("the graph needs a GPU that runs filters, and its device is %s: %w", c.Device.Name(), hwctx.ErrNoCUDA)
	}
	return nil
}

func (i Input) check(media frame.MediaType, bounds limits.Limits) error {
	format := i.Format
	if err := bounds.CheckSize(format.Width, format.Height); err != nil {
		return err
	}
	switch {
	case format.Media != media:
		return fmt.Errorf("the graph takes %v, not %v", media, format.Media)
	case format.TimeBase.Num <= 0 || format.TimeBase.Den <= 0:
		return errors.New("the format has no time base")
	case i.MaxGap < 0:
		return fmt.Errorf("a gap cannot last %v", i.MaxGap)
	case media == frame.Audio:
		return nil
	case format.Width <= 0 || format.Height <= 0:
		return fmt.Errorf("the size %dx%d is empty", format.Width, format.Height)
	case i.SoftwarePixel != "":
		return checkPixels(format.Pixel, i.SoftwarePixel)
	default:
		return checkPixels(format.Pixel)
	}
}

func checkPixels(pixels ...frame.PixelFormat) error {
	for _, pixel := range pixels {
		known, err := frame.ParsePixelFormat(string(pixel))
		if err != nil {
			return err
		}
		if known != pixel {
			return fmt.Errorf("the pixel format %q must be written %q", pixel, known)
		}
	}
	return nil
}

func (i Input) stream() plan.Stream {
	stream := plan.Stream{Software: i.SoftwarePixel, Live: i.Live, MayStall: i.MayStall || i.Live, Sequence: i.Sequence}
	stream.Format, stream.Matrix = i.Format, i.UntaggedMatrix
	if i.FrameRate.Num > 0 && i.FrameRate.Den > 0 {
		stream.FrameRate = i.FrameRate
	}
	if i.Format.Media == frame.Audio {
		if stream.MaxGap = i.MaxGap; i.Live {
			stream.MaxGap = cmp.Or(i.MaxGap, time.Minute)
		}
	}
	if i.Still && i.Loop {
		stream.Motion = plan.Looped
	} else if i.Still {
		stream.Motion = plan.Picture
	}
	return stream
}

func (o Output) sink() plan.Sink {
	accept := lavfi.Accept{
		Pixels: o.Pixels, Matrix: o.Matrix, Range: o.Range, Samples: o.Samples, SampleRates: o.SampleRates, Channels: o.Channels,
	}
	return plan.Sink{
		Accept: accept, DefaultPixels: o.DefaultPixels, Primaries: o.Primaries, Transfer: o.Transfer, DefaultSDR: o.DefaultSDR,
		DefaultRange: o.DefaultRange, Untagged: o.Untagged, Memory: o.Memory, EvenSize: o.EvenSize, AnySize: o.AnySize,
		Interlaced:     o.Interlaced,
		KeepsWideGamut: o.KeepsWideGamut,
	}
}
