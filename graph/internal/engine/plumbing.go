package engine

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// request waits for the only input, as all do that make nothing of their own.
func (n *node) request(int) ([]*edge, error) { return n.in, nil } //nolint:unparam // it implements worker

func (n *node) close() error { return nil }

// forward lends the next frame of the only input to handle, or else passes its end on.
func (n *node) forward(handle func(*frame.Frame) error) (bool, error) {
	if f := n.in[0].pop(); f != nil {
		defer f.Release()
		return true, handle(f)
	}
	if n.in[0].ended {
		for _, out := range n.out {
			out.ended = true
		}
	}
	return n.in[0].ended, nil
}

type splitter struct{ *node }

func (s splitter) advance() (bool, error) {
	return s.forward(func(f *frame.Frame) error {
		for _, out := range s.out {
			out.share(f)
		}
		return nil
	})
}

// repeater shows one picture at its rate, for as long as it is asked.
type repeater struct {
	*node
	count int64
}

func newRepeater(n *node) *repeater {
	n.in[0].replaceable = true
	return &repeater{node: n}
}

func (r *repeater) advance() (bool, error) {
	r.out[0].ended = r.in[0].isDrained()
	return r.out[0].ended, nil
}

func (r *repeater) request(int) ([]*edge, error) {
	picture := r.in[0].peek()
	if picture == nil {
		return r.in, nil
	}
	stream := r.step.Out[0]
	period, timeBase := av.Rational{Num: stream.FrameRate.Den, Den: stream.FrameRate.Num}, av.Rational(stream.Format.TimeBase)
	f := picture.Ref()
	f.SetPTS(av.Rescale(r.count, period, timeBase))
	r.count++
	f.SetDuration(av.Rescale(r.count, period, timeBase) - f.PTS())
	r.out[0].push(f)
	return nil, nil
}
