package engine

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/plan"
)

// A live input whose frames are this far ahead of the leader's has another clock, or a leader that has
// stalled. Its frames then do not wait for their time.
const (
	mostSecondsAhead = 1
	mostFramesAhead  = 8
)

// lane is an input of a step that pairs frames by time, with the latest frame taken from it.
type lane struct {
	*edge
	current *frame.Frame
	// shown says that current has been part of a moment.
	shown bool
	// live says that the lane is not waited for, once it has given a frame.
	live bool
	// seen is the version of the edge that current is from.
	seen int
}

// newLane returns an input of a node. Without a live driver, nothing else would set the pace.
func newLane(n *node, input int) lane {
	in := n.in[input]
	follows := input != n.step.Driver
	if !n.runsOnce() {
		in.replaceable = follows
	}
	live := follows && in.planned.Live && !in.planned.Once && n.in[n.step.Driver].planned.Live
	n.goesLast = n.goesLast || live
	return lane{edge: in, live: live}
}

func (l *lane) take() {
	if l.current != nil && !l.shown {
		l.consumer.stats.unseen.Add(1)
	}
	l.current.Release()
	l.current, l.shown = l.pop(), false
}

func (l *lane) release() {
	l.current.Release()
	l.current = nil
}

// isStill reports whether the lane has given the one frame of a still picture, which lasts for ever.
func (l *lane) isStill() bool { return l.planned.Motion != plan.Moving && l.taken == 1 }

// catchUp takes the frames up to a moment, and reports whether there is no need to wait for more.
func (l *lane) catchUp(moment *frame.Frame) bool {
	if l.seen != l.version {
		l.seen = l.version
		l.release()
	}
	astray := l.live && l.peek() != nil && seconds(l.peek()) > seconds(moment)+mostSecondsAhead
	for l.peek() != nil && (astray || compareTimes(l.peek(), moment) <= 0) {
		l.take()
	}
	return l.peek() != nil || l.ended || l.current != nil && (l.live || compareTimes(l.current, moment) >= 0)
}

// trim keeps the frames of a live lane from piling up while the leader has none.
func (l *lane) trim() {
	for l.live && len(l.queue) > mostFramesAhead {
		l.take()
	}
}

func (l *lane) hasExpired(moment *frame.Frame) bool {
	return l.isDrained() && l.current != nil && !l.isStill() && compareTimes(l.current, moment) < 0
}
