// The part of OpenCL 1.2 that gofilter calls, so that building needs no OpenCL headers. A test holds it to
// Khronos's.
#pragma once

#include <stddef.h>
#include <stdint.h>

// A platform, device, context, queue, buffer, program, kernel or event.
typedef uintptr_t ClHandle;

// clang-format off
#define CL_CONSTANTS(X) \
    X(DEVICE_NOT_FOUND, -1) X(DEVICE_NOT_AVAILABLE, -2) X(COMPILER_NOT_AVAILABLE, -3) \
    X(MEM_OBJECT_ALLOCATION_FAILURE, -4) X(OUT_OF_RESOURCES, -5) X(OUT_OF_HOST_MEMORY, -6) \
    X(BUILD_PROGRAM_FAILURE, -11) X(MAP_FAILURE, -12) X(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, -14) \
    X(INVALID_WORK_GROUP_SIZE, -54) X(INVALID_BUFFER_SIZE, -61) X(PLATFORM_NOT_FOUND_KHR, -1001) \
    X(PLATFORM_NAME, 0x902) X(CONTEXT_PLATFORM, 0x1084) \
    X(DEVICE_TYPE, 0x1000) X(DEVICE_TYPE_GPU, 4) X(DEVICE_TYPE_ALL, 0xFFFFFFFF) \
    X(DEVICE_MAX_WORK_GROUP_SIZE, 0x1004) X(DEVICE_ADDRESS_BITS, 0x100D) X(DEVICE_SINGLE_FP_CONFIG, 0x101B) \
    X(DEVICE_GLOBAL_MEM_SIZE, 0x101F) X(DEVICE_LOCAL_MEM_SIZE, 0x1023) X(DEVICE_ENDIAN_LITTLE, 0x1026) \
    X(DEVICE_NAME, 0x102B) X(DRIVER_VERSION, 0x102D) X(DEVICE_VERSION, 0x102F) \
    X(DEVICE_HOST_UNIFIED_MEMORY, 0x1035) \
    X(FP_ROUND_TO_NEAREST, 4) \
    X(MEM_READ_WRITE, 1) X(MEM_READ_ONLY, 4) X(MEM_USE_HOST_PTR, 8) X(MEM_ALLOC_HOST_PTR, 0x10) \
    X(MEM_COPY_HOST_PTR, 0x20) X(MAP_READ, 1) X(MAP_WRITE, 2) \
    X(PROGRAM_BINARY_SIZES, 0x1165) X(PROGRAM_BINARIES, 0x1166) X(PROGRAM_BUILD_LOG, 0x1183)

