// The few things a kernel needs from the GPU. Kernels use nothing else, so they build with no CUDA
// SDK, and build for the sanitizers against the host versions of these functions in simt.h.
#pragma once

#include <stdint.h>

// Device memory is reached only through load, store and atomic_add, which lets the host versions check
// the bounds and alignment of every access.
typedef uint64_t DeviceAddress;
typedef uint64_t TextureObject;

typedef uint32_t Words2 __attribute__((ext_vector_type(2)));
typedef uint32_t Words4 __attribute__((ext_vector_type(4)));

struct Index2 {
    int x, y;
};

enum { WARP_SIZE = 32 };

#ifdef __CUDA_ARCH__

#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE static inline __attribute__((device, always_inline))
#define METHOD inline __attribute__((device, always_inline))
#define SHARED __attribute__((shared))
#define GLOBAL_MEMORY __attribute__((address_space(1)))

DEVICE Index2 thread_index() {
    return {__nvvm_read_ptx_sreg_tid_x(), __nvvm_read_ptx_sreg_tid_y()};
}

DEVICE Index2 block_index() {
    return {__nvvm_read_ptx_sreg_ctaid_x(), __nvvm_read_ptx_sreg_ctaid_y()};
}

DEVICE Index2 block_size() {
    return {__nvvm_read_ptx_sreg_ntid_x(), __nvvm_read_ptx_sreg_ntid_y()};
}

DEVICE Index2 grid_size() {
    return {__nvvm_read_ptx_sreg_nctaid_x(), __nvvm_read_ptx_sreg_nctaid_y()};
}

// T is an unsigned integer, Words2 or Words4, and the address is a multiple of its size.
template <class T> DEVICE T load(DeviceAddress address) {
    return *(const GLOBAL_MEMORY T *)address;
}

template <class T> DEVICE void store(DeviceAddress address, T value) {
    *(GLOBAL_MEMORY T *)address = value;
}

DEVICE void atomic_add(DeviceAddress address, uint64_t value) {
    asm volatile("red.global.add.u64 [%0], %1;" : : "l"(address), "l"(value) : "memory");
}

// The channels of one texel as integers, from a point-sampled texture with unnormalised coordinates.
DEVICE Words4 fetch_texel(TextureObject texture, int x, int y) {
    uint32_t r, g, b, a;
    asm("tex.2d.v4.u32.s32 {%0, %1, %2, %3}, [%4, {%5, %6}];"
        : "=r"(r), "=r"(g), "=r"(b), "=r"(a)
        : "l"(texture), "r"(x), "r"(y));
    return Words4{r, g, b, a};
}

DEVICE void barrier() {
    __syncthreads();
}

// It is false on OpenCL, where a shuffle is made of barriers. Each driver's compiler sees a constant.
DEVICE bool has_warps() {
    uint32_t size;
    asm("mov.u32 %0, WARP_SZ;" : "=r"(size));
    return size != 0;
}

// The value that the given lane passed. All 32 lanes of a warp must call this together, and without
// has_warps, all threads of the block.
DEVICE uint32_t shuffle(uint32_t value, int lane) {
    return __nvvm_shfl_sync_idx_i32(~0u, value, lane, WARP_SIZE - 1);
}

// Each nibble of the selector picks one of the eight bytes of high:low.
DEVICE uint32_t permute_bytes(uint32_t low, uint32_t high, uint32_t selector) {
    return __nvvm_prmt(low, high, selector);
}

// Correctly rounded for x from 2^-100 up. It leaves out the branch that sqrt.rn takes for smaller and
// special values, so that many roots can overlap.
DEVICE float square_root(float x) {
    float reciprocal = __nvvm_rsqrt_approx_ftz_f(x);
    float root = x * reciprocal;
    return __builtin_fmaf(__builtin_fmaf(-root, root, x), 0.5f * reciprocal, root);
}

// Rounds toward zero, and saturates at both ends.
DEVICE uint32_t to_unsigned(float x) {
    return __nvvm_f2ui_rz(x);
}

#else
#include "simt.h"
#endif
