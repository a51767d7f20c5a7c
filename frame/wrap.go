package frame

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/gofilter/gofilter/internal/av"
)

// Buffer is an application's memory, Go's or foreign, that holds a plane from its first row on.
type Buffer struct {
	Data []byte
	// Stride is the number of bytes from one row to the next. Zero means that rows have no gaps.
	Stride int
}

// Wrap returns a frame that reads the application's memory, with no copy and at any alignment. It
// takes a Buffer for each plane, or one that holds all planes back to back with no gaps.
//
// gofilter never writes to the memory, and the application must not until release is called. That
// happens exactly once, on any goroutine: when the frame's last reference has gone, or before an
// error is returned. release may be nil, and must not block. A filter may keep a picture until the
// next arrives, so rotate through several buffers.
//
// Audio is small, and is copied and released at once. Its planes are its channels, if it is planar.
func Wrap(format Format, release func(), planes ...Buffer) (*Frame, error) {
	if release == nil {
		release = func() {}
	}
	if format.Media == Audio {
		defer release()
		return copyAudio(format, planes)
	}
	planes, err := placePlanes(format, planes)
	if err != nil {
		release()
		return nil, fmt.Errorf("cannot wrap %v: %w", format, err)
	}
	return allocate(format, func(empty av.Frame) error {
		empty.SetPicture(format.Width, format.Height, format.Pixel.descriptor().Format)
		pinner := new(runtime.Pinner)
		for index, plane := range planes {
			first := unsafe.SliceData(plane.Data)
			pinner.Pin(first)
			empty.SetPlane(index, uintptr(unsafe.Pointer(first)), plane.Stride)
		}
		address, _ := empty.Plane(0)
		return empty.HoldReadOnly(address, cap(planes[0].Data), func() {
			pinner.Unpin()
			release()
		})
	})
}

// placePlanes returns a Buffer with a stride for each plane, having checked that all rows lie in it.
func placePlanes(format Format, given []Buffer) ([]Buffer, error) {
	if err := format.checkPicture(); err != nil {
		return nil, err
	}
	descriptor := format.Pixel.descriptor()
	switch {
	case descriptor.Paletted:
		return nil, errors.New("it needs a palette")
	case format.Memory != Host:
		return nil, errors.New("memory on the GPU is wrapped by its Device")
	case len(given) == 1 && given[0].Stride == 0:
		return splitPlanes(format, given[0].Data)
	case len(given) != descriptor.Planes:
		return nil, fmt.Errorf("it takes %d buffers, or one with no stride, and got %d", descriptor.Planes, len(given))
	}
	planes := make([]Buffer, len(given))
	for index, plane := range given {
		rowBytes, rows := descriptor.PlaneSize(index, format.Width, format.Height)
		if plane.Stride == 0 {
			plane.Stride = rowBytes
		}
		if plane.Stride < rowBytes || plane.Stride != int(int32(plane.Stride)) {
			return nil, fmt.Errorf("plane %d has rows of %d bytes, so its stride cannot be %d", index, rowBytes, plane.Stride)
		}
		if needed := plane.Stride*(rows-1) + rowBytes; len(plane.Data) < needed {
			return nil, fmt.Errorf("plane %d needs %d bytes and has %d", index, needed, len(plane.Data))
		}
		planes[index] = plane
	}
	return planes, nil
}

// splitPlanes demands the exact length, since any other means a wrong size, format or stride.
func splitPlanes(format Format, data []byte) ([]Buffer, error) {
	descriptor := format.Pixel.descriptor()
	planes, size := make([]Buffer, descriptor.Planes), 0
	for index := range planes {
		rowBytes, rows := descriptor.PlaneSize(index, format.Width, format.Height)
		planes[index] = Buffer{data[min(size, len(data)):], rowBytes}
		size += rowBytes * rows
	}
	if len(data) != size {
		return nil, fmt.Errorf("with no stride it is %d bytes, and the buffer has %d", size, len(data))
	}
	return planes, nil
}

func copyAudio(format Format, given []Buffer) (*Frame, error) {
	one, err := NewAudio(format, 1)
	if err != nil {
		return nil, err
	}
	count, sampleBytes := len(one.SampleData()), len(one.SampleData()[0])
	one.Release()
	if len(given) != 1 && len(given) != count {
		return nil, fmt.Errorf("cannot wrap %v: it takes one buffer, or %d, and got %d", format, count, len(given))
	}
	size, step := len(given[0].Data), sampleBytes*count/len(given)
	for _, plane := range given {
		if len(plane.Data) != size || size == 0 || size%step != 0 {
			return nil, fmt.Errorf("cannot wrap %v: %d bytes are not the same whole number of samples in each channel",
				format, len(plane.Data))
		}
	}
	f, err := NewAudio(format, size/step)
	if err != nil {
		return nil, err
	}
	for index, plane := range f.SampleData() {
		if len(given) == count {
			copy(plane, given[index].Data)
		} else {
			copy(plane, given[0].Data[index*len(plane):])
		}
	}
	return f, nil
}
