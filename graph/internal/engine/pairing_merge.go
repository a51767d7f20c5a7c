package engine

import (
	"math"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/graph/internal/plan"
	"github.com/gofilter/gofilter/internal/av"
)

// In a step that merges its inputs none leads. Each timestamp of a moving input is a moment, from when all have begun.

// nextOfAny is next for such a step. The moment lasts from since to until.
func (p *pairing) nextOfAny(frames []*frame.Frame) (moment *frame.Frame, waitsFor *edge) {
	for {
		first, waitsFor := p.earliest()
		if first == nil {
			return nil, waitsFor
		}
		moment = first.peek()
		for i := range p.inputs {
			paired := &p.inputs[i]
			if paired.planned.Motion != plan.Moving && !paired.follow(moment) {
				return nil, paired.edge
			}
			if paired.isDrained() && paired.current == nil || p.atEnd == filter.EndAll && paired.hasExpired(moment) {
				return nil, nil
			}
		}
		if p.takeAt(moment); !slices.ContainsFunc(p.inputs, func(paired pairedInput) bool { return paired.current == nil }) {
			break
		}
	}
	for i := range p.inputs {
		frames[i], p.inputs[i].shown = p.inputs[i].current, true
	}
	return moment, nil
}

// earliest returns the moving input whose frame comes first, or else the one that may yet give an earlier frame.
func (p *pairing) earliest() (first *pairedInput, waitsFor *edge) {
	for i := range p.inputs {
		paired := &p.inputs[i]
		if paired.planned.Motion != plan.Moving {
			continue
		}
		switch p.repeatHeld(paired); {
		case paired.peek() == nil && !paired.ended:
			return nil, paired.edge
		case paired.peek() != nil && (first == nil || p.startOf(paired.peek()) < p.startOf(first.peek())):
			first = paired
		}
	}
	return first, nil
}

// takeAt takes the frames that begin with a moment, which ends as soon as any input changes.
func (p *pairing) takeAt(moment *frame.Frame) {
	p.since, p.until = p.startOf(moment), math.MaxInt64
	for i := range p.inputs {
		paired := &p.inputs[i]
		next := paired.peek()
		if next == nil || paired.planned.Motion != plan.Moving {
			continue
		}
		change := p.startOf(next)
		if change == p.since {
			paired.take()
			change = ticksIn(p.timeBase, paired.end, next)
		}
		if change > p.since {
			p.until = min(p.until, change)
		}
	}
	if p.until == math.MaxInt64 {
		p.until = p.since
	}
}

func (p *pairing) startOf(f *frame.Frame) int64 { return ticksIn(p.timeBase, f.PTS(), f) }

// stamp gives a frame the time of the latest moment.
func (p *pairing) stamp(f *frame.Frame) {
	setTime(f, f, p.timeBase)
	f.SetPTS(p.since)
	f.SetDuration(p.until - p.since)
}

// repetition is a held last picture that comes again at its input's rate. It has come count times.
type repetition struct{ start, end, count int64 }

// repeatHeld queues a held last picture again, if another input has cut its moment short.
func (p *pairing) repeatHeld(paired *pairedInput) {
	if !paired.isDrained() || paired.current == nil {
		return
	}
	r, rate, timeBase := &paired.repetition, paired.planned.FrameRate, av.Rational(paired.current.Format().TimeBase)
	periods := func(count int64) int64 { return av.Rescale(count, av.Rational{Num: rate.Den, Den: rate.Num}, timeBase) }
	own := func(time int64) int64 { return av.Rescale(time, av.Rational(p.timeBase), timeBase) }
	if r.count == 0 {
		if !paired.held || paired.end-own(p.until) <= periods(1)/2 {
			return
		}
		r.start, r.end = paired.current.PTS(), paired.end
	} else if paired.end >= r.end {
		return
	}
	for r.count++; r.start+periods(r.count) <= own(p.since); {
		r.count++
	}
	start, next := r.start+periods(r.count), r.start+periods(r.count+1)
	if r.end-next <= (next-start)/2 {
		next = r.end
	}
	if start < r.end {
		again := paired.current.Ref()
		again.SetPTS(start)
		again.SetDuration(next - start)
		paired.push(again)
	}
}
