// Rows of samples, which every shape on the CPU is made of. No byte outside a row is read or written.
#pragma once

#include <stddef.h>
#include <string.h>

#include "../image.h"

enum {
    // Wider rows are done in tiles of this many chroma samples, so that scratch rows fit on the stack.
    TILE = 2048,
    CACHE_LINE = 64,
    PREFETCH_DISTANCE = 2048,
};

// Room for a tile's chroma, or for one row of its luma or alpha, with a sample to spare on each side.
typedef struct {
    _Alignas(64) uint8_t bytes[4 * (TILE + 32)];
} Scratch;

INLINE int sample_bytes(int depth) {
    return depth > 8 ? 2 : 1;
}

// These call an inline function whose last argument is a size, with that size as a constant.
#define WITH_SAMPLE_BYTES(depth, function, ...)                                                              \
    ((depth) == 8 ? function(__VA_ARGS__, 1) : function(__VA_ARGS__, 2))
#define WITH_PIXEL_BYTES(bytes, function, ...)                                                               \
    ((bytes) == 4 ? function(__VA_ARGS__, 4) : WITH_SAMPLE_BYTES(8 * (bytes), function, __VA_ARGS__))

INLINE uint8_t *byte_at(Plane plane, ptrdiff_t offset, int y) {
    return (uint8_t *)(uintptr_t)plane.address + y * plane.stride + offset;
}

// Planes may lie at any address, so wider values go through memcpy.
INLINE uint32_t get_sample(const uint8_t *row, int x, int bytes) {
    if (bytes == 1)
        return row[x];
    uint16_t sample;
    memcpy(&sample, row + 2 * x, sizeof sample);
    return sample;
}

// Samples 2x and 2x + 1. Two bytes are read as one word, so that a loop vectorises in narrow lanes.
INLINE uint32_t pair_sum(const uint8_t *row, int x, int bytes) {
    return bytes == 1 ? (get_sample(row, x, 2) & 0xFF) + (get_sample(row, x, 2) >> 8)
                      : get_sample(row, 2 * x, 2) + get_sample(row, 2 * x + 1, 2);
}

INLINE void put_sample(uint8_t *row, int x, int bytes, uint32_t value) {
    uint16_t sample = value;
    if (bytes == 1)
        row[x] = sample;
    else
        memcpy(row + 2 * x, &sample, sizeof sample);
}

// The hardware's prefetch stops at each page, and so cannot keep one core busy. A prefetch never faults,
// so it may point outside the plane.
INLINE void prefetch(const uint8_t *near, ptrdiff_t distance) {
    __builtin_prefetch((const void *)((uintptr_t)near + distance));
}

INLINE void prefetch_run(const uint8_t *near, int size, ptrdiff_t distance) {
    for (int at = 0; at < size; at += CACHE_LINE)
        prefetch(near, at + distance);
}

// The places from x on that the lanes hold. Only the last step of a row has fewer than LANES.
typedef struct {
    int x, count;
} Step;

// Lanes past the step's count are 0.
INLINE I32 load_samples(const uint8_t *row, Step at, int bytes) {
    if (at.count == LANES)
        return load_lanes(row + at.x * bytes, bytes);
    uint8_t part[4 * LANES] = {0};
    memcpy(part, row + at.x * bytes, (size_t)at.count * bytes);
    return load_lanes(part, bytes);
}

// Prefetches that come all at once wait for each other, so a SIMD tier spreads them over the steps of a row.
INLINE void prefetch_step(const uint8_t *row, Step at, int bytes, ptrdiff_t distance) {
    if (LANES > 1 && at.x * bytes % CACHE_LINE == 0)
        prefetch(row + at.x * bytes, distance);
}

// For a row that is read from memory, from start to end.
INLINE I32 stream_samples(const uint8_t *row, Step at, int bytes) {
    prefetch_step(row, at, bytes, PREFETCH_DISTANCE);
    return load_samples(row, at, bytes);
}

INLINE Pair load_sample_pairs(const uint8_t *row, Step at, int bytes) {
    if (at.count == LANES)
        return load_pairs(row + 2 * at.x * bytes, bytes);
    uint8_t part[8 * LANES] = {0};
    memcpy(part, row + 2 * at.x * bytes, (size_t)2 * at.count * bytes);
    return load_pairs(part, bytes);
}

// Leaves samples low-aligned, without any bit that the layout's depth has no room for.
INLINE I32 visible(I32 samples, const Layout *layout, int bytes) {
    return bytes == 1 ? samples : samples >> layout->padding & max_sample(layout->depth);
}

INLINE void store_samples(uint8_t *row, Step at, I32 samples, int bytes) {
    uint8_t part[4 * LANES];
    store_lanes(part, samples, bytes);
    memcpy(row + at.x * bytes, part, (size_t)at.count * bytes);
}

// A memcpy into an array would go in halves, which a whole load then has to wait for.
typedef F32 StoredFloats __attribute__((aligned(1), may_alias));

// These two are for scratch rows, which have room for whole steps.
INLINE F32 load_floats(const float *src) {
    return *(const StoredFloats *)src;
}

INLINE void store_floats(float *dst, F32 values) {
    *(StoredFloats *)dst = values;
}

// Runs a statement for each Step `at` of a row.
#define FOR_EACH_STEP(at, length, ...)                                                                       \
    do {                                                                                                     \
        Step at = {0, LANES};                                                                                \
        int length_ = (length);                                                                              \
        for (; at.x <= length_ - LANES; at.x += LANES) {                                                     \
            __VA_ARGS__;                                                                                     \
        }                                                                                                    \
        if (LANES > 1 && (at.count = length_ - at.x) > 0) {                                                  \
            __VA_ARGS__;                                                                                     \
        }                                                                                                    \
    } while (0)

// Writes a row of samples, with an expression that gives those of the Step `at`.
#define FILL_ROW(row, length, bytes, at, ...)                                                                \
    do {                                                                                                     \
        uint8_t *row_ = (row);                                                                               \
        int x_ = 0, length_ = (length);                                                                      \
        for (; x_ <= length_ - GROUP * LANES; x_ += GROUP * LANES) {                                         \
            I32 group_[GROUP];                                                                               \
            EACH (i_, 0, GROUP) {                                                                            \
                Step at = {x_ + i_ * LANES, LANES};                                                          \
                group_[i_] = (__VA_ARGS__);                                                                  \
            }                                                                                                \
            store_group(row_ + x_ * (bytes), group_, bytes);                                                 \
        }                                                                                                    \
        for (; LANES > 1 && x_ < length_; x_ += LANES) {                                                     \
            Step at = {x_, min_int(LANES, length_ - x_)};                                                    \
            store_samples(row_, at, (__VA_ARGS__), bytes);                                                   \
        }                                                                                                    \
    } while (0)

#ifdef OVERRIDES
// Visits a row that is at least one stride long. The last visit is moved back to end where the row does.
#define FOR_EACH_STRIDE(x, count, stride)                                                                    \
    for (int x = 0, done = 0; done < (count); done += (stride), x = min_int(done, (count) - (stride)))

// These two are for memory that is gone through from start to end. A store waits for its line as a load does.
INLINE Packed load_ahead(const uint8_t *src) {
    prefetch(src, PREFETCH_DISTANCE);
    return load_packed(src);
}

INLINE void store_ahead(uint8_t *dst, Packed v) {
    prefetch(dst, PREFETCH_DISTANCE);
    store_packed(dst, v);
}
#endif
