package engine

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/graph/internal/plan"
)

// pairing gathers the frames of each moment from the inputs of a native filter. One input leads, and
// each of the others gives its latest frame that is not after the leader's.
type pairing struct {
	lanes  []lane
	driver int
	atEnd  filter.EndAction
}

// leader returns the driver, or after its end another moving input, or nil at the end of all.
func (p *pairing) leader() *lane {
	if driver := &p.lanes[p.driver]; !driver.isDrained() {
		return driver
	}
	if p.atEnd != filter.RepeatLast || p.lanes[0].current == nil {
		return nil
	}
	for i := range p.lanes {
		if l := &p.lanes[i]; l.planned.Motion == plan.Moving && !l.isDrained() {
			return l
		}
	}
	return nil
}

// next fills frames with those of the next moment, and returns the one that bears its time. Otherwise
// it returns the input for which it must wait, or neither at the end. The frames are borrowed.
func (p *pairing) next(frames []*frame.Frame) (moment *frame.Frame, starved *edge) {
	leader := p.leader()
	if leader == nil {
		return nil, nil
	}
	if moment = leader.peek(); moment == nil {
		for i := range p.lanes {
			p.lanes[i].trim()
		}
		return nil, leader.edge
	}
	for i := range p.lanes {
		l := &p.lanes[i]
		if l == leader {
			continue
		}
		if !l.catchUp(moment) {
			return nil, l.edge
		}
		if i == 0 && l.current == nil && l.peek() != nil {
			l.take() // there is no moment without a main picture
		}
		expired := l.hasExpired(moment)
		if frames[i] = l.current; expired && p.atEnd == filter.PassMain {
			frames[i] = nil
		}
		if expired && p.atEnd == filter.EndAll || i == 0 && frames[i] == nil {
			return nil, nil
		}
	}
	leader.take()
	for i := range p.lanes {
		if p.lanes[i].shown = true; &p.lanes[i] == leader {
			frames[i] = moment
		}
	}
	return moment, nil
}

func (p *pairing) release() {
	for i := range p.lanes {
		p.lanes[i].release()
	}
}
