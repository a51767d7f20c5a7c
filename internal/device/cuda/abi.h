// The part of the CUDA driver's binary interface that gofilter calls, declared here so that building
// needs no CUDA SDK.
#pragma once

#include "driver.h"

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

// CUDA_RESOURCE_DESC.
typedef struct {
    int type;
    union {
        struct {
            uint64_t address;
            int channel_format;
            unsigned channels;
            size_t width, height, stride;
        } pitch_2d;
        int reserved[32];
    };
    unsigned flags;
} Resource;

// CUDA_TEXTURE_DESC. Zero in the rest means point sampling with no mipmaps.
typedef struct {
    int address_mode[3];
    int filter_mode;
    unsigned flags;
    int rest[21];
} Sampler;

#define DRIVER_FUNCTIONS(X)                                                                                  \
    X(cuInit, unsigned)                                                                                      \
    X(cuDriverGetVersion, int *)                                                                             \
    X(cuGetErrorName, int, const char **)                                                                    \
    X(cuGetErrorString, int, const char **)                                                                  \
    X(cuDeviceGetCount, int *)                                                                               \
    X(cuDeviceGet, int *, int)                                                                               \
    X(cuDeviceGetName, char *, int, int)                                                                     \
    X(cuDeviceGetAttribute, int *, int, int)                                                                 \
    X(cuDeviceTotalMem_v2, size_t *, int)                                                                    \
    X(cuCtxCreate_v2, GfHandle *, unsigned, int)                                                             \
    X(cuCtxDestroy_v2, GfHandle)                                                                             \
    X(cuCtxPushCurrent_v2, GfHandle)                                                                         \
    X(cuCtxPopCurrent_v2, GfHandle *)                                                                        \
    X(cuCtxGetDevice, int *)                                                                                 \
    X(cuStreamCreate, GfHandle *, unsigned)                                                                  \
    X(cuStreamDestroy_v2, GfHandle)                                                                          \
    X(cuStreamWaitEvent, GfHandle, GfHandle, unsigned)                                                       \
    X(cuStreamQuery, GfHandle)                                                                               \
    X(cuStreamSynchronize, GfHandle)                                                                         \
    X(cuMemAlloc_v2, uint64_t *, size_t)                                                                     \
    X(cuMemFree_v2, uint64_t)                                                                                \
    X(cuMemGetInfo_v2, size_t *, size_t *)                                                                   \
    X(cuMemGetAddressRange_v2, uint64_t *, size_t *, uint64_t)                                               \
    X(cuMemAllocHost_v2, void **, size_t)                                                                    \
    X(cuMemFreeHost, void *)                                                                                 \
    X(cuMemcpyDtoDAsync_v2, uint64_t, uint64_t, size_t, GfHandle)                                            \
    X(cuMemcpy2DAsync_v2, const Copy2D *, GfHandle)                                                          \
    X(cuEventCreate, GfHandle *, unsigned)                                                                   \
    X(cuEventDestroy_v2, GfHandle)                                                                           \
    X(cuEventRecord, GfHandle, GfHandle)                                                                     \
    X(cuEventSynchronize, GfHandle)                                                                          \
    X(cuEventElapsedTime, float *, GfHandle, GfHandle)                                                       \
    X(cuModuleLoadData, GfHandle *, const void *)                                                            \
    X(cuModuleUnload, GfHandle)                                                                              \
    X(cuModuleGetFunction, GfHandle *, GfHandle, const char *)                                               \
    X(cuLaunchKernel, GfHandle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,        \
      GfHandle, void **, void **)                                                                            \
    X(cuTexObjectCreate, uint64_t *, const Resource *, const Sampler *, const void *)                        \
    X(cuTexObjectDestroy, uint64_t)
