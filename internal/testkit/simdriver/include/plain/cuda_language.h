// Lets a kernel in ordinary CUDA C++ compile for the host: what nvcc would have declared for it.
#pragma once

#include <math.h>
#include <string.h>

#include "kernel_abi.h"

#define __global__
#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
// Blocks run one after another, so one copy serves them all.
#define __shared__ static

namespace sim {

struct Unsigned3 {
    unsigned x, y, z;
};

inline Unsigned3 as_unsigned(Dim3 index) {
    return {unsigned(index.x), unsigned(index.y), unsigned(index.z)};
}

} // namespace sim

#define threadIdx sim::as_unsigned(sim::running.thread)
#define blockIdx sim::as_unsigned(sim::running.block)
#define blockDim sim::as_unsigned(sim::running.block_size)
#define gridDim sim::as_unsigned(sim::running.grid_size)

inline void __syncthreads() {
    sim::wait_at_barrier();
}
