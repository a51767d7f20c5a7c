package frame

import (
	"fmt"
	"image"
	"image/draw"

	"github.com/gofilter/gofilter/internal/av"
)

// FromImage copies a picture, which the application may then change. The planes of an image.YCbCr,
// as JPEG gives, stay YUV where libav has their layout. Everything else becomes RGBA.
func FromImage(picture image.Image) (*Frame, error) {
	bounds := picture.Bounds()
	if planar, ok := picture.(*image.YCbCr); ok && startsOnChroma(planar) {
		return fromYCbCr(planar)
	}
	f, err := New(Format{Width: bounds.Dx(), Height: bounds.Dy(), Pixel: RGBA})
	if err != nil {
		return nil, err
	}
	plane := f.Plane(0)
	if straight, ok := picture.(*image.NRGBA); ok {
		plane.fill(straight.Pix[straight.PixOffset(bounds.Min.X, bounds.Min.Y):], straight.Stride)
		return f, nil
	}
	pixels := f.av.Row(0, 0, plane.Stride*(plane.Rows-1)+plane.RowBytes)
	var target draw.Image = &image.NRGBA{Pix: pixels, Stride: plane.Stride, Rect: bounds}
	if known, ok := picture.(interface{ Opaque() bool }); ok && known.Opaque() {
		target = &image.RGBA{Pix: pixels, Stride: plane.Stride, Rect: bounds} // the same bytes, by draw's fast paths
	}
	draw.Draw(target, bounds, picture, bounds.Min, draw.Src)
	return f, nil
}

var planarFormats = map[image.YCbCrSubsampleRatio]PixelFormat{
	image.YCbCrSubsampleRatio420: YUV420P, image.YCbCrSubsampleRatio422: YUV422P, image.YCbCrSubsampleRatio444: YUV444P,
}

func startsOnChroma(picture *image.YCbCr) bool {
	corner := picture.Rect.Min
	return planarFormats[picture.SubsampleRatio] != "" && min(corner.X, corner.Y) >= 0 && corner.X%2 == 0 && corner.Y%2 == 0
}

func fromYCbCr(picture *image.YCbCr) (*Frame, error) {
	bounds := picture.Rect
	f, err := New(Format{
		Width: bounds.Dx(), Height: bounds.Dy(), Pixel: planarFormats[picture.SubsampleRatio],
		Matrix: MatrixBT470BG, Range: RangeFull, Siting: SitingCenter,
	})
	if err != nil {
		return nil, err
	}
	chroma := picture.COffset(bounds.Min.X, bounds.Min.Y)
	f.Plane(0).fill(picture.Y[picture.YOffset(bounds.Min.X, bounds.Min.Y):], picture.YStride)
	f.Plane(1).fill(picture.Cb[chroma:], picture.CStride)
	f.Plane(2).fill(picture.Cr[chroma:], picture.CStride)
	return f, nil
}

func (p Plane) fill(data []byte, stride int) {
	for y := range p.Rows {
		copy(p.Row(y), data[y*stride:])
	}
}

// Image copies a picture of 8-bit RGB, in any order, from host memory. For any other picture, ask the
// graph or the pipeline for RGBA, which converts it with the right matrix.
func (f *Frame) Image() (*image.NRGBA, error) {
	descriptor := f.format.Pixel.descriptor()
	if f.format.Memory != Host || !hasRGBBytes(descriptor) {
		return nil, fmt.Errorf("cannot make an image of %v: ask for rgba in host memory", f.format)
	}
	picture := image.NewNRGBA(image.Rect(0, 0, f.format.Width, f.format.Height))
	for channel, component := range descriptor.Components {
		plane := f.Plane(component.Plane)
		for y := range plane.Rows {
			from, to := plane.Row(y)[component.Offset:], picture.Pix[y*picture.Stride+channel:]
			for x := range f.format.Width {
				to[4*x] = from[x*component.Step]
			}
		}
	}
	for alpha := 3; !descriptor.Alpha && alpha < len(picture.Pix); alpha += 4 {
		picture.Pix[alpha] = 0xff
	}
	return picture, nil
}

func hasRGBBytes(descriptor *av.PixelDescriptor) bool {
	for _, component := range descriptor.Components {
		if component.Depth != 8 || component.Shift != 0 {
			return false
		}
	}
	return descriptor.RGB
}
