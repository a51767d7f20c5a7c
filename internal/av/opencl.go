package av

// #include "av.h"
import "C"

import "unsafe"

// DescribeOpenCLFrames returns a frames context for pictures in the buffers of gofilter's OpenCL device. libav's own OpenCL
// pictures are images, and it may have been built without them. So this is a bare description with no device, which only
// this package reads. owner tells the pictures of one device from those of another.
func DescribeOpenCLFrames(owner uintptr, width, height int, format PixelFormat) (Buffer, error) {
	frames := C.av_buffer_allocz(C.sizeof_AVHWFramesContext + C.sizeof_uintptr_t)
	if frames == nil {
		return Buffer{}, ErrNoMemory
	}
	described := openCLFramesOf(frames)
	described.format, described.sw_format = C.AV_PIX_FMT_OPENCL, int32(format)
	described.width, described.height, described.owner = C.int(width), C.int(height), owner
	return Buffer{frames}, nil
}

type openCLFrames struct {
	framesDescription
	owner uintptr
}

type framesDescription = C.AVHWFramesContext

func openCLFramesOf(frames *C.AVBufferRef) *openCLFrames {
	return (*openCLFrames)(unsafe.Pointer(frames.data))
}

// IsInOpenCLBuffer reports whether the frame is a picture that DescribeOpenCLFrames describes.
func (f Frame) IsInOpenCLBuffer() bool {
	return f.c.format == C.AV_PIX_FMT_OPENCL && f.c.hw_frames_ctx != nil && framesContext(f.c.hw_frames_ctx).device_ref == nil
}

// IsOwnedBy reports whether it is such a picture of the given owner.
func (f Frame) IsOwnedBy(owner uintptr) bool {
	return f.IsInOpenCLBuffer() && openCLFramesOf(f.c.hw_frames_ctx).owner == owner
}
