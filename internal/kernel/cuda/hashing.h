// What the hash shares with the conversion that also hashes.
#pragma once

#include "runs.h"

template <int MODE> DEVICE uint64_t hash_of(const HashArgs &args, uint32_t index, uint32_t word) {
    if (MODE == HASH_WORDS)
        return hash_word(index, word & args.mask);
    uint32_t low = permute_bytes(word, index, args.colour_shift ? 0x4321 : 0x4210);
    return mix(uint64_t{index >> 8} << 32 | low);
}

// Thread blocks must be one warp wide.
DEVICE uint64_t sum_over_warp(uint64_t sum) {
    UNROLL
    for (int distance = WARP_SIZE / 2; distance > 0; distance /= 2) {
        int other = thread_index().x ^ distance;
        sum += uint64_t{shuffle(sum >> 32, other)} << 32 | shuffle(sum, other);
    }
    return sum;
}
