#include <vector>

#include "launching.h"
#include "shared_step.h"

static uint64_t last_read;

// Two blocks of 32x2 threads follow the steps. The second block runs first.
static int follow(std::vector<SharedStep> steps) {
    size_t size = steps.size() * sizeof(SharedStep);
    uint64_t script = allocate(size);
    CALL("cuMemcpyHtoD_v2", script, steps.data(), size);
    last_read = allocate(4);
    return run("use_shared", {2, 32, 2}, script, int(steps.size()), last_read);
}

RULE(a_barrier_orders_shared_accesses) {
    EXPECT(follow({{WRITE_WORD, 40},
                   {BARRIER},
                   {READ_WORD, 2},
                   {BARRIER},
                   {WRITE_WORD, 9},
                   {BARRIER},
                   {WRITE_WORD, 6},
                   {BARRIER},
                   {BARRIER},
                   {READ_WORD, 63}}) == SUCCESS);
    EXPECT(download<uint32_t>(last_read) == 7);
}

RULE(a_thread_does_not_race_with_itself) {
    EXPECT(follow({{WRITE_WORD, 7}, {READ_WORD, 7}, {WRITE_BYTE, 7, 1}, {READ_WORD, 7}}) == SUCCESS);
    EXPECT(download<uint32_t>(last_read) == 0x0808);
}

RULE(many_threads_may_read_one_shared_word) {
    EXPECT(follow({{WRITE_WORD, 1}, {BARRIER}, {READ_WORD, 0}, {READ_WORD, 1}, {READ_WORD, 33}}) == SUCCESS);
}

RULE(threads_may_write_neighbouring_shared_bytes) {
    EXPECT(follow({{WRITE_BYTE, 0, 0},
                   {WRITE_BYTE, 1, 1},
                   {WRITE_BYTE, 2, 2},
                   {WRITE_BYTE, 3, 3},
                   {BARRIER},
                   {READ_WORD, 4}}) == SUCCESS);
    EXPECT(download<uint32_t>(last_read) == 0x04030201);
}

RULE(blocks_do_not_race_with_each_other) {
    EXPECT(follow({{WRITE_WORD, 1, 0, 1}, {READ_WORD, 1, 0, 1}, {WRITE_WORD, 2, 0, 0}}) == SUCCESS);
}

RULE(two_threads_cannot_write_one_shared_byte) {
    EXPECT(follow({{WRITE_WORD, 3, 4}, {WRITE_BYTE, 37, 6}}) == LAUNCH_FAILED);
}

RULE(a_shared_read_cannot_follow_a_write) {
    EXPECT(follow({{WRITE_WORD, 0}, {READ_WORD, 1}}) == LAUNCH_FAILED);
}

RULE(a_shared_write_cannot_follow_a_read) {
    EXPECT(follow({{WRITE_WORD, 0}, {BARRIER}, {READ_WORD, 0}, {WRITE_WORD, 1}}) == LAUNCH_FAILED);
}

RULE(a_shared_write_races_with_an_earlier_reader_too) {
    EXPECT(follow({{WRITE_WORD, 0}, {BARRIER}, {READ_WORD, 0}, {READ_WORD, 1}, {WRITE_WORD, 1}}) ==
           LAUNCH_FAILED);
}

RULE(a_shared_write_races_with_any_other_reader) {
    EXPECT(run("shuffle_after_reading", {1, 32}) == LAUNCH_FAILED);
}

RULE(a_shuffle_is_not_a_barrier) {
    EXPECT(run("shuffle_after_writing", {1, 32}, allocate(4)) == LAUNCH_FAILED);
}

RULE(every_byte_of_a_shared_read_must_be_written) {
    EXPECT(follow({{WRITE_BYTE, 0, 0}, {WRITE_BYTE, 0, 1}, {WRITE_BYTE, 0, 2}, {BARRIER}, {READ_WORD, 0}}) ==
           LAUNCH_FAILED);
}

RULE(a_block_does_not_inherit_shared_memory) {
    EXPECT(follow({{WRITE_WORD, 0, 0, 1}, {BARRIER}, {READ_WORD, 0, 0, 0}}) == LAUNCH_FAILED);
}

RULE(shared_memory_ends_where_it_is_declared_to) {
    EXPECT(follow({{WRITE_BYTE, 0, 15}}) == SUCCESS);
    EXPECT(follow({{WRITE_BYTE, 0, 16}}) == ILLEGAL_ADDRESS);
}

RULE(a_shared_word_must_be_aligned) {
    EXPECT(follow({{WRITE_WORD, 0, 2}}) == MISALIGNED_ADDRESS);
}
