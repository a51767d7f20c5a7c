package ops

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/device"
)

// sparePictures is how many pictures a Keep leaves room for, since an encoder may not have started yet.
const sparePictures = 64

// Keep copies pictures on the GPU into memory where any number of them may wait. The originals may be
// the few surfaces of a decoder or an application, and the card may be too small for them all.
type Keep struct {
	step
	gpu      device.Accelerator
	download *Transfer
	// reserve is how many bytes of the card are to stay free. The first picture sets it.
	reserve int
}

// NewKeep opens a keep.
func NewKeep(d *hwctx.Device, format frame.Format) (_ *Keep, err error) {
	k := &Keep{}
	if k.gpu, err = device.Of(d).Accelerator(); err != nil {
		return nil, err
	}
	if k.step, err = newStep(d, format, format); err != nil {
		return nil, err
	}
	if k.download, err = NewTransfer(d, format, frame.Host); err == nil {
		k.owned = append(k.owned, k.download)
	}
	return opened(k, err)
}

// Apply returns a copy on the GPU until half of the memory that was free is gone, and then on the host.
func (k *Keep) Apply(source *frame.Frame) (*frame.Frame, error) {
	free, err := k.gpu.MemoryLeft()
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
		KeepTags(result, source)
		result.SetBands(source.Bands())
		for index := range source.Planes() {
			from := source.Plane(index)
			if err := k.gpu.CopyRows(planeOf(result, index), planeOf(source, index), from.RowBytes, from.Rows); err != nil {
				return err
			}
		}
		return nil
	})
}

func storedBytes(picture *frame.Frame) (bytes int) {
	for index := range picture.Planes() {
		plane := picture.Plane(index)
		bytes += plane.Stride * plane.Rows
	}
	return bytes
}
