package engine

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/graph/internal/plan"
	"github.com/gofilter/gofilter/internal/fault"
)

// native drives one of our filters, or an application's.
type native struct {
	*node
	processor         filter.Processor
	pairing           pairing
	carrier           carrier
	input             filter.Input
	enable, keyEnable condition
	keepsBands        bool
	starved           *edge
	// changed says that the processor has not been told of the program, and unkeyed that it runs Unkeyed.
	changed, unkeyed bool
	// rebands says that the next frame differs from the last in every band.
	rebands bool
	emitted int64
	// fault is what was wrong with a frame that the filter emitted.
	fault error
}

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
	return c.text == "" || math.Abs(c.compute([]float64{time, float64(number), float64(format.Width), float64(format.Height), math.NaN()})) >= 0.5
}

func openNative(n *node, config Config) (w *native, err error) {
	w = &native{node: n, pairing: pairing{driver: n.step.Driver}}
	w.carrier = newCarrier(config.Device)
	w.input.Frames = make([]*frame.Frame, len(n.in))
	for input := range n.in {
		w.pairing.lanes = append(w.pairing.lanes, newLane(n, input))
	}
	if err := w.compile(n.program); err != nil {
		return nil, err
	}
	setup := filter.Setup{Device: config.Device, Inputs: n.step.FilterInputs(), Output: n.step.Out[0].Format, Logger: config.Logger, Create: config.Create}
	return w, w.call(func() (err error) {
		traits := n.program.Filter.Traits()
		w.keepsBands, w.pairing.atEnd = traits.Bands, traits.AtEnd
		w.processor, err = n.program.Filter.Open(setup)
		return err
	})
}

// call runs a method of the filter.
func (w *native) call(method func() error) error { return w.named(fault.Call(w.step.Name, method)) }

func (w *native) compile(program plan.Program) error {
	return w.named(errors.Join(w.enable.set(program.Enable), w.keyEnable.set(program.KeyEnable)))
}

func (w *native) change(c change) error {
	w.changed = true
	return w.compile(c.program)
}

func (w *native) named(err error) error { return fault.In(w.step.Name, err) }

func (w *native) advance() (bool, error) {
	if len(w.in) == 0 {
		return false, nil
	}
	if len(w.in) > 1 {
		if err := w.stowBacklog(); err != nil {
			return false, w.named(err)
		}
	}
	var moment *frame.Frame
	moment, w.starved = w.pairing.next(w.input.Frames)
	switch {
	case w.starved != nil:
		return false, nil
	case moment == nil:
		return true, w.finish()
	}
	moment, err := w.fetchBacklog(moment)
	if err != nil {
		return false, w.named(err)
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
	w.input.Seconds, w.input.Disabled, w.input.Changed = time, !w.enable.holds(time, w.input.Number, format), w.news()
	ended := false
	err := w.call(func() error {
		err := w.processor.Process(w.input, w.emit)
		if ended = err == io.EOF && len(w.in) == 0; ended { //nolint:errorlint // an error that wraps it is a failure
			return nil
		}
		return errors.Join(err, w.fault)
	})
	if ended {
		return w.finish()
	}
	w.input.Number++
	w.stats.withheld.Store(w.input.Number - w.emitted)
	return err
}

// news returns the Filter that the processor is to become at this moment, or nil.
func (w *native) news() filter.Filter {
	unkeyed := w.unkeyed
	if w.program.Unkeyed != nil && w.input.Frames[1] != nil {
		top := w.input.Frames[1]
		unkeyed = !w.keyEnable.holds(seconds(top), int64(w.in[1].taken-1), top.Format())
	}
	if !w.changed && unkeyed == w.unkeyed {
		return nil
	}
	w.version++
	w.changed, w.unkeyed, w.rebands = false, unkeyed, len(w.in) > 0 && w.input.Frames[0].Bands().Rows > 0
	if unkeyed {
		return w.program.Unkeyed
	}
	return w.program.Filter
}

func (w *native) emit(f *frame.Frame) {
	if planned := w.step.Out[0].Format; !f.Format().SameSamples(planned) {
		w.fault = fmt.Errorf("it emitted %v, but its Output gave %v", f.Format(), planned)
		f.Release()
		return
	} else if len(w.in) != 1 && f.Format() != planned {
		f.Retag(planned) // the planner has decided whose colours several inputs share
	}
	if len(w.in) == 0 && f.PTS() == frame.NoTimestamp {
		f.SetPTS(w.input.Number)
		f.SetDuration(1)
	}
	f.SetBands(w.bandsOf(f))
	w.emitted++
	w.out[0].push(f)
}

// bandsOf keeps later steps from reusing their work on what the filter made with other options.
func (w *native) bandsOf(f *frame.Frame) frame.Bands {
	if !w.keepsBands {
		return frame.Bands{}
	}
	bands := f.Bands()
	if w.version > 0 && bands.Versions != nil {
		const scatter = 0x9E3779B97F4A7C15
		versions := make([]uint64, len(bands.Versions))
		for band, version := range bands.Versions {
			versions[band] = version + w.version*scatter
		}
		bands.Versions = versions
	}
	if w.rebands && bands.Rows > 0 {
		bands.Changed = make([]int, (f.Format().Height-1)/bands.Rows+1)
		for band := range bands.Changed {
			bands.Changed[band] = band
		}
	}
	w.rebands = false
	return bands
}

func (w *native) finish() error {
	w.pairing.release()
	err := w.call(func() error {
		err := w.processor.Flush(w.emit)
		return errors.Join(err, w.fault)
	})
	w.stats.withheld.Store(w.input.Number - w.emitted)
	w.out[0].ended = true
	return err
}

func (w *native) close() error {
	w.pairing.release()
	w.carrier.close()
	return w.call(func() error { return w.processor.Close() })
}
