// Two signed 16-bit values in each lane, which a SIMD tier multiplies and adds in one instruction.
#pragma once

#include "lanes.h"

#if LANES == 1

typedef struct {
    I32 first, second;
} Couple;

// Each value saturates.
INLINE void couple_four(Couple couples[2], const I32 values[4]) {
    EACH (i, 0, 2) {
        couples[i].first = clamp_i32(values[2 * i], -32768, 32767);
        couples[i].second = clamp_i32(values[2 * i + 1], -32768, 32767);
    }
}

// The weights are the halves of a word, with the first in the low one. The sum wraps around.
INLINE U32 weigh_couple(Couple couple, uint32_t weights) {
    return (U32)(couple.first * (int16_t)weights) + (U32)(couple.second * ((int32_t)weights >> 16));
}

INLINE Couple couple_of(I32 words) {
    Couple couple = {(int16_t)words, words >> 16};
    return couple;
}

INLINE Couple without_negatives(Couple couple) {
    Couple kept = {max_i32(couple.first, 0), max_i32(couple.second, 0)};
    return kept;
}

#else

typedef Packed Couple;

INLINE void couple_four(Couple couples[2], const I32 values[4]) {
    Pair both = zip(pack_signed_words(values[0], values[2]), pack_signed_words(values[1], values[3]), 2);
    couples[0] = both.first;
    couples[1] = both.second;
}

INLINE U32 weigh_couple(Couple couple, uint32_t weights) {
    return (U32)multiply_add_pairs(couple, splat_i32((int32_t)weights));
}

INLINE Couple couple_of(I32 words) {
    return words;
}

INLINE Couple without_negatives(Couple couple) {
    return max_signed_words(couple, splat_i32(0));
}

#endif
