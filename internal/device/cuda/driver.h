// The CUDA driver, loaded at run time. Every function returns a CUresult.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef uintptr_t GfHandle;

// A context belongs to a thread while it is current, and goroutines move between threads, so each
// function that takes a GfContext pushes it, does its work and pops it.
typedef struct {
    GfHandle handle;
    GfHandle stream;
} GfContext;

typedef struct {
    uint64_t address;
    size_t stride;
    int on_device;
} GfRows;

typedef struct {
    unsigned x, y;
} GfSize;

// One channel layout and place of a texture's texels.
typedef struct {
    uint64_t address;
    size_t stride, width, height;
    unsigned channels, channel_bits;
    int normalized;
} GfTexture;

// Returns NULL, or the dynamic loader's message.
const char *gf_cuda_load(void);

int gf_cuda_init(void);
int gf_cuda_version(int *version);
const char *gf_cuda_error_name(int result);
const char *gf_cuda_error_text(int result);

int gf_cuda_card_count(int *count);
int gf_cuda_card_name(int index, char *name, int size);
int gf_cuda_card_attribute(int index, int attribute, int *value);
int gf_cuda_card_memory(int index, size_t *bytes);

int gf_cuda_create(int index, GfHandle *context);
int gf_cuda_destroy(GfHandle context);
int gf_cuda_card_of(GfContext context, int *card);
int gf_cuda_query(GfContext context);
int gf_cuda_wait(GfContext context);

int gf_cuda_stream_create(GfContext context, GfHandle *stream);
int gf_cuda_stream_destroy(GfContext context);
int gf_cuda_stream_follow(GfContext context, GfHandle event);

int gf_cuda_allocate(GfContext context, size_t size, uint64_t *address);
int gf_cuda_free(GfContext context, uint64_t address);
int gf_cuda_memory_left(GfContext context, size_t *bytes);
int gf_cuda_allocation_at(GfContext context, uint64_t address, uint64_t *start, size_t *size);
int gf_cuda_allocate_pinned(GfContext context, size_t size, void **memory);
int gf_cuda_free_pinned(GfContext context, void *memory);
int gf_cuda_copy(GfContext context, uint64_t to, uint64_t from, size_t size);
int gf_cuda_copy_rows(GfContext context, GfRows to, GfRows from, size_t row_bytes, size_t rows);
// The driver has read memory that is not pinned by the time that this returns.
int gf_cuda_write(GfContext context, uint64_t to, const void *from, size_t size);
int gf_cuda_read(GfContext context, void *to, uint64_t from, size_t size);

int gf_cuda_event_create(GfContext context, unsigned flags, GfHandle *event);
int gf_cuda_event_destroy(GfContext context, GfHandle event);
int gf_cuda_event_record(GfContext context, GfHandle event);
int gf_cuda_event_wait(GfContext context, GfHandle event);
int gf_cuda_event_elapsed(GfContext context, GfHandle start, GfHandle end, float *milliseconds);

int gf_cuda_module_load(GfContext context, const char *ptx, GfHandle *module);
int gf_cuda_module_unload(GfContext context, GfHandle module);
int gf_cuda_module_function(GfContext context, GfHandle module, const char *entry, GfHandle *function);

// The arguments lie in one block of memory, at the given offsets.
int gf_cuda_launch(GfContext context, GfHandle function, GfSize grid, GfSize block, char *arguments,
                   const size_t *offsets, int count);

int gf_cuda_texture_create(GfContext context, GfTexture texture, uint64_t *object);
int gf_cuda_texture_destroy(GfContext context, uint64_t object);
