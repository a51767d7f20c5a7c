package av

/*
#cgo LDFLAGS: -ldl
#include "drawing.h"
*/
import "C"

import (
	"image"
	"image/color"
	"iter"
	"math"
	"runtime"
	"sync"
	"time"
	"unsafe"
)

// importTables is held while one is changed, since its pages are writable only meanwhile.
var importTables sync.Mutex

func installedOnce(install func() C.bool) func() bool {
	return sync.OnceValue(func() bool {
		importTables.Lock()
		defer importTables.Unlock()
		return bool(install())
	})
}

// These report whether Drawing.Watch works for drawtext, and for subtitles and ass. It does where libavfilter is a
// shared library that calls libavutil and libass as such.
var (
	CanWatchDrawtext = installedOnce(func() C.bool { return C.gf_drawing_install_drawtext() })
	CanWatchLibass   = installedOnce(func() C.bool { return C.gf_drawing_install_libass() })
)

// Drawing is what drawtext is told in place of its own sources of chance, so that several agree on what they draw.
type Drawing struct {
	Seed uint32
	Now  time.Time
	// HidesFont makes the colour of fontcolor_expr transparent. Otherwise it is made white.
	HidesFont bool
}

// Watch runs a call into a graph of one thread. libass's images are not drawn there, but returned.
func (d Drawing) Watch(call func() error) (Drawn, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	C.gf_drawing_begin(C.gf_drawing{seed: C.uint32_t(d.Seed), now: C.int64_t(d.Now.UnixMicro()), hides_font: C.bool(d.HidesFont)})
	err := call()
	return Drawn{C.gf_drawing_end()}, err
}

// Drawn is what a filter has found out for one frame.
type Drawn struct{ c C.gf_drawing }

// FontColor returns the colour of fontcolor_expr.
func (d Drawn) FontColor() color.NRGBA {
	return color.NRGBA{R: uint8(d.c.color[0]), G: uint8(d.c.color[1]), B: uint8(d.c.color[2]), A: uint8(d.c.color[3])}
}

// Changed reports whether the Images differ from those of the frame before.
func (d Drawn) Changed() bool { return d.c.changed != 0 }

// HoldsAt reports whether the Images are known to be those of another time too.
func (d Drawn) HoldsAt(seconds float64) bool {
	milliseconds := math.Trunc(seconds * 1000) // as libavfilter has them
	return milliseconds >= float64(d.c.from) && milliseconds < float64(d.c.until)
}

// ScriptMatrix returns libav's name for the matrix that a script's colours are meant for, or "" for the video's own.
func (d Drawn) ScriptMatrix() string {
	const none, bt709Limited, bt709Full = 2, 5, 6
	switch d.c.matrix {
	case none:
		return ""
	case bt709Limited, bt709Full:
		return "bt709"
	default:
		return "bt470bg"
	}
}

// SubtitleImage is a flat colour, with a byte of coverage for each pixel of an area.
type SubtitleImage struct {
	Area    image.Rectangle
	Address uintptr
	Stride  int
	Color   color.NRGBA
}

// Images lists those of libass from the bottom up. They are valid until the filter gets another frame.
func (d Drawn) Images() iter.Seq[SubtitleImage] {
	return func(yield func(SubtitleImage) bool) {
		for c := d.c.images; c != nil && yield(SubtitleImage{
			Area:    image.Rect(0, 0, int(c.width), int(c.height)).Add(image.Pt(int(c.x), int(c.y))),
			Address: uintptr(unsafe.Pointer(c.bitmap)), Stride: int(c.stride),
			Color: color.NRGBA{R: uint8(c.color >> 24), G: uint8(c.color >> 16), B: uint8(c.color >> 8), A: ^uint8(c.color)},
		}); {
			c = c.next
		}
	}
}
