// Blocks whose threads wait for each other. Each thread is a fiber, which runs until it must wait.
#pragma once

namespace sim {

// Runs every thread of the block that sim::running describes.
void run_cooperative_block(void (*thread_body)());

// Forgets fibers that a fault left in the middle of a kernel.
void discard_fibers();

} // namespace sim
