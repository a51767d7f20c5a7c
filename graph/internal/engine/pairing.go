package engine

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/graph/internal/plan"
)

// pairing gathers the frames of each moment from the inputs of a native filter. One input leads, and
// each of the others gives its latest frame that is not after the leader's.
type pairing struct {
	inputs []pairedInput
	driver int
	atEnd  filter.EndAction
	// merges is that of plan.Step, and needsAll says that no moment may lack the picture of any input.
	merges, needsAll bool
	// until is when the latest moment ends, in timeBase. since is known only if the step merges.
	since, until int64
	timeBase     frame.Rational
}

func newPairing(n *node) pairing {
	step := n.step
	p := pairing{driver: step.Driver, atEnd: step.Traits.AtEnd, merges: step.Merges, needsAll: step.Traits.FollowsAll, timeBase: step.Out[0].Format.TimeBase}
	for input := range n.in {
		p.inputs = append(p.inputs, newPairedInput(n, input))
	}
	return p
}

// leader returns the driver, or after its end another moving input, or nil at the end of all.
func (p *pairing) leader() *pairedInput {
	driver := &p.inputs[p.driver]
	if !driver.isDrained() {
		return driver
	}
	if p.atEnd != filter.RepeatLast && (!driver.held || p.others(driver) == nil) || p.inputs[0].current == nil {
		return nil
	}
	for i := range p.inputs {
		if paired := &p.inputs[i]; paired.planned.Motion == plan.Moving && !paired.isDrained() {
			return paired
		}
	}
	return nil
}

// next fills frames with those of the next moment, and returns the one that bears its time. Otherwise
// it returns the input for which it must wait, or neither at the end. The frames are borrowed.
func (p *pairing) next(frames []*frame.Frame) (moment *frame.Frame, waitsFor *edge) {
	if p.merges {
		return p.nextOfAny(frames)
	}
	leader := p.leader()
	if leader == nil {
		p.queueRest()
		if leader = p.leader(); leader == nil {
			return nil, nil
		}
	}
	if moment = leader.peek(); moment == nil {
		for i := range p.inputs {
			p.inputs[i].trim()
		}
		return nil, leader.edge
	}
	if paired, waitsFor := p.pair(leader, frames); !paired {
		return nil, waitsFor
	}
	duration, waitsFor := p.heldFor(leader)
	if waitsFor != nil {
		return nil, waitsFor
	}
	leader.take()
	moment.SetDuration(duration)
	p.until, p.timeBase = moment.PTS()+duration, moment.Format().TimeBase
	for i := range p.inputs {
		if p.inputs[i].shown, p.inputs[i].starved = true, false; &p.inputs[i] == leader {
			frames[i] = moment
		}
	}
	return moment, nil
}

// pair fills in the frames that go with the leader's next, if it can.
func (p *pairing) pair(leader *pairedInput, frames []*frame.Frame) (ok bool, waitsFor *edge) {
	moment := leader.peek()
	for i := range p.inputs {
		paired := &p.inputs[i]
		if paired == leader {
			continue
		}
		isNeeded := i == 0 || p.needsAll
		if isNeeded && !paired.follow(moment) || !isNeeded && !paired.catchUp(moment) {
			return false, paired.edge
		}
		expired := paired.hasExpired(moment)
		if frames[i] = paired.current; expired && p.atEnd == filter.PassMain {
			frames[i] = nil
		}
		if expired && p.atEnd == filter.EndAll || isNeeded && frames[i] == nil && !paired.isAbsent() {
			return false, nil
		}
	}
	return true, nil
}

// fillAbsent puts blank pictures among the frames of a moment, for a filter that needs all.
func (p *pairing) fillAbsent(m *mover, moment *frame.Frame, frames []*frame.Frame) (err error) {
	for i := range p.inputs {
		if paired := &p.inputs[i]; p.needsAll && paired.isAbsent() && err == nil {
			frames[i], err = paired.standIn(m, moment)
		}
	}
	return err
}

// isDoneWithMain reports whether the main frame that has just led a moment can be in no later one. It could if it were the
// last, and another input went on.
func (p *pairing) isDoneWithMain() bool {
	main := &p.inputs[0]
	if leads := p.driver == 0 && !p.merges; !leads || main.peek() != nil {
		return leads
	}
	for i := 1; i < len(p.inputs); i++ {
		other := &p.inputs[i]
		mayGoOn := p.atEnd == filter.RepeatLast && (!other.isDrained() || other.held)
		if other.planned.Motion == plan.Moving && (mayGoOn || main.held) {
			return false
		}
	}
	return true
}

func (p *pairing) release() {
	for i := range p.inputs {
		p.inputs[i].release()
	}
}
