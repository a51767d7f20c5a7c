package engine

import (
	"errors"
	"slices"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/plan"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// maxHiddenSound is maxFramesAhead for sound.
const maxHiddenSound = 64

// switcher is streamselect and astreamselect where inputs may stall. Each output takes the frames of the input that it
// shows. The other inputs are kept level with those, and are not waited for if they may stall.
type switcher struct {
	*node
	outputs []switchedOutput
	// reached has where the latest frame of each input ends.
	reached []time.Duration
	// now is where the latest frame that was shown starts, or for sound ends.
	now time.Duration
}

type switchedOutput struct {
	conformer *conformer
	shows     int
	// joining says that no frame has been given since a switch, and shift is what the frames since then are moved by.
	joining bool
	shift   time.Duration
	// free is the earliest time that the next frame can have.
	free     time.Duration
	waitsFor *edge
}

func (e *Engine) newSwitcher(n *node) *switcher {
	s := &switcher{node: n, reached: slices.Repeat([]time.Duration{longAgo}, len(n.in)), now: longAgo}
	n.goesLast = true
	for _, in := range n.in {
		for _, entry := range in.origins() {
			if e.switched[entry] = true; entry.planned.MayStall && !entry.planned.Once {
				in.doesWithout = func(input *plan.Edge) bool { return input.MayStall }
			}
		}
	}
	for _, out := range n.out {
		s.outputs = append(s.outputs, switchedOutput{conformer: e.newConformer(out, n), free: longAgo})
	}
	s.loadMap()
	return s
}

func mayStall(in *edge) bool { return in.doesWithout != nil }

// Switches reports whether an input comes to a switcher.
func (e *Engine) Switches(input int) bool { return e.switched[e.inputs[input]] }

func (s *switcher) change(int, wiring.Node) error { //nolint:unparam // it implements changer
	s.loadMap()
	return nil
}

// loadMap leaves an output that the map does not reach as it is.
func (s *switcher) loadMap() {
	for output, input := range lavfi.ParseMap(s.latestOption(0, "map")) {
		if output < len(s.outputs) && input >= 0 && input < len(s.in) && s.outputs[output].shows != input {
			o := &s.outputs[output]
			o.shows, o.joining, o.shift = input, true, 0
		}
	}
}

func (s *switcher) isShown(input int) bool {
	for output, o := range s.outputs {
		if o.shows == input && !s.out[output].isOver() {
			return true
		}
	}
	return false
}

func (s *switcher) advance() (bool, error) {
	s.discardHidden()
	for output := range s.outputs {
		o, out := &s.outputs[output], s.out[output]
		in := s.in[o.shows]
		switch o.waitsFor = in; {
		case out.isOver(), in.isQuiet():
		case in.isDrained():
			err := o.conformer.flush()
			out.ended = true
			return true, err
		default:
			if o.waitsFor = s.unready(o.shows); o.waitsFor == nil {
				return true, s.show(o.shows)
			}
		}
	}
	return false, nil
}

// discardHidden drops the frames that no switch could show any more. A live input also loses its oldest while the output stalls.
func (s *switcher) discardHidden() {
	for input, in := range s.in {
		if s.isShown(input) {
			continue
		}
		limit := maxFramesAhead
		if in.planned.Format.Media == frame.Audio {
			limit = maxHiddenSound
		}
		for f := in.peek(); f != nil && (s.passedAt(input, f) <= s.now || in.planned.Live && len(in.queue) > limit); f = in.peek() {
			s.take(input).Release()
			s.stats.unseen.Add(1)
		}
	}
}

// startOf takes a frame with no timestamp to follow the one before.
func (s *switcher) startOf(input int, f *frame.Frame) time.Duration {
	if start, known := f.Time(); known {
		return start
	}
	return max(s.reached[input], 0)
}

// passedAt returns the time from which a frame is of no use.
func (s *switcher) passedAt(input int, f *frame.Frame) time.Duration {
	if f.Format().Media == frame.Audio {
		return s.startOf(input, f) + lengthOf(f)
	}
	return s.startOf(input, f)
}

// headOf returns how far an input has come, with the frames that are queued.
func (s *switcher) headOf(input int) time.Duration {
	queue := s.in[input].queue
	if len(queue) == 0 {
		return s.reached[input]
	}
	last := queue[len(queue)-1].frame
	return s.startOf(input, last) + lengthOf(last)
}

func (s *switcher) take(input int) *frame.Frame {
	f := s.in[input].pop()
	s.reached[input] = s.startOf(input, f) + lengthOf(f)
	return f
}

// unready returns the input for which the next frame of a shown one must wait, or nil. Hidden inputs are asked for what
// they have. One that cannot stall, such as a file, goes no faster than the live ones, which it has to be level with at a switch.
func (s *switcher) unready(shown int) *edge {
	at := s.startOf(shown, s.in[shown].peek())
	var pacer *edge
	isPaced := mayStall(s.in[shown])
	for input, in := range s.in {
		if input == shown || in.isDrained() {
			continue
		}
		switch {
		case s.headOf(input) >= at:
			isPaced = isPaced || mayStall(in)
		case !s.isShown(input) && !in.starved && !in.ended && (len(in.queue) == 0 || !mayStall(in)):
			return in
		case mayStall(in) && !in.ended && pacer == nil:
			pacer = in
		}
	}
	if isPaced {
		return nil
	}
	return pacer
}

// show gives the next frame of an input to the outputs that show it.
func (s *switcher) show(input int) error {
	start, passed := s.startOf(input, s.in[input].peek()), s.passedAt(input, s.in[input].peek())
	head, f := s.headOf(input), s.take(input)
	defer f.Release()
	s.now = passed
	for _, in := range s.in {
		in.starved = false
	}
	for output := range s.outputs {
		if o := &s.outputs[output]; o.shows == input && !s.out[output].isOver() {
			// An input that is far behind at a switch has another clock, and would take too long to catch up.
			if o.joining && o.free-head > maxSecondsAhead*time.Second {
				o.shift = o.free - start
			}
			if err := o.give(f, start); err != nil {
				return err
			}
		}
	}
	return nil
}

// give borrows a frame, and passes on as much of it as comes after those before.
func (o *switchedOutput) give(f *frame.Frame, start time.Duration) (err error) {
	timeBase, isSound := o.conformer.out.planned.Format.TimeBase, f.Format().Media == frame.Audio
	switch start += o.shift; {
	case isSound && o.joining && start < o.free:
		if f, err = withoutStart(f, o.free-start); f == nil {
			return err
		}
		start = o.free
	case !isSound && o.free != longAgo && toTicks(start, timeBase) < toTicks(o.free, timeBase):
		return nil
	default:
		f = f.Ref()
	}
	setTime(f, f, timeBase)
	f.SetPTS(toTicks(start, timeBase))
	if o.free = toTime(f.PTS()+1, timeBase); isSound {
		o.free = start + lengthOf(f)
	}
	if o.joining {
		f.SetBands(frame.Bands{}) // which tell of changes since a picture that was not shown
	}
	o.joining = false
	return o.conformer.pass(f)
}

func (s *switcher) request(output int) ([]*edge, error) {
	return []*edge{s.outputs[output].waitsFor}, nil
}

func (s *switcher) close() (err error) {
	for _, o := range s.outputs {
		err = errors.Join(err, o.conformer.close())
	}
	return err
}
