package av

/*
#include "av.h"

AVBufferRef *gf_buffer_of_frame(const AVFrame *source);

// An address that Go passes to C would move its variable to the heap.
static void free_frame(AVFrame *frame) { av_frame_free(&frame); }
*/
import "C"

import (
	"slices"
	"sync/atomic"
	"unsafe"
)

// Frame is a handle to an AVFrame. Copying the handle takes no reference.
type Frame struct{ c *C.AVFrame }

var liveFrames atomic.Int64

// LiveFrames counts the frames that NewFrame has made and Free has not freed, so that tests find leaks.
func LiveFrames() int { return int(liveFrames.Load()) }

// NewFrame returns an empty frame, which the caller frees.
func NewFrame() Frame { return countFrame(C.av_frame_alloc()) }

// Clone returns another reference to the contents of a frame that has some, which the caller frees.
func (f Frame) Clone() Frame { return countFrame(C.av_frame_clone(f.c)) }

func countFrame(c *C.AVFrame) Frame {
	if c == nil {
		panic(ErrNoMemory) // as Go's own small allocations do
	}
	liveFrames.Add(1)
	return Frame{c}
}

// FrameAt returns a handle to someone else's AVFrame.
func FrameAt(pointer unsafe.Pointer) Frame { return Frame{(*C.AVFrame)(pointer)} }

// Pointer returns the address of the AVFrame.
func (f Frame) Pointer() unsafe.Pointer { return unsafe.Pointer(f.c) }

// Free releases a frame from NewFrame. It does nothing to the zero Frame.
func (f Frame) Free() {
	if f.c != nil {
		C.free_frame(f.c)
		liveFrames.Add(-1)
	}
}

// Unref empties the frame.
func (f Frame) Unref() { C.av_frame_unref(f.c) }

// Ref makes the frame another reference to the contents of source.
func (f Frame) Ref(source Frame) error {
	f.Unref()
	return check(C.av_frame_ref(f.c, source.c))
}

// CopyProperties copies timestamps, tags, flags and side data, but no samples or sizes.
func (f Frame) CopyProperties(source Frame) error { return check(C.av_frame_copy_props(f.c, source.c)) }

// PTS returns the presentation time, or NoTimestamp.
func (f Frame) PTS() int64 { return int64(f.c.pts) }

// SetPTS sets the presentation time.
func (f Frame) SetPTS(pts int64) { f.c.pts = C.int64_t(pts) }

// Duration returns how long the frame lasts, or 0 if that is unknown.
func (f Frame) Duration() int64 { return *f.duration() }

func (f Frame) duration() *int64 {
	return (*int64)(unsafe.Add(f.Pointer(), C.GF_FRAME_DURATION_OFFSET))
}

// SetDuration sets how long the frame lasts.
func (f Frame) SetDuration(duration int64) { *f.duration() = duration }

// Aspect returns the shape of a pixel, with a Num of 0 if that is unknown.
func (f Frame) Aspect() Rational { return rationalOf(f.c.sample_aspect_ratio) }

// SetAspect sets the shape of a pixel.
func (f Frame) SetAspect(aspect Rational) {
	f.c.sample_aspect_ratio = Rational{aspect.Num, max(aspect.Den, 1)}.c()
}

// Size returns the size of a picture.
func (f Frame) Size() (width, height int) { return int(f.c.width), int(f.c.height) }

// PixelFormat returns the format of a picture, which is PixelFormatCUDA on the GPU.
func (f Frame) PixelFormat() PixelFormat { return PixelFormat(f.c.format) }

// SetPicture sets the size and format of a picture, and allocates nothing.
func (f Frame) SetPicture(width, height int, format PixelFormat) {
	f.c.width, f.c.height, f.c.format = C.int(width), C.int(height), C.int(format)
}

// AllocatePicture gives an empty frame uninitialised pixels in host memory.
func (f Frame) AllocatePicture(width, height int, format PixelFormat) error {
	f.SetPicture(width, height, format)
	return check(C.av_frame_get_buffer(f.c, widestVector))
}

// Plane returns the address of a plane's first row, on the host or the device, and its stride.
func (f Frame) Plane(plane int) (address uintptr, stride int) {
	return *(*uintptr)(unsafe.Pointer(&f.c.data[plane])), int(f.c.linesize[plane])
}

// Row returns the first size bytes of one row of a plane in host memory.
func (f Frame) Row(plane, y, size int) []byte {
	row := unsafe.Add(unsafe.Pointer(f.c.data[plane]), y*int(f.c.linesize[plane]))
	return unsafe.Slice((*byte)(row), size)
}

// SetPlane points a plane into memory that the frame holds.
func (f Frame) SetPlane(plane int, address uintptr, stride int) {
	*(*uintptr)(unsafe.Pointer(&f.c.data[plane])) = address // Go must not hold a device address as a pointer
	f.c.linesize[plane] = C.int(stride)
}

// hold takes over a reference to a buffer.
func (f Frame) hold(buffer *C.AVBufferRef) error {
	free := slices.Index(f.c.buf[:], nil)
	if buffer == nil || free < 0 {
		Buffer{buffer}.Unref()
		return ErrNoMemory
	}
	f.c.buf[free] = buffer
	return nil
}

// HoldMemory makes memory on the host or the device part of the frame's contents. It calls release,
// on any thread, when their last reference goes, or at once if it fails.
func (f Frame) HoldMemory(address uintptr, size int, release func()) error {
	return f.hold(wrapBuffer(address, size, 0, release))
}

// HoldReadOnly is HoldMemory for memory that not even the holder of the last reference may write to.
func (f Frame) HoldReadOnly(address uintptr, size int, release func()) error {
	return f.hold(wrapBuffer(address, size, C.AV_BUFFER_FLAG_READONLY, release))
}

// SharePlanes points the frame's first planes at those of source, which makes the frame read-only.
func (f Frame) SharePlanes(source Frame, count int) error {
	for plane := range count {
		address, stride := source.Plane(plane)
		f.SetPlane(plane, address, stride)
	}
	return f.hold(C.gf_buffer_of_frame(source.c))
}

// SharePlane is SharePlanes for one plane, which may be another of source's.
func (f Frame) SharePlane(plane int, source Frame, from int) error {
	address, stride := source.Plane(from)
	f.SetPlane(plane, address, stride)
	return f.hold(C.gf_buffer_of_frame(source.c))
}

// Keep returns a reference that keeps the frame's contents alive and read-only.
func (f Frame) Keep() (Buffer, error) {
	if kept := C.gf_buffer_of_frame(f.c); kept != nil {
		return Buffer{kept}, nil
	}
	return Buffer{}, ErrNoMemory
}

// IsWritable reports whether the frame holds the only reference to its contents.
func (f Frame) IsWritable() bool { return C.av_frame_is_writable(f.c) != 0 }
