package lavfi

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// Run is an open run. One goroutine uses it at a time.
type Run struct {
	plan    *Plan
	built   *built
	scratch av.Frame
	// entries are those of the inputs, and then those of the checkpoints.
	entries     []*entry
	checkpoints checkpoints
	// sources are those of the inputs, and holding lists the entries that may have frames inside.
	sources []av.FilterEnd
	holding []*entry
	clocks  []clock
	holds   []holdKeeper
	players []player
	carried []carried
	hdr     hdrKeeper
	// sent counts the pictures of all inputs.
	sent int64
}

// entry is where a stream enters libavfilter.
type entry struct {
	source av.FilterSource
	// link is what the filters are to see, also on pictures that they do not read.
	link            av.FilterLink
	unread, anySize bool
	// end is the time at which the last frame ends.
	end int64
	// rate is that of an input's pictures, even where libavfilter is told of none.
	rate     frame.Rational
	latest   latestPicture
	segment  *segment
	repeater *repeater
	// counter counts the frames that are still inside. Each takes frameBytes, or else the mean of those sent.
	counter                   av.FrameCounter
	frameBytes, frames, bytes int64
	// isHolding says that it is in the run's list.
	isHolding bool
	// window is nil unless the first filter is a trim that goes by time alone.
	window *window
}

// Open opens a run, which the caller closes. No threads means one for each core.
func Open(plan *Plan, threads int) (*Run, error) {
	r, spec := &Run{plan: plan, hdr: newHDRKeeper(plan.Spec), players: make([]player, len(plan.Outputs))}, &plan.Spec
	segments := spec.segments()
	err := av.Explain(func() (err error) {
		r.built, err = build(spec.droppingExtras().pinnedForGates(), purpose{threads: threads})
		return err
	})
	if err != nil {
		return nil, spec.refusal(err)
	}
	r.scratch = av.NewFrame()
	estimate := memoryEstimate{spec, r.built, spec.consumers(), map[Pad]int64{}}
	enter := func(pad Pad, link av.FilterLink, unread bool) *entry {
		e := &entry{
			source: r.built.sources[len(r.entries)], link: link, unread: unread,
			counter: av.NewFrameCounter(), frameBytes: estimate.frameBytes(pad),
		}
		if slices.Contains(segments, pad) {
			e.segment = &segment{}
		}
		r.entries = append(r.entries, e)
		return e
	}
	for i, input := range spec.Inputs {
		e := enter(Pad{FromInput, i}, linkOf(input), plan.Routes[i].Unread)
		e.rate, e.anySize = input.FrameRate, slices.Contains(spec.AnySize, i)
		e.window, r.sources = r.windowOf(e, estimate.consumers, Pad{FromInput, i}), append(r.sources, e.source.End())
	}
	r.addRepeaters()
	for i, c := range spec.checkpoints {
		r.checkpoints.add(&checkpoint{
			entry:    enter(c.From, c.Link, c.unread),
			timeBase: frame.Rational(c.Link.TimeBase),
			holds:    r.newHoldKeeper(c.From, frame.Rational(c.Link.FrameRate)),
			padding:  padding{active: spec.Filters[c.From.Filter].padsEnd()},
		}, r.built.sinks[len(spec.Outputs)+i])
	}
	for output, stream := range plan.Outputs {
		r.clocks = append(r.clocks, newClock(plan, output))
		r.holds = append(r.holds, r.newHoldKeeper(spec.Outputs[output].From, stream.FrameRate))
	}
	return r, nil
}

// Close frees the run and the frames in it.
func (r *Run) Close() {
	r.built.graph.Free()
	r.scratch.Free()
	for _, e := range r.entries {
		e.counter.Free()
		e.segment.release()
		e.repeater.release()
	}
	for _, c := range r.carried {
		c.counter.Free()
	}
}

// Wanting lists the inputs on which the run has asked for a frame and not got it yet.
func (r *Run) Wanting() (inputs []int) {
	for input := av.FirstWanting(r.sources); input < len(r.sources); input += 1 + av.FirstWanting(r.sources[input+1:]) {
		inputs = append(inputs, input)
	}
	return inputs
}

// Held returns the number of an input's frames that the run holds, as far as it can tell.
func (r *Run) Held(input int) int {
	frames, _ := r.heldCarried()
	return frames + r.entries[input].counter.Count()
}

// HeldInAll returns the number of frames that the run holds from unread inputs.
func (r *Run) HeldInAll() (frames int) {
	frames, _ = r.heldCarried()
	for _, e := range r.holding {
		if e.unread {
			frames += e.counter.Count()
		}
	}
	return frames
}

