package engine

import (
	"math"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/graph/internal/wiring"
)

// This file tells a native filter of new options and of "enable". Package fusion says how a fused one is told.

// condition is the option "enable". The zero condition always holds.
type condition struct {
	text    string
	compute func(values []float64) float64
}

// set keeps the state of an expression that has not changed.
func (c *condition) set(expression filter.Expression) (err error) {
	if expression.Text != c.text {
		c.text = expression.Text
		c.compute, err = expression.Compile()
	}
	return err
}

func (c *condition) holds(time float64, number int64, format frame.Format) bool {
	return c.text == "" || math.Abs(c.compute([]float64{time, float64(number), float64(format.Width), float64(format.Height)})) >= 0.5
}

func (w *native) change(int, wiring.Node) error {
	w.pending = true
	return w.loadOptions()
}

// loadOptions takes those of the node.
func (w *native) loadOptions() error {
	for i, part := range w.parts {
		w.states[i].Filter = part.Native
		if err := w.enables[i].set(part.Enable); err != nil {
			return w.named(err)
		}
	}
	return nil
}

// update sets Disabled and Changed for this moment.
func (w *native) update() (err error) {
	changed, altersPixels := w.pending, w.pending
	for i, part := range w.step.Parts {
		if disabled := w.isDisabled(i); disabled != w.states[i].Disabled {
			w.states[i].Disabled = disabled
			changed = changed || w.step.IsFused()
			altersPixels = altersPixels || !part.Traits.FindsBands
		}
	}
	if altersPixels {
		w.version++
		w.allBandsDirty = len(w.in) > 0 && w.input.Frames[0].Bands().Rows > 0
	}
	w.input.Disabled = !w.step.IsFused() && len(w.states) > 0 && w.states[0].Disabled
	if w.input.Changed, w.pending = nil, false; changed {
		w.input.Changed, err = w.step.FilterFor(w.states)
	}
	return err
}

// isDisabled evaluates a part's "enable", for the frame of the input on which it lies.
func (w *native) isDisabled(index int) bool {
	part, time, number := w.step.Parts[index], w.input.Seconds, w.input.Number
	format := part.Format
	if w.resized != nil && part.Input == 0 {
		format = w.takes(0)
	}
	if part.Input > 0 {
		picture := w.input.Frames[part.Input]
		if picture == nil {
			return w.states[index].Disabled
		}
		time, number = seconds(picture), int64(w.in[part.Input].taken-1)
	}
	return !w.enables[index].holds(time, number, format)
}
