package av

/*
#include "av.h"

int gf_frame_lacks_margin(const AVFrame *frame);
*/
import "C"

import (
	"slices"
	"unsafe"
)

// widestVector is the size of AVX-512's. Older versions of libav align planes to only half of it.
const widestVector = 64

// alignFor replaces a picture with a copy if the graph has zscale, which loads whole vectors from rows that it has
// only checked to be aligned to half of one.
func (f Frame) alignFor(graph *C.AVFilterGraph) error {
	var bits uintptr
	for plane := range 4 {
		address, stride := f.Plane(plane)
		bits |= address | uintptr(stride)
	}
	isZscale := func(c *C.AVFilterContext) bool { return C.GoString(c.filter.name) == "zscale" }
	if f.c.width == 0 || bits%widestVector == 0 || !slices.ContainsFunc(unsafe.Slice(graph.filters, graph.nb_filters), isZscale) {
		return nil
	}
	return f.replaceWithCopy()
}

// GiveMargin replaces a picture with a copy if its memory may end right behind its last row, as an
// application's can. libav's SIMD reads a little further. Our own kernels do not.
func (f Frame) GiveMargin() error {
	if C.gf_frame_lacks_margin(f.c) == 0 {
		return nil
	}
	return f.replaceWithCopy()
}

// StoreDownwards replaces a picture with a copy if its rows run backwards in memory, as after libavfilter's vflip.
// x265 crashes on deep ones.
func (f Frame) StoreDownwards() error {
	if _, stride := f.Plane(0); stride >= 0 {
		return nil
	}
	return f.replaceWithCopy()
}

func (f Frame) replaceWithCopy() error {
	copied := NewFrame()
	defer copied.Free()
	width, height := f.Size()
	if err := copied.AllocatePicture(width, height, f.PixelFormat()); err != nil {
		return err
	}
	if err := check(C.av_frame_copy(copied.c, f.c)); err != nil {
		return err
	}
	if err := copied.CopyProperties(f); err != nil {
		return err
	}
	return f.Ref(copied)
}
