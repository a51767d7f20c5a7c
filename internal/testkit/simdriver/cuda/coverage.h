// Which basic blocks of each kernel have run.
#pragma once

#include "kernel_abi.h"

namespace sim {

// The flags that the kernel's threads set. If SIMDRIVER_COVERAGE names a folder, they are the bytes of its
// file DIGEST-ENTRY, which every process shares.
bool *coverage_flags(const Library &library, const Kernel &kernel);

} // namespace sim
