package nvidia

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/device/bands"
	"github.com/gofilter/gofilter/internal/device/cuda"
)

// transfer does without libav's own, which hide errors, and lose a row of chroma at odd heights.
type transfer struct {
	*gpu
	results  bands.Pool
	surfaces bands.Ring
	// Uploads go through two slots, so that the host fills one while the GPU reads the other. They are made on
	// first use: a still picture needs only one.
	slots [2]*stagingSlot
	next  int
}

func (g *gpu) NewTransfer(results bands.Pool) device.Transfer {
	return &transfer{gpu: g, results: results}
}

func (t *transfer) Apply(source *frame.Frame) (*frame.Frame, error) {
	return t.surfaces.Transfer(t, t.results, source)
}

func (t *transfer) Copy(to, from *frame.Frame, parts []bands.Part) error {
	for _, part := range parts {
		if err := t.context.CopyRows(rowsIn(to, part), rowsIn(from, part), part.RowBytes, part.Rows); err != nil {
			return err
		}
	}
	return nil
}

func (t *transfer) Close() {
	for index, slot := range t.slots {
		if slot != nil {
			_, _ = t.Wait(), slot.bus.Wait() // after a failure, the shared stream may not have followed the slot's
			slot.close()
			t.slots[index] = nil
		}
	}
	t.surfaces.Close()
}

func rowsIn(picture *frame.Frame, part bands.Part) cuda.Rows {
	address, stride := part.In(picture)
	return cuda.Rows{Address: address, Stride: stride, OnDevice: picture.Format().Memory == frame.CUDA}
}
