// Host versions of the functions in the kernels' lanes/cuda.h, which includes this file. They let the
// sanitizers see the kernels' source.
#pragma once

#include "kernel_abi.h"

#define KERNEL static void
#define DEVICE static inline __attribute__((always_inline))
#define METHOD inline __attribute__((always_inline))
// Blocks run one after another, so one copy serves them all.
#define SHARED static

DEVICE Index2 thread_index() {
    return {sim::running.thread.x, sim::running.thread.y};
}

DEVICE Index2 block_index() {
    return {sim::running.block.x, sim::running.block.y};
}

DEVICE Index2 block_size() {
    return {sim::running.block_size.x, sim::running.block_size.y};
}

DEVICE Index2 grid_size() {
    return {sim::running.grid_size.x, sim::running.grid_size.y};
}

template <class T> DEVICE T load(DeviceAddress address) {
    T value;
    __builtin_memcpy(&value, sim::global_bytes(address, sizeof(T), sim::NO_LINE), sizeof(T));
    return value;
}

template <class T> DEVICE void store(DeviceAddress address, T value) {
    __builtin_memcpy(sim::global_bytes(address, sizeof(T), sim::NO_LINE), &value, sizeof(T));
}

DEVICE void atomic_add(DeviceAddress address, uint64_t value) {
    store<uint64_t>(address, load<uint64_t>(address) + value);
}

DEVICE Words4 fetch_texel(TextureObject texture, int x, int y) {
    sim::Texel texel = sim::read_texture(texture, x, y);
    return Words4{texel.channels[0], texel.channels[1], texel.channels[2], texel.channels[3]};
}

DEVICE void barrier() {
    sim::wait_at_barrier();
}

DEVICE bool has_warps() {
    return true;
}

DEVICE uint32_t shuffle(uint32_t value, int lane) {
    return sim::exchange_in_warp(value, lane);
}

DEVICE uint32_t permute_bytes(uint32_t low, uint32_t high, uint32_t selector) {
    uint64_t bytes = uint64_t{high} << 32 | low;
    uint32_t result = 0;
    for (int i = 0; i < 4; i++) {
        uint32_t nibble = selector >> (4 * i) & 15;
        uint32_t byte = bytes >> (8 * (nibble & 7)) & 255;
        bool spread_sign = nibble & 8;
        result |= (spread_sign ? (byte >> 7) * 255 : byte) << (8 * i);
    }
    return result;
}

DEVICE float square_root(float x) {
    return __builtin_sqrtf(x);
}

DEVICE uint32_t to_unsigned(float x) {
    return x <= 0 ? 0 : x >= 0x1p32f ? UINT32_MAX : uint32_t(x);
}
