#pragma once

#include <stddef.h>
#include <stdint.h>

// Reads the whole cache lines of some memory, and returns a value that depends on them all.
uint64_t gf_read_memory(uintptr_t address, size_t size);
