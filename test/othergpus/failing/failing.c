// Preloaded, this stands between gofilter and OpenCL. It adds the name of each call to the file
// OPENCL_TRACE, and fails the call that OPENCL_FAIL names as "NAME NTH". With OPENCL_DISCRETE set, the
// device has memory of its own.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../../../internal/device/cl/abi.h"

static bool fails(const char *name, atomic_int *calls) {
    char call[100];
    snprintf(call, sizeof call, "%s %d", name, ++*calls);
    bool failing = strcmp(call, getenv("OPENCL_FAIL") ?: "") == 0;
    int trace = open(getenv("OPENCL_TRACE"), O_WRONLY | O_APPEND | O_CLOEXEC);
    dprintf(trace, "%s%s\n", name, failing ? " failed" : "");
    close(trace);
    return failing;
}

static int32_t disguise(const char *call, int32_t status, void *const *arguments) {
    if (strcmp(call, "clGetDeviceInfo") == 0 && getenv("OPENCL_DISCRETE") &&
        (uint32_t)(uintptr_t)arguments[1] == GF_DEVICE_HOST_UNIFIED_MEMORY && arguments[3])
        *(uint32_t *)arguments[3] = 0;
    return status;
}

#define AS_POINTERS(a, b, c, d, ...)                                                                         \
    (void *[]) {                                                                                             \
        (void *)(uintptr_t)a, (void *)(uintptr_t)b, (void *)(uintptr_t)c, (void *)(uintptr_t)d               \
    }
#define FIRST_FOUR(...) AS_POINTERS(__VA_ARGS__, 0, 0, 0, 0)
#define NEXT(name) ((__typeof__(&name))dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name))

#define CALL(name, parameters, ...)                                                                          \
    int32_t name parameters {                                                                                \
        static atomic_int calls;                                                                             \
        return fails(#name, &calls) ? GF_OUT_OF_RESOURCES                                                    \
                                    : disguise(#name, NEXT(name)(__VA_ARGS__), FIRST_FOUR(__VA_ARGS__));     \
    }
CL_CALLS(CALL)

#define MAKER(name, parameters, ...)                                                                         \
    ClHandle name parameters {                                                                               \
        static atomic_int calls;                                                                             \
        if (!fails(#name, &calls))                                                                           \
            return NEXT(name)(__VA_ARGS__);                                                                  \
        *status = GF_OUT_OF_RESOURCES;                                                                       \
        return 0;                                                                                            \
    }
CL_MAKERS(MAKER)
