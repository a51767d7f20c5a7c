#include "cuda/threads.h"

#include <cinttypes>
#include <csetjmp>
#include <cstdio>

#include "cuda/block.h"

namespace sim {

Running running;

namespace {

const Launch *current;
std::vector<void *> parameters;
jmp_buf abandon_launch;
Status fault_status;

void run_thread() {
    current->kernel->run_thread(parameters.data());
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
    if (current->entry.cooperative)
        run_cooperative_block(run_thread);
    else
        for_each_index(running.block_size, running.thread, run_thread);
}

} // namespace

Status run_kernel(const Context &context, Launch &launch) {
    current = &launch;
    parameters.clear();
    for (Parameter &parameter : launch.parameters)
        parameters.push_back(parameter.data());
    running = {&context, {}, {}, launch.block, launch.grid};
    if (_setjmp(abandon_launch)) {
        discard_fibers();
        return fault_status;
    }
    for_each_index(launch.grid, running.block, run_block);
    return SUCCESS;
}

void fault(Status status, const char *what) {
    char message[256];
    snprintf(message, sizeof message, "thread (%d,%d) of block (%d,%d) %s", running.thread.x,
             running.thread.y, running.block.x, running.block.y, what);
    complain(current->entry.name.c_str(), message);
    fault_status = status;
    _longjmp(abandon_launch, 1);
}

void fault_on_access(uint64_t address, uint64_t size) {
    bool misaligned = address % size != 0;
    char what[128];
    snprintf(what, sizeof what, "accesses %" PRIu64 " bytes at %#" PRIx64 ", %s", size, address,
             misaligned ? "which is misaligned" : "outside its context's allocations");
    fault(misaligned ? MISALIGNED_ADDRESS : ILLEGAL_ADDRESS, what);
}

} // namespace sim
