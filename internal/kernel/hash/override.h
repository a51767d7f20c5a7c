// The exact hashes, with their steps overlapped, and with most of a colour's first multiplication done once
// for a run of pixels. Each takes an index and a count that are multiples of LANES.
#pragma once

#include "../shape/cpu/reduce.h"
#include "hash.h"

#ifdef OVERRIDES
typedef struct {
    U64 first, second;
} Terms;

INLINE Terms multiply_terms(Terms z, uint64_t factor) {
    if (LANES == 16) // Only AVX-512 multiplies 64-bit lanes.
        return (Terms){z.first * factor, z.second * factor};
    // Only 32 bits of the cross products count, so those of both vectors fit in one.
    Pair halves = even_and_odd_lanes((I32)z.first, (I32)z.second);
    U32 cross = (U32)halves.first * (uint32_t)(factor >> 32) + (U32)halves.second * (uint32_t)factor;
    Pair raised = zip(splat_i32(0), (I32)cross, 4);
    return (Terms){multiply_low_halves(z.first, (U64){0} + factor) + (U64)raised.first,
                   multiply_low_halves(z.second, (U64){0} + factor) + (U64)raised.second};
}

// A Mixer finishes the mix of values that have had its first multiplication, and sums them. Its steps
// depend on each other, so it gives each a different value to work on. It starts with zeros, which stay zero.
typedef struct {
    Terms to_multiply, to_add;
    U64 sum;
} Mixer;

INLINE void feed(Mixer *mixer, Terms z) {
    mixer->sum += XOR_SHIFT(mixer->to_add.first, 31) + XOR_SHIFT(mixer->to_add.second, 31);
    mixer->to_add = multiply_terms(mixer->to_multiply, MIX_SECOND);
    mixer->to_multiply = (Terms){XOR_SHIFT(z.first, 27), XOR_SHIFT(z.second, 27)};
}

INLINE uint64_t drain(Mixer *mixer) {
    EACH (i, 0, 2)
        feed(mixer, (Terms){0});
    return sum_of_lanes(mixer->sum, PAIR_LANES);
}

// For z = i << 24 | colour, z ^ z >> 30 is colour ^ (i << 24 ^ i >> 6). Within an aligned run of 64
// indices its high half is fixed, and, below this limit, what flips its low half rises evenly.
enum { COLOR_RUN = 64, COLOR_INDEX_LIMIT = 1 << 30 };

INLINE void feed_color_run(Mixer *mixer, const uint8_t *src, int count, uint32_t index, Packed select_color) {
    U64 factor = (U64){0} + MIX_FIRST;
    U32 flip = ((U32)lane_numbers() << 24) + (index << 24 | index >> 6);
    uint32_t high_half_product = (index >> 8) * (uint32_t)MIX_FIRST;
    for (int x = 0; x < count; x += LANES, flip += LANES << 24) {
        U32 z = (U32)shuffle_bytes(load_ahead(src + 4 * x), select_color) ^ flip;
        U64 cross = (U64)(z * (uint32_t)(MIX_FIRST >> 32) + high_half_product);
        feed(mixer, (Terms){multiply_low_halves((U64)z, factor) + (cross << 32),
                            multiply_low_halves((U64)z >> 32, factor) + (cross & ~0ul << 32)});
    }
}

INLINE uint64_t hash_color_runs(const uint8_t *src, int count, uint32_t index, int color_shift) {
    // This shuffle moves each pixel's colour to its low three bytes and clears the fourth.
    U32 select_color = (U32)(lane_numbers() & 3) * 0x040404 + (0x80020100 + color_shift / 8 * 0x010101);
    Mixer mixer = {0};
    for (int x = 0, run; x < count; x += run) {
        run = min_int(COLOR_RUN - (index + x) % COLOR_RUN, count - x);
        feed_color_run(&mixer, src + 4 * x, run, index + x, (Packed)select_color);
    }
    return drain(&mixer);
}

INLINE uint64_t hash_whole_vectors(const uint8_t *src, int count, uint32_t index, uint32_t mask) {
    Mixer mixer = {0};
    U32 indices = (U32)lane_numbers() + index;
    for (int x = 0; x < count; x += LANES, indices += LANES) {
        Pair z = zip(load_ahead(src + 4 * x) & (int32_t)mask, (I32)indices, 4);
        feed(&mixer,
             multiply_terms((Terms){XOR_SHIFT((U64)z.first, 30), XOR_SHIFT((U64)z.second, 30)}, MIX_FIRST));
    }
    return drain(&mixer);
}
#endif
