package cl

/*
#include <stdlib.h>
#include "library.h"
*/
import "C"

import (
	"fmt"
	"image"
	"unsafe"
)

// Kernel is a program with one kernel. Its arguments are part of it, so it is for one goroutine at a time.
type Kernel struct{ program, handle C.ClHandle }

// Compile builds a kernel from OpenCL C.
func (q Queue) Compile(source, options, name string) (Kernel, error) {
	text := C.CString(source)
	defer C.free(unsafe.Pointer(text))
	return q.build(options, name, func(result *C.int32_t) C.ClHandle {
		return C.gf_clCreateProgramWithSource(q.context, 1, &text, nil, result)
	})
}

// Load builds a kernel from what Binary once returned.
func (q Queue) Load(binary []byte, options, name string) (Kernel, error) {
	bytes, size := (*C.uchar)(C.CBytes(binary)), C.size_t(len(binary))
	defer C.free(unsafe.Pointer(bytes))
	return q.build(options, name, func(result *C.int32_t) C.ClHandle {
		return C.gf_clCreateProgramWithBinary(q.context, 1, &q.device, &size, &bytes, nil, result)
	})
}

func (q Queue) build(options, name string, create func(result *C.int32_t) C.ClHandle) (Kernel, error) {
	const action = "compile a kernel"
	defer keepSignalHandlers()()
	var result C.int32_t
	program := create(&result)
	if result != 0 {
		return Kernel{}, check(action, result)
	}
	cOptions, cName := C.CString(options), C.CString(name)
	defer C.free(unsafe.Pointer(cOptions))
	defer C.free(unsafe.Pointer(cName))
	if result = C.gf_clBuildProgram(program, 1, &q.device, cOptions, nil, nil); result == 0 {
		if handle := C.gf_clCreateKernel(program, cName, &result); result == 0 {
			return Kernel{program, handle}, nil
		}
	}
	defer C.gf_clReleaseProgram(program)
	if log := q.buildLog(program); result == C.GF_BUILD_PROGRAM_FAILURE && log != "" {
		return Kernel{}, fmt.Errorf("%w: %.500s", check(action, result), log)
	}
	return Kernel{}, check(action, result)
}

func (q Queue) buildLog(program C.ClHandle) string {
	log, _ := query(func(room C.size_t, value unsafe.Pointer, size *C.size_t) C.int32_t {
		return C.gf_clGetProgramBuildInfo(program, q.device, C.GF_PROGRAM_BUILD_LOG, room, value, size)
	}).bytes("read the compiler's log")
	return textOf(log)
}

// Binary returns the built program, for the same device and driver. It may be empty.
func (k Kernel) Binary() ([]byte, error) {
	const action = "read a compiled kernel"
	defer keepSignalHandlers()()
	var size C.size_t
	if err := check(action, C.gf_clGetProgramInfo(k.program, C.GF_PROGRAM_BINARY_SIZES, C.sizeof_size_t, unsafe.Pointer(&size), nil)); err != nil || size == 0 {
		return nil, err
	}
	bytes := C.malloc(size)
	defer C.free(bytes)
	if err := check(action, C.gf_clGetProgramInfo(k.program, C.GF_PROGRAM_BINARIES, C.size_t(unsafe.Sizeof(bytes)), unsafe.Pointer(&bytes), nil)); err != nil {
		return nil, err
	}
	return C.GoBytes(bytes, C.int(size)), nil
}

// Release frees the kernel once its launches are done.
func (k Kernel) Release() {
	C.gf_clReleaseKernel(k.handle)
	C.gf_clReleaseProgram(k.program)
}

// Argument returns the buffer as one of a launch.
func (b Buffer) Argument() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&b.handle)), unsafe.Sizeof(b.handle))
}

// Launch queues a kernel on so many work-items, in groups of the local size.
func (q Queue) Launch(k Kernel, global, local image.Point, arguments ...[]byte) error {
	const action = "launch a kernel"
	for i, argument := range arguments {
		if err := check(action, C.gf_clSetKernelArg(k.handle, C.uint32_t(i), C.size_t(len(argument)), unsafe.Pointer(&argument[0]))); err != nil {
			return err
		}
	}
	sizes := [...]C.size_t{C.size_t(global.X), C.size_t(global.Y), C.size_t(local.X), C.size_t(local.Y)}
	return check(action, C.gf_clEnqueueNDRangeKernel(q.handle, k.handle, 2, nil, &sizes[0], &sizes[2], 0, nil, nil))
}
