package ops

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/kernel"
)

// Unsharp sharpens or softens each plane of pictures.
type Unsharp struct {
	reshaping
	planes [4]kernel.Sharpening
}

// NewUnsharp opens an unsharp mask. A plane with an amount of 0 is copied.
func NewUnsharp(device *hwctx.Device, in frame.Format, luma, chroma, alpha kernel.Sharpening) (*Unsharp, error) {
	base, err := newReshaping(device, in, in, CanBlur(in.Pixel), "sharpen")
	if err != nil {
		return nil, err
	}
	return opened(&Unsharp{base, [...]kernel.Sharpening{luma, chroma, chroma, alpha}}, base.backend.Compile(kernel.UnsharpPTX))
}

// Apply sharpens one picture.
func (u *Unsharp) Apply(source *frame.Frame) (*frame.Frame, error) {
	result, err := u.eachPlane(source, func(index int, dst kernel.Raster) kernel.DeviceJob {
		shape := u.shapes[index]
		src := shape.whole(source, index)
		if u.planes[index].Amount == 0 {
			return kernel.Place{Src: src, Dst: dst, PixelBytes: shape.pixelBytes()}
		}
		return kernel.Unsharp{Src: src, Dst: dst.Plane, Components: shape.components, Layout: shape.samples, Sharpening: u.planes[index]}
	})
	if err == nil {
		KeepTags(result, source)
	}
	return result, err
}
