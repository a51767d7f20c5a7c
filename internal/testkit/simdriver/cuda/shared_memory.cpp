#include "cuda/shared_memory.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>

#include "cuda/threads.h"

namespace sim {
namespace {

constexpr size_t MAX_SHARED_SIZE = 48 << 10;

// The number of a thread in its block, or one of the values below.
using User = int16_t;
constexpr User NOBODY = -1, UNWRITTEN = -2;

size_t size_in_use;
alignas(16) uint8_t bytes[MAX_SHARED_SIZE];
// Who has used each byte since the last barrier. Two readers are enough: one of them is not the next writer.
User writers[MAX_SHARED_SIZE], first_readers[MAX_SHARED_SIZE], other_readers[MAX_SHARED_SIZE];

bool is_another(User user, User self) {
    return user >= 0 && user != self;
}

[[noreturn]] void fault_on_race(const char *own_use, uint64_t address, User other, const char *other_use,
                                int line) {
    Dim3 size = running.block_size;
    char what[192];
    snprintf(what, sizeof what,
             "%s byte %" PRIu64 " of shared memory, which thread (%d,%d,%d) %s with no barrier between",
             own_use, address, other % size.x, other / size.x % size.y, other / size.x / size.y, other_use);
    fault(LAUNCH_FAILED, what, line);
}

// Faults if the access to one byte is wrong.
__attribute__((cold)) void diagnose(Access access, uint64_t address, User self, int line) {
    bool stores = access == Access::STORE;
    if (is_another(writers[address], self))
        fault_on_race(stores ? "writes" : "reads", address, writers[address], "wrote", line);
    for (User reader : {first_readers[address], other_readers[address]}) {
        if (stores && is_another(reader, self))
            fault_on_race("writes", address, reader, "read", line);
    }
    if (!stores && writers[address] == UNWRITTEN) {
        char what[128];
        snprintf(what, sizeof what,
                 "reads byte %" PRIu64 " of shared memory, which no thread has written yet", address);
        fault(LAUNCH_FAILED, what, line);
    }
}

} // namespace

void reset_shared_memory(size_t size) {
    size_in_use = size;
    std::fill_n(writers, size, UNWRITTEN);
    order_shared_accesses();
}

void order_shared_accesses() {
    for (size_t i = 0; i < size_in_use; i++) {
        writers[i] = std::min(writers[i], NOBODY);
        first_readers[i] = other_readers[i] = NOBODY;
    }
}

template <int SIZE, Access ACCESS> void *shared_bytes(uint64_t address, int line) {
    if (address % SIZE != 0 || address >= size_in_use || address + SIZE > size_in_use)
        fault_on_access(address, SIZE, "its block's shared memory", line);
    // All the bytes are handled at once, for speed. A comparison gives -1 for each where it holds.
    typedef User Users __attribute__((ext_vector_type(SIZE), aligned(alignof(User))));
    auto at_address = [&](User *users) -> Users & { return *reinterpret_cast<Users *>(users + address); };
    Users &writer = at_address(writers), &first = at_address(first_readers),
          &other = at_address(other_readers);
    Users self = User(thread_number());
    Users read_by_another = (first != NOBODY) & (first != self);
    Users suspect =
        ACCESS == Access::LOAD ? writer != NOBODY : (writer >= 0) | read_by_another | (other != NOBODY);
    if (__builtin_reduce_or(suspect)) {
        for (int i = 0; i < SIZE; i++)
            diagnose(ACCESS, address + i, self[0], line);
    }
    if constexpr (ACCESS == Access::STORE) {
        writer = self;
    } else {
        other = read_by_another ? self : other;
        first = read_by_another ? first : self;
    }
    return bytes + address;
}

#define INSTANTIATE(SIZE)                                                                                    \
    template void *shared_bytes<SIZE, Access::LOAD>(uint64_t, int);                                          \
    template void *shared_bytes<SIZE, Access::STORE>(uint64_t, int)
INSTANTIATE(1);
INSTANTIATE(2);
INSTANTIATE(4);
INSTANTIATE(8);
INSTANTIATE(16);

} // namespace sim
