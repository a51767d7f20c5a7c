package engine

import (
	"cmp"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// holder feeds a run of libavfilter's the latest frame of each held input, at the time of each frame of
// the driver. Its filters then never wait for a held input, and never learn that a still has ended.
type holder struct {
	*runner
	inputs map[int]*pairedInput
	// disabled marks the parts that pass their main input on, since the other is absent.
	disabled map[int]bool
}

func newHolder(r *runner) holder {
	h := holder{r, map[int]*pairedInput{}, map[int]bool{}}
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
		if moment == nil || paired.current == nil && !paired.isAbsent() || paired.shown && paired.hasExpired(moment) {
			paired.release()
			paired.close()
			if err := h.run.End(input, frame.NoTimestamp); err != nil {
				return err
			}
			continue
		}
		if err := h.show(input, moment); err != nil {
			return err
		}
	}
	return nil
}

// show sends the picture that a held input has for a moment.
func (h holder) show(input int, moment *frame.Frame) (err error) {
	paired := h.inputs[input]
	picture := paired.current
	if paired.isAbsent() {
		if picture, err = paired.standIn(&h.mover, moment); err != nil {
			return err
		}
	}
	for _, part := range h.step.Applies[input] {
		if err := h.disable(part, paired.isAbsent()); err != nil {
			return err
		}
	}
	f := picture.Ref()
	paired.shown, paired.starved = true, false
	f.Retag(paired.planned.Format)
	setTime(f, moment, h.step.Run.Spec.Inputs[input].Format.TimeBase)
	return h.send(input, f, false)
}

// disable turns a part off, or gives it back the user's "enable".
func (h holder) disable(part int, off bool) error {
	if h.disabled[part] == off {
		return nil
	}
	h.disabled[part] = off
	enable := "0"
	if !off {
		enable = cmp.Or(h.latestOption(part, "enable"), "1")
	}
	return h.run.Command(h.parts[part].At, lavfi.CountingFrom(h.earlier, []lavfi.Argument{{Key: "enable", Value: enable}}))
}

// latestOption returns the value that one of libavfilter's filters has now.
func (n *node) latestOption(part int, key string) string {
	f := n.parts[part].Filter
	f.Arguments = lavfi.Latest(slices.Concat(f.Arguments, n.parts[part].Settings))
	return f.Option(key)
}

func (h holder) release() {
	for _, paired := range h.inputs {
		paired.release()
	}
}
