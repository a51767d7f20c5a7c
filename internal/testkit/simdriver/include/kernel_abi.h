// What the simulated driver and the libraries of kernels know of each other.
#pragma once

#include <initializer_list>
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

constexpr int WARP_SIZE = 32;

// The one GPU thread that is running.
struct Running {
    const Context *context;
    Dim3 thread, block, block_size, grid_size;
    // A flag for each basic block of the kernel.
    bool *reached;
};
extern Running running;

// The running thread's place in its block. Each 32 in turn are a warp.
inline int thread_number() {
    return (running.thread.z * running.block_size.y + running.thread.y) * running.block_size.x +
           running.thread.x;
}

// The line of the PTX in a kernel that was compiled from its source.
constexpr int NO_LINE = 0;

// These abandon the launch.
[[noreturn]] void fault_in_kernel(const char *what);
[[noreturn]] void fault_on_access(uint64_t address, uint64_t size, const char *bounds, int line);

inline __attribute__((always_inline)) void *global_bytes(uint64_t address, uint64_t size, int line) {
    if (address % size != 0 || !accessible(running.context, address, size))
        fault_on_access(address, size, "its context's allocations", line);
    return backing(address);
}

enum class Access { LOAD, STORE };

// Checks the access against those of the block's other threads. SIZE is a power of two up to 16.
template <int SIZE, Access ACCESS> void *shared_bytes(uint64_t address, int line);

struct Texel {
    uint32_t channels[4];
    uint64_t address;
};

Texel read_texture(uint64_t texture, int x, int y);
void wait_at_barrier();
uint32_t exchange_in_warp(uint32_t value, int lane);

void profile_basic_block(int basic_block);
void profile_access(Access access, uint64_t address, int line);

// A parameter's place among the bytes that a kernel is given.
struct Parameter {
    size_t offset, size;
};

struct Kernel {
    const char *name;
    std::initializer_list<Parameter> parameters;
    // Whether its threads wait for each other, at a barrier or a shuffle.
    bool cooperative;
    // These two are empty for a kernel that was compiled from its source.
    size_t shared_size;
    std::initializer_list<uint32_t> basic_block_sizes;
    void (*run_thread)(const uint8_t *parameters);
};

// A library exports one of these, named simulated_library. It stands for the PTX that has the digest.
struct Library {
    uint64_t digest;
    std::initializer_list<Kernel> kernels;
};

} // namespace sim
