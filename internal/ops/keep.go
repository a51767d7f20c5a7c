package ops

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/device/cuda"
)

// sparePictures is how many pictures a Keep leaves room for, since an encoder may not have started yet.
const sparePictures = 64

// Keep copies pictures on the GPU into memory where any number of them may wait. The originals may be
// the few surfaces of a decoder or an application, and the card may be too small for them all.
type Keep struct {
	step
	context  cuda.Context
	download *Transfer
	// reserve is how many bytes of the card are to stay free. The first picture sets it.
	reserve int
}

// NewKeep opens a keep.
func NewKeep(device *hwctx.Device, format frame.Format) (*Keep, error) {
	context, err := cudaContext(device)
	if err != nil {
		return nil, err
	}
	download, err := NewTransfer(device, format, frame.Host)
	if err != nil {
		return nil, err
	}
	base, err := newStep(device, format, format)
	if err != nil {
		download.Close()
		return nil, err
	}
	return &Keep{step: base, context: context, download: download}, nil
}

// Apply returns a copy on the GPU until half of the memory that was free is gone, and then on the host.
func (k *Keep) Apply(source *frame.Frame) (*frame.Frame, error) {
	free, err := k.context.MemoryLeft()
	if err != nil {
		return nil, err
	}
	if k.reserve == 0 {
		k.reserve = max(free/2, sparePictures*storedBytes(source))
	}
	if free <= k.reserve {
		return k.download.Apply(source)
	}
	return k.produce(source, func(result *frame.Frame) error {
		keepTags(result, source)
		result.SetBands(source.Bands())
		for index := range source.Planes() {
			from := source.Plane(index)
			if err := k.context.CopyRows(deviceRows(result.Plane(index)), deviceRows(from), from.RowBytes, from.Rows); err != nil {
				return err
			}
		}
		return nil
	})
}

func deviceRows(plane frame.Plane) cuda.Rows {
	return cuda.Rows{Address: plane.Address, Stride: plane.Stride, OnDevice: true}
}

func storedBytes(picture *frame.Frame) (bytes int) {
	for index := range picture.Planes() {
		plane := picture.Plane(index)
		bytes += plane.Stride * plane.Rows
	}
	return bytes
}

// Close ends the keep. Its results stay valid until they are released.
func (k *Keep) Close() {
	k.download.Close()
	k.step.Close()
}
