package lavfi

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/limits"
)

// Plan is a run whose formats are settled.
type Plan struct {
	// Spec has explicit filters wherever libavfilter would choose a colour matrix by itself.
	Spec    Spec
	Outputs []filter.Stream
	// Routes has one for each input. Origins and Paces have one for each of Outputs.
	Routes  []Route
	Origins []Origin
	Paces   []Pace
	// Conversions lists the changes of pixel format that libavfilter makes for filters that ignore pixels.
	Conversions []Conversion
	// Arrivals has one for each input of each filter that was negotiated. That of sound is empty.
	Arrivals [][]Arrival
	// Interlaced marks the outputs of Filters whose first picture is flagged as interlaced of their own accord.
	Interlaced map[Pad]bool
	// Played marks the Outputs whose pictures come straight from a file, and so may change as an input's do.
	Played []bool
	// watches gives the output of Spec that tells the end of each of Outputs, if any does.
	watches map[int]int
	// trials holds each of the user's filters alone, by its offset in the graph string.
	trials map[int]Spec
	// asked is what Negotiate was given.
	asked Spec
}

// Conversion is one before an input of one of the Filters that were negotiated.
type Conversion struct {
	Filter, Input int
	From, To      filter.Stream
}

// Arrival is a stream of pictures on its way into a filter.
type Arrival struct {
	// Sent is the stream before libavfilter converts it to Received.
	Sent     filter.Stream
	Received frame.PixelFormat
	// Follows says that its matrix and range are gofilter's choice, and are made those of any stream that it is mixed with.
	Follows bool
}

func newPlan(spec Spec) *Plan {
	return &Plan{
		Spec: spec, Routes: make([]Route, len(spec.Inputs)), watches: map[int]int{},
		Origins: make([]Origin, len(spec.Outputs)), Paces: make([]Pace, len(spec.Outputs)), Played: make([]bool, len(spec.Outputs)),
	}
}

// Negotiate lets libavfilter choose the formats of a run, in a trial graph.
//
// A video output may come out in a format that it does not accept: a conversion that would be the
// last thing in the run is left to the caller, who may do it faster or on the GPU.
func Negotiate(spec Spec, bounds limits.Limits) (*Plan, error) {
	tooLarge := checkInnerSizes(spec, bounds)
	if tooLarge != nil {
		return nil, tooLarge
	}
	var plan *Plan
	err := av.DryRun(func() error {
		trial, err := assemble(spec, forTrial)
		if err != nil {
			return err
		}
		defer trial.graph.Free()
		err = trial.graph.Configure()
		if tooLarge = trial.checkSizes(spec, bounds); tooLarge != nil || err != nil {
			return err
		}
		plan = settle(spec, trial)
		plan.asked = spec
		if err := plan.Spec.addCheckpoints(); err != nil {
			return err
		}
		return plan.findRoutes()
	})
	if tooLarge == nil && err != nil {
		return nil, spec.refusal(err)
	}
	return plan, tooLarge
}

// Resized negotiates a run of one input again, for pictures with the size and the aspect of a format.
func (p *Plan) Resized(format frame.Format, bounds limits.Limits) (*Plan, error) {
	spec := p.asked.clone()
	spec.Inputs = slices.Clone(spec.Inputs)
	input := &spec.Inputs[0].Format
	input.Width, input.Height, input.Aspect = format.Width, format.Height, format.Aspect
	resized, err := Negotiate(spec, bounds)
	if err != nil {
		return nil, err
	}
	for output := range p.watches {
		resized.WatchEnd(output)
	}
	return resized, nil
}

func settle(spec Spec, trial *built) *Plan {
	plan := newPlan(spec.clone())
	colors := traceColors(spec, trial)
	for i, output := range spec.Outputs {
		link := trial.sinks[i].Stream()
		if link.Audio {
			plan.Outputs = append(plan.Outputs, filter.Stream{Format: untaggedFormat(link)})
			continue
		}
		plan.Paces[i], plan.Played[i] = Pace{variable: link.VariableRate, stretched: spec.stretches(output.From)}, spec.plays(output.From)
		sent := trial.sent(output.From)
		sent.FrameRate = link.FrameRate
		plan.Spec.Outputs[i].Accept.Pixels = []frame.PixelFormat{pixelOf(sent)}
		leaving := colors.of(output.From).onLink(sent)
		leaving.choose(output.Accept.Matrix, output.Accept.Range)
		plan.Outputs = append(plan.Outputs, leaving.stream(sent))
	}
	for _, conversion := range colors.conversions {
		conversion.pin(&plan.Spec)
	}
	colors.restoreRanges(&plan.Spec)
	workarounds := findWorkarounds(spec, trial)
	plan.Spec.Fixed = nil
	if len(colors.conversions) > 0 || len(spec.Fixed) > 0 || len(workarounds) > 0 || len(spec.checkedStreams()) > 0 {
		keepFormats(&plan.Spec, spec, trial)
	}
	plan.Conversions, plan.Arrivals, plan.Interlaced = colors.forPassingFilters(), colors.arrivals(), colors.interlaced
	plan.convertPaints(colors)
	plan.prepareTrials(spec, trial)
	for _, w := range workarounds {
		w.apply(plan)
	}
	return plan
}

// keepFormats holds each filter to the formats of the trial, which added filters and checkpoints could otherwise upset.
func keepFormats(pinned *Spec, spec Spec, trial *built) {
	for i, f := range spec.Filters {
		for input := range f.Inputs {
			// A pinned scale has given its place to another filter.
			if link := trial.nodes[i].Input(input); !link.Audio && pinned.Filters[i].Name == f.Name {
				pad := &pinned.Filters[i].Inputs[input]
				*pad = pinned.Extend(*pad, Use("format", "pix_fmts", link.Pixel.String()))
			}
		}
	}
}

// Exactly returns the plan of a chain that the caller knows to give output, with no trial.
func Exactly(input, output filter.Stream, filters ...Filter) *Plan {
	accept := Accept{Pixels: []frame.PixelFormat{output.Format.Pixel}}
	plan := newPlan(Chain(input, accept, filters...))
	plan.Outputs = []filter.Stream{output}
	return plan
}