// Each list has a name, the parameters, and their names. These return a status.
#define CL_CALLS(X) \
    X(clGetPlatformIDs, (uint32_t room, ClHandle *platforms, uint32_t *count), room, platforms, count) \
    X(clGetPlatformInfo, (ClHandle platform, uint32_t name, size_t room, void *value, size_t *size), \
      platform, name, room, value, size) \
    X(clGetDeviceIDs, (ClHandle platform, uint64_t type, uint32_t room, ClHandle *devices, uint32_t *count), \
      platform, type, room, devices, count) \
    X(clGetDeviceInfo, (ClHandle device, uint32_t name, size_t room, void *value, size_t *size), \
      device, name, room, value, size) \
    X(clReleaseContext, (ClHandle context), context) \
    X(clReleaseCommandQueue, (ClHandle queue), queue) \
    X(clReleaseMemObject, (ClHandle buffer), buffer) \
    X(clReleaseProgram, (ClHandle program), program) \
    X(clReleaseKernel, (ClHandle kernel), kernel) \
    X(clReleaseEvent, (ClHandle event), event) \
    X(clBuildProgram, (ClHandle program, uint32_t count, const ClHandle *devices, const char *options, void *notify, \
                       void *opaque), program, count, devices, options, notify, opaque) \
    X(clGetProgramInfo, (ClHandle program, uint32_t name, size_t room, void *value, size_t *size), \
      program, name, room, value, size) \
    X(clGetProgramBuildInfo, (ClHandle program, ClHandle device, uint32_t name, size_t room, void *value, size_t *size), \
      program, device, name, room, value, size) \
    X(clSetKernelArg, (ClHandle kernel, uint32_t index, size_t size, const void *value), kernel, index, size, value) \
    X(clEnqueueNDRangeKernel, (ClHandle queue, ClHandle kernel, uint32_t dimensions, const size_t *offset, \
                               const size_t *global, const size_t *local, CL_EVENTS), \
      queue, kernel, dimensions, offset, global, local, CL_EVENT_NAMES) \
    X(clEnqueueReadBufferRect, (ClHandle queue, ClHandle buffer, uint32_t blocks, CL_RECTANGLE, uintptr_t host, CL_EVENTS), \
      queue, buffer, blocks, CL_RECTANGLE_NAMES, host, CL_EVENT_NAMES) \
    X(clEnqueueWriteBufferRect, (ClHandle queue, ClHandle buffer, uint32_t blocks, CL_RECTANGLE, uintptr_t host, CL_EVENTS), \
      queue, buffer, blocks, CL_RECTANGLE_NAMES, host, CL_EVENT_NAMES) \
    X(clEnqueueCopyBufferRect, (ClHandle queue, ClHandle from, ClHandle to, CL_RECTANGLE, CL_EVENTS), \
      queue, from, to, CL_RECTANGLE_NAMES, CL_EVENT_NAMES) \
    X(clEnqueueUnmapMemObject, (ClHandle queue, ClHandle buffer, uintptr_t host, CL_EVENTS), queue, buffer, host, CL_EVENT_NAMES) \
    X(clEnqueueMarkerWithWaitList, (ClHandle queue, CL_EVENTS), queue, CL_EVENT_NAMES) \
    X(clWaitForEvents, (uint32_t count, const ClHandle *events), count, events) \
    X(clFlush, (ClHandle queue), queue) \
    X(clFinish, (ClHandle queue), queue)

// These return a handle or an address, and have a last parameter for the status.
#define CL_MAKERS(X) \
    X(clCreateContext, (const intptr_t *properties, uint32_t count, const ClHandle *devices, void *notify, void *opaque, \
                        int32_t *status), properties, count, devices, notify, opaque, status) \
    X(clCreateCommandQueue, (ClHandle context, ClHandle device, uint64_t properties, int32_t *status), \
      context, device, properties, status) \
    X(clCreateBuffer, (ClHandle context, uint64_t flags, size_t size, uintptr_t host, int32_t *status), \
      context, flags, size, host, status) \
    X(clCreateProgramWithSource, (ClHandle context, uint32_t count, const char **texts, const size_t *sizes, int32_t *status), \
      context, count, texts, sizes, status) \
    X(clCreateProgramWithBinary, (ClHandle context, uint32_t count, const ClHandle *devices, const size_t *sizes, \
                                  const unsigned char **binaries, int32_t *statuses, int32_t *status), \
      context, count, devices, sizes, binaries, statuses, status) \
    X(clCreateKernel, (ClHandle program, const char *name, int32_t *status), program, name, status) \
    X(clEnqueueMapBuffer, (ClHandle queue, ClHandle buffer, uint32_t blocks, uint64_t flags, size_t offset, size_t size, \
                           CL_EVENTS, int32_t *status), queue, buffer, blocks, flags, offset, size, CL_EVENT_NAMES, status)

#define CL_EVENTS uint32_t waits, const ClHandle *awaited, ClHandle *event
#define CL_EVENT_NAMES waits, awaited, event
// The first side is the buffer that is read or written, or the source of a copy.
#define CL_RECTANGLE const size_t *origin, const size_t *other_origin, const size_t *region, size_t stride, \
    size_t slice, size_t other_stride, size_t other_slice
#define CL_RECTANGLE_NAMES origin, other_origin, region, stride, slice, other_stride, other_slice
// clang-format on

#define DECLARE_CONSTANT(name, value) GF_##name = value,
enum { CL_CONSTANTS(DECLARE_CONSTANT) };
