// Weighted sums of samples, for scaling and recolouring. See vector.h.
#pragma once

#include "vector_base.h"

enum { WORD_LANES = VECTOR_BYTES / 2 };

VECTOR_INLINE Vector load_samples_as_16(const uint8_t *row, int x, int bytes, Layout layout) {
    if (bytes == 1)
        return load_bytes_as_16(row + x);
    return shift_words(load(row + 2 * x), layout.padding, 0) & splat16(max_sample(layout.depth));
}

// Clamps signed 16-bit lanes to the layout's samples.
VECTOR_INLINE void store_16_as_samples(uint8_t *row, int x, Vector v, Layout layout) {
    if (layout.depth == 8) {
        Vector bytes = narrow(v, v, 1);
        memcpy(row + x, &bytes, WORD_LANES);
        return;
    }
    v = V(min_epi16)(V(max_epi16)(v, splat16(0)), splat16(max_sample(layout.depth)));
    store(row + 2 * x, shift_words(v, 0, layout.padding));
}

// Adds a and b, each times its half of the weights, to sums that are in the order of an unpack.
VECTOR_INLINE Pair add_weighted(Pair sums, Vector a, Vector b, Vector weights) {
    return (Pair){V(add_epi32)(sums.first, V(madd_epi16)(V(unpacklo_epi16)(a, b), weights)),
                  V(add_epi32)(sums.second, V(madd_epi16)(V(unpackhi_epi16)(a, b), weights))};
}

VECTOR_INLINE Vector shift_and_pack(Pair sums, int shift) {
    return V(packs_epi32)(V(srav_epi32)(sums.first, splat32(shift)),
                          V(srav_epi32)(sums.second, splat32(shift)));
}

VECTOR_INLINE void weigh_rows_of(int16_t *dst, const ScaleArgs *args, int y, int bytes, int taps) {
    Filter filter = args->down;
    Layout layout = args->layout;
    ptrdiff_t stride = args->src.plane.stride;
    const uint8_t *first = byte_at(args->src.plane, 0, first_input(&filter, y));
    int count = args->src.width * args->components, shift = first_pass_shift(layout.depth);
    Vector half = splat32(1 << (shift - 1));
    FOR_EACH_STEP (x, count, 2 * WORD_LANES) {
        Pair left = {half, half}, right = left;
        for (int tap = 0; tap < taps; tap += 2) {
            // The partner of an odd last tap has no weight, and may have no row.
            const uint8_t *upper = first + tap * stride,
                          *lower = tap + 1 < filter.taps ? upper + stride : upper;
            Vector weights = splat32(get_word((const uint8_t *)coefficients_from(&filter, y, tap), 0));
            left = add_weighted(left, load_samples_as_16(upper, x, bytes, layout),
                                load_samples_as_16(lower, x, bytes, layout), weights);
            right = add_weighted(right, load_samples_as_16(upper, x + WORD_LANES, bytes, layout),
                                 load_samples_as_16(lower, x + WORD_LANES, bytes, layout), weights);
        }
        prefetch(first + x * bytes, filter.taps * stride);
        prefetch(first + x * bytes, (filter.taps + 1) * stride);
        store_pair((uint8_t *)(dst + x), (Pair){shift_and_pack(left, shift), shift_and_pack(right, shift)});
    }
}

// A constant count of taps unrolls the loops of the usual ratios.
VECTOR_INLINE void weigh_rows_unrolled(int16_t *dst, const ScaleArgs *args, int y, int bytes) {
    switch ((args->down.taps + 1) / 2) {
    case 2:
        weigh_rows_of(dst, args, y, bytes, 4);
        break;
    case 3:
        weigh_rows_of(dst, args, y, bytes, 6);
        break;
    case 4:
        weigh_rows_of(dst, args, y, bytes, 8);
        break;
    default:
        weigh_rows_of(dst, args, y, bytes, args->down.taps);
    }
}

