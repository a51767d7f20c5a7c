// Scaling on the CPU, one row of the result at a time.
#pragma once

#include "../shape/cpu/layout.h"
#include "scale.h"

INLINE int first_input(const Filter *filter, int output) {
    return ((const int32_t *)(uintptr_t)filter->firsts)[output];
}

INLINE const int16_t *coefficients_from(const Filter *filter, int output, int tap) {
    return (const int16_t *)(uintptr_t)coefficient_address(filter, output, tap);
}

#include "override.h"

// Sums are made for a stretch of this many samples at a time.
enum { SUMS = 256 };

INLINE void weigh_rows(int16_t *dst, const ScaleArgs *args, int y, int bytes) {
    const Layout layout = args->layout;
    int count = args->src.width * args->components, first = first_input(&args->down, y);
    for (int left = weigh_packed_rows(dst, args, y, bytes); left < count; left += SUMS) {
        int32_t sums[SUMS] = {0}, length = min_int(SUMS, count - left);
        for (int tap = 0; tap < args->down.taps; tap++) {
            const uint8_t *row = byte_at(args->src.plane, left * bytes, first + tap);
            int coefficient = *coefficients_from(&args->down, y, tap);
            FOR_EACH_STEP(at, length,
                          I32 term = multiply_sample(visible(load_samples(row, at, bytes), &layout, bytes),
                                                     coefficient);
                          store_lanes(sums + at.x, load_lanes(sums + at.x, 4) + term, 4));
        }
        FILL_ROW((uint8_t *)(dst + left), length, 2, at,
                 intermediate_sample(load_lanes(sums + at.x, 4), layout.depth) & 0xFFFF);
    }
}

// It may read TAP_GROUP values past the end of its row.
INLINE void weigh_columns(uint8_t *dst, const int16_t *src, Filter filter, Layout layout, int bytes) {
    for (int left = weigh_packed_columns(dst, src, filter, layout); left < filter.outputs; left += SUMS) {
        int32_t sums[SUMS], length = min_int(SUMS, filter.outputs - left);
        for (int x = 0; x < length; x++) {
            const int16_t *window = src + first_input(&filter, left + x);
            int sum = 0;
            for (int tap = 0; tap < filter.taps; tap += TAP_GROUP) {
                const int16_t *coefficients = coefficients_from(&filter, left + x, tap);
#pragma GCC unroll 1 // GCC vectorises this loop only if it has not unrolled it first.
                for (int i = 0; i < TAP_GROUP; i++)
                    sum += coefficients[i] * window[tap + i];
            }
            sums[x] = sum;
        }
        FILL_ROW(dst + left * bytes, length, bytes, at,
                 scaled_sample(load_samples((uint8_t *)sums, at, 4), layout.depth) << layout.padding);
    }
}

// Scales a row of the intermediate. Pixels of several components are split in two until each part has one.
FUNCTION void scale_across(const ScaleArgs *args, uint8_t *dst, const int16_t *src, int components,
                           int16_t *scratch) {
    if (components == 1) {
        WITH_SAMPLE_BYTES(args->layout.depth, weigh_columns, dst, src, args->across, args->layout);
        return;
    }
    int half = components / 2, src_count = args->src.width * half, dst_count = args->dst.width * half;
    int16_t *even = scratch, *odd = even + src_count;
    int16_t *scaled_even = odd + src_count, *scaled_odd = scaled_even + dst_count;
    deinterleave((uint8_t *)even, (uint8_t *)odd, (const uint8_t *)src, src_count, (Move){.bytes = 2});
    scale_across(args, (uint8_t *)scaled_even, even, half, scaled_odd + dst_count);
    scale_across(args, (uint8_t *)scaled_odd, odd, half, scaled_odd + dst_count);
    interleave(dst, (uint8_t *)scaled_even, (uint8_t *)scaled_odd, dst_count,
               (Move){.bytes = sample_bytes(args->layout.depth)});
}

FUNCTION void run_scale(const ScaleArgs *args, int from, int to) {
    int16_t *scratch = (int16_t *)(uintptr_t)args->intermediate.address;
    for (int y = from; y < to; y++) {
        WITH_SAMPLE_BYTES(args->layout.depth, weigh_rows, scratch, args, y);
        scale_across(args, byte_at(args->dst.plane, 0, y), scratch, args->components,
                     scratch + args->src.width * args->components);
    }
}
