package filtertest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/gate"
)

// trial is one run of a filter, from Open to Close, as a graph would drive it.
type trial struct {
	filter filter.Filter
	// device runs the filter on its GPU, if it has one.
	device *probe
	inputs inputs
	output frame.Format

	// awkward gives the inputs the least alignment, and on the host negative strides.
	awkward bool
	// dirty overwrites and releases each frame at once, as the next filter may.
	dirty bool
	// banded lets the filter see the band data of its inputs.
	banded   bool
	disabled []int
	// change arrives halfway.
	change filter.Filter
	// missed is how many moments pass before the filter is opened.
	missed int
}

// run returns the frames that the filter emits, or the first rule that it breaks.
func (t trial) run() ([]picture, error) {
	frames, pools := av.LiveFrames(), t.device.openPools.Load()
	var pictures []picture
	err := guarded(func() (err error) {
		pictures, err = t.drive()
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case av.LiveFrames() != frames:
		return nil, fmt.Errorf("it leaks %d frames", av.LiveFrames()-frames)
	case t.device.openPools.Load() != pools:
		return nil, errors.New("it leaves a Pool or a Transfer open")
	case len(pictures) == 0:
		return nil, fmt.Errorf("it emits nothing in %d frames; a filter that needs more has Case.Frames", len(t.inputs.frames))
	}
	if t.filter.Traits().Bands && t.change == nil { // at a change, the graph corrects the band data
		err = checkBandData(pictures)
	}
	return pictures, cmp.Or(checkTimes(pictures), err)
}

func (t trial) drive() ([]picture, error) {
	inputs, err := t.inputs.placed(t.device, t.awkward)
	defer inputs.release()
	if err != nil {
		return nil, err
	}
	t.output.Memory = t.device.Memory()
	processor, err := t.filter.Open(filter.Setup{
		Device: t.device.Device, Inputs: slices.Clone(inputs.streams), Output: t.output, Logger: slog.New(slog.DiscardHandler),
		Create: gate.CreateFreely,
	})
	if err != nil {
		return nil, fmt.Errorf("its Open fails: %w", err)
	}
	out := &receiver{trial: t}
	defer func() { releaseAll(out.held) }()
	err = guarded(func() error { return t.feed(processor, inputs, out) })
	if closing := processor.Close(); err == nil && closing != nil {
		err = fmt.Errorf("its Close fails: %w", closing)
	}
	if err != nil {
		return nil, err
	}
	if err := inputs.checkSameAs(t.inputs.pictures, t.device); err != nil {
		return nil, err
	}
	return out.pictures()
}

func (t trial) feed(processor filter.Processor, inputs inputs, out *receiver) error {
	for moment, frames := range inputs.frames {
		if moment < t.missed {
			continue
		}
		in := filter.Input{
			Number: int64(moment), Seconds: float64(moment) * t.output.TimeBase.Float(), Disabled: slices.Contains(t.disabled, moment),
		}
		if len(frames) > 0 {
			in.Seconds = float64(frames[0].PTS()) * timeBase.Float()
		}
		if moment == len(inputs.frames)/2 {
			in.Changed = t.change
		}
		if err := lend(processor, in, frames, out); errors.Is(err, errEnded) {
			break
		} else if err != nil {
			return fmt.Errorf("at frame %d %w", moment, err)
		}
	}
	if err := processor.Flush(out.emit); err != nil {
		return fmt.Errorf("its Flush fails: %w", err)
	}
	return out.fault
}

var errEnded = errors.New("the source has ended")

// lend calls Process with references that end when it returns.
func lend(processor filter.Processor, in filter.Input, frames []*frame.Frame, out *receiver) error {
	out.moment, out.lent = in.Number, make([]*frame.Frame, len(frames))
	for index, f := range frames {
		if index == 0 || in.Number > 0 || out.trial.filter.Traits().FollowsAll {
			out.lent[index] = f.Ref()
			defer out.lent[index].Release()
			if !out.trial.banded {
				out.lent[index].SetBands(frame.Bands{})
			}
		}
	}
	in.Frames = slices.Clone(out.lent)
	switch err := processor.Process(in, out.emit); {
	case err == io.EOF && len(frames) == 0: //nolint:errorlint // an error that wraps it is a failure
		return errEnded
	case errors.Is(err, io.EOF):
		return fmt.Errorf("its Process fails: %w; only a source can end its stream, with io.EOF itself", err)
	case err != nil:
		return fmt.Errorf("its Process fails: %w", err)
	}
	for index, f := range out.lent {
		switch {
		case f == nil:
		case f.AVFrame() == nil:
			return fmt.Errorf("it releases input %d, which is borrowed", index)
		case f.Format() != frames[index].Format() || f.PTS() != frames[index].PTS() || f.Duration() != frames[index].Duration():
			return fmt.Errorf("it sets the time or tags of input %d, which is borrowed; set those of a Ref", index)
		}
	}
	return out.fault
}

func checkTimes(pictures []picture) error {
	for i, p := range pictures {
		switch {
		case p.pts == frame.NoTimestamp:
			return fmt.Errorf("frame %d has no timestamp; use CopyProperties or SetPTS", i)
		case i > 0 && p.pts <= pictures[i-1].pts:
			return fmt.Errorf("its timestamps do not rise: %d follows %d", p.pts, pictures[i-1].pts)
		}
	}
	return nil
}
