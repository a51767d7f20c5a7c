package engine

import (
	"math"
	"sync/atomic"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/plan"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// edge is a queue between two steps. It never blocks, so no shape of graph can deadlock.
type edge struct {
	planned *plan.Edge
	// producer is nil before an input of the graph, and pad is then the number of that input.
	producer *node
	pad      int
	// consumer is nil before an output of the graph.
	consumer *node
	queue    []queued
	// ended is set by the producer, and closed by the consumer.
	ended, closed bool
	// doesWithout, if set, reports whether the consumer can go on while an input of the graph keeps the edge empty.
	// starved says that demand has found it so. The consumer clears that for each moment.
	doesWithout func(input *plan.Edge) bool
	starved     bool
	// endTime is when a run said that the stream ended, or frame.NoTimestamp.
	endTime int64
	// endsWith is the edge further up whose endTime holds for this one too, or nil.
	endsWith *edge
	// varies says that a detour has given it frames of any format.
	varies bool
	// used says that the consumer is bound to one format, since it has had a frame. counts, if set, says which frames do that.
	used   bool
	counts func(*frame.Frame) bool
	// from, if set, is the timestamp before which frames are discarded.
	from *int64
	// skips, if set, is offered a borrowed frame, and reports whether the consumer is done with it already.
	skips  func(*frame.Frame) bool
	bytes  int64
	budget *budget
	// entered and left count the frames, for any goroutine.
	entered, left atomic.Int64
	replayed
}

type queued struct {
	frame *frame.Frame
	bytes int64
	// kept says that the frame has been through a mover's keep.
	kept bool
}

// push takes over a frame.
func (e *edge) push(f *frame.Frame) {
	if e.from != nil && f.PTS() < *e.from || !e.admits(f) || e.closed {
		f.Release()
		return
	}
	e.entered.Add(1)
	e.used = e.used || e.counts == nil || e.counts(f)
	size := lavfi.FrameBytes(f)
	e.queue = append(e.queue, queued{frame: f, bytes: size})
	e.bytes, e.budget.queued = e.bytes+size, e.budget.queued+size
}

func (e *edge) gate(from int64) {
	if e.from == nil || from > *e.from {
		e.from = &from
	}
}

// share is push for a borrowed frame.
func (e *edge) share(f *frame.Frame) {
	if e.skips == nil || len(e.queue) > 0 || !e.skips(f) {
		e.push(f.Ref())
	}
}

// peek returns the first frame, or nil.
func (e *edge) peek() *frame.Frame {
	if len(e.queue) == 0 {
		return nil
	}
	return e.queue[0].frame
}

// pop hands over the first frame, or nil.
func (e *edge) pop() *frame.Frame {
	if len(e.queue) == 0 {
		return nil
	}
	first := e.queue[0]
	if len(e.queue) == 1 {
		e.queue = e.queue[:0] // which keeps its memory
	} else {
		e.queue = e.queue[1:]
	}
	e.left.Add(1)
	e.taken++
	e.bytes, e.budget.queued = e.bytes-first.bytes, e.budget.queued-first.bytes
	return first.frame
}

func (e *edge) close() {
	e.closed = true
	e.clear()
}

func (e *edge) clear() {
	for len(e.queue) > 0 {
		e.pop().Release()
	}
}

// isOver reports whether no more frames will enter.
func (e *edge) isOver() bool { return e.ended || e.closed }

// isQuiet reports whether the consumer has nothing to take: no frame, and no end.
func (e *edge) isQuiet() bool { return len(e.queue) == 0 && !e.ended }

// isDrained reports whether no more frames will leave.
func (e *edge) isDrained() bool { return e.ended && len(e.queue) == 0 }

// origins returns the edges before the inputs of the graph that the stream comes of.
func (e *edge) origins() (entries []*edge) {
	seen := map[*node]bool{}
	for queue := []*edge{e}; len(queue) > 0; queue = queue[1:] {
		if from := queue[0].producer; from == nil {
			entries = append(entries, queue[0])
		} else if !seen[from] {
			seen[from], queue = true, append(queue, from.in...)
		}
	}
	return entries
}

func seconds(f *frame.Frame) float64 {
	if f.PTS() == frame.NoTimestamp {
		return math.NaN()
	}
	timeBase := f.Format().TimeBase
	return float64(f.PTS()) * timeBase.Float()
}

func compareTimes(a, b *frame.Frame) int {
	return av.CompareTimes(a.PTS(), av.Rational(a.Format().TimeBase), b.PTS(), av.Rational(b.Format().TimeBase))
}

// setTime gives a frame the time of another, or its own, in a time base.
func setTime(f, from *frame.Frame, timeBase frame.Rational) {
	old := av.Rational(from.Format().TimeBase)
	f.SetPTS(av.Rescale(from.PTS(), old, av.Rational(timeBase)))
	f.SetDuration(av.Rescale(from.Duration(), old, av.Rational(timeBase)))
	if format := f.Format(); format.TimeBase != timeBase {
		format.TimeBase = timeBase
		f.Retag(format)
	}
}
