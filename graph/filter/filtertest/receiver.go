package filtertest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// receiver takes the frames that a filter emits. Like an encoder, it holds them until the end.
type receiver struct {
	trial  trial
	moment int64
	lent   []*frame.Frame
	held   []*frame.Frame
	// seen is each frame as it was when it was emitted. On the GPU only a dirty trial has it.
	seen  []picture
	fault error
}

func (r *receiver) emit(f *frame.Frame) {
	switch {
	case f == nil || f.AVFrame() == nil:
		r.fault = cmp.Or(r.fault, errors.New("it emits a frame that is nil or released"))
		return
	case slices.Contains(r.lent, f) || slices.Contains(r.held, f):
		r.fault = cmp.Or(r.fault, errors.New("it emits a frame that it does not own; emit a Ref"))
		return
	}
	r.held = append(r.held, f)
	if len(r.trial.inputs.streams) == 0 && f.PTS() == frame.NoTimestamp { // a graph times it so
		f.SetPTS(r.moment)
		f.SetDuration(1)
	}
	// A graph tags the frames itself unless there is one input.
	if got, want := f.Format(), r.trial.output; !got.SameSamples(want) || len(r.trial.inputs.streams) == 1 && got != want {
		r.fault = cmp.Or(r.fault, fmt.Errorf("it emits %+v, but its Output gave %+v", fields(got), fields(want)))
		return
	}
	onHost := f.Format().Memory == frame.Host
	if onHost || r.trial.dirty {
		seen, err := read(r.trial.device, []*frame.Frame{f})
		r.seen, r.fault = append(r.seen, seen...), cmp.Or(r.fault, err)
	}
	if r.trial.dirty {
		if onHost && av.FrameAt(f.AVFrame()).IsWritable() {
			fillWithNoise(f, uint64(len(r.held)))
		}
		f.Release()
	}
}

// fields prints all of a format, where its String is short.
type fields frame.Format

// pictures returns the frames as they are now that the filter is closed.
func (r *receiver) pictures() ([]picture, error) {
	if r.trial.dirty {
		return r.seen, nil
	}
	if slices.ContainsFunc(r.held, func(f *frame.Frame) bool { return f.AVFrame() == nil }) {
		return nil, errors.New("it releases a frame that it has emitted")
	}
	now, err := read(r.trial.device, r.held)
	if err != nil || r.seen == nil {
		return now, err
	}
	if err := firstDifference(r.seen, now); err != nil {
		return nil, fmt.Errorf("it writes to a frame that it has emitted: %w", err)
	}
	return now, nil
}
