package ops

import (
	"fmt"
	"image"
	"strconv"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/device/bands"
	"github.com/gofilter/gofilter/internal/kernel"
)

func descriptorOf(pixel frame.PixelFormat) *av.PixelDescriptor {
	return av.FindPixelFormat(string(pixel)).Descriptor()
}

// layoutOf describes the YUV formats that the kernels know: planar or with interleaved chroma,
// little-endian, 8 to 16 bits, and 4:2:0, 4:2:2 or 4:4:4.
func layoutOf(pixel frame.PixelFormat) (kernel.Layout, bool) {
	d := descriptorOf(pixel)
	if d == nil || d.RGB || d.BigEndian || d.Float || d.Planes < 2 || len(d.Components) < 3 {
		return kernel.Layout{}, false
	}
	y, u, v := d.Components[0], d.Components[1], d.Components[2]
	layout := kernel.Layout{
		Depth: y.Depth, ChromaShiftX: d.ChromaShiftX, ChromaShiftY: d.ChromaShiftY,
		Interleaved: u.Plane == v.Plane, TopAligned: y.Shift > 0, Alpha: d.Alpha,
	}
	known := d.ChromaShiftX <= 1 && d.ChromaShiftY <= d.ChromaShiftX &&
		u.Offset == 0 && (y.Shift == 0 || y.Shift+y.Depth == 16)
	return layout, known
}

func sameGrid(a, b kernel.Layout) bool {
	return a.Depth == b.Depth && a.ChromaShiftX == b.ChromaShiftX && a.ChromaShiftY == b.ChromaShiftY
}

// planarOf names the planar format that has a layout's depth, subsampling and alpha.
func planarOf(layout kernel.Layout) (frame.PixelFormat, bool) {
	subsampling := [...]string{"444", "422", "420"}[layout.ChromaShiftX+layout.ChromaShiftY]
	name := fmt.Sprintf("yuv%sp", subsampling)
	if layout.Alpha {
		name = fmt.Sprintf("yuva%sp", subsampling)
	}
	if layout.Depth > 8 {
		name += strconv.Itoa(layout.Depth) + "le"
	}
	pixel, err := frame.ParsePixelFormat(name)
	return pixel, err == nil
}

func planeOf(picture *frame.Frame, index int) kernel.Plane {
	address, stride := av.FrameAt(picture.AVFrame()).Plane(index)
	return kernel.Plane{Address: address, Stride: stride}
}

func imageOf(picture *frame.Frame, layout kernel.Layout) kernel.Image {
	image := kernel.Image{
		Width: picture.Format().Width, Height: picture.Format().Height, Layout: layout,
		Y: planeOf(picture, 0), U: planeOf(picture, 1),
	}
	if !layout.Interleaved {
		image.V = planeOf(picture, 2)
	}
	if layout.Alpha {
		image.A = planeOf(picture, 3)
	}
	return image
}

// rowsOf narrows an image to the rows of chroma that a span touches.
func rowsOf(image kernel.Image, span bands.Span) kernel.Image {
	shift := image.ChromaShiftY
	from, to := span.From>>shift<<shift, min(-(-span.To>>shift)<<shift, image.Height)
	image.Y, image.A = fromRow(image.Y, from), fromRow(image.A, from)
	image.U, image.V = fromRow(image.U, from>>shift), fromRow(image.V, from>>shift)
	image.Height = to - from
	return image
}

// partOf narrows an image to a rectangle that starts on its chroma grid.
func partOf(whole kernel.Image, part image.Rectangle) kernel.Image {
	fromColumn := func(plane *kernel.Plane, samples int) {
		if plane.Address != 0 {
			plane.Address += uintptr(samples * whole.SampleBytes())
		}
	}
	chroma := part.Min.X >> whole.ChromaShiftX
	if whole.Interleaved {
		chroma *= 2
	}
	fromColumn(&whole.Y, part.Min.X)
	fromColumn(&whole.A, part.Min.X)
	fromColumn(&whole.U, chroma)
	fromColumn(&whole.V, chroma)
	whole.Width = part.Dx()
	return rowsOf(whole, bands.Span{From: part.Min.Y, To: part.Max.Y})
}

func fromRow(plane kernel.Plane, y int) kernel.Plane {
	plane.Address += uintptr(y * plane.Stride)
	return plane
}
