package sprite

import (
	"image"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/frame"
)

func TestDrawIsPremultipliedAndClipped(t *testing.T) {
	row := []byte{200, 100, 0, 0, 9, 9, 9, 9}
	s := Sprite{Pixels: []uint32{0xFF_FF_FF_FF, 0x80_80_40_00}, Bounds: image.Rect(4, 7, 6, 8)}
	s.Draw(frame.Buffer{Data: row, Stride: 8}, image.Rect(5, 7, 7, 8), Packing{4, [3]uint32{0xFF0000, 0xFF00, 0xFF}})
	assert.Equal(t, []byte{100, 114, 128, 0, 9, 9, 9, 9}, row)
}
