// The tier of every CPU: one lane, and how it reaches memory.
#pragma once

#include <string.h>

#include "scalar.h"

// Lanes in memory take 1, 2 or 4 bytes each, at any address. Hosts are little-endian.
INLINE I32 load_lanes(const void *src, int bytes) {
    uint16_t word;
    I32 whole;
    if (bytes == 1)
        return *(const uint8_t *)src;
    if (bytes == 2)
        return memcpy(&word, src, sizeof word), word;
    return memcpy(&whole, src, sizeof whole), whole;
}

// Each lane must fit its bytes as an unsigned value.
INLINE void store_lanes(void *dst, I32 lanes, int bytes) {
    uint16_t word = lanes;
    if (bytes == 1)
        *(uint8_t *)dst = lanes;
    else
        memcpy(dst, bytes == 2 ? (void *)&word : (void *)&lanes, bytes);
}

INLINE void store_two_rows(uint8_t *first, uint8_t *second, I32 a, I32 b, int bytes) {
    store_lanes(first, a, bytes);
    store_lanes(second, b, bytes);
}

// The number of vectors that are cheapest to store together.
enum { GROUP = 1 };

INLINE void store_group(uint8_t *dst, const I32 group[GROUP], int bytes) {
    store_lanes(dst, group[0], bytes);
}

typedef struct {
    I32 first, second;
} Pair;

// Twice as many values: the even ones, and the odd ones.
INLINE Pair load_pairs(const uint8_t *src, int bytes) {
    return (Pair){load_lanes(src, bytes), load_lanes(src + bytes, bytes)};
}

INLINE I32 lane_numbers(void) {
    return 0;
}
