package lavfi

import (
	"cmp"
	"errors"
	"io"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// Run is an open run. One goroutine uses it at a time.
type Run struct {
	plan    *Plan
	built   *built
	scratch av.Frame
	// entrances are those of the inputs, and then those of the valves.
	entrances []*entrance
	valves    []*valve
	clocks    []clock
	// onGPU says that the filters ignore pixels, and see GPU frames under the name of their layout.
	onGPU bool
}

// entrance is where a stream enters libavfilter.
type entrance struct {
	source av.FilterSource
	rate   frame.Rational
	// end is the time at which the last frame ends.
	end int64
	// tally counts the frames that are still inside. Each weighs hoarded, or else the mean of those sent.
	tally                  av.FrameTally
	hoarded, frames, bytes int64
}

// Open opens a run, which the caller closes. No threads means one for each core.
func Open(plan *Plan, threads int) (*Run, error) {
	r, spec := &Run{plan: plan}, &plan.Spec
	err := av.Explain(func() (err error) {
		r.built, err = build(*spec, purpose{threads: threads})
		return err
	})
	if err != nil {
		return nil, spec.refusal(err)
	}
	r.scratch = av.NewFrame()
	weigher := newWeigher(spec, r.built)
	enter := func(pad Pad, rate frame.Rational) *entrance {
		e := &entrance{source: r.built.sources[len(r.entrances)], rate: rate, tally: av.NewFrameTally(), hoarded: weigher.hoarded(pad)}
		r.entrances = append(r.entrances, e)
		return e
	}
	for i, input := range spec.Inputs {
		enter(Pad{FromInput, i}, input.FrameRate)
	}
	for i, v := range spec.valves {
		r.valves = append(r.valves, &valve{
			entrance: enter(v.From, frame.Rational(v.Link.FrameRate)),
			sink:     r.built.sinks[len(spec.Outputs)+i], timeBase: frame.Rational(v.Link.TimeBase),
		})
	}
	for _, output := range plan.Outputs {
		r.clocks = append(r.clocks, newClock(*spec, output))
	}
	return r, nil
}

// Close frees the run and the frames in it.
func (r *Run) Close() {
	r.built.graph.Free()
	r.scratch.Free()
	for _, e := range r.entrances {
		e.tally.Free()
	}
}

// Starved reports whether the run has asked for a frame on an input and not got it yet.
func (r *Run) Starved(input int) bool { return r.entrances[input].source.Starved() }

// Held returns the number of an input's frames that the run holds, as far as it can tell.
func (r *Run) Held(input int) int { return r.entrances[input].tally.Count() }

// Buffered returns an estimate of the bytes of the frames that the run holds.
func (r *Run) Buffered() (bytes int64) {
	for _, e := range r.entrances {
		bytes += int64(e.tally.Count()) * cmp.Or(e.hoarded, e.bytes/max(e.frames, 1))
	}
	return bytes
}

// Send takes over a frame of the input's format. One that was not asked for is worked on at once,
// so that filters which discard frames get to do so.
func (r *Run) Send(input int, f *frame.Frame) error { return r.send(r.entrances[input], f) }

func (r *Run) send(e *entrance, f *frame.Frame) error {
	defer f.Release()
	if f.PTS() != frame.NoTimestamp {
		e.end = f.PTS() + Duration(f, e.rate)
	}
	e.frames, e.bytes = e.frames+1, e.bytes+FrameBytes(f)
	contents := av.FrameAt(f.AVFrame())
	e.tally.Mark(contents)
	if format := f.Format(); format.Media == frame.Video {
		r.onGPU = format.Memory != frame.Host
		contents.SetPicture(format.Width, format.Height, contents.StoredPixelFormat())
	}
	return r.feed(func() error { return e.source.Send(contents, !e.source.Starved()) })
}

// End ends the stream of an input.
func (r *Run) End(input int) error { return r.end(r.entrances[input]) }

func (r *Run) end(e *entrance) error {
	return r.feed(func() error { return e.source.Close(e.end, !e.source.Starved()) })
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
	f, err := r.take(r.built.sinks[output], r.plan.Outputs[output].Format.TimeBase, work)
	if f != nil {
		r.clocks[output].setDuration(f)
	}
	return f, err
}

func (r *Run) take(sink av.FilterSink, timeBase frame.Rational, work bool) (*frame.Frame, error) {
	err := av.Explain(func() error { return sink.Receive(r.scratch, work) })
	switch {
	case errors.Is(err, av.ErrAgain):
		return nil, nil
	case errors.Is(err, av.ErrEOF):
		return nil, io.EOF
	case err != nil:
		return nil, r.plan.Spec.failure(err)
	}
	defer r.scratch.Unref()
	r.scratch.Unmark()
	if r.onGPU {
		width, height := r.scratch.Size()
		r.scratch.SetPicture(width, height, av.PixelFormatCUDA)
	}
	return frame.FromAVFrame(r.scratch.Pointer(), timeBase)
}
