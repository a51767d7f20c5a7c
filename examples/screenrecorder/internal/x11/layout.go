package x11

import (
	"fmt"

	"github.com/jezek/xgb/xproto"

	"github.com/gofilter/gofilter/examples/screenrecorder/internal/sprite"
	"github.com/gofilter/gofilter/frame"
)

// layout is how a screen stores its pixels.
type layout struct {
	sprite.Packing
	pixel frame.PixelFormat
	// Rows are a multiple of rowUnit bytes.
	rowUnit int
}

var pixelFormats = map[sprite.Packing]frame.PixelFormat{
	{Bytes: 4, Masks: [3]uint32{0xFF0000, 0xFF00, 0xFF}}:     frame.BGRX,
	{Bytes: 4, Masks: [3]uint32{0xFF, 0xFF00, 0xFF0000}}:     frame.RGBX,
	{Bytes: 4, Masks: [3]uint32{0x3FF00000, 0xFFC00, 0x3FF}}: frame.X2RGB10,
	{Bytes: 4, Masks: [3]uint32{0x3FF, 0xFFC00, 0x3FF00000}}: frame.X2BGR10,
	{Bytes: 2, Masks: [3]uint32{0xF800, 0x7E0, 0x1F}}:        frame.RGB565,
}

func findLayout(setup *xproto.SetupInfo, screen *xproto.ScreenInfo) (layout, error) {
	var l layout
	for _, format := range setup.PixmapFormats {
		if format.Depth == screen.RootDepth {
			l.Bytes, l.rowUnit = int(format.BitsPerPixel)/8, int(format.ScanlinePad)/8
		}
	}
	for _, depth := range screen.AllowedDepths {
		for _, visual := range depth.Visuals {
			if visual.VisualId == screen.RootVisual {
				l.Masks = [3]uint32{visual.RedMask, visual.GreenMask, visual.BlueMask}
			}
		}
	}
	if l.pixel = pixelFormats[l.Packing]; l.pixel == "" || setup.ImageByteOrder != xproto.ImageOrderLSBFirst {
		return l, fmt.Errorf("its depth is %d, and only little-endian true colour of depth 16, 24 or 30 is supported", screen.RootDepth)
	}
	return l, nil
}

func (l layout) stride(width int) int {
	return (width*l.Bytes + l.rowUnit - 1) / l.rowUnit * l.rowUnit
}
