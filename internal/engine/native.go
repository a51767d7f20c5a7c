package engine

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
)

// native drives one of our filters, or an application's.
type native struct {
	*node
	processor filter.Processor
	pairing   pairing
	input     filter.Input
	// enable is nil if the filter always acts.
	enable     func(values []float64) float64
	keepsBands bool
	starved    *edge
	// fault is what was wrong with a frame that the filter emitted.
	fault error
}

func openNative(n *node, config Config) (w *native, err error) {
	traits := n.step.Filter.Traits()
	w = &native{node: n, keepsBands: traits.Bands, pairing: pairing{driver: n.step.Driver, atEnd: traits.AtEnd}}
	w.input.Frames = make([]*frame.Frame, len(n.in))
	for _, in := range n.in {
		w.pairing.lanes = append(w.pairing.lanes, lane{edge: in})
	}
	if n.step.Enable.Text != "" {
		if w.enable, err = n.step.Enable.Compile(); err != nil {
			return nil, w.named(err)
		}
	}
	w.processor, err = n.step.Filter.Open(filter.Setup{
		Device: config.Device, Inputs: n.step.FilterInputs(), Output: n.step.Out[0].Format, Logger: config.Logger,
	})
	return w, w.named(err)
}

func (w *native) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", w.step.Name, err)
}

func (w *native) advance() (bool, error) {
	if len(w.in) == 0 {
		return false, nil
	}
	var moment *frame.Frame
	moment, w.starved = w.pairing.next(w.input.Frames)
	switch {
	case w.starved != nil:
		return false, nil
	case moment == nil:
		return true, w.finish()
	}
	if len(w.in) == 1 {
		defer w.pairing.release() // nothing will ask for this frame again
	}
	if main := w.input.Frames[0]; main != moment {
		w.input.Frames[0] = main.Ref()
		defer w.input.Frames[0].Release()
		setTime(w.input.Frames[0], moment, w.step.In[w.step.Driver].Format.TimeBase)
	}
	return true, w.process(seconds(w.input.Frames[0]), w.input.Frames[0].Format())
}

func (w *native) request(int) ([]*edge, error) {
	if len(w.in) > 0 {
		return []*edge{w.starved}, nil
	}
	format := w.step.Out[0].Format
	return nil, w.process(float64(w.input.Number)*format.TimeBase.Float(), format)
}

func (w *native) process(time float64, format frame.Format) error {
	w.input.Seconds = time
	if w.enable != nil {
		value := w.enable([]float64{time, float64(w.input.Number), float64(format.Width), float64(format.Height), math.NaN()})
		w.input.Disabled = math.IsNaN(value) || math.Abs(value) < 0.5
	}
	err := w.processor.Process(w.input, w.emit)
	w.input.Number++
	if errors.Is(err, io.EOF) {
		return w.finish()
	}
	return w.named(errors.Join(err, w.fault))
}

func (w *native) emit(f *frame.Frame) {
	if planned := w.step.Out[0].Format; !f.Format().SameSamples(planned) {
		w.fault = fmt.Errorf("it emitted %v, but its Output gave %v", f.Format(), planned)
		f.Release()
		return
	} else if len(w.in) != 1 && f.Format() != planned {
		f.Retag(planned) // the planner has decided whose colours several inputs share
	}
	if !w.keepsBands {
		f.SetBands(frame.Bands{})
	}
	w.out[0].push(f)
}

func (w *native) finish() error {
	w.pairing.release()
	err := w.processor.Flush(w.emit)
	w.out[0].ended = true
	return w.named(errors.Join(err, w.fault))
}

func (w *native) close() error {
	w.pairing.release()
	return w.named(w.processor.Close())
}
