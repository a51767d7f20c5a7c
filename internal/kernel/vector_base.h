// What all the vector kernels use. See vector.h.
#pragma once

#include "rows.h"

enum {
    VECTOR_BYTES = sizeof(Vector),
    LANES = VECTOR_BYTES / 4, // Of 32 bits.
    PIECE_BYTES = 16,         // Shuffles, packs and unpacks work within pieces of this size.
    PIECES = VECTOR_BYTES / PIECE_BYTES,
    CACHE_LINE = 64,
    PREFETCH_DISTANCE = 2048,
};

// Visits a row that is at least one step long. The last step is moved back to end where the row does.
#define FOR_EACH_STEP(x, count, step)                                                                        \
    for (int x = 0, done = 0; done < (count); done += (step), x = min_int(done, (count) - (step)))

typedef struct {
    Vector first, second;
} Pair;

VECTOR_INLINE Vector load(const void *src) {
    Vector v;
    memcpy(&v, src, sizeof v);
    return v;
}

VECTOR_INLINE void store(void *dst, Vector v) {
    memcpy(dst, &v, sizeof v);
}

// The hardware's prefetch stops at each page, and so cannot keep one core busy. A prefetch never faults,
// so it may point outside the plane.
VECTOR_INLINE void prefetch(const uint8_t *near, ptrdiff_t distance) {
    __builtin_prefetch((const void *)((uintptr_t)near + distance));
}

// For memory that is read from start to end, as the rows of most planes are.
VECTOR_INLINE Vector load_ahead(const uint8_t *src) {
    prefetch(src, PREFETCH_DISTANCE);
    return load(src);
}

VECTOR_INLINE Pair load_pair(const uint8_t *src) {
    return (Pair){load(src), load(src + VECTOR_BYTES)};
}

VECTOR_INLINE void store_pair(uint8_t *dst, Pair pair) {
    store(dst, pair.first);
    store(dst + VECTOR_BYTES, pair.second);
}

// For memory that is written from start to end. A store waits for its line as a load does.
VECTOR_INLINE void store_ahead(uint8_t *dst, Vector v) {
    prefetch(dst, PREFETCH_DISTANCE);
    store(dst, v);
}

VECTOR_INLINE void store_pair_ahead(uint8_t *dst, Pair pair) {
    for (int at = 0; at < 2 * VECTOR_BYTES; at += CACHE_LINE)
        prefetch(dst + at, PREFETCH_DISTANCE);
    store_pair(dst, pair);
}

VECTOR_INLINE void store_halves(uint8_t *low, uint8_t *high, Vector v) {
    memcpy(low, &v, VECTOR_BYTES / 2);
    memcpy(high, (const uint8_t *)&v + VECTOR_BYTES / 2, VECTOR_BYTES / 2);
}

VECTOR_INLINE Floats load_floats(const float *src) {
    return V(loadu_ps)(src);
}

VECTOR_INLINE Floats load_samples_as_floats(const uint8_t *row, int x, int bytes) {
    return V(cvtepi32_ps)(bytes == 1 ? load_bytes_as_32(row + x) : load_words_as_32(row + 2 * x));
}

VECTOR_INLINE Vector splat16(int value) {
    return V(set1_epi16)((int16_t)value);
}

VECTOR_INLINE Vector splat32(uint32_t value) {
    return V(set1_epi32)((int32_t)value);
}

VECTOR_INLINE Vector splat64(uint64_t value) {
    return (Vector){0} + (long long)value;
}

// These two leave 32-bit lanes in the order that a pack does.
VECTOR_INLINE Vector even_lanes(Pair v) {
    return (Vector)V(shuffle_ps)((Floats)v.first, (Floats)v.second, 0x88);
}

VECTOR_INLINE Vector odd_lanes(Pair v) {
    return (Vector)V(shuffle_ps)((Floats)v.first, (Floats)v.second, 0xDD);
}

// The even and the odd samples, each in a lane twice as wide.
VECTOR_INLINE Pair split_samples(Vector v, int bytes) {
    if (bytes == 1)
        return (Pair){v & splat16(0xFF), V(srli_epi16)(v, 8)};
    return (Pair){v & splat32(0xFFFF), V(srli_epi32)(v, 16)};
}

// Saturates signed lanes to unsigned samples half as wide, in order.
VECTOR_INLINE Vector narrow(Vector first, Vector second, int bytes) {
    return order_after_pack(bytes == 1 ? V(packus_epi16)(first, second) : V(packus_epi32)(first, second));
}

// Saturates 32-bit lanes, which are below 2^15, to bytes, in order.
VECTOR_INLINE Vector narrow_to_bytes(Vector a, Vector b, Vector c, Vector d) {
    return order_after_two_packs(V(packus_epi16)(V(packus_epi32)(a, b), V(packus_epi32)(c, d)));
}

VECTOR_INLINE Pair interleave_samples(Vector u, Vector v, int bytes) {
    u = order_before_unpack(u);
    v = order_before_unpack(v);
    if (bytes == 1)
        return (Pair){V(unpacklo_epi8)(u, v), V(unpackhi_epi8)(u, v)};
    return (Pair){V(unpacklo_epi16)(u, v), V(unpackhi_epi16)(u, v)};
}

// Shifts 16-bit lanes down and then up, by amounts that need not be constants.
VECTOR_INLINE Vector shift_words(Vector v, int down, int up) {
    typedef uint16_t Words __attribute__((vector_size(VECTOR_BYTES)));
    return (Vector)((Words)v >> down << up);
}
