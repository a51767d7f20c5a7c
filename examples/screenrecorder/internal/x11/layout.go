package x11

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/jezek/xgb/xproto"

	"github.com/gofilter/gofilter/frame"
)

// layout is how a screen stores its pixels.
type layout struct {
	packing
	pixel frame.PixelFormat
	// Rows are a multiple of rowUnit bytes.
	rowUnit int
}

type packing struct {
	bytes int
	// masks select red, green and blue.
	masks [3]uint32
}

var pixelFormats = map[packing]frame.PixelFormat{
	{4, [3]uint32{0xFF0000, 0xFF00, 0xFF}}:     frame.BGRX,
	{4, [3]uint32{0xFF, 0xFF00, 0xFF0000}}:     frame.RGBX,
	{4, [3]uint32{0x3FF00000, 0xFFC00, 0x3FF}}: frame.X2RGB10,
	{4, [3]uint32{0x3FF, 0xFFC00, 0x3FF00000}}: frame.X2BGR10,
	{2, [3]uint32{0xF800, 0x7E0, 0x1F}}:        frame.RGB565,
}

func findLayout(setup *xproto.SetupInfo, screen *xproto.ScreenInfo) (layout, error) {
	var l layout
	for _, format := range setup.PixmapFormats {
		if format.Depth == screen.RootDepth {
			l.bytes, l.rowUnit = int(format.BitsPerPixel)/8, int(format.ScanlinePad)/8
		}
	}
	for _, depth := range screen.AllowedDepths {
		for _, visual := range depth.Visuals {
			if visual.VisualId == screen.RootVisual {
				l.masks = [3]uint32{visual.RedMask, visual.GreenMask, visual.BlueMask}
			}
		}
	}
	if l.pixel = pixelFormats[l.packing]; l.pixel == "" || setup.ImageByteOrder != xproto.ImageOrderLSBFirst {
		return l, fmt.Errorf("its depth is %d, and only little-endian true colour of depth 16, 24 or 30 is supported", screen.RootDepth)
	}
	return l, nil
}

func (l layout) stride(width int) int {
	return (width*l.bytes + l.rowUnit - 1) / l.rowUnit * l.rowUnit
}

// blend puts a premultiplied ARGB colour over the first pixel of a row.
func (l layout) blend(row []byte, argb uint32) {
	var word [4]byte
	copy(word[:l.bytes], row)
	under, alpha, blended := binary.LittleEndian.Uint32(word[:]), argb>>24, uint32(0)
	for channel, mask := range l.masks {
		shift := bits.TrailingZeros32(mask)
		brightest, over := mask>>shift, argb>>(16-8*channel)&0xFF
		blended |= min((over*brightest+(under&mask>>shift)*(255-alpha)+127)/255, brightest) << shift
	}
	binary.LittleEndian.PutUint32(word[:], blended)
	copy(row, word[:l.bytes])
}
