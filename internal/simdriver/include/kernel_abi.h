// What the simulated driver and the libraries of host-compiled kernels know of each other.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace sim {

// Device addresses lie in a range that faults on the host; their bytes are ARENA_SIZE further on.
constexpr uint64_t ARENA_SIZE = uint64_t{1} << 38;
// No two allocations share a granule, so one look-up finds the bounds that apply to an address.
constexpr uint64_t GRANULE_SIZE = uint64_t{1} << 18;

struct Context;

struct Extent {
    uint64_t begin, end;
    const Context *owner;
};

struct Arena {
    uint64_t base;
    Extent *granules;
};
extern Arena arena;

inline bool accessible(const Context *context, uint64_t address, uint64_t size) {
    uint64_t offset = address - arena.base;
    if (offset >= ARENA_SIZE)
        return false;
    const Extent &extent = arena.granules[offset / GRANULE_SIZE];
    return extent.owner == context && address >= extent.begin && address + size <= extent.end;
}

inline uint8_t *backing(uint64_t address) {
    return reinterpret_cast<uint8_t *>(address + ARENA_SIZE);
}

struct Dim3 {
    int x, y, z;
};

// The one GPU thread that is running.
struct Running {
    const Context *context;
    Dim3 thread, block, block_size, grid_size;
};
extern Running running;

struct Texel {
    uint32_t channels[4];
};

[[noreturn]] void fault_on_access(uint64_t address, uint64_t size);
void wait_at_barrier();
uint32_t exchange_in_warp(uint32_t value, int lane);
Texel read_texture(uint64_t texture, int x, int y);

// A library exports one of these, named simulated_ENTRY, for each entry of its PTX.
struct HostKernel {
    size_t parameter_count;
    const size_t *parameter_sizes;
    void (*run_thread)(void *const *parameters);
};

} // namespace sim
