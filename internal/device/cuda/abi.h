// The part of the CUDA driver's binary interface that gofilter calls, declared here so that building
// needs no CUDA SDK.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef uintptr_t GfHandle;

enum {
    MEMORY_ON_HOST = 1,
    MEMORY_ON_DEVICE = 2,
    RESOURCE_PITCH_2D = 3,
    CHANNEL_UINT8 = 1,
    CHANNEL_UINT16 = 2,
    CHANNEL_UINT32 = 3,
    STREAM_NON_BLOCKING = 1,
    ADDRESS_CLAMP = 1,
    TEXTURE_READ_AS_INTEGER = 1,
};

// One side of a CUDA_MEMCPY2D.
typedef struct {
    size_t x, y;
    int memory;
    uintptr_t host;
    uint64_t device;
    GfHandle array;
    size_t stride;
} CopySide;

typedef struct {
    CopySide from, to;
    size_t row_bytes, rows;
} Copy2D;

// CUDA_RESOURCE_DESC, with only the pitch2D of its union.
typedef struct {
    int kind;
    uint64_t address;
    int channel_format;
    unsigned channels;
    size_t width, height, stride;
    int rest_of_union[22];
    unsigned flags;
} Resource;

// CUDA_TEXTURE_DESC. Zero in the rest means point sampling with no mipmaps.
typedef struct {
    int address_mode[3];
    int filter_mode;
    unsigned flags;
    int rest[21];
} Sampler;

// Each function has its name, its parameters, and their names again.
#define PLAIN_FUNCTIONS(X)                                                                                   \
    X(cuInit, (unsigned flags), flags)                                                                       \
    X(cuDriverGetVersion, (int *version), version)                                                           \
    X(cuGetErrorName, (int result, const char **name), result, name)                                         \
    X(cuGetErrorString, (int result, const char **text), result, text)                                       \
    X(cuDeviceGetCount, (int *count), count)                                                                 \
    X(cuDeviceGet, (int *card, int index), card, index)                                                      \
    X(cuDeviceGetName, (char *name, int size, int card), name, size, card)                                   \
    X(cuDeviceGetAttribute, (int *value, int which, int card), value, which, card)                           \
    X(cuDeviceTotalMem_v2, (size_t *bytes, int card), bytes, card)                                           \
    X(cuCtxCreate_v2, (GfHandle * created, unsigned flags, int card), created, flags, card)                  \
    X(cuCtxDestroy_v2, (GfHandle context), context)                                                          \
    X(cuCtxPushCurrent_v2, (GfHandle context), context)                                                      \
    X(cuCtxPopCurrent_v2, (GfHandle * popped), popped)

// These need a current context.
#define CONTEXT_FUNCTIONS(X)                                                                                 \
    X(cuCtxGetDevice, (int *card), card)                                                                     \
    X(cuStreamCreate, (GfHandle * stream, unsigned flags), stream, flags)                                    \
    X(cuStreamDestroy_v2, (GfHandle stream), stream)                                                         \
    X(cuStreamWaitEvent, (GfHandle stream, GfHandle event, unsigned flags), stream, event, flags)            \
    X(cuStreamQuery, (GfHandle stream), stream)                                                              \
    X(cuStreamSynchronize, (GfHandle stream), stream)                                                        \
    X(cuMemAlloc_v2, (uint64_t *address, size_t size), address, size)                                        \
    X(cuMemFree_v2, (uint64_t address), address)                                                             \
    X(cuMemGetInfo_v2, (size_t *left, size_t *total), left, total)                                           \
    X(cuMemGetAddressRange_v2, (uint64_t *start, size_t *size, uint64_t at), start, size, at)                \
    X(cuMemAllocHost_v2, (void **memory, size_t size), memory, size)                                         \
    X(cuMemFreeHost, (void *memory), memory)                                                                 \
    X(cuMemcpyDtoDAsync_v2, (uint64_t to, uint64_t from, size_t size, GfHandle stream), to, from, size,      \
      stream)                                                                                                \
    X(cuMemcpy2DAsync_v2, (const Copy2D *copy, GfHandle stream), copy, stream)                               \
    X(cuEventCreate, (GfHandle * event, unsigned flags), event, flags)                                       \
    X(cuEventDestroy_v2, (GfHandle event), event)                                                            \
    X(cuEventRecord, (GfHandle event, GfHandle stream), event, stream)                                       \
    X(cuEventSynchronize, (GfHandle event), event)                                                           \
    X(cuEventElapsedTime, (float *elapsed, GfHandle start, GfHandle end), elapsed, start, end)               \
    X(cuModuleLoadData, (GfHandle * module, const char *ptx), module, ptx)                                   \
    X(cuModuleUnload, (GfHandle module), module)                                                             \
    X(cuModuleGetFunction, (GfHandle * found, GfHandle module, const char *entry), found, module, entry)     \
    X(cuLaunchKernel,                                                                                        \
      (GfHandle kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,                 \
       unsigned block_y, unsigned block_z, unsigned shared, GfHandle stream, void **arguments,               \
       void **extra),                                                                                        \
      kernel, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared, stream, arguments, extra)           \
    X(cuTexObjectCreate,                                                                                     \
      (uint64_t *object, const Resource *resource, const Sampler *sampler, const void *view), object,        \
      resource, sampler, view)                                                                               \
    X(cuTexObjectDestroy, (uint64_t object), object)
