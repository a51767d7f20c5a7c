package lavfi

import (
	"errors"
	"io"
	"math"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// Run is an open run. One goroutine uses it at a time.
type Run struct {
	plan    *Plan
	built   *built
	scratch av.Frame
	// ends holds the time at which the last frame sent to each input ends.
	ends  []int64
	tally av.FrameTally
	// smallest is the size in bytes of the smallest picture in the run.
	smallest int64
	clocks   []clock
	// onGPU says that the filters ignore pixels, and see GPU frames under the name of their layout.
	onGPU bool
}

// Open opens a run, which the caller closes. No threads means one for each core.
func Open(plan *Plan, threads int) (*Run, error) {
	r := &Run{plan: plan, ends: make([]int64, len(plan.Spec.Inputs))}
	err := av.Explain(func() (err error) {
		r.built, err = build(plan.Spec, threads)
		return err
	})
	if err != nil {
		return nil, plan.Spec.refusal(err)
	}
	r.scratch, r.tally, r.smallest = av.NewFrame(), av.NewFrameTally(), r.smallestPicture()
	for _, output := range plan.Outputs {
		r.clocks = append(r.clocks, newClock(plan.Spec, output))
	}
	return r, nil
}

func (r *Run) smallestPicture() int64 {
	smallest := int64(math.MaxInt32)
	for i, f := range r.plan.Spec.Filters {
		for input := range f.Inputs {
			if link := r.built.nodes[i].Input(input); !link.Audio {
				smallest = min(smallest, PictureBytes(untaggedFormat(link)))
			}
		}
	}
	return smallest
}

// PictureBytes returns the size of the visible samples of a picture.
func PictureBytes(format frame.Format) int64 {
	descriptor := av.FindPixelFormat(string(format.Pixel)).Descriptor()
	var total int64
	for plane := range descriptor.Planes {
		rowBytes, rows := descriptor.PlaneSize(plane, format.Width, format.Height)
		total += int64(rowBytes) * int64(rows)
	}
	return total
}

// Close frees the run and the frames in it.
func (r *Run) Close() {
	r.built.graph.Free()
	r.scratch.Free()
	r.tally.Free()
}

// Starved reports whether the run has asked for a frame on an input and not got it yet.
func (r *Run) Starved(input int) bool { return r.built.sources[input].Starved() }

// Held returns the number of pictures that the run holds, as far as it can tell.
func (r *Run) Held() int { return r.tally.Count() }

// Buffered returns a lower bound on the bytes of the pictures that the run holds.
func (r *Run) Buffered() int64 { return int64(r.Held()) * r.smallest }

// Send takes over a frame of the input's format. One that was not asked for is worked on at once,
// so that filters which discard frames get to do so.
func (r *Run) Send(input int, f *frame.Frame) error {
	defer f.Release()
	if f.PTS() != frame.NoTimestamp {
		r.ends[input] = f.PTS() + Duration(f, r.plan.Spec.Inputs[input].FrameRate)
	}
	contents := av.FrameAt(f.AVFrame())
	if format := f.Format(); format.Media == frame.Video {
		r.tally.Mark(contents)
		r.onGPU = format.Memory != frame.Host
		contents.SetPicture(format.Width, format.Height, contents.StoredPixelFormat())
	}
	return r.feed(func() error { return r.built.sources[input].Send(contents, !r.Starved(input)) })
}

// End ends the stream of an input.
func (r *Run) End(input int) error {
	return r.feed(func() error { return r.built.sources[input].Close(r.ends[input], !r.Starved(input)) })
}

func (r *Run) feed(call func() error) error {
	if err := av.Explain(call); err != nil && !errors.Is(err, av.ErrEOF) {
		return r.plan.Spec.failure(err)
	}
	return nil
}

// Receive returns the next frame of an output, nil if there is none yet, or io.EOF. Only with work
// does it run the filters.
func (r *Run) Receive(output int, work bool) (*frame.Frame, error) {
	err := av.Explain(func() error { return r.built.sinks[output].Receive(r.scratch, work) })
	switch {
	case errors.Is(err, av.ErrAgain):
		return nil, nil
	case errors.Is(err, av.ErrEOF):
		return nil, io.EOF
	case err != nil:
		return nil, r.plan.Spec.failure(err)
	}
	defer r.scratch.Unref()
	r.tally.Unmark(r.scratch)
	if r.onGPU {
		width, height := r.scratch.Size()
		r.scratch.SetPicture(width, height, av.PixelFormatCUDA)
	}
	f, err := frame.FromAVFrame(r.scratch.Pointer(), r.plan.Outputs[output].Format.TimeBase)
	if err != nil {
		return nil, err
	}
	r.clocks[output].setDuration(f)
	return f, nil
}
