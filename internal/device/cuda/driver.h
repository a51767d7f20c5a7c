// The CUDA driver, loaded at run time. Go cannot call through a pointer, so each function of abi.h has a
// wrapper, named with gf_ before it, that returns its CUresult.
#pragma once

#include "abi.h"

// Returns NULL, or the dynamic loader's message.
const char *gf_cuda_load(void);

#define DECLARE_PLAIN(name, parameters, ...) int gf_##name parameters;
PLAIN_FUNCTIONS(DECLARE_PLAIN)

// A context belongs to a thread while it is current, and goroutines move between threads. So these wrappers
// take a context first, push it, call the driver and pop it.
#define WITH_CONTEXT(...) (GfHandle context, __VA_ARGS__)
#define DECLARE_IN_CONTEXT(name, parameters, ...) int gf_##name WITH_CONTEXT parameters;
CONTEXT_FUNCTIONS(DECLARE_IN_CONTEXT)

// Leaves the new context current on no thread.
int gf_cuda_create(GfHandle *context, int card);

// The driver has read memory that is not pinned by the time that this returns.
int gf_cuda_write(GfHandle context, GfHandle stream, uint64_t to, const void *from, size_t size);
int gf_cuda_read(GfHandle context, GfHandle stream, void *to, uint64_t from, size_t size);

// The arguments lie in one block of memory, at the given offsets.
int gf_cuda_launch(GfHandle context, GfHandle stream, GfHandle kernel, int grid_x, int grid_y, int block_x,
                   int block_y, char *arguments, const size_t *offsets, int count);
