// Counts the work of a launch by warp, for kernels that were translated with PROFILE_KERNELS.
#pragma once

#include "kernel_abi.h"

namespace sim {

void start_profile(const Kernel &kernel);
void profile_end_of_block();

// Adds a line of JSON to the file that SIMDRIVER_PROFILE names, if the kernel counted anything.
void write_profile();

} // namespace sim
