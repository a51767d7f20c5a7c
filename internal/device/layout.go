package device

import (
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/device/bands"
)

// Layout places the planes of a picture one after another in a block of memory.
type Layout struct {
	Width, Height int
	Pixel         av.PixelFormat
	Planes        []PlaneLayout
	Size          int
}

// PlaneLayout counts bytes.
type PlaneLayout struct{ Offset, Stride int }

// LayoutOf starts each row at a multiple of alignment.
func LayoutOf(format frame.Format, alignment int) (Layout, error) {
	descriptor := av.FindPixelFormat(string(format.Pixel)).Descriptor()
	if format.Media != frame.Video || descriptor == nil || descriptor.Paletted || descriptor.Hardware {
		return Layout{}, fmt.Errorf("cannot allocate %v: a pool holds pictures without a palette", format)
	}
	if err := av.CheckPictureSize(format.Width, format.Height); err != nil {
		return Layout{}, fmt.Errorf("cannot allocate %v: %w", format, err)
	}
	layout := Layout{Width: format.Width, Height: format.Height, Pixel: descriptor.Format}
	for plane := range descriptor.Planes {
		rowBytes, rows := descriptor.PlaneSize(plane, format.Width, format.Height)
		stride := roundUp(rowBytes, alignment)
		layout.Planes = append(layout.Planes, PlaneLayout{layout.Size, stride})
		layout.Size += stride * rows
	}
	// libav's SIMD may read a little past the last row.
	layout.Size += alignment
	return layout, nil
}

// Pack copies part of a picture on the host to its place in a block that has the layout.
func (l Layout) Pack(threads *Threads, block []byte, picture *frame.Frame, part bands.Part) {
	plane, into := picture.Plane(part.Plane), l.Planes[part.Plane]
	threads.ForEachStrip(part.Rows, part.RowBytes, func(from, to int) {
		for y := part.FirstRow + from; y < part.FirstRow+to; y++ {
			copy(block[into.Offset+y*into.Stride:], plane.Row(y))
		}
	})
}

func roundUp(size, unit int) int { return (size + unit - 1) / unit * unit }
