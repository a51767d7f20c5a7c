package filtertest

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
)

// subject is a filter with the options of a Case.
type subject struct {
	Case
	filter filter.Filter
	traits filter.Traits
	// same has the same options, and changed those after the Changes, if there are any.
	same, changed filter.Filter
	// pristine is never used, so it shows whether filter has changed. It is nil if they cannot be compared.
	pristine filter.Filter
}

func newSubject(definition filter.Definition, c Case) (_ *subject, err error) {
	s := &subject{Case: c}
	for _, f := range []*filter.Filter{&s.filter, &s.same, &s.pristine} {
		if *f, err = configure(definition, c.Options); err != nil {
			return nil, err
		}
	}
	if !reflect.DeepEqual(s.filter, s.pristine) {
		s.pristine = nil // it holds a function
	}
	s.traits = s.filter.Traits()
	if err := checkPads(s.traits.Inputs); err != nil || len(c.Changes) == 0 {
		return s, err
	}
	for _, change := range c.Changes {
		if option, err := findOption(s.filter, change.Name); err == nil && !option.Live {
			return nil, fmt.Errorf("the option %s is among the Changes, but is not Live", change.Name)
		}
	}
	if s.changed, err = configure(definition, slices.Concat(c.Options, c.Changes)); err != nil {
		return nil, err
	}
	if !reflect.DeepEqual(s.changed.Traits(), s.traits) {
		return nil, errors.New("a Live option changes its Traits")
	}
	return s, nil
}

// pixelChoices returns formats for all the inputs, often enough for each to have all that it declares.
func pixelChoices(pads []filter.Pad) [][]frame.PixelFormat {
	count := 1
	for _, pad := range pads {
		count = max(count, len(pad.Pixels))
	}
	var choices [][]frame.PixelFormat
	for i := range count {
		var pixels []frame.PixelFormat
		for _, pad := range pads {
			pixels = append(pixels, pad.Pixels[i%len(pad.Pixels)])
		}
		if !slices.ContainsFunc(pixels, isPaletted) {
			choices = append(choices, pixels)
		}
	}
	return choices
}

// checkPixels checks the filter at each size that it accepts in these formats.
func (s *subject) checkPixels(devices *devices, pixels []frame.PixelFormat) error {
	sizes := s.Sizes
	if len(pixels) == 0 {
		sizes = sizes[:1] // a source has its size from its options
	}
	var refusals []error
	for _, size := range sizes {
		streams := streamsOf(pixels, size)
		output, refusal := s.filter.Output(slices.Clone(streams))
		if refusal != nil {
			refusals = append(refusals, refusal)
			continue
		}
		if err := s.checkStreams(devices, streams, output); err != nil {
			if len(streams) == 0 {
				return err
			}
			return fmt.Errorf("on %dx%d %v: %w", size.X, size.Y, pixels, err)
		}
	}
	if len(refusals) == len(sizes) {
		return fmt.Errorf("its Output refuses the inputs %v, which it declares, at every size: %w", pixels, refusals[0])
	}
	return nil
}

func (s *subject) checkStreams(devices *devices, streams []filter.Stream, output frame.Format) error {
	if err := s.checkOutput(streams, output); err != nil {
		return err
	}
	inputs, err := newInputs(streams, s.Frames, func([]*frame.Frame, int) {})
	defer inputs.release()
	if err != nil {
		return err
	}
	base := trial{filter: s.filter, device: devices.plain, inputs: inputs, output: output}
	if err := s.checkRuns(devices, base); err != nil {
		return err
	}
	return s.checkUnchanged("Open or a Processor")
}

func (s *subject) checkOutput(streams []filter.Stream, first frame.Format) error {
	given := slices.Clone(streams)
	again, err := s.filter.Output(given)
	switch {
	case err != nil || again != first:
		return errors.New("its Output gives another answer when it is asked again")
	case !slices.Equal(given, streams):
		return errors.New("its Output writes to its argument")
	case first.TimeBase.Num <= 0 || first.TimeBase.Den <= 0:
		return fmt.Errorf("its Output has the time base %v", first.TimeBase)
	}
	if s.changed != nil {
		if changed, err := s.changed.Output(given); err != nil || changed != first {
			return errors.New("the Changes alter its Output, so a graph would refuse them")
		}
	}
	return s.checkUnchanged("Output")
}

func (s *subject) checkUnchanged(culprit string) error {
	if s.pristine != nil && !reflect.DeepEqual(s.filter, s.pristine) {
		return fmt.Errorf("%s changes the Filter, which graphs share; state belongs in the Processor", culprit)
	}
	return nil
}
