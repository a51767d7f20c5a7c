// Kernels that the rules launch, most of them to go wrong in one particular way.
#include "../../../kernel/lanes/cuda.h"
#include "shared_step.h"

KERNEL load_vector(DeviceAddress from, DeviceAddress to) {
    store(to, load<Words4>(from));
}

// Adds the indices of all threads of a block of 64, through shuffles and shared memory.
KERNEL sum_indices(DeviceAddress total) {
    SHARED uint32_t warp_sums[2];
    int thread = thread_index().y * block_size().x + thread_index().x;
    uint32_t sum = thread;
    for (int distance = 1; distance < WARP_SIZE; distance *= 2)
        sum += shuffle(sum, (thread % WARP_SIZE) ^ distance);
    if (thread % WARP_SIZE == 0)
        warp_sums[thread / WARP_SIZE] = sum;
    barrier();
    if (thread == 0)
        atomic_add(total, warp_sums[0] + warp_sums[1]);
}

KERNEL shuffle_in_some_lanes(DeviceAddress to) {
    if (thread_index().x < 16)
        store(to, shuffle(1, 0));
}

KERNEL copy_texel(TextureObject texture, int x, int y, DeviceAddress to) {
    store(to, fetch_texel(texture, x, y));
}

KERNEL store_through_pointer(uint32_t *words, int index, uint32_t value) {
    words[index] = value;
}

KERNEL divide(DeviceAddress to, int dividend, int divisor) {
    store<uint32_t>(to, dividend / divisor);
}

struct Table {
    uint32_t words[4];
};

KERNEL look_up(DeviceAddress to, int index, Table table) {
    store(to, table.words[index]);
}

// Each thread takes the steps that name it, and every barrier. A write stores the thread's number plus 1.
KERNEL use_shared(DeviceAddress steps, int count, DeviceAddress last_read) {
    SHARED uint32_t words[4];
    int thread = thread_index().y * block_size().x + thread_index().x;
#pragma nounroll
    for (int i = 0; i < count; i++) {
        auto step = __builtin_bit_cast(SharedStep, load<Words4>(steps + i * sizeof(SharedStep)));
        auto *byte = reinterpret_cast<volatile uint8_t *>(words) + step.address;
        auto *word = reinterpret_cast<volatile uint32_t *>(byte);
        if (step.action == BARRIER)
            barrier();
        else if (step.thread != thread || step.block != block_index().x)
            continue;
        else if (step.action == READ_WORD)
            store<uint32_t>(last_read, *word);
        else if (step.action == WRITE_WORD)
            *word = thread + 1;
        else
            *byte = thread + 1;
    }
}

// Each lane reads its neighbour's word.
KERNEL shuffle_after_writing(DeviceAddress to) {
    SHARED uint32_t words[WARP_SIZE];
    volatile uint32_t *shared = words;
    int lane = thread_index().x;
    shared[lane] = lane;
    store<uint32_t>(to, shared[shuffle(lane, lane ^ 1)]);
}

// The first lane overwrites a word that it and the second have read.
KERNEL shuffle_after_reading() {
    SHARED uint32_t word;
    volatile uint32_t *shared = &word;
    int lane = thread_index().x;
    if (lane == 0)
        *shared = 1;
    barrier();
    uint32_t seen = shuffle(lane < 2 ? *shared : 0, 1);
    if (lane == 0)
        *shared = seen;
}
