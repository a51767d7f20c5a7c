// The card: what it says about itself, and the names of errors.
#include <cstdio>
#include <ffnvcodec/dynlink_cuda.h>

#include "cuda/context.h"

using namespace sim;

namespace {

constexpr int CAPABILITY_MAJOR = 7, CAPABILITY_MINOR = 5;
constexpr int ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1, ATTRIBUTE_L2_CACHE_SIZE = 38;

bool initialized;

int attribute_value(int attribute) {
    switch (attribute) {
    case ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        return MAX_BLOCK_THREADS;
    case ATTRIBUTE_L2_CACHE_SIZE:
        return 1 << 20;
    case CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT:
        return TEXTURE_ALIGNMENT;
    case CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT:
        return TEXTURE_PITCH_ALIGNMENT;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
        return 2;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        return CAPABILITY_MAJOR;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        return CAPABILITY_MINOR;
    default:
        return 0;
    }
}

struct ErrorText {
    int code;
    const char *name, *meaning;
};

const ErrorText error_texts[] = {
    {SUCCESS, "CUDA_SUCCESS", "no error"},
    {INVALID_VALUE, "CUDA_ERROR_INVALID_VALUE", "invalid argument"},
    {OUT_OF_MEMORY, "CUDA_ERROR_OUT_OF_MEMORY", "out of memory"},
    {NOT_INITIALIZED, "CUDA_ERROR_NOT_INITIALIZED", "initialization error"},
    {NO_DEVICE, "CUDA_ERROR_NO_DEVICE", "no CUDA-capable device is detected"},
    {INVALID_DEVICE, "CUDA_ERROR_INVALID_DEVICE", "invalid device ordinal"},
    {INVALID_CONTEXT, "CUDA_ERROR_INVALID_CONTEXT", "invalid device context"},
    {MAP_FAILED_ON_DEVICE, "CUDA_ERROR_MAP_FAILED", "mapping failed"},
    {INVALID_PTX, "CUDA_ERROR_INVALID_PTX", "the PTX does not compile"},
    {UNSUPPORTED_PTX_VERSION, "CUDA_ERROR_UNSUPPORTED_PTX_VERSION", "the PTX is too new for the driver"},
    {INVALID_HANDLE, "CUDA_ERROR_INVALID_HANDLE", "invalid resource handle"},
    {NOT_FOUND, "CUDA_ERROR_NOT_FOUND", "named symbol not found"},
    {NOT_READY, "CUDA_ERROR_NOT_READY", "device not ready"},
    {ILLEGAL_ADDRESS, "CUDA_ERROR_ILLEGAL_ADDRESS", "an illegal memory access was encountered"},
    {PRIMARY_CONTEXT_ACTIVE, "CUDA_ERROR_PRIMARY_CONTEXT_ACTIVE", "the primary context is active"},
    {MISALIGNED_ADDRESS, "CUDA_ERROR_MISALIGNED_ADDRESS", "misaligned address"},
    {LAUNCH_FAILED, "CUDA_ERROR_LAUNCH_FAILED", "unspecified launch failure"},
    {NOT_SUPPORTED, "CUDA_ERROR_NOT_SUPPORTED", "not supported by the simulated driver"},
    {UNKNOWN, "CUDA_ERROR_UNKNOWN", "unknown error"},
};

int describe_error(int code, const char *ErrorText::*field, const char **text) {
    for (const ErrorText &error : error_texts) {
        if (error.code == code) {
            *text = error.*field;
            return SUCCESS;
        }
    }
    *text = nullptr;
    return INVALID_VALUE;
}

template <class Body> int device_call(const char *name, int device, Body body) {
    return cuda_call(name, [&] {
        require_device(device);
        body();
    });
}

} // namespace

void sim::require_device(int device) {
    require(initialized, NOT_INITIALIZED, "cuInit has not succeeded");
    require(device == 0, INVALID_DEVICE);
}

ENTRY_POINT cuInit(unsigned flags) {
    return cuda_call(__func__, [&] {
        require(flags == 0, INVALID_VALUE, "the flags must be 0");
        require(card() != Card::NONE, NO_DEVICE);
        initialized = true;
    });
}

ENTRY_POINT cuDriverGetVersion(int *version) {
    return cuda_call(__func__, [&] { *version = card() == Card::OLD_DRIVER ? 10010 : 13000; });
}

ENTRY_POINT cuDeviceGetCount(int *count) {
    return device_call(__func__, 0, [&] { *count = 1; });
}

ENTRY_POINT cuDeviceGet(int *device, int ordinal) {
    return device_call(__func__, ordinal, [&] { *device = ordinal; });
}

ENTRY_POINT cuDeviceGetName(char *name, int size, int device) {
    return device_call(__func__, device, [&] { snprintf(name, size, "Simulated GPU"); });
}

ENTRY_POINT cuDeviceGetAttribute(int *value, int attribute, int device) {
    return device_call(__func__, device, [&] { *value = attribute_value(attribute); });
}

ENTRY_POINT cuDeviceComputeCapability(int *major, int *minor, int device) {
    return device_call(__func__, device, [&] {
        *major = CAPABILITY_MAJOR;
        *minor = CAPABILITY_MINOR;
    });
}

ENTRY_POINT cuDeviceTotalMem_v2(size_t *bytes, int device) {
    return device_call(__func__, device, [&] { *bytes = DEVICE_MEMORY; });
}

ENTRY_POINT cuGetErrorName(int code, const char **name) {
    return describe_error(code, &ErrorText::name, name);
}

ENTRY_POINT cuGetErrorString(int code, const char **meaning) {
    return describe_error(code, &ErrorText::meaning, meaning);
}
