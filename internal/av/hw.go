package av

/*
#include "av.h"

// With these, libav's header needs no CUDA SDK.
#define CUDA_VERSION 7050
typedef uintptr_t CUcontext, CUstream;
#include <libavutil/hwcontext_cuda.h>
*/
import "C"

import (
	"strconv"
	"unsafe"
)

// OpenCUDA creates libav's context for the GPU with the given index.
func OpenCUDA(index int) (Buffer, error) {
	var device *C.AVBufferRef
	err := Explain(func() error {
		return check(C.av_hwdevice_ctx_create(&device, C.AV_HWDEVICE_TYPE_CUDA, cString(strconv.Itoa(index)), nil, 0))
	})
	return Buffer{device}, err
}

// BorrowCUDA is OpenCUDA for a CUcontext and a CUstream that someone else owns.
func BorrowCUDA(context, stream uintptr) (Buffer, error) {
	device := Buffer{C.av_hwdevice_ctx_alloc(C.AV_HWDEVICE_TYPE_CUDA)}
	if device.c == nil {
		return Buffer{}, ErrNoMemory
	}
	handles := cudaContext(device.c)
	handles.cuda_ctx, handles.stream = C.CUcontext(context), C.CUstream(stream)
	if err := Explain(func() error { return check(C.av_hwdevice_ctx_init(device.c)) }); err != nil {
		device.Unref()
		return Buffer{}, err
	}
	return device, nil
}

// CUDAHandles returns the CUcontext and the CUstream of a device from OpenCUDA.
func CUDAHandles(device Buffer) (context, stream uintptr) {
	return uintptr(cudaContext(device.c).cuda_ctx), uintptr(cudaContext(device.c).stream)
}

func cudaContext(device *C.AVBufferRef) *C.AVCUDADeviceContext {
	return (*C.AVCUDADeviceContext)((*C.AVHWDeviceContext)(unsafe.Pointer(device.data)).hwctx)
}

func framesContext(frames *C.AVBufferRef) *C.AVHWFramesContext {
	return (*C.AVHWFramesContext)(unsafe.Pointer(frames.data))
}

// DescribeCUDAFrames returns a frames context that allocates nothing. It names the real format of
// pictures that libav's pools refuse, and keeps their device open.
func DescribeCUDAFrames(device Buffer, width, height int, format PixelFormat) (Buffer, error) {
	return describeFrames(device, PixelFormatCUDA, width, height, format)
}

func describeFrames(device Buffer, memory PixelFormat, width, height int, format PixelFormat) (Buffer, error) {
	frames := C.av_hwframe_ctx_alloc(device.c)
	if frames == nil {
		return Buffer{}, ErrNoMemory
	}
	context := framesContext(frames)
	context.format, context.sw_format = int32(memory), int32(format)
	context.width, context.height = C.int(width), C.int(height)
	return Buffer{frames}, nil
}

// NewCUDAFrames returns one of libav's pools of pictures on the GPU.
func NewCUDAFrames(device Buffer, width, height int, format PixelFormat) (Buffer, error) {
	return initFrames(DescribeCUDAFrames(device, width, height, format))
}

func initFrames(frames Buffer, err error) (Buffer, error) {
	if err != nil {
		return Buffer{}, err
	}
	if err := Explain(func() error { return check(C.av_hwframe_ctx_init(frames.c)) }); err != nil {
		frames.Unref()
		return Buffer{}, err
	}
	return frames, nil
}

// AllocateFromPool gives an empty frame a picture from NewCUDAFrames or NewVAAPIFrames.
func (f Frame) AllocateFromPool(frames Buffer) error {
	return Explain(func() error { return check(C.av_hwframe_get_buffer(frames.c, f.c, 0)) })
}

// SetHardwareFrames marks an empty frame as a picture on the GPU, as frames describes it.
func (f Frame) SetHardwareFrames(frames Buffer) error {
	context := framesContext(frames.c)
	f.SetPicture(int(context.width), int(context.height), PixelFormat(context.format))
	if f.c.hw_frames_ctx = frames.Ref().c; f.c.hw_frames_ctx == nil {
		return ErrNoMemory
	}
	return nil
}

// HardwareFrames returns the frame's borrowed frames context, or the zero Buffer in host memory.
func (f Frame) HardwareFrames() Buffer { return Buffer{f.c.hw_frames_ctx} }

// IsOutsideCUDAPool reports whether the frame is a picture on the GPU that no pool of libav's has laid out.
func (f Frame) IsOutsideCUDAPool() bool {
	return f.c.hw_frames_ctx != nil && framesContext(f.c.hw_frames_ctx).pool == nil
}

// StoredPixelFormat returns the format of a picture's pixels, wherever they are.
func (f Frame) StoredPixelFormat() PixelFormat {
	if f.c.hw_frames_ctx == nil {
		return f.PixelFormat()
	}
	return PixelFormat(framesContext(f.c.hw_frames_ctx).sw_format)
}

// IsOn reports whether the frame is a picture in the CUDA context of a device from OpenCUDA.
func (f Frame) IsOn(device Buffer) bool {
	if f.PixelFormat() != PixelFormatCUDA || f.c.hw_frames_ctx == nil {
		return false
	}
	return cudaContext(framesContext(f.c.hw_frames_ctx).device_ref).cuda_ctx == cudaContext(device.c).cuda_ctx
}
