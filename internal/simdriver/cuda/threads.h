// Runs the threads of a launch, one at a time, on the calling host thread.
#pragma once

#include <cstddef>

#include "core/call.h"
#include "cuda/ptx.h"
#include "kernel_abi.h"

namespace sim {

// The bytes of one kernel parameter, aligned for any type.
using Parameter = std::vector<std::max_align_t>;

struct Launch {
    Entry entry;
    const HostKernel *kernel;
    Dim3 grid, block;
    std::vector<Parameter> parameters;
};

inline int64_t volume(Dim3 size) {
    return int64_t{size.x} * size.y * size.z;
}

Status run_kernel(const Context &context, Launch &launch);

// Abandons the running launch, saying which thread did what.
[[noreturn]] void fault(Status status, const char *what);

} // namespace sim
