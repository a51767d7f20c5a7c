package engine

import (
	"errors"
	"fmt"
	"io"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/graph/internal/plan"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
)

// native drives a filter.Filter: one of ours, an application's, a conversion, or several fused.
type native struct {
	*node
	processor filter.Processor
	pairing   pairing
	mover     mover
	progress  *progress
	// output is what the filter gives. conformer is set if that is not as planned.
	output    frame.Format
	conformer *conformer
	input     filter.Input
	// enables and states have one for each of the step's Parts.
	enables  []condition
	states   []plan.PartState
	waitsFor *edge
	// pending says that options have changed, and that the processor has not been told.
	pending bool
	// allBandsDirty says that the next frame differs from the last in every band.
	allBandsDirty bool
	emitted       int64
	// fault is what was wrong with a frame that the filter emitted.
	fault error
}

func (e *Engine) openNative(n *node, config Config) (*native, error) {
	w := &native{
		node: n, pairing: newPairing(n), mover: newMover(config.Device), progress: config.progress,
		enables: make([]condition, len(n.parts)), states: make([]plan.PartState, len(n.parts)),
	}
	w.input.Number = w.progress.take(n)
	for _, part := range n.step.Parts {
		if part.Input == 0 {
			w.input.Number = max(w.input.Number, part.Missed)
		}
		for input, from := range part.Gates { // only the last of a fused filter has several inputs
			n.in[part.Input+input].gate(from)
		}
	}
	w.emitted = w.input.Number
	w.input.Frames = make([]*frame.Frame, len(n.in))
	if err := w.loadOptions(); err != nil {
		return nil, err
	}
	setup := filter.Setup{Device: config.Device, Inputs: n.step.FilterInputs(), Output: n.step.Out[0].Format, Logger: config.Logger}
	if n.resized != nil {
		setup.Inputs, setup.Output, w.conformer = n.resized.Inputs, n.resized.Output, e.newConformer(n.out[0], n)
	}
	w.output = setup.Output
	setup.Create = w.progress.creator(n, config.Create)
	return w, w.call(func() error {
		current, err := n.step.FilterFor(w.states)
		if err == nil {
			w.processor, err = current.Open(setup)
		}
		return err
	})
}

// call runs a method of the filter.
func (w *native) call(method func() error) error { return w.named(fault.Call(w.step.Name, method)) }

// named blames the step's filters, unless it only converts.
func (w *native) named(err error) error {
	if len(w.parts) == 0 {
		return err
	}
	return fault.In(w.step.Name, err)
}

func (w *native) advance() (bool, error) {
	if len(w.in) == 0 {
		return false, nil
	}
	if len(w.in) > 1 {
		if err := w.offloadBacklog(); err != nil {
			return false, w.named(err)
		}
	}
	var moment *frame.Frame
	moment, w.waitsFor = w.pairing.next(w.input.Frames)
	switch {
	case w.waitsFor != nil:
		return false, nil
	case moment == nil:
		return true, w.finish()
	}
	moment, err := w.fetchBacklog(moment)
	if err == nil {
		err = w.pairing.fillAbsent(&w.mover, moment, w.input.Frames)
	}
	if err != nil {
		return false, w.named(err)
	}
	w.input.Writable = false
	if w.input.Frames[0] == moment && w.pairing.isDoneWithMain() {
		defer w.pairing.inputs[0].release()
		w.input.Writable = moment.Format().Memory == frame.Host && av.FrameAt(moment.AVFrame()).IsWritable()
	}
	if main := w.input.Frames[0]; main != moment || w.step.Merges {
		w.input.Frames[0] = main.Ref()
		defer w.input.Frames[0].Release()
		if w.step.Merges {
			w.pairing.stamp(w.input.Frames[0])
		} else {
			setTime(w.input.Frames[0], moment, w.step.In[w.step.Driver].Format.TimeBase)
		}
	}
	return true, w.process(seconds(w.input.Frames[0]))
}

func (w *native) request(int) ([]*edge, error) {
	if len(w.in) > 0 {
		return []*edge{w.waitsFor}, nil
	}
	return nil, w.process(float64(w.input.Number) * w.step.Out[0].Format.TimeBase.Float())
}

func (w *native) process(time float64) error {
	w.input.Seconds = time
	if err := w.update(); err != nil {
		return w.named(err)
	}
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

func (w *native) emit(f *frame.Frame) {
	if planned := w.output; !f.Format().SameSamples(planned) {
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
	if w.emitted++; w.conformer == nil {
		w.out[0].push(f)
	} else if err := w.conformer.pass(f); err != nil {
		w.fault = err
	}
}

// bandsOf keeps later steps from reusing their work on what the filter made with other options.
func (w *native) bandsOf(f *frame.Frame) frame.Bands {
	if !w.step.Traits.Bands {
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
	if w.allBandsDirty && bands.Rows > 0 {
		bands.Changed = make([]int, (f.Format().Height-1)/bands.Rows+1)
		for band := range bands.Changed {
			bands.Changed[band] = band
		}
	}
	w.allBandsDirty = false
	return bands
}

func (w *native) finish() error {
	w.pairing.release()
	err := w.call(func() error {
		err := w.processor.Flush(w.emit)
		return errors.Join(err, w.fault)
	})
	w.stats.withheld.Store(w.input.Number - w.emitted)
	err = errors.Join(err, w.conformer.flush())
	w.out[0].ended = true
	return err
}

func (w *native) close() error {
	w.pairing.release()
	w.mover.close()
	w.progress.leave(w.node, w.input.Number)
	return errors.Join(w.call(func() error { return w.processor.Close() }), w.conformer.close())
}
