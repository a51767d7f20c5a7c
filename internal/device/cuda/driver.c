#include "driver.h"

#include <dlfcn.h>

#define DECLARE_POINTER(name, parameters, ...) static int(*name) parameters;
PLAIN_FUNCTIONS(DECLARE_POINTER)
CONTEXT_FUNCTIONS(DECLARE_POINTER)

const char *gf_cuda_load(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library) {
        return dlerror();
    }
#define RESOLVE(name, ...)                                                                                   \
    if (!(name = dlsym(library, #name))) {                                                                   \
        return dlerror();                                                                                    \
    }
    PLAIN_FUNCTIONS(RESOLVE)
    CONTEXT_FUNCTIONS(RESOLVE)
    return NULL;
}

// A pop fails only to report an earlier error, as the next call will too. Passing that on would have
// the caller abandon what the call has just made.
static int pop_context(int result) {
    GfHandle popped;
    cuCtxPopCurrent_v2(&popped);
    return result;
}

#define DEFINE_PLAIN(name, parameters, ...)                                                                  \
    int gf_##name parameters {                                                                               \
        return name(__VA_ARGS__);                                                                            \
    }
PLAIN_FUNCTIONS(DEFINE_PLAIN)

#define DEFINE_IN_CONTEXT(name, parameters, ...)                                                             \
    int gf_##name WITH_CONTEXT parameters {                                                                  \
        return cuCtxPushCurrent_v2(context) ?: pop_context(name(__VA_ARGS__));                               \
    }
CONTEXT_FUNCTIONS(DEFINE_IN_CONTEXT)

int gf_cuda_create(GfHandle *context, int card) {
    return cuCtxCreate_v2(context, 0, card) ?: pop_context(0);
}

int gf_cuda_write(GfHandle context, GfHandle stream, uint64_t to, const void *from, size_t size) {
    CopySide host = {.memory = MEMORY_ON_HOST, .host = (uintptr_t)from, .stride = size};
    CopySide device = {.memory = MEMORY_ON_DEVICE, .device = to, .stride = size};
    return gf_cuMemcpy2DAsync_v2(context, &(Copy2D){host, device, size, 1}, stream);
}

int gf_cuda_read(GfHandle context, GfHandle stream, void *to, uint64_t from, size_t size) {
    CopySide device = {.memory = MEMORY_ON_DEVICE, .device = from, .stride = size};
    CopySide host = {.memory = MEMORY_ON_HOST, .host = (uintptr_t)to, .stride = size};
    return gf_cuMemcpy2DAsync_v2(context, &(Copy2D){device, host, size, 1}, stream)
               ?: gf_cuStreamSynchronize(context, stream);
}

int gf_cuda_launch(GfHandle context, GfHandle stream, GfHandle kernel, int grid_x, int grid_y, int block_x,
                   int block_y, char *arguments, const size_t *offsets, int count) {
    void *pointers[count + 1];
    for (int i = 0; i < count; i++) {
        pointers[i] = arguments + offsets[i];
    }
    pointers[count] = NULL;
    return gf_cuLaunchKernel(context, kernel, grid_x, grid_y, 1, block_x, block_y, 1, 0, stream, pointers,
                             NULL);
}
