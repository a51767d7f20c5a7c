// The shared memory of the running block. Two threads race if both use a byte with no barrier between, and
// at least one writes it. That holds in any order, so one order of threads finds every race on their paths.
#pragma once

#include <cstddef>

namespace sim {

// Starts a block, whose bytes are all unwritten.
void reset_shared_memory(size_t size);

// A barrier puts all accesses so far before all later ones.
void order_shared_accesses();

} // namespace sim
