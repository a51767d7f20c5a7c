package engine

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/graph/internal/plan"
	"github.com/gofilter/gofilter/internal/av"
)

// An input whose last picture is held lasts until that ends. Meanwhile the other moving inputs lead, and after
// them the picture gets one more moment for the rest of its time.

// others returns the moving inputs besides one, unless any input is live and so cannot be waited for.
func (p *pairing) others(one *pairedInput) (others []*pairedInput) {
	for i := range p.inputs {
		switch paired := &p.inputs[i]; {
		case paired.planned.Motion != plan.Moving:
		case paired.planned.Live:
			return nil
		case paired != one:
			others = append(others, paired)
		}
	}
	return others
}

// heldFor returns how long the leader's next frame is shown before another input changes, or the input that will tell.
func (p *pairing) heldFor(leader *pairedInput) (duration int64, waitsFor *edge) {
	moment, drives := leader.peek(), leader == &p.inputs[p.driver]
	duration = moment.Duration()
	if !leader.spacing.Holds(moment, leader.planned.FrameRate) || drives && len(leader.queue) > 1 {
		return duration, nil
	}
	timeBase := moment.Format().TimeBase
	for _, other := range p.others(leader) {
		var change int64
		switch next := other.peek(); {
		case drives && !leader.ended:
			return 0, leader.edge
		case next != nil:
			change = ticksIn(timeBase, next.PTS(), next)
		case !other.ended:
			return 0, other.edge
		case other.current != nil && p.atEnd != filter.RepeatLast:
			change = ticksIn(timeBase, other.end, other.current)
		default:
			continue
		}
		if change > moment.PTS() {
			duration = min(duration, change-moment.PTS())
		}
	}
	return duration, nil
}

// queueRest comes when no input leads. It queues a held picture again if that outlasts the moments so far.
func (p *pairing) queueRest() {
	if p.atEnd == filter.EndAll || p.inputs[0].current == nil {
		return
	}
	for i := range p.inputs {
		paired := &p.inputs[i]
		others := p.others(paired)
		if !paired.held || paired.current == nil || len(others) == 0 || i != p.driver && p.atEnd != filter.RepeatLast ||
			slices.ContainsFunc(others, func(other *pairedInput) bool { return !other.isDrained() }) {
			continue
		}
		rest := paired.current.Ref()
		rest.SetPTS(av.Rescale(p.until, av.Rational(p.timeBase), av.Rational(rest.Format().TimeBase)))
		rest.SetDuration(paired.end - rest.PTS())
		periods := float64(rest.Duration()) * rest.Format().TimeBase.Float() * paired.planned.FrameRate.Float()
		if rest.PTS() > paired.current.PTS() && periods > 0.5 {
			paired.push(rest)
			return
		}
		rest.Release()
	}
}

// ticksIn converts a time that counts as a frame's do.
func ticksIn(timeBase frame.Rational, time int64, of *frame.Frame) int64 {
	return av.Rescale(time, av.Rational(of.Format().TimeBase), av.Rational(timeBase))
}
