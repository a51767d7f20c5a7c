package mux

import (
	"fmt"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// finish is what the user has asked of a stream once its encoder or its source has described it.
type finish struct {
	chain  string
	amend  func() error
	filter *av.BitstreamFilter
}

// FinishStream has a stream's packets pass a chain of bitstream filters, which may be empty. amend then has the last
// word on its description.
func (w *Writer) FinishStream(stream av.MuxStream, chain string, amend func() error) {
	w.finishes[stream.Index()] = &finish{chain: chain, amend: amend}
}

func (w *Writer) finishStreams() (err error) {
	streams := w.Streams()
	for index, stream := range streams {
		if f := w.finishes[index]; f != nil && f.chain != "" {
			if f.filter, err = stream.Filter(f.chain); err != nil {
				return stage.Invalid("%s cannot filter stream %d (%v): %w", f.chain, index, stream.Codec(), err)
			}
		}
	}
	if err := w.tap.start(w.container.streams); err != nil {
		return err
	}
	for index, stream := range streams {
		if getsNewTag(stream) {
			stream.SetTag(0)
		}
		if f := w.finishes[index]; f != nil {
			if err := f.amend(); err != nil {
				return err
			}
		}
	}
	return nil
}

// filter takes over a packet. The zero packet drains its stream's bitstream filters.
func (w *Writer) filter(p Packet) error {
	f := w.finishes[p.Stream.Index()]
	if f == nil || f.filter == nil {
		return w.admit(p)
	}
	defer p.Data.Free()
	var failure error
	err := f.filter.Pass(p.Data, p.TimeBase, func(result av.Packet, timeBase av.Rational) error {
		failure = w.admit(Packet{p.Stream, result.Clone(), timeBase})
		return failure
	})
	if err != nil && failure == nil {
		return fmt.Errorf("%s has failed on stream %d: %w", f.chain, p.Stream.Index(), err)
	}
	return err
}

// drain passes on what the bitstream filters and the limit still hold.
func (w *Writer) drain() error {
	for index, stream := range w.Streams() {
		if f := w.finishes[index]; f != nil && f.filter != nil {
			if err := w.filter(Packet{Stream: stream}); err != nil {
				return err
			}
		}
	}
	return w.passWaiting(func() bool { return true })
}
