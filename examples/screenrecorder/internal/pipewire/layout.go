package pipewire

// #include "consumer.h"
import "C"

import (
	"slices"

	"github.com/gofilter/gofilter/examples/screenrecorder/internal/sprite"
	"github.com/gofilter/gofilter/frame"
)

// layout is a pixel format, as PipeWire and gofilter name it.
type layout struct {
	id    uint32
	pixel frame.PixelFormat
	sprite.Packing
	// alpha is a mask like the others, or zero.
	alpha uint32
}

func packing(bytes int, red, green, blue uint32) sprite.Packing {
	return sprite.Packing{Bytes: bytes, Masks: [3]uint32{red, green, blue}}
}

// The first is preferred. Alpha is premultiplied, so ignoring it puts a window on black.
var layouts = []layout{
	{C.SPA_VIDEO_FORMAT_BGRx, frame.BGRX, packing(4, 0xFF0000, 0xFF00, 0xFF), 0},
	{C.SPA_VIDEO_FORMAT_BGRA, frame.BGRX, packing(4, 0xFF0000, 0xFF00, 0xFF), 0xFF000000},
	{C.SPA_VIDEO_FORMAT_RGBx, frame.RGBX, packing(4, 0xFF, 0xFF00, 0xFF0000), 0},
	{C.SPA_VIDEO_FORMAT_RGBA, frame.RGBX, packing(4, 0xFF, 0xFF00, 0xFF0000), 0xFF000000},
	{C.SPA_VIDEO_FORMAT_xRGB, frame.XRGB, packing(4, 0xFF00, 0xFF0000, 0xFF000000), 0},
	{C.SPA_VIDEO_FORMAT_ARGB, frame.XRGB, packing(4, 0xFF00, 0xFF0000, 0xFF000000), 0xFF},
	{C.SPA_VIDEO_FORMAT_xBGR, frame.XBGR, packing(4, 0xFF000000, 0xFF0000, 0xFF00), 0},
	{C.SPA_VIDEO_FORMAT_ABGR, frame.XBGR, packing(4, 0xFF000000, 0xFF0000, 0xFF00), 0xFF},
	{C.SPA_VIDEO_FORMAT_xRGB_210LE, frame.X2RGB10, packing(4, 0x3FF00000, 0xFFC00, 0x3FF), 0},
	{C.SPA_VIDEO_FORMAT_ARGB_210LE, frame.X2RGB10, packing(4, 0x3FF00000, 0xFFC00, 0x3FF), 0xC0000000},
	{C.SPA_VIDEO_FORMAT_xBGR_210LE, frame.X2BGR10, packing(4, 0x3FF, 0xFFC00, 0x3FF00000), 0},
	{C.SPA_VIDEO_FORMAT_ABGR_210LE, frame.X2BGR10, packing(4, 0x3FF, 0xFFC00, 0x3FF00000), 0xC0000000},
	{C.SPA_VIDEO_FORMAT_BGR, "bgr24", packing(3, 0xFF0000, 0xFF00, 0xFF), 0},
	{C.SPA_VIDEO_FORMAT_RGB, "rgb24", packing(3, 0xFF, 0xFF00, 0xFF0000), 0},
}

func findLayout(id uint32) (layout, bool) {
	if i := slices.IndexFunc(layouts, func(l layout) bool { return l.id == id }); i >= 0 {
		return layouts[i], true
	}
	return layout{}, false
}

// argb returns the first pixel of a row with 8 bits in each channel.
func (l layout) argb(row []byte) (argb uint32) {
	var word uint64
	for i, value := range row[:l.Bytes] {
		word |= uint64(value) << (8 * i)
	}
	for _, mask := range [...]uint32{l.alpha, l.Masks[0], l.Masks[1], l.Masks[2]} {
		level := uint64(0xFF)
		if mask != 0 {
			level = word & uint64(mask) * 0xFF / uint64(mask)
		}
		argb = argb<<8 | uint32(level)
	}
	return argb
}

// orientations undo PipeWire's transforms, which flip first and then turn anticlockwise.
var orientations = map[uint32]frame.Orientation{
	C.SPA_META_TRANSFORMATION_90:         {Degrees: 90},
	C.SPA_META_TRANSFORMATION_180:        {Degrees: 180},
	C.SPA_META_TRANSFORMATION_270:        {Degrees: 270},
	C.SPA_META_TRANSFORMATION_Flipped:    {Mirrored: true},
	C.SPA_META_TRANSFORMATION_Flipped90:  {Mirrored: true, Degrees: 270},
	C.SPA_META_TRANSFORMATION_Flipped180: {Mirrored: true, Degrees: 180},
	C.SPA_META_TRANSFORMATION_Flipped270: {Mirrored: true, Degrees: 90},
}
