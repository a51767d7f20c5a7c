// Package sprite draws a mouse cursor into a picture of packed RGB.
package sprite

import (
	"encoding/binary"
	"image"
	"math/bits"

	"github.com/gofilter/gofilter/frame"
)

// Packing is how a pixel is stored.
type Packing struct {
	Bytes int
	// Masks select red, green and blue from the little-endian pixel.
	Masks [3]uint32
}

// Sprite is a small picture at a place on the screen. The zero Sprite is invisible.
type Sprite struct {
	// Pixels are premultiplied ARGB, and fill the Bounds.
	Pixels []uint32
	Bounds image.Rectangle
}

// Draw blends the sprite into the picture of an area of the screen.
func (s Sprite) Draw(picture frame.Buffer, area image.Rectangle, packing Packing) {
	visible := s.Bounds.Intersect(area)
	for y := visible.Min.Y; y < visible.Max.Y; y++ {
		from, to := s.Pixels[(y-s.Bounds.Min.Y)*s.Bounds.Dx():], picture.Data[(y-area.Min.Y)*picture.Stride:]
		for x := visible.Min.X; x < visible.Max.X; x++ {
			packing.blend(to[(x-area.Min.X)*packing.Bytes:], from[x-s.Bounds.Min.X])
		}
	}
}

// blend puts a premultiplied ARGB colour over the first pixel of a row.
func (p Packing) blend(row []byte, argb uint32) {
	var word [4]byte
	copy(word[:p.Bytes], row)
	under, alpha, blended := binary.LittleEndian.Uint32(word[:]), argb>>24, uint32(0)
	for channel, mask := range p.Masks {
		shift := bits.TrailingZeros32(mask)
		brightest, over := mask>>shift, argb>>(16-8*channel)&0xFF
		blended |= min((over*brightest+(under&mask>>shift)*(255-alpha)+127)/255, brightest) << shift
	}
	binary.LittleEndian.PutUint32(word[:], blended)
	copy(row[:p.Bytes], word[:])
}
