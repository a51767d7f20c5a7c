package ops

import (
	"image"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/kernel"
)

const alphaPlane = 3

// planeShape says how one plane covers a picture.
type planeShape struct {
	shift image.Point // log2 of the luma pixels that one of its pixels spans
	// components is the number of samples in a pixel, and samples gives their depth and alignment.
	components int
	samples    kernel.Layout
}

// shapesOf describes the planes of the formats that geometry works on, and is nil for any other.
func shapesOf(pixel frame.PixelFormat) []planeShape {
	if _, isPacked := packings[pixel]; isPacked && pixel.Depth() == 8 {
		return []planeShape{{components: 4, samples: kernel.Layout{Depth: 8}}}
	}
	layout, known := layoutOf(pixel)
	if !known || layout.Depth > kernel.MaxWeighedDepth {
		return nil
	}
	luma := planeShape{components: 1, samples: kernel.Layout{Depth: layout.Depth, TopAligned: layout.TopAligned}}
	chroma := planeShape{image.Pt(layout.ChromaShiftX, layout.ChromaShiftY), 1, luma.samples}
	switch {
	case layout.Interleaved:
		chroma.components = 2
		return []planeShape{luma, chroma}
	case layout.Alpha:
		return []planeShape{luma, chroma, chroma, luma}
	default:
		return []planeShape{luma, chroma, chroma}
	}
}

// CanReshape reports whether Scale, Crop, Pad and Flip take a format: YUV of up to 12 bits that is planar
// or has interleaved chroma, and RGB of four bytes.
func CanReshape(pixel frame.PixelFormat) bool { return shapesOf(pixel) != nil }

func (s planeShape) pixelBytes() int { return s.components * s.samples.SampleBytes() }

// corner returns the pixel of the plane that spans a pixel of the picture.
func (s planeShape) corner(at image.Point) image.Point {
	return image.Pt(at.X>>s.shift.X, at.Y>>s.shift.Y)
}

// part returns the pixels of the plane that belong to a part of the picture.
func (s planeShape) part(plane kernel.Plane, part image.Rectangle) kernel.Raster {
	corner := s.corner(part.Min)
	plane.Address += uintptr(corner.Y*plane.Stride + corner.X*s.pixelBytes())
	return kernel.Raster{Plane: plane, Width: -(-part.Dx() >> s.shift.X), Height: -(-part.Dy() >> s.shift.Y)}
}

func (s planeShape) whole(picture *frame.Frame, index int) kernel.Raster {
	return s.part(planeOf(picture, index), boundsOf(picture.Format()))
}

func boundsOf(format frame.Format) image.Rectangle {
	return image.Rect(0, 0, format.Width, format.Height)
}
