package engine

import "github.com/gofilter/gofilter/frame"

// holder feeds a run of libavfilter's the latest frame of each held input, at the time of each frame of
// the driver. Its filters then never wait for a held input, and never learn that a still has ended.
type holder struct {
	*runner
	lanes map[int]*lane
}

func newHolder(r *runner) holder {
	h := holder{r, map[int]*lane{}}
	for input := range r.in {
		if r.step.Holds(input) {
			held := newLane(r.node, input)
			h.lanes[input] = &held
		}
	}
	return h
}

// unready returns the input for which the driver's next frame must wait, or nil.
func (h holder) unready() *edge {
	driver := h.in[h.step.Driver]
	moment := driver.peek()
	for input := range h.in {
		l := h.lanes[input]
		switch {
		case l == nil || l.closed:
		case moment == nil:
			l.trim()
		case !l.catchUp(moment):
			return l.edge
		case l.current == nil && l.peek() != nil:
			l.take()
		}
	}
	if moment == nil && !driver.ended {
		return driver
	}
	return nil
}

// accompany sends what goes with a frame of the driver, or with nil its end.
func (h holder) accompany(moment *frame.Frame) error {
	for input := range h.in {
		l := h.lanes[input]
		if l == nil || l.closed {
			continue
		}
		if moment == nil || l.current == nil || l.shown && l.hasExpired(moment) {
			l.release()
			l.close()
			if err := h.run.End(input, frame.NoTimestamp); err != nil {
				return err
			}
			continue
		}
		f := l.current.Ref()
		l.shown = true
		f.Retag(l.planned.Format)
		setTime(f, moment, h.step.Run.Spec.Inputs[input].Format.TimeBase)
		if err := h.send(input, f); err != nil {
			return err
		}
	}
	return nil
}

func (h holder) release() {
	for _, l := range h.lanes {
		l.release()
	}
}