ROW_FUNCTION void weigh_rows(int16_t *dst, const ScaleArgs *args, int y) {
    if (args->src.width * args->components < 2 * WORD_LANES)
        gf_portable.weigh_rows(dst, args, y);
    else if (args->layout.depth == 8)
        weigh_rows_unrolled(dst, args, y, 1);
    else
        weigh_rows_unrolled(dst, args, y, 2);
}

// Each piece of the result holds four parts of the sum of one output, from x on.
VECTOR_INLINE Vector weigh_windows(const int16_t *src, const Filter *filter, int x, int taps) {
    Vector sums = splat32(0);
    for (int tap = 0; tap < taps; tap += TAP_GROUP) {
        const void *windows[PIECES];
        for (int i = 0; i < PIECES; i++)
            windows[i] = src + first_input(filter, x + i) + tap;
        sums =
            V(add_epi32)(sums, V(madd_epi16)(load_pieces(windows), load(coefficients_from(filter, x, tap))));
    }
    return sums;
}

// The sums of the outputs from x on, in order.
VECTOR_INLINE Vector sum_windows(const int16_t *src, const Filter *filter, int x, int taps) {
    Vector a = weigh_windows(src, filter, x, taps), b = weigh_windows(src, filter, x + PIECES, taps);
    Vector c = weigh_windows(src, filter, x + 2 * PIECES, taps);
    Vector d = weigh_windows(src, filter, x + 3 * PIECES, taps);
    Vector ab = V(add_epi32)(V(unpacklo_epi32)(a, b), V(unpackhi_epi32)(a, b));
    Vector cd = V(add_epi32)(V(unpacklo_epi32)(c, d), V(unpackhi_epi32)(c, d));
    return order_after_two_packs(V(add_epi32)(V(unpacklo_epi64)(ab, cd), V(unpackhi_epi64)(ab, cd)));
}

VECTOR_INLINE void weigh_columns_by(uint8_t *dst, const int16_t *src, Filter filter, Layout layout,
                                    int taps) {
    int shift = second_pass_shift(layout.depth);
    Vector half = splat32(1 << (shift - 1));
    FOR_EACH_STEP (x, filter.outputs, WORD_LANES) {
        Pair sums = {V(add_epi32)(sum_windows(src, &filter, x, taps), half),
                     V(add_epi32)(sum_windows(src, &filter, x + LANES, taps), half)};
        store_16_as_samples(dst, x, order_after_pack(shift_and_pack(sums, shift)), layout);
    }
}

ROW_FUNCTION void weigh_columns(uint8_t *dst, const int16_t *src, Filter filter, Layout layout) {
    if (filter.outputs < WORD_LANES)
        gf_portable.weigh_columns(dst, src, filter, layout);
    else if (filter.taps <= TAP_GROUP)
        weigh_columns_by(dst, src, filter, layout, TAP_GROUP);
    else if (filter.taps <= 2 * TAP_GROUP)
        weigh_columns_by(dst, src, filter, layout, 2 * TAP_GROUP);
    else
        weigh_columns_by(dst, src, filter, layout, filter.taps);
}

ROW_FUNCTION void combine(uint8_t *dst, const uint8_t *const src[3], int count, Combination how, Layout from,
                          Layout to) {
    if (count < WORD_LANES) {
        gf_portable.combine(dst, src, count, how, from, to);
        return;
    }
    const uint8_t *first = src[0], *second = src[1], *third = src[2];
    int bytes = sample_bytes(from.depth);
    Vector weights = splat32((uint16_t)how.coefficient[0] | (uint32_t)how.coefficient[1] << 16);
    Vector last_weight = splat32((uint16_t)how.coefficient[2]);
    FOR_EACH_STEP (x, count, WORD_LANES) {
        prefetch(first + x * bytes, PREFETCH_DISTANCE);
        Pair sums = add_weighted((Pair){splat32(how.bias), splat32(how.bias)},
                                 load_samples_as_16(first, x, bytes, from),
                                 load_samples_as_16(second, x, bytes, from), weights);
        sums = add_weighted(sums, load_samples_as_16(third, x, bytes, from), splat16(0), last_weight);
        store_16_as_samples(dst, x, shift_and_pack(sums, how.shift), to);
    }
}
