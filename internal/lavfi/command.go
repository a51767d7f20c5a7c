package lavfi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"syscall"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/syntax"
)

// Command changes the filter that the user wrote at a place, with values that Plan.Try has accepted.
func (r *Run) Command(at syntax.Place, arguments []Argument) error {
	for index, f := range r.plan.Spec.Filters {
		if f.At != at || f.Name == "null" { // which is in the place of a filter that only copies
			continue
		}
		for _, argument := range f.onCanvas(arguments) {
			if err := av.Explain(func() error { return command(r.built.nodes[index].FilterNode, f.Name, argument) }); err != nil {
				return fault.In(f.Title(), concise(err))
			}
		}
	}
	return nil
}

func command(node av.FilterNode, name string, argument Argument) error {
	err := node.Command(argument.Key, argument.Value)
	if name == "drawtext" && errors.Is(err, syscall.ENOSYS) {
		return node.Command("reinit", argument.Key+"="+syntax.QuoteOnce(argument.Value))
	}
	return err
}

// alone returns the spec of one filter of a configured run, with the formats that it has there.
func alone(f Filter, node node, rate frame.Rational) Spec {
	var spec Spec
	inputs, outputs := node.AudioPads()
	f.Inputs = nil
	for i := range inputs {
		f.Inputs = append(f.Inputs, Pad{FromInput, i})
		spec.Inputs = append(spec.Inputs, filter.Stream{Format: untaggedFormat(node.Input(i)), FrameRate: rate})
	}
	for i := range outputs {
		spec.Outputs = append(spec.Outputs, Output{From: Pad{Index: i}})
	}
	spec.Filters = []Filter{f}
	return spec
}

// prepareTrials notes what Try needs. libavfilter does not tell the frame rates inside a run.
func (p *Plan) prepareTrials(spec Spec, trial *built) {
	rate := frame.Rational{}
	for _, stream := range slices.Concat(spec.Inputs, p.Outputs) {
		rate = cmp.Or(rate, stream.FrameRate)
	}
	p.trials = map[int]Spec{}
	for i, f := range spec.Filters {
		if f.At.Graph != "" {
			p.trials[f.At.Offset] = alone(f, trial.nodes[i], cmp.Or(rate, frame.Rational{Num: 25, Den: 1}))
		}
	}
}

// Try sends commands to a copy of the filter at a place, since a running one may be left broken by a value
// that it refuses. It is safe for concurrent use.
func (p *Plan) Try(at syntax.Place, arguments []Argument) error {
	spec := p.trials[at.Offset]
	var trial *built
	if err := av.DryRun(func() (err error) {
		trial, err = build(spec, forTrial)
		return err
	}); err != nil {
		return concise(err)
	}
	defer av.Capture(trial.graph.Free)
	before := trial.outputFormats(spec)
	for _, argument := range arguments {
		if wouldCrash(spec, argument) {
			return fault.Mark(fault.ErrNotLive, fmt.Errorf("%s cannot be switched on while the graph runs on %s", argument.Key, spec.Inputs[0].Format.Pixel))
		}
		err := av.DryRun(func() error { return command(trial.nodes[0].FilterNode, spec.Filters[0].Name, argument) })
		if errors.Is(err, syscall.ENOSYS) || argument.Key == "enable" && errors.Is(err, av.ErrPatchWelcome) {
			return fault.Mark(fault.ErrNotLive, fmt.Errorf("%s cannot change while the graph runs", argument.Key))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", argument.Key, concise(err))
		}
	}
	for i, after := range trial.outputFormats(spec) {
		if !after.SameSamples(before[i]) {
			return FormatChange(before[i], after)
		}
	}
	return nil
}

// FormatChange is the refusal of options that would make a running filter give another format.
func FormatChange(from, to frame.Format) error {
	return fault.Mark(fault.ErrNotLive, fmt.Errorf("its output cannot change from %v to %v while the graph runs", from, to))
}

func (b *built) outputFormats(spec Spec) (formats []frame.Format) {
	for _, output := range spec.Outputs {
		formats = append(formats, untaggedFormat(b.sent(output.From)))
	}
	return formats
}
