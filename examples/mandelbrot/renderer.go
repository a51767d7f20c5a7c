package main

import (
	"io"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/hwctx"
)

// renderer is the open filter, and holds all that changes.
type renderer struct {
	options *fractal
	device  *hwctx.Device
	pool    *hwctx.Pool
}

func (r *renderer) Process(in filter.Input, emit filter.Emit) error {
	if in.Changed != nil {
		r.options = in.Changed.(*fractal)
	}
	if r.options.hasEndedAt(in.Number) {
		return io.EOF
	}
	picture, err := r.pool.Get()
	if err != nil {
		return err
	}
	corner := r.options.corner.Add(r.options.step.Mul(int(in.Number)))
	if picture.Format().Memory == frame.Host {
		drawOnCPU(r.device, picture, corner)
	} else if err := drawOnGPU(r.device, picture, corner); err != nil {
		picture.Release()
		return err
	}
	emit(picture)
	return nil
}

func (*renderer) Flush(filter.Emit) error { return nil }

func (r *renderer) Close() error {
	r.pool.Close()
	return nil
}
