package hwctx

import (
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/device/stale"
)

// Transfer copies pictures of one format from the host to the GPU, or back. It is for one goroutine
// at a time.
//
// libav's own transfers are not used: they hide errors, and lose a row of chroma at odd heights.
type Transfer struct {
	device   *Device
	from     frame.Format
	results  *Pool
	surfaces stale.Ring
	staging  *stagingRing // for uploads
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

// Apply returns a read-only copy of source in the other memory, with its properties and bands. An
// upload moves only the bands that have changed, and is only queued, but source is free again on
// return. A download waits for the GPU.
func (t *Transfer) Apply(source *frame.Frame) (*frame.Frame, error) {
	got := source.Format()
	if !got.SameSamples(t.from) {
		return nil, fmt.Errorf("a transfer of %v was given %v", t.from, got)
	}
	if !t.device.Holds(source) {
		return nil, fmt.Errorf("cannot copy %v: it is in another CUDA context", got)
	}
	result, err := t.surfaces.Make(t.results, source, func(target, latest *stale.Surface) error {
		if t.staging == nil {
			return t.download(target.Picture, source)
		}
		return t.upload(target, latest, source)
	})
	if err != nil {
		return nil, err
	}
	got.Memory = result.Format().Memory
	result.Retag(got)
	return result, nil
}

// upload takes what it can from the latest result, which is much cheaper than from the host.
func (t *Transfer) upload(target, latest *stale.Surface, source *frame.Frame) error {
	if latest == nil {
		return t.staging.upload(target.Picture, source, target.Differing(source.Bands()))
	}
	for _, part := range partsOf(latest.Picture, target.Differing(latest.Bands)) {
		to, from := part.in(target.Picture), part.in(latest.Picture)
		if err := t.device.gpu.context.CopyRows(to, from, part.rowBytes, part.rows); err != nil {
			return err
		}
	}
	return t.staging.upload(target.Picture, source, latest.Differing(source.Bands()))
}

func (t *Transfer) download(to, from *frame.Frame) error {
	context := t.device.gpu.context
	for _, part := range partsOf(from, []stale.Span{{To: t.from.Height}}) {
		if err := context.CopyRows(part.in(to), part.in(from), part.rowBytes, part.rows); err != nil {
			_ = context.Wait() // the planes before this one are still being written
			return err
		}
	}
	return context.Wait()
}

// Close ends the transfer. Its results stay valid until they are released.
func (t *Transfer) Close() {
	if t.staging != nil {
		t.staging.close()
	}
	t.surfaces.Close()
	t.results.Close()
}
