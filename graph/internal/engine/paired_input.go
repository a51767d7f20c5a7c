package engine

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/plan"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// A live input whose frames are this far ahead of the leader's has another clock, or a leader that has
// stalled. Its frames then do not wait for their time.
const (
	maxSecondsAhead = 1
	maxFramesAhead  = 8
)

// pairedInput is an input of a step that pairs frames by time, with the latest frame taken from it.
type pairedInput struct {
	*edge
	current *frame.Frame
	// shown says that current has been part of a moment.
	shown bool
	// live says that the input is not waited for, once it has given a frame. mayBeAbsent says that it is not before that
	// either, since it is more than a branch of the driver's stream.
	live, mayBeAbsent bool
	// blank stands in for the first frame, where one is needed.
	blank *frame.Frame
	// seen is the version of the edge that current is from.
	seen int
	// held says that current is a held picture, and end is when it ends.
	held    bool
	end     int64
	spacing lavfi.Spacing
	// repetition is for a step that merges.
	repetition repetition
}

// newPairedInput returns an input of a node. Without a live driver, nothing else would set the pace.
func newPairedInput(n *node, input int) pairedInput {
	in := n.in[input]
	follows := input != n.step.Driver
	if !n.runsOnce() {
		in.replaceable = follows
	}
	live := follows && in.planned.Live && !in.planned.Once && n.in[n.step.Driver].planned.Live
	if !live {
		return pairedInput{edge: in}
	}
	n.goesLast, in.doesWithout = true, func(input *plan.Edge) bool { return input.Live }
	driving := n.in[n.step.Driver].origins()
	isOwn := func(entry *edge) bool {
		return entry.planned.Live && !entry.planned.Once && !slices.Contains(driving, entry)
	}
	return pairedInput{edge: in, live: true, mayBeAbsent: slices.ContainsFunc(in.origins(), isOwn)}
}

// isAbsent reports whether moments go on without the input's first frame.
func (p *pairedInput) isAbsent() bool { return p.mayBeAbsent && p.current == nil }

// standIn lends a blank picture for a moment.
func (p *pairedInput) standIn(m *mover, moment *frame.Frame) (_ *frame.Frame, err error) {
	if p.blank == nil {
		if p.blank, err = m.blank(p.planned.Format); err != nil {
			return nil, err
		}
	}
	setTime(p.blank, moment, p.planned.Format.TimeBase)
	return p.blank, nil
}

func (p *pairedInput) take() {
	if p.current != nil && !p.shown {
		p.consumer.stats.unseen.Add(1)
	}
	p.release()
	p.current, p.shown = p.pop(), false
	p.spacing.Note(p.current)
	p.held = p.planned.Motion == plan.Moving && p.spacing.Holds(p.current, p.planned.FrameRate)
	p.end = p.current.PTS() + p.current.Duration()
}

func (p *pairedInput) release() {
	p.current.Release()
	p.blank.Release()
	p.current, p.blank = nil, nil
}

// isStill reports whether the input has given the one frame of a still picture, which lasts for ever.
func (p *pairedInput) isStill() bool { return p.planned.Motion != plan.Moving && p.taken == 1 }

// catchUp takes the frames up to a moment, and reports whether there is no need to wait for more.
func (p *pairedInput) catchUp(moment *frame.Frame) bool {
	if p.seen != p.version {
		p.seen = p.version
		p.release()
	}
	outOfSync := p.live && p.peek() != nil && seconds(p.peek()) > seconds(moment)+maxSecondsAhead
	for p.peek() != nil && (outOfSync || compareTimes(p.peek(), moment) <= 0) {
		p.take()
	}
	if p.current == nil {
		return p.peek() != nil || p.ended || p.mayBeAbsent && p.starved
	}
	return p.peek() != nil || p.ended || p.starved || compareTimes(p.current, moment) >= 0
}

// follow is catchUp for an input without which there is no moment. Its first frame stands in until its time has come,
// unless a blank one has begun to.
func (p *pairedInput) follow(moment *frame.Frame) bool {
	ready := p.catchUp(moment)
	if ready && p.current == nil && p.blank == nil && p.peek() != nil {
		p.take()
	}
	return ready
}

// trim keeps the frames of a live input from piling up while the leader has none.
func (p *pairedInput) trim() {
	for p.live && len(p.queue) > maxFramesAhead {
		p.take()
	}
}

func (p *pairedInput) hasExpired(moment *frame.Frame) bool {
	if p.isAbsent() {
		return p.isDrained()
	}
	return p.isDrained() && p.current != nil && !p.isStill() && compareTimes(p.current, moment) < 0 &&
		(!p.held || ticksIn(moment.Format().TimeBase, p.end, p.current) <= moment.PTS())
}
