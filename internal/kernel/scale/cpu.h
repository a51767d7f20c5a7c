// Scaling on the CPU, a few rows of the result at a time.
#pragma once

#include "../shape/cpu/layout.h"
#include "scale.h"

INLINE int first_input(const Filter *filter, int output) {
    return ((const int32_t *)(uintptr_t)filter->firsts)[output];
}

INLINE const int16_t *coefficients_from(const Filter *filter, int output, int tap) {
    return (const int16_t *)(uintptr_t)coefficient_address(filter, output, tap);
}

// Rows of one component, before and after they are scaled across. A short batch repeats its last.
typedef struct {
    const int16_t *src[SCALE_BATCH_ROWS];
    uint8_t *dst[SCALE_BATCH_ROWS];
} Batch;

// A run of outputs that halve their inputs.
typedef struct {
    int from, to;
} Halving;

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

INLINE void weigh_columns(uint8_t *dst, const int16_t *src, Filter filter, int count, Layout layout,
                          int bytes) {
    for (int left = 0; left < count; left += SUMS) {
        int32_t sums[SUMS], length = min_int(SUMS, count - left);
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

// Rows of the intermediate, which begin with input `origin`, and where their results go.
typedef struct {
    Plane src, dst;
    int count, origin;
    Halving halving;
} ScaleRows;

INLINE void scale_component(const ScaleArgs *args, ScaleRows rows, int bytes) {
    Batch batch;
    EACH (i, 0, SCALE_BATCH_ROWS) {
        batch.src[i] = (const int16_t *)byte_at(rows.src, -2 * rows.origin, min_int(i, rows.count - 1));
        batch.dst[i] = byte_at(rows.dst, 0, min_int(i, rows.count - 1));
    }
    if (weigh_packed_columns(batch, args->across, args->dst.width, args->layout, bytes, rows.halving))
        return;
    for (int i = 0; i < rows.count; i++)
        weigh_columns(batch.dst[i], batch.src[i], args->across, args->dst.width, args->layout, bytes);
}

// Pixels of several components are split in two until each part has one.
FUNCTION void scale_across(const ScaleArgs *args, ScaleRows rows, int components, Plane scratch) {
    if (components == 1) {
        WITH_SAMPLE_BYTES(args->layout.depth, scale_component, args, rows);
        return;
    }
    int half = components / 2, src_count = args->src.width * half, dst_count = args->dst.width * half;
    ScaleRows even = rows, odd = rows;
    even.src = scratch;
    odd.src = moved(even.src, 2 * src_count, 0);
    even.dst = moved(odd.src, 2 * src_count, 0);
    odd.dst = moved(even.dst, 2 * dst_count, 0);
    scratch = moved(odd.dst, 2 * dst_count, 0);
    for (int i = 0; i < rows.count; i++)
        deinterleave(byte_at(even.src, 0, i), byte_at(odd.src, 0, i), byte_at(rows.src, 0, i), src_count,
                     (Move){.bytes = 2});
    scale_across(args, even, half, scratch);
    scale_across(args, odd, half, scratch);
    for (int i = 0; i < rows.count; i++)
        interleave(byte_at(rows.dst, 0, i), byte_at(even.dst, 0, i), byte_at(odd.dst, 0, i), dst_count,
                   (Move){.bytes = sample_bytes(args->layout.depth)});
}

FUNCTION void run_scale(const ScaleArgs *whole, int from, int to) {
    // Only the columns that the outputs need are weighed.
    ScaleArgs args = *whole;
    int origin = first_input(&args.across, 0) & -CACHE_LINE;
    args.src.width = first_input(&args.across, args.dst.width - 1) + args.across.taps - origin;
    args.src.plane = moved(args.src.plane, origin * args.components * sample_bytes(args.layout.depth), 0);
    Halving halving = find_halving(&args.across, args.dst.width);
    for (int y = from; y < to; y += SCALE_BATCH_ROWS) {
        ScaleRows rows = {args.scratch, moved(args.dst.plane, 0, y), min_int(SCALE_BATCH_ROWS, to - y),
                          origin, halving};
        for (int i = 0; i < rows.count; i++)
            WITH_SAMPLE_BYTES(args.layout.depth, weigh_rows, (int16_t *)byte_at(rows.src, 0, i), &args,
                              y + i);
        scale_across(&args, rows, args.components,
                     moved(args.scratch, 2 * args.src.width * args.components, 0));
    }
}
