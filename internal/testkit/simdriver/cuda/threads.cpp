#include "cuda/threads.h"

#include <cinttypes>
#include <csetjmp>
#include <cstdio>

#include "cuda/block.h"
#include "cuda/profile.h"
#include "cuda/shared_memory.h"

namespace sim {

Running running;

namespace {

const Launch *current;
jmp_buf abandon_launch;
Status fault_status;

void run_thread() {
    current->kernel->run_thread(current->parameters.data());
}

// Backwards, to upset kernels that count on an order.
template <class Visit> void for_each_index(Dim3 size, Dim3 &index, Visit visit) {
    for (int z = size.z - 1; z >= 0; z--) {
        for (int y = size.y - 1; y >= 0; y--) {
            for (int x = size.x - 1; x >= 0; x--) {
                index = {x, y, z};
                visit();
            }
        }
    }
}

void run_block() {
    reset_shared_memory(current->kernel->shared_size);
    if (current->kernel->cooperative)
        run_cooperative_block(run_thread);
    else
        for_each_index(running.block_size, running.thread, run_thread);
    profile_end_of_block();
}

} // namespace

Status run_kernel(const Context &context, const Launch &launch) {
    current = &launch;
    running = {&context, {}, {}, launch.block, launch.grid, launch.reached};
    start_profile(*launch.kernel);
    if (_setjmp(abandon_launch)) {
        discard_fibers();
        return fault_status;
    }
    for_each_index(launch.grid, running.block, run_block);
    write_profile();
    return SUCCESS;
}

void fault(Status status, const char *what, int line) {
    char where[48] = "", message[320];
    if (line != NO_LINE)
        snprintf(where, sizeof where, ", at line %d of the PTX", line);
    snprintf(message, sizeof message, "thread (%d,%d,%d) of block (%d,%d,%d) %s%s", running.thread.x,
             running.thread.y, running.thread.z, running.block.x, running.block.y, running.block.z, what,
             where);
    complain(current->kernel->name, message);
    fault_status = status;
    _longjmp(abandon_launch, 1);
}

void fault_in_kernel(const char *what) {
    fault(LAUNCH_FAILED, what);
}

void fault_on_access(uint64_t address, uint64_t size, const char *bounds, int line) {
    bool misaligned = address % size != 0;
    char what[128];
    snprintf(what, sizeof what, "accesses %" PRIu64 " bytes at %#" PRIx64 ", %s %s", size, address,
             misaligned ? "misaligned in" : "outside", bounds);
    fault(misaligned ? MISALIGNED_ADDRESS : ILLEGAL_ADDRESS, what, line);
}

} // namespace sim
