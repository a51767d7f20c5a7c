package frame

import "github.com/gofilter/gofilter/internal/av"

// Plane is a view of one plane of a picture, valid until its frame is released.
type Plane struct {
	// Address is that of the first row, in the Memory of the frame's format. For a texture it is
	// the texture object.
	Address uintptr
	// Stride is the number of bytes from one row to the next. It may be negative on the host.
	Stride int
	// RowBytes is the number of visible bytes in a row.
	RowBytes int
	Rows     int

	frame *Frame
	index int
}

// Planes returns the number of planes of a picture, not counting a palette.
func (f *Frame) Planes() int { return f.format.Pixel.descriptor().Planes }

// Plane returns one of the planes of a picture.
func (f *Frame) Plane(index int) Plane {
	plane := Plane{frame: f, index: index}
	plane.Address, plane.Stride = f.av.Plane(index)
	plane.RowBytes, plane.Rows = f.format.Pixel.descriptor().PlaneSize(index, f.format.Width, f.format.Height)
	return plane
}

// Row returns the visible bytes of a row. It panics if there is no such row in host memory.
func (p Plane) Row(y int) []byte {
	if p.frame.format.Memory != Host || p.frame.av == (av.Frame{}) {
		panic("frame: the picture is on the GPU or has been released")
	}
	if y < 0 || y >= p.Rows {
		panic("frame: row out of range")
	}
	return p.frame.av.Row(p.index, y, p.RowBytes)
}

// Samples returns the number of samples in each channel of an audio frame.
func (f *Frame) Samples() int { return f.av.Samples() }

// SampleData returns the samples of an audio frame, valid until it is released: a slice for each
// channel if the sample format is planar, otherwise one for all.
func (f *Frame) SampleData() [][]byte { return f.av.SoundPlanes() }
