package engine

import "github.com/gofilter/gofilter/frame"

// holder feeds a run of libavfilter's the latest frame of each held input, at the time of each frame of
// the driver. Its filters then never wait for a held input, and never learn that a still has ended.
type holder struct {
	*runner
	inputs map[int]*pairedInput
}

func newHolder(r *runner) holder {
	h := holder{r, map[int]*pairedInput{}}
	for input := range r.in {
		if r.step.Holds(input) {
			held := newPairedInput(r.node, input)
			h.inputs[input] = &held
		}
	}
	return h
}

// unready returns the input for which the driver's next frame must wait, or nil.
func (h holder) unready() *edge {
	driver := h.in[h.step.Driver]
	moment := driver.peek()
	for input := range h.in {
		paired := h.inputs[input]
		switch {
		case paired == nil || paired.closed:
		case moment == nil:
			paired.trim()
		case !paired.follow(moment):
			return paired.edge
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
		paired := h.inputs[input]
		if paired == nil || paired.closed {
			continue
		}
		if moment == nil || paired.current == nil || paired.shown && paired.hasExpired(moment) {
			paired.release()
			paired.close()
			if err := h.run.End(input, frame.NoTimestamp); err != nil {
				return err
			}
			continue
		}
		f := paired.current.Ref()
		paired.shown = true
		f.Retag(paired.planned.Format)
		setTime(f, moment, h.step.Run.Spec.Inputs[input].Format.TimeBase)
		if err := h.send(input, f, false); err != nil {
			return err
		}
	}
	return nil
}

func (h holder) release() {
	for _, paired := range h.inputs {
		paired.release()
	}
}
