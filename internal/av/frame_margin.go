package av

/*
#include "av.h"

int gf_frame_lacks_margin(const AVFrame *frame);
*/
import "C"

// GiveMargin replaces a picture with a copy if its memory may end right behind its last row, as an
// application's can. libav's SIMD reads a little further. Our own kernels do not.
func (f Frame) GiveMargin() error {
	if C.gf_frame_lacks_margin(f.c) == 0 {
		return nil
	}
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
