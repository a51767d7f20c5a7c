package cl

// #include "library.h"
import "C"

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"strings"
	"unsafe"
)

// Device describes one device of one driver.
type Device struct {
	platform, handle C.ClHandle
	// Place is FFmpeg's name for it: the number of its platform, a dot, and its number there.
	Place string
	// Version is such as "OpenCL 3.0 NEO". Driver is the version of the driver.
	Name, Platform, Version, Driver string
	IsGPU                           bool
	// SharesMemory says that its memory is the host's.
	SharesMemory            bool
	RoundsToNearest         bool
	LittleEndian            bool
	AddressBits             int
	MemoryBytes, LocalBytes int
	// MostThreads is the size of the largest work-group.
	MostThreads int
}

// Devices lists those of all platforms. A platform that fails is passed over, unless none has a device.
func Devices() ([]Device, error) {
	defer keepSignalHandlers()()
	if err := load(); err != nil {
		return nil, err
	}
	platforms, failure := list("list OpenCL's drivers", func(room C.uint32_t, handles *C.ClHandle, count *C.uint32_t) C.int32_t {
		return C.gf_clGetPlatformIDs(room, handles, count)
	})
	var devices []Device
	for number, platform := range platforms {
		handles, err := list("list OpenCL's devices", func(room C.uint32_t, handles *C.ClHandle, count *C.uint32_t) C.int32_t {
			return C.gf_clGetDeviceIDs(platform, C.GF_DEVICE_TYPE_ALL, room, handles, count)
		})
		failure = cmp.Or(failure, err)
		for index, handle := range handles {
			device := Device{platform: platform, handle: handle, Place: fmt.Sprintf("%d.%d", number, index)}
			if err := device.describe(); err != nil {
				return nil, err
			}
			devices = append(devices, device)
		}
	}
	if len(devices) == 0 {
		return nil, cmp.Or(failure, ErrNoDevice)
	}
	return devices, nil
}

func list(action string, call func(room C.uint32_t, handles *C.ClHandle, count *C.uint32_t) C.int32_t) ([]C.ClHandle, error) {
	const room = 64
	var handles [room]C.ClHandle
	var count C.uint32_t
	switch result := call(room, &handles[0], &count); result {
	case 0:
		return handles[:min(count, room)], nil
	case C.GF_PLATFORM_NOT_FOUND_KHR, C.GF_DEVICE_NOT_FOUND:
		return nil, nil
	default:
		return nil, check(action, result)
	}
}

// query is one of the clGet…Info calls, for one property of one object.
type query func(room C.size_t, value unsafe.Pointer, size *C.size_t) C.int32_t

func (q query) bytes(action string) ([]byte, error) {
	var size C.size_t
	if err := check(action, q(0, nil, &size)); err != nil || size == 0 {
		return nil, err
	}
	value := make([]byte, size)
	return value, check(action, q(size, unsafe.Pointer(&value[0]), nil))
}

func textOf(value []byte) string { return strings.Trim(string(value), "\x00 \n") }

func (d *Device) describe() (failure error) {
	ask := func(q query) []byte {
		value, err := q.bytes("describe an OpenCL device")
		failure = cmp.Or(failure, err)
		return value
	}
	property := func(name C.uint32_t) []byte {
		return ask(func(room C.size_t, value unsafe.Pointer, size *C.size_t) C.int32_t {
			return C.gf_clGetDeviceInfo(d.handle, name, room, value, size)
		})
	}
	number := func(name C.uint32_t) int {
		var value [8]byte
		copy(value[:], property(name))
		return int(binary.LittleEndian.Uint64(value[:]))
	}
	d.Platform = textOf(ask(func(room C.size_t, value unsafe.Pointer, size *C.size_t) C.int32_t {
		return C.gf_clGetPlatformInfo(d.platform, C.GF_PLATFORM_NAME, room, value, size)
	}))
	d.Name, d.Version, d.Driver = textOf(property(C.GF_DEVICE_NAME)), textOf(property(C.GF_DEVICE_VERSION)), textOf(property(C.GF_DRIVER_VERSION))
	kind, floats := number(C.GF_DEVICE_TYPE), number(C.GF_DEVICE_SINGLE_FP_CONFIG)
	d.IsGPU = kind&C.GF_DEVICE_TYPE_GPU != 0
	d.RoundsToNearest = floats&C.GF_FP_ROUND_TO_NEAREST != 0
	d.SharesMemory, d.LittleEndian = number(C.GF_DEVICE_HOST_UNIFIED_MEMORY) != 0, number(C.GF_DEVICE_ENDIAN_LITTLE) != 0
	d.AddressBits, d.MostThreads = number(C.GF_DEVICE_ADDRESS_BITS), number(C.GF_DEVICE_MAX_WORK_GROUP_SIZE)
	d.MemoryBytes, d.LocalBytes = number(C.GF_DEVICE_GLOBAL_MEM_SIZE), number(C.GF_DEVICE_LOCAL_MEM_SIZE)
	return failure
}
