#include "driver.h"

#include <dlfcn.h>

#include "abi.h"

#define DECLARE(name, ...) static int (*name)(__VA_ARGS__);
DRIVER_FUNCTIONS(DECLARE)

const char *gf_cuda_load(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library) {
        return dlerror();
    }
#define RESOLVE(name, ...)                                                                                   \
    if (!(name = dlsym(library, #name))) {                                                                   \
        return dlerror();                                                                                    \
    }
    DRIVER_FUNCTIONS(RESOLVE)
    return NULL;
}

// A pop fails only to report an earlier error, as the next call will too. Passing that on would have
// the caller abandon what the call has just made.
static int pop_context(int result) {
    GfHandle popped;
    cuCtxPopCurrent_v2(&popped);
    return result;
}

// Each of these gives the result of the first step that fails.
#define IN_CONTEXT(context, call) (cuCtxPushCurrent_v2((context).handle) ?: pop_context(call))
#define ON_CARD(index, card, call) (cuDeviceGet(&(card), index) ?: (call))

int gf_cuda_init(void) {
    return cuInit(0);
}

int gf_cuda_version(int *version) {
    return cuDriverGetVersion(version);
}

const char *gf_cuda_error_name(int result) {
    const char *name;
    return cuGetErrorName(result, &name) ? "" : name;
}

const char *gf_cuda_error_text(int result) {
    const char *text;
    return cuGetErrorString(result, &text) ? "unknown error" : text;
}

int gf_cuda_card_count(int *count) {
    return cuDeviceGetCount(count);
}

int gf_cuda_card_name(int index, char *name, int size) {
    int card;
    return ON_CARD(index, card, cuDeviceGetName(name, size, card));
}

int gf_cuda_card_attribute(int index, int attribute, int *value) {
    int card;
    return ON_CARD(index, card, cuDeviceGetAttribute(value, attribute, card));
}

int gf_cuda_card_memory(int index, size_t *bytes) {
    int card;
    return ON_CARD(index, card, cuDeviceTotalMem_v2(bytes, card));
}

int gf_cuda_create(int index, GfHandle *context) {
    int card;
    return ON_CARD(index, card, cuCtxCreate_v2(context, 0, card) ?: pop_context(0));
}

int gf_cuda_destroy(GfHandle context) {
    return cuCtxDestroy_v2(context);
}

int gf_cuda_card_of(GfContext context, int *card) {
    return IN_CONTEXT(context, cuCtxGetDevice(card));
}

int gf_cuda_query(GfContext context) {
    return IN_CONTEXT(context, cuStreamQuery(context.stream));
}

int gf_cuda_wait(GfContext context) {
    return IN_CONTEXT(context, cuStreamSynchronize(context.stream));
}

int gf_cuda_stream_create(GfContext context, GfHandle *stream) {
    return IN_CONTEXT(context, cuStreamCreate(stream, STREAM_NON_BLOCKING));
}

int gf_cuda_stream_destroy(GfContext context) {
    return IN_CONTEXT(context, cuStreamDestroy_v2(context.stream));
}

int gf_cuda_stream_follow(GfContext context, GfHandle event) {
    return IN_CONTEXT(context, cuStreamWaitEvent(context.stream, event, 0));
}

int gf_cuda_allocate(GfContext context, size_t size, uint64_t *address) {
    return IN_CONTEXT(context, cuMemAlloc_v2(address, size));
}

int gf_cuda_free(GfContext context, uint64_t address) {
    return IN_CONTEXT(context, cuMemFree_v2(address));
}

int gf_cuda_memory_left(GfContext context, size_t *bytes) {
    size_t total;
    return IN_CONTEXT(context, cuMemGetInfo_v2(bytes, &total));
}

int gf_cuda_allocation_at(GfContext context, uint64_t address, uint64_t *start, size_t *size) {
    return IN_CONTEXT(context, cuMemGetAddressRange_v2(start, size, address));
}

int gf_cuda_allocate_pinned(GfContext context, size_t size, void **memory) {
    return IN_CONTEXT(context, cuMemAllocHost_v2(memory, size));
}

int gf_cuda_free_pinned(GfContext context, void *memory) {
    return IN_CONTEXT(context, cuMemFreeHost(memory));
}

int gf_cuda_copy(GfContext context, uint64_t to, uint64_t from, size_t size) {
    return IN_CONTEXT(context, cuMemcpyDtoDAsync_v2(to, from, size, context.stream));
}

static CopySide copy_side(GfRows rows) {
    if (rows.on_device) {
        return (CopySide){.memory = MEMORY_ON_DEVICE, .device = rows.address, .stride = rows.stride};
    }
    return (CopySide){.memory = MEMORY_ON_HOST, .host = rows.address, .stride = rows.stride};
}

int gf_cuda_copy_rows(GfContext context, GfRows to, GfRows from, size_t row_bytes, size_t rows) {
    Copy2D copy = {copy_side(from), copy_side(to), row_bytes, rows};
    return IN_CONTEXT(context, cuMemcpy2DAsync_v2(&copy, context.stream));
}

int gf_cuda_write(GfContext context, uint64_t to, const void *from, size_t size) {
    GfRows device = {to, size, 1}, host = {(uintptr_t)from, size, 0};
    return gf_cuda_copy_rows(context, device, host, size, 1);
}

int gf_cuda_read(GfContext context, void *to, uint64_t from, size_t size) {
    GfRows device = {from, size, 1}, host = {(uintptr_t)to, size, 0};
    return gf_cuda_copy_rows(context, host, device, size, 1) ?: gf_cuda_wait(context);
}

int gf_cuda_event_create(GfContext context, unsigned flags, GfHandle *event) {
    return IN_CONTEXT(context, cuEventCreate(event, flags));
}

int gf_cuda_event_destroy(GfContext context, GfHandle event) {
    return IN_CONTEXT(context, cuEventDestroy_v2(event));
}

int gf_cuda_event_record(GfContext context, GfHandle event) {
    return IN_CONTEXT(context, cuEventRecord(event, context.stream));
}

int gf_cuda_event_wait(GfContext context, GfHandle event) {
    return IN_CONTEXT(context, cuEventSynchronize(event));
}

int gf_cuda_event_elapsed(GfContext context, GfHandle start, GfHandle end, float *milliseconds) {
    return IN_CONTEXT(context, cuEventElapsedTime(milliseconds, start, end));
}

int gf_cuda_module_load(GfContext context, const char *ptx, GfHandle *module) {
    return IN_CONTEXT(context, cuModuleLoadData(module, ptx));
}

int gf_cuda_module_unload(GfContext context, GfHandle module) {
    return IN_CONTEXT(context, cuModuleUnload(module));
}

int gf_cuda_module_function(GfContext context, GfHandle module, const char *entry, GfHandle *function) {
    return IN_CONTEXT(context, cuModuleGetFunction(function, module, entry));
}

int gf_cuda_launch(GfContext context, GfHandle function, GfSize grid, GfSize block, char *arguments,
                   const size_t *offsets, int count) {
    void *pointers[count + 1];
    for (int i = 0; i < count; i++) {
        pointers[i] = arguments + offsets[i];
    }
    pointers[count] = NULL;
    return IN_CONTEXT(context, cuLaunchKernel(function, grid.x, grid.y, 1, block.x, block.y, 1, 0,
                                              context.stream, pointers, NULL));
}

int gf_cuda_texture_create(GfContext context, GfTexture texture, uint64_t *object) {
    int format = texture.channel_bits == 8    ? CHANNEL_UINT8
                 : texture.channel_bits == 16 ? CHANNEL_UINT16
                                              : CHANNEL_UINT32;
    Resource resource = {.type = RESOURCE_PITCH_2D, .reserved = {0}};
    resource.pitch_2d.address = texture.address;
    resource.pitch_2d.channel_format = format;
    resource.pitch_2d.channels = texture.channels;
    resource.pitch_2d.width = texture.width;
    resource.pitch_2d.height = texture.height;
    resource.pitch_2d.stride = texture.stride;
    Sampler sampler = {
        .address_mode = {ADDRESS_CLAMP, ADDRESS_CLAMP, ADDRESS_CLAMP},
        .flags = texture.normalized ? 0 : TEXTURE_READ_AS_INTEGER,
    };
    return IN_CONTEXT(context, cuTexObjectCreate(object, &resource, &sampler, NULL));
}

int gf_cuda_texture_destroy(GfContext context, uint64_t object) {
    return IN_CONTEXT(context, cuTexObjectDestroy(object));
}
