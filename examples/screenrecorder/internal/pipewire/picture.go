package pipewire

import (
	"image"

	"github.com/gofilter/gofilter/frame"
)

// picture is what the producer has sent.
type picture struct {
	pixels []byte
	stride int
	layout layout
	// visible is the part that is left after cropping.
	visible     image.Rectangle
	orientation frame.Orientation
}

// upright returns the size that a part of the picture has once it is turned.
func (p picture) upright(part image.Rectangle) image.Point {
	if p.orientation.Degrees%180 != 0 {
		return image.Pt(part.Dy(), part.Dx())
	}
	return part.Size()
}

// locate returns where a region of the upright picture is stored, as far as it is visible. An empty one stands for all.
func (p picture) locate(region image.Rectangle) image.Rectangle {
	if region.Empty() {
		return p.visible
	}
	size := p.upright(p.visible)
	for range p.orientation.Degrees / 90 {
		region = image.Rect(region.Min.Y, size.X-region.Max.X, region.Max.Y, size.X-region.Min.X)
		size.X, size.Y = size.Y, size.X
	}
	if p.orientation.Mirrored {
		region.Min.X, region.Max.X = size.X-region.Max.X, size.X-region.Min.X
	}
	return region.Add(p.visible.Min).Intersect(p.visible)
}

func (p picture) copyTo(to frame.Buffer, area image.Rectangle) {
	from := p.pixels[area.Min.Y*p.stride+area.Min.X*p.layout.Bytes:]
	for y := range area.Dy() {
		copy(to.Data[y*to.Stride:], from[y*p.stride:][:area.Dx()*p.layout.Bytes])
	}
}
