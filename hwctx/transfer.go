package hwctx

import (
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/device"
)

// Transfer copies pictures of one format from the host to the GPU, or back. It is for one goroutine
// at a time.
type Transfer struct {
	device  *Device
	from    frame.Format
	results *Pool
	mover   device.Transfer
}

// NewTransfer returns a transfer of pictures to the other Memory, which the caller closes.
func (d *Device) NewTransfer(from frame.Format) (*Transfer, error) {
	gpu, err := device.Of(d).Accelerator()
	if err != nil {
		return nil, err
	}
	to := from
	if to.Memory = frame.Host; from.Memory == frame.Host {
		to.Memory = gpu.Memory()
	} else if from.Memory == frame.CUDATexture {
		return nil, fmt.Errorf("cannot copy %v: only colorconv reads textures", from)
	} else if from.Memory != gpu.Memory() {
		return nil, fmt.Errorf("cannot copy %v: the device is %s", from, d.Name())
	}
	results, err := newPool(gpu, to)
	if err != nil {
		return nil, err
	}
	return &Transfer{d, from, results, gpu.NewTransfer(results)}, nil
}

// Apply returns a read-only copy of source in the other memory, with its properties and bands. An
// upload moves only the bands that have changed, and is only queued, but source is free again on
// return. A download waits for the GPU. An OpenCL device that shares the host's memory copies nothing: the result
// holds a reference to source, whose pixels must then be left as they are.
func (t *Transfer) Apply(source *frame.Frame) (*frame.Frame, error) {
	got := source.Format()
	if !got.SameSamples(t.from) {
		return nil, fmt.Errorf("a transfer of %v was given %v", t.from, got)
	}
	if !t.device.Holds(source) {
		return nil, fmt.Errorf("cannot copy %v: it is on another GPU, or in another CUDA context", got)
	}
	result, err := t.mover.Apply(source)
	if err != nil {
		return nil, err
	}
	got.Memory = result.Format().Memory
	result.Retag(got)
	return result, nil
}

// Close ends the transfer. Its results stay valid until they are released.
func (t *Transfer) Close() {
	t.mover.Close()
	t.results.Close()
}