// Buffered returns an estimate of the bytes of the frames that the run holds.
func (r *Run) Buffered() (bytes int64) {
	_, bytes = r.heldCarried()
	r.holding = slices.DeleteFunc(r.holding, func(e *entry) bool {
		count := e.counter.Count()
		bytes += int64(count) * cmp.Or(e.frameBytes, e.bytes/max(e.frames, 1))
		e.isHolding = count > 0
		return !e.isHolding
	})
	return bytes
}

// Send takes over a frame of the input's format, or in any memory and layout if its Route is Unread. One
// that was not asked for is worked on at once, so that filters which discard frames get to do so.
func (r *Run) Send(input int, f *frame.Frame) error { return r.admit(r.entries[input], f, false) }

// admit is send for the entry of an input.
func (r *Run) admit(e *entry, f *frame.Frame, carry bool) error {
	if !e.link.Audio {
		e.repeater.note(f, e.rate, carry)
	}
	return r.enter(e, f, carry)
}

// enter is the part of admit that a repeat needs too.
func (r *Run) enter(e *entry, f *frame.Frame, carry bool) error {
	if f.PTS() != frame.NoTimestamp && !e.link.Audio {
		r.sent++
		e.latest.note(f, e.rate, r.sent)
		e.segment.note(f, e.latest.held && e.rate.Num != 0, carry)
	}
	return r.send(e, f, carry)
}

func (r *Run) send(e *entry, f *frame.Frame, carry bool) error {
	defer f.Release()
	if f.PTS() != frame.NoTimestamp {
		e.end = f.PTS() + Duration(f, frame.Rational(e.link.FrameRate))
	}
	e.frames, e.bytes = e.frames+1, e.bytes+FrameBytes(f)
	r.hdr.note(f)
	if e.window.drops(f.PTS(), e.end) {
		return nil
	}
	if !e.isHolding {
		e.isHolding, r.holding = true, append(r.holding, e)
	}
	contents := av.FrameAt(f.AVFrame())
	if carry {
		r.disguise(e, f)
	} else {
		e.counter.Mark(contents)
	}
	if e.unread {
		contents.MaskFormat(e.link.Pixel)
	}
	send := e.source.Send
	if e.anySize {
		send = e.source.SendAnySize
	}
	return r.feed(func() error { return send(contents, !e.source.WantsFrame()) })
}

// End ends the stream of an input at a time, or with frame.NoTimestamp where its last frame ends.
func (r *Run) End(input int, time int64) error {
	e := r.entries[input]
	if time == frame.NoTimestamp {
		time = e.end
	}
	e.latest.ended = true
	e.repeater.release()
	return r.end(e, time)
}

func (r *Run) end(e *entry, time int64) error {
	if err := r.endSegment(e); err != nil {
		return err
	}
	return r.feed(func() error { return e.source.Close(time, !e.source.WantsFrame()) })
}

func (r *Run) feed(call func() error) error {
	if err := av.Explain(call); err != nil && !errors.Is(err, av.ErrEOF) {
		return r.plan.Spec.failure(err)
	}
	return nil
}

// Receive returns the next frame of an output, nil if there is none yet, or io.EOF. Only with work
// does it run the filters. wasCarried says that the frame came by Carry.
func (r *Run) Receive(output int, work bool) (f *frame.Frame, wasCarried bool, err error) {
	if f, wasCarried, err = r.take(r.built.sinks[output], r.plan.Outputs[output].Format.TimeBase, work); f != nil {
		if r.plan.Played[output] {
			r.players[output].complete(f)
		}
		r.clocks[output].setDuration(f)
		r.holds[output].restore(f)
		r.hdr.restore(f, r.plan.Outputs[output].Format)
	}
	return f, wasCarried, err
}

func (r *Run) take(sink av.FilterSink, timeBase frame.Rational, work bool) (f *frame.Frame, wasCarried bool, err error) {
	return r.received(timeBase, av.Explain(func() error { return sink.Receive(r.scratch, work) }))
}

// received returns what a sink has put into scratch, given the result of that call.
func (r *Run) received(timeBase frame.Rational, err error) (f *frame.Frame, wasCarried bool, _ error) {
	switch {
	case errors.Is(err, av.ErrAgain):
		return nil, false, nil
	case errors.Is(err, av.ErrEOF):
		return nil, false, io.EOF
	case err != nil:
		return nil, false, r.plan.Spec.failure(err)
	}
	defer r.scratch.Unref()
	return r.reveal(timeBase)
}
