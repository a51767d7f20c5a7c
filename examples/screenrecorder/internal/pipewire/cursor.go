package pipewire

// #include "consumer.h"
import "C"

import (
	"image"
	"slices"

	"github.com/gofilter/gofilter/examples/screenrecorder/internal/sprite"
)

// cursor follows the metadata that tells of the mouse cursor. It stays invisible where there is none.
type cursor struct {
	// shape has its Bounds counted from the hot spot.
	shape    sprite.Sprite
	position image.Point
	present  bool
	// reshaped is set until the new shape has been drawn, and drawn is the extent in the last picture.
	reshaped bool
	drawn    image.Rectangle
}

func (c *cursor) update(meta []byte) {
	header, _ := load[C.struct_spa_meta_cursor](meta, 0)
	// PipeWire defines an id of zero as no news, but GNOME and KDE send it when the cursor has left the picture.
	if c.present = header.id != 0; !c.present {
		return
	}
	c.position = image.Pt(int(header.position.x), int(header.position.y))
	if offset := int(header.bitmap_offset); offset >= C.sizeof_struct_spa_meta_cursor && offset < len(meta) {
		shape := readBitmap(meta[offset:])
		shape.Bounds = shape.Bounds.Sub(image.Pt(int(header.hotspot.x), int(header.hotspot.y)))
		if shape.Bounds != c.shape.Bounds || !slices.Equal(shape.Pixels, c.shape.Pixels) {
			c.shape, c.reshaped = shape, true
		}
	}
}

// readBitmap gives an invisible sprite for a bitmap that is empty, as that of a hidden cursor is, or malformed.
func readBitmap(data []byte) (shape sprite.Sprite) {
	bitmap, _ := load[C.struct_spa_meta_bitmap](data, 0)
	l, known := findLayout(uint32(bitmap.format))
	size, offset, stride := pointOf(bitmap.size), int(bitmap.offset), int(bitmap.stride)
	if !known || offset < C.sizeof_struct_spa_meta_bitmap || size.X == 0 || stride < size.X*l.Bytes || offset+size.Y*stride > len(data) {
		return shape
	}
	shape = sprite.Sprite{Pixels: make([]uint32, 0, size.X*size.Y), Bounds: image.Rectangle{Max: size}}
	for y := range size.Y {
		for x := range size.X {
			shape.Pixels = append(shape.Pixels, l.argb(data[offset+y*stride+x*l.Bytes:]))
		}
	}
	return shape
}

func (c *cursor) sprite() sprite.Sprite {
	if !c.present {
		return sprite.Sprite{}
	}
	return sprite.Sprite{Pixels: c.shape.Pixels, Bounds: c.shape.Bounds.Add(c.position)}
}

// changed reports whether drawing the cursor now would differ, within an area, from the last time.
func (c *cursor) changed(area image.Rectangle) bool {
	place := c.sprite().Bounds
	return (place != c.drawn || c.reshaped) && (place.Overlaps(area) || c.drawn.Overlaps(area))
}
