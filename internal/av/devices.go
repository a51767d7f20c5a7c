package av

// #include "av.h"
import "C"

import (
	"fmt"
	"unsafe"
)

// DeviceType is libav's name for a kind of device.
type DeviceType string

// The types that gofilter opens through OpenDevice.
const (
	OpenCL DeviceType = "opencl"
	VAAPI  DeviceType = "vaapi"
	Vulkan DeviceType = "vulkan"
)

// PixelFormatVAAPI is that of a frame which is a VAAPI surface.
const PixelFormatVAAPI PixelFormat = C.AV_PIX_FMT_VAAPI

// IsBuiltIn reports whether this libav has such devices.
func (t DeviceType) IsBuiltIn() bool {
	wanted := C.av_hwdevice_find_type_by_name(cString(string(t)))
	for kind := C.av_hwdevice_iterate_types(C.AV_HWDEVICE_TYPE_NONE); kind != C.AV_HWDEVICE_TYPE_NONE; kind = C.av_hwdevice_iterate_types(kind) {
		if kind == wanted {
			return true
		}
	}
	return false
}

// OpenDevice creates libav's context for the device that FFmpeg's -init_hw_device would call by that name, or for the first.
func OpenDevice(t DeviceType, name string) (Buffer, error) {
	if !t.IsBuiltIn() {
		return Buffer{}, fmt.Errorf("this build of FFmpeg has no %s", t)
	}
	var device *C.AVBufferRef
	var cName *C.char
	if name != "" {
		cName = cString(name)
	}
	// Another goroutine is in no scope, so a job's gate does not take the device's node for an output.
	done := make(chan error)
	go func() {
		done <- DryRun(func() error {
			return check(C.av_hwdevice_ctx_create(&device, C.av_hwdevice_find_type_by_name(cString(string(t))), cName, nil, 0))
		})
	}()
	err := <-done
	return Buffer{device}, err
}

// DevicePixelFormats lists those that the pictures of a device may have.
func DevicePixelFormats(device Buffer) (formats []PixelFormat) {
	constraints := C.av_hwdevice_get_hwframe_constraints(device.c, nil)
	if constraints == nil {
		return nil
	}
	defer C.av_hwframe_constraints_free(&constraints)
	for next := constraints.valid_sw_formats; next != nil && *next != C.AV_PIX_FMT_NONE; next = (*int32)(unsafe.Add(unsafe.Pointer(next), unsafe.Sizeof(*next))) {
		formats = append(formats, PixelFormat(*next))
	}
	return formats
}

// NewVAAPIFrames returns a pool of surfaces, which grows as needed.
func NewVAAPIFrames(device Buffer, width, height int, format PixelFormat) (Buffer, error) {
	return initFrames(describeFrames(device, PixelFormatVAAPI, width, height, format))
}

// IsSurface reports whether the frame is a VAAPI surface.
func (f Frame) IsSurface() bool {
	return f.PixelFormat() == PixelFormatVAAPI && f.c.hw_frames_ctx != nil
}

// IsSurfaceOf reports whether it is one of a device from OpenDevice.
func (f Frame) IsSurfaceOf(device Buffer) bool {
	return f.IsSurface() && device.Is(Buffer{framesContext(f.c.hw_frames_ctx).device_ref})
}

// TransferFrom copies the pixels of a surface to a picture on the host, or the other way, and waits for that.
func (f Frame) TransferFrom(source Frame) error {
	return Explain(func() error { return check(C.av_hwframe_transfer_data(f.c, source.c, 0)) })
}
