package filtertest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/graph/filter"
)

// checkRuns compares a plain run of the filter with runs that differ from it in one way each.
func (s *subject) checkRuns(devices *devices, base trial) error {
	want, err := base.run()
	if err != nil {
		return err
	}
	for _, v := range s.variations(devices) {
		if err := v.check(base, want); err != nil {
			return err
		}
	}
	if s.traits.Enable {
		if err := s.checkDisabled(devices, base); err != nil {
			return fmt.Errorf("while disabled, %w", err)
		}
	}
	if s.changed != nil {
		if err := s.checkChange(devices, base, want); err != nil {
			return fmt.Errorf("with the Changes, %w", err)
		}
	}
	return s.checkClaims(devices, base, want)
}

// checkClaims checks the traits on which a graph saves work.
func (s *subject) checkClaims(devices *devices, base trial, want []picture) error {
	if s.traits.TimeInvariant && len(s.traits.Inputs) > 0 {
		if err := checkTimeInvariant(base, want); err != nil {
			return fmt.Errorf("it declares TimeInvariant, but %w", err)
		}
	}
	remembers := s.traits.History > 0 || s.traits.LookAhead > 0
	if s.traits.Resumable && !s.traits.TimeInvariant && !remembers && len(s.traits.Inputs) > 0 {
		if err := checkResumable(base, want); err != nil {
			return fmt.Errorf("it declares Resumable with no History, but when it is opened in mid-stream, %w", err)
		}
	}
	if s.traits.Bands && len(s.traits.Inputs) > 0 {
		if err := s.checkChangedBands(devices, base); err != nil {
			return fmt.Errorf("given changed bands (is its reach right?), %w", err)
		}
	}
	return nil
}

// A variation is a change of circumstances that must not show in the frames.
type variation struct {
	circumstances string
	apply         func(*trial)
}

func (v variation) check(t trial, want []picture) error {
	v.apply(&t)
	got, err := t.run()
	if err == nil {
		err = firstDifference(want, got)
	}
	if err != nil {
		return fmt.Errorf("%s, %w", v.circumstances, err)
	}
	return nil
}

func (s *subject) variations(devices *devices) []variation {
	all := []variation{
		{"when it is opened again and its pool's memory is dirty (is every sample written?)", func(t *trial) { t.dirty = true }},
	}
	if len(s.traits.Inputs) > 0 {
		all = append(all, variation{"with unaligned inputs and negative strides", func(t *trial) { t.awkward = true }})
	}
	for _, device := range devices.threaded {
		all = append(all, variation{"on several threads of the " + device.Name(), func(t *trial) { t.device = device }})
	}
	if slices.ContainsFunc(s.filter.Options(), func(o filter.Option) bool { return o.Live }) {
		all = append(all, variation{"after a live change to the same options (is its state kept?)", func(t *trial) { t.change = s.same }})
	}
	all = append(all, devices.onCUDA()...)
	if devices.gpu != nil && len(s.traits.Inputs) > 0 {
		all = append(all, variation{"on CUDA with unaligned inputs", func(t *trial) { t.device, t.awkward = devices.gpu, true }})
	}
	return all
}

// runOnBoth returns the frames of the CPU, having checked that the GPU, if there is one, agrees.
func runOnBoth(devices *devices, t trial) ([]picture, error) {
	got, err := t.run()
	for _, v := range devices.onCUDA() {
		if err == nil {
			err = v.check(t, got)
		}
	}
	return got, err
}

var disabledMoments = []int{1, 2}

func (s *subject) checkDisabled(devices *devices, t trial) error {
	t.disabled = disabledMoments
	got, err := runOnBoth(devices, t)
	// Where the format changes or frames are withheld, only the filter knows what no effect is.
	if err != nil || len(got) != s.Frames || len(s.traits.Inputs) == 0 || s.traits.RateFactor > 1 ||
		!t.output.SameSamples(t.inputs.streams[0].Format) {
		return err
	}
	for _, moment := range t.disabled {
		if moment -= s.traits.LookAhead; moment < 0 {
			continue
		}
		if err := got[moment].sameSamples(pictureOf(t.inputs.frames[moment][0])); err != nil {
			return fmt.Errorf("frame %d is not its input: %w", moment, err)
		}
	}
	return nil
}

func (s *subject) checkChange(devices *devices, base trial, unchanged []picture) error {
	fromTheStart, halfway := base, base
	fromTheStart.filter, halfway.change = s.changed, s.changed
	fresh, err := fromTheStart.run()
	if err != nil {
		return err
	}
	got, err := runOnBoth(devices, halfway)
	if err != nil {
		return err
	}
	// A filter with a memory need not arrive at the frames of one that had the new options all along.
	last := func(pictures []picture) []picture { return pictures[len(pictures)-1:] }
	if firstDifference(last(unchanged), last(fresh)) != nil && firstDifference(last(unchanged), last(got)) == nil {
		return errors.New("its last frame is as without them: it must heed Input.Changed, from then on")
	}
	return nil
}
