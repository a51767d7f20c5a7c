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
}

// entrance is where a stream enters libavfilter.
type entrance struct {
	source av.FilterSource
	rate   frame.Rational
	// disguise is the format that the filters are to see on pictures that they do not read.
	disguise av.PixelFormat
	unread   bool
	// end is the time at which the last frame ends.
	end int64
	// tally counts the frames that are still inside. Each takes frameBytes, or else the mean of those sent.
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
	estimate := memoryEstimate{spec, r.built, spec.consumers(), map[Pad]int64{}}
	enter := func(pad Pad, link av.FilterLink, unread bool) *entrance {
		e := &entrance{
			source: r.built.sources[len(r.entrances)], rate: frame.Rational(link.FrameRate), disguise: link.Pixel, unread: unread,
			tally: av.NewFrameTally(), hoarded: estimate.frameBytes(pad),
		}
		r.entrances = append(r.entrances, e)
		return e
	}
	for i, input := range spec.Inputs {
		enter(Pad{FromInput, i}, linkOf(input), plan.Routes[i].Unread)
	}
	for i, v := range spec.valves {
		r.valves = append(r.valves, &valve{
			entrance: enter(v.From, v.Link, v.unread),
			sink:     r.built.sinks[len(spec.Outputs)+i], timeBase: frame.Rational(v.Link.TimeBase),
		})
	}
	for output := range plan.Outputs {
		r.clocks = append(r.clocks, newClock(plan, output))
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

// HeldInAll returns the number of frames that the run holds from unread inputs.
func (r *Run) HeldInAll() (frames int) {
	for _, e := range r.entrances {
		if e.unread {
			frames += e.tally.Count()
		}
	}
	return frames
}

// Buffered returns an estimate of the bytes of the frames that the run holds.
func (r *Run) Buffered() (bytes int64) {
	for _, e := range r.entrances {
		bytes += int64(e.tally.Count()) * cmp.Or(e.hoarded, e.bytes/max(e.frames, 1))
	}
	return bytes
}

// Send takes over a frame of the input's format, or in any memory and layout if its Route is Unread. One
// that was not asked for is worked on at once, so that filters which discard frames get to do so.
func (r *Run) Send(input int, f *frame.Frame) error { return r.send(r.entrances[input], f) }

func (r *Run) send(e *entrance, f *frame.Frame) error {
	defer f.Release()
	if f.PTS() != frame.NoTimestamp {
		e.end = f.PTS() + Duration(f, e.rate)
	}
	e.frames, e.bytes = e.frames+1, e.bytes+FrameBytes(f)
	contents := av.FrameAt(f.AVFrame())
	e.tally.Mark(contents)
	if e.unread {
		contents.Disguise(e.disguise)
	}
	return r.feed(func() error { return e.source.Send(contents, !e.source.Starved()) })
}

// End ends the stream of an input at a time, or with frame.NoTimestamp where its last frame ends.
func (r *Run) End(input int, time int64) error {
	e := r.entrances[input]
	if time == frame.NoTimestamp {
		time = e.end
	}
	return r.end(e, time)
}

func (r *Run) end(e *entrance, time int64) error {
	return r.feed(func() error { return e.source.Close(time, !e.source.Starved()) })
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
	r.scratch.Reveal()
	return frame.FromAVFrame(r.scratch.Pointer(), timeBase)
}
