package hwctx

import (
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/cuda"
)

// Transfer copies pictures of one format from the host to the GPU, or back. It is for one goroutine
// at a time.
//
// libav's own transfers are not used: they hide errors, and lose a row of chroma at odd heights.
type Transfer struct {
	device  *Device
	from    frame.Format
	results *Pool
	staging *stagingRing // for uploads
}

// NewTransfer returns a transfer of pictures to the other Memory, which the caller closes.
func (d *Device) NewTransfer(from frame.Format) (*Transfer, error) {
	if d.gpu == nil {
		return nil, errNoGPU
	}
	transfer := &Transfer{device: d, from: from}
	to := from
	var err error
	switch from.Memory {
	case frame.Host:
		to.Memory = frame.CUDA
		transfer.staging = &stagingRing{device: d}
		transfer.results, err = d.gpu.newPool(to)
	case frame.CUDA:
		to.Memory = frame.Host
		transfer.results, err = newHostPool(to, d.gpu.pinnedAllocator())
	default:
		err = fmt.Errorf("cannot copy %v: only colorconv reads textures", from)
	}
	if err != nil {
		return nil, err
	}
	return transfer, nil
}

// Apply returns a copy of source in the other memory, with its properties and bands. An upload is
// only queued, but source is free again on return. A download waits for the GPU.
func (t *Transfer) Apply(source *frame.Frame) (*frame.Frame, error) {
	got := source.Format()
	if !got.SameSamples(t.from) {
		return nil, fmt.Errorf("a transfer of %v was given %v", t.from, got)
	}
	if !t.device.Holds(source) {
		return nil, fmt.Errorf("cannot copy %v: it is in another CUDA context", got)
	}
	result, err := t.results.Get()
	if err != nil {
		return nil, err
	}
	if err := t.copy(result, source); err != nil {
		result.Release()
		return nil, err
	}
	got.Memory = result.Format().Memory
	result.Retag(got)
	result.SetBands(source.Bands())
	return result, nil
}

func (t *Transfer) copy(to, from *frame.Frame) error {
	if err := to.CopyProperties(from); err != nil {
		return err
	}
	if t.staging != nil {
		return t.staging.upload(to, from)
	}
	context := t.device.gpu.context
	for index := range from.Planes() {
		plane := from.Plane(index)
		target := cuda.Rows{Address: to.Plane(index).Address, Stride: to.Plane(index).Stride}
		if err := context.CopyRows(target, deviceRows(plane), plane.RowBytes, plane.Rows); err != nil {
			_ = context.Wait() // the planes before this one are still being written
			return err
		}
	}
	return context.Wait()
}

func deviceRows(plane frame.Plane) cuda.Rows {
	return cuda.Rows{Address: plane.Address, Stride: plane.Stride, OnDevice: true}
}

// Close ends the transfer. Its results stay valid until they are released.
func (t *Transfer) Close() {
	if t.staging != nil {
		t.staging.close()
	}
	t.results.Close()
}
