#pragma once

#include "cuda/context.h"
#include "kernel_abi.h"

namespace sim {

constexpr uint64_t round_up(uint64_t value, uint64_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

uint64_t allocate_on_device(const Context &context, uint64_t size);
void free_on_device(uint64_t address);
// Frees what a context still holds, but leaves it in the counters as a leak.
void reclaim_memory(const Context &context);

// The bytes behind a device range, which must lie within one allocation of the context.
uint8_t *device_bytes(const Context &context, uint64_t address, uint64_t size);

// Tells apart the allocations that have held an address. It is 0 for an address that none holds.
uint64_t allocation_serial(uint64_t address);

bool is_pinned(const void *host);

// Never zero, and different each time, so that two unwritten buffers do not compare equal.
void fill_with_garbage(uint8_t *bytes, size_t size);

} // namespace sim
