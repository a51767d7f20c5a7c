// Pairs the PTX that a program loads with the library that was made from exactly that text.
#pragma once

#include "kernel_abi.h"

namespace sim {

// 64-bit FNV-1a, as ptx/digest.go has it.
uint64_t digest_of(const char *ptx);

// Looks in the libraries that SIMDRIVER_KERNELS lists, then in kernels/ beside the driver.
const Library &find_library(uint64_t digest);

} // namespace sim
