// Kernels that the rules launch, most of them to go wrong in one particular way.
#include "../../kernel/cuda/device.h"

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
