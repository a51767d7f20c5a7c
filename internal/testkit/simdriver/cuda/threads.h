// Runs the threads of a launch, one at a time, on the calling host thread.
#pragma once

#include <vector>

#include "core/call.h"
#include "kernel_abi.h"

namespace sim {

// The allocator aligns these for any type.
using ParameterBytes = std::vector<uint8_t>;

struct Launch {
    const Kernel *kernel;
    bool *reached;
    Dim3 grid, block;
    ParameterBytes parameters;
};

inline int64_t volume(Dim3 size) {
    return int64_t{size.x} * size.y * size.z;
}

Status run_kernel(const Context &context, const Launch &launch);

// Abandons the running launch, saying which thread did what.
[[noreturn]] void fault(Status status, const char *what, int line = NO_LINE);

} // namespace sim
