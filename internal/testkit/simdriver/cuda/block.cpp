#include "cuda/block.h"

#include <algorithm>
#include <csetjmp>
#include <ucontext.h>

#include "cuda/context.h"
#include "cuda/shared_memory.h"
#include "cuda/threads.h"

namespace sim {
namespace {

// Not a multiple of the page size, or the tops of all stacks would compete for the same cache sets.
constexpr size_t STACK_SIZE = 64 * 1024 + 448;

enum class State { READY, AT_SHUFFLE, AT_BARRIER, DONE };

struct Fiber {
    Dim3 index;
    State state;
    uint32_t offered, received;
    int source_lane;
    bool started;
    // setcontext makes a system call, so it only starts a fiber; _longjmp resumes it.
    jmp_buf resume;
};

Fiber fibers[MAX_BLOCK_THREADS];
alignas(64) char stacks[MAX_BLOCK_THREADS][STACK_SIZE];
int thread_count;
Fiber *active;
void (*body)();
jmp_buf block_finished;

bool complete_shuffle(Fiber *warp, Fiber *warp_end) {
    auto waiting =
        std::count_if(warp, warp_end, [](const Fiber &lane) { return lane.state == State::AT_SHUFFLE; });
    if (waiting == 0)
        return false;
    if (waiting != WARP_SIZE)
        fault(LAUNCH_FAILED, "is in a warp where only some lanes shuffle");
    for (Fiber *lane = warp; lane != warp_end; lane++) {
        lane->received = warp[lane->source_lane].offered;
        lane->state = State::READY;
    }
    return true;
}

bool release_barrier() {
    bool released = false;
    for (int i = 0; i < thread_count; i++) {
        if (fibers[i].state == State::AT_BARRIER) {
            fibers[i].state = State::READY;
            released = true;
        }
    }
    return released;
}

// A warp runs on until all its lanes are done or at a barrier, so a missing barrier shows.
Fiber *next_fiber() {
    int next = active - fibers;
    do {
        int warp = next / WARP_SIZE * WARP_SIZE;
        next++;
        bool warp_ended = next % WARP_SIZE == 0 || next == thread_count;
        if (warp_ended && complete_shuffle(fibers + warp, fibers + next))
            next = warp;
        if (next == thread_count) {
            if (!release_barrier())
                return nullptr;
            order_shared_accesses();
            next = 0;
        }
    } while (fibers[next].state != State::READY);
    return &fibers[next];
}

void fiber_main();

[[noreturn]] void start(Fiber &fiber) {
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack.ss_sp = stacks[&fiber - fibers];
    context.uc_stack.ss_size = STACK_SIZE;
    makecontext(&context, fiber_main, 0);
    fiber.started = true;
    setcontext(&context);
    __builtin_unreachable();
}

[[noreturn]] void jump_to(Fiber *fiber) {
    active = fiber;
    if (!fiber)
        _longjmp(block_finished, 1);
    running.thread = fiber->index;
    if (fiber->started)
        _longjmp(fiber->resume, 1);
    start(*fiber);
}

void suspend(State state) {
    active->state = state;
    if (!_setjmp(active->resume))
        jump_to(next_fiber());
}

// A fiber serves the same thread of block after block.
void fiber_main() {
    for (;;) {
        body();
        suspend(State::DONE);
    }
}

void require_fiber() {
    if (!active)
        fault(LAUNCH_FAILED, "waits for other threads, which its PTX never does; regenerate it");
}

} // namespace

void run_cooperative_block(void (*thread_body)()) {
    body = thread_body;
    Dim3 size = running.block_size;
    thread_count = 0;
    for (int z = 0; z < size.z; z++) {
        for (int y = 0; y < size.y; y++) {
            for (int x = 0; x < size.x; x++) {
                Fiber &fiber = fibers[thread_count++];
                fiber.index = {x, y, z};
                fiber.state = State::READY;
            }
        }
    }
    if (!_setjmp(block_finished))
        jump_to(fibers);
}

void discard_fibers() {
    active = nullptr;
    for (Fiber &fiber : fibers)
        fiber.started = false;
}

void wait_at_barrier() {
    require_fiber();
    suspend(State::AT_BARRIER);
}

uint32_t exchange_in_warp(uint32_t value, int lane) {
    require_fiber();
    active->offered = value;
    active->source_lane = lane & (WARP_SIZE - 1);
    suspend(State::AT_SHUFFLE);
    return active->received;
}

} // namespace sim
