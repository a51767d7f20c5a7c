package plates

import (
	"image"
	"unsafe"

	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/screen"
)

// Image is the first frame, for as long as the plate is alive.
func (p *Plate) Image() kernel.Image {
	picture := kernel.Image{Width: p.Width, Height: p.Height, Layout: kernel.Layout{Depth: 8}}
	if !p.FullChroma {
		picture.ChromaShiftX, picture.ChromaShiftY = 1, 1
	}
	for i, plane := range []*kernel.Plane{&picture.Y, &picture.U, &picture.V} {
		samples, stride := p.Plane(i)
		*plane = kernel.Plane{Address: uintptr(unsafe.Pointer(&samples[0])), Stride: stride}
	}
	return picture
}

// Keying gives what greenscreen's model needs to key a plate, or a copy of one, with no options.
func Keying(picture kernel.Image) (screen.Picture, screen.Controls) {
	return screen.Picture{Width: picture.Width, Height: picture.Height, Layout: picture.Layout, ColorSpace: kernel.SDRVideo},
		screen.Controls{White: 1, Despill: 1, Keep: image.Rect(0, 0, picture.Width, picture.Height)}
}
