// Both passes of a scale with two taps in each lane. Each returns how many samples of a row it has written.
// See cpu.h.
#pragma once

#ifdef OVERRIDES
#include "../lanes/picks.h"
#include "../lanes/words.h"

INLINE Packed load_samples_as_words(const uint8_t *row, int x, int bytes, Layout layout) {
    if (bytes == 1)
        return load_bytes_as_words(row + x);
    return shift_words(load_packed(row + 2 * x), layout.padding, 0) & splat_words(max_sample(layout.depth));
}

// Adds a and b, each times its half of the weights, to sums that are in the order of a zip.
INLINE Pair add_weighted(Pair sums, Packed a, Packed b, Packed weights) {
    Pair pairs = zip(a, b, 2);
    return (Pair){sums.first + multiply_add_pairs(pairs.first, weights),
                  sums.second + multiply_add_pairs(pairs.second, weights)};
}

INLINE void weigh_rows_of(int16_t *dst, const ScaleArgs *args, int y, int bytes, int taps) {
    Filter filter = args->down;
    Layout layout = args->layout;
    ptrdiff_t stride = args->src.plane.stride;
    const uint8_t *first = byte_at(args->src.plane, 0, first_input(&filter, y));
    int count = args->src.width * args->components, shift = first_pass_shift(bytes == 1 ? 8 : layout.depth);
    I32 half = splat_i32(1 << (shift - 1));
    FOR_EACH_STRIDE (x, count, 2 * WORD_LANES) {
        Pair sums[2] = {{half, half}, {half, half}};
        for (int tap = 0; tap < taps; tap += 2) {
            // The partner of an odd last tap has no weight, and may have no row.
            const uint8_t *upper = first + tap * stride,
                          *lower = tap + 1 < filter.taps ? upper + stride : upper;
            int32_t weights;
            memcpy(&weights, coefficients_from(&filter, y, tap), sizeof weights);
            EACH (i, 0, 2)
                sums[i] = add_weighted(
                    sums[i], load_samples_as_words(upper, x + i * WORD_LANES, bytes, layout),
                    load_samples_as_words(lower, x + i * WORD_LANES, bytes, layout), splat_i32(weights));
        }
        prefetch(first + x * bytes, filter.taps * stride);
        prefetch(first + x * bytes, (filter.taps + 1) * stride);
        EACH (i, 0, 2)
            store_packed(dst + x + i * WORD_LANES,
                         pack_signed_words(sums[i].first >> shift, sums[i].second >> shift));
    }
}

// To halve a picture by the default method takes so many taps, and those that mirror each other are equal.
enum { HALVING_TAPS = 8 };

INLINE bool is_mirrored(const int16_t *coefficients) {
    bool mirrored = true;
    EACH (i, 0, HALVING_TAPS / 2)
        mirrored &= coefficients[i] == coefficients[HALVING_TAPS - 1 - i];
    return mirrored;
}

// Rows of bytes that have the same weight are added first, which halves the products.
INLINE void weigh_mirrored_rows(int16_t *dst, const ScaleArgs *args, int y) {
    ptrdiff_t stride = args->src.plane.stride;
    const uint8_t *first = byte_at(args->src.plane, 0, first_input(&args->down, y));
    int32_t weights[2];
    memcpy(weights, coefficients_from(&args->down, y, 0), sizeof weights);
    Packed outer = splat_i32(weights[0]), inner = splat_i32(weights[1]);
    int count = args->src.width * args->components, shift = first_pass_shift(8);
    I32 half = splat_i32(1 << (shift - 1));
    FOR_EACH_STRIDE (x, count, 2 * WORD_LANES) {
        EACH (i, 0, 2) {
            const uint8_t *column = first + x + i * WORD_LANES;
            Packed both[HALVING_TAPS / 2];
            EACH (tap, 0, HALVING_TAPS / 2)
                both[tap] = load_bytes_as_words(column + tap * stride) +
                            load_bytes_as_words(column + (HALVING_TAPS - 1 - tap) * stride);
            Pair sums = add_weighted(add_weighted((Pair){half, half}, both[0], both[1], outer), both[2],
                                     both[3], inner);
            store_packed(dst + x + i * WORD_LANES,
                         pack_signed_words(sums.first >> shift, sums.second >> shift));
        }
        prefetch(first + x, (HALVING_TAPS + 2) * stride);
        prefetch(first + x, (HALVING_TAPS + 3) * stride);
    }
}

// A constant count of taps unrolls the loops of the usual ratios.
INLINE int weigh_packed_rows(int16_t *dst, const ScaleArgs *args, int y, int bytes) {
    int count = args->src.width * args->components, pairs = (args->down.taps + 1) / 2;
    if (count < 2 * WORD_LANES)
        return 0;
    if (pairs == 1)
        weigh_rows_of(dst, args, y, bytes, 2);
    else if (pairs == 2)
        weigh_rows_of(dst, args, y, bytes, 4);
    else if (pairs == 3)
        weigh_rows_of(dst, args, y, bytes, 6);
    else if (bytes == 1 && args->down.taps == HALVING_TAPS &&
             is_mirrored(coefficients_from(&args->down, y, 0)))
        weigh_mirrored_rows(dst, args, y);
    else if (pairs == 4)
        weigh_rows_of(dst, args, y, bytes, 8);
    else
        weigh_rows_of(dst, args, y, bytes, args->down.taps);
    return count;
}

// The sums of the outputs from x on, in each row of a batch.
typedef struct {
    I32 rows[SCALE_BATCH_ROWS];
} BatchSums;

// A lane has one output, and takes two of its taps at a time.
INLINE BatchSums sum_dense(const Batch *batch, const Filter *filter, int x, int taps) {
    Picks picks = picks_at((const int32_t *)(uintptr_t)filter->firsts + x);
    const int32_t *pairs = (const int32_t *)(uintptr_t)filter->pairs + x;
    BatchSums sums;
    EACH (row, 0, SCALE_BATCH_ROWS)
        sums.rows[row] = multiply_add_pairs(pick_pairs(batch->src[row], &picks), load_packed(pairs));
    for (int tap = 2; tap < taps; tap += 2) {
        Packed weights = load_packed(pairs += filter->outputs);
        EACH (row, 0, SCALE_BATCH_ROWS)
            sums.rows[row] += multiply_add_pairs(pick_pairs(batch->src[row] + tap, &picks), weights);
    }
    return sums;
}

// Each piece of the result holds four parts of the sum of one output.
INLINE BatchSums weigh_windows(const Batch *batch, const Filter *filter, int x) {
    BatchSums sums = {0};
    for (int tap = 0; tap < filter->taps; tap += TAP_GROUP) {
        Packed weights = load_packed(coefficients_from(filter, x, tap));
        EACH (row, 0, SCALE_BATCH_ROWS) {
            const void *windows[PIECES];
            EACH (i, 0, PIECES)
                windows[i] = batch->src[row] + tap + first_input(filter, x + i);
            sums.rows[row] += multiply_add_pairs(load_pieces(windows), weights);
        }
    }
    return sums;
}

INLINE BatchSums add_zipped(BatchSums a, BatchSums b, int bytes) {
    EACH (row, 0, SCALE_BATCH_ROWS) {
        Pair zipped = zip(a.rows[row], b.rows[row], bytes);
        a.rows[row] = zipped.first + zipped.second;
    }
    return a;
}

INLINE BatchSums sum_windows(const Batch *batch, const Filter *filter, int x) {
    BatchSums halves[2];
    EACH (i, 0, 2)
        halves[i] = add_zipped(weigh_windows(batch, filter, x + 2 * i * PIECES),
                               weigh_windows(batch, filter, x + (2 * i + 1) * PIECES), 4);
    BatchSums sums = add_zipped(halves[0], halves[1], 8);
    EACH (row, 0, SCALE_BATCH_ROWS)
        sums.rows[row] = order_after_two_packs(sums.rows[row]);
    return sums;
}

INLINE Packed scaled_bytes(const I32 sums[4]) {
    return order_after_two_packs(pack_bytes(pack_words(scaled_value(sums[0], 8), scaled_value(sums[1], 8)),
                                            pack_words(scaled_value(sums[2], 8), scaled_value(sums[3], 8))));
}

INLINE void store_batch(const Batch *batch, int x, BatchSums sums, Layout layout, int bytes) {
    const I32 *rows = sums.rows;
    if (bytes == 2) {
        EACH (i, 0, SCALE_BATCH_ROWS / 2)
            store_two_rows(batch->dst[2 * i] + 2 * x, batch->dst[2 * i + 1] + 2 * x,
                           scaled_sample(rows[2 * i], layout.depth) << layout.padding,
                           scaled_sample(rows[2 * i + 1], layout.depth) << layout.padding, 2);
        return;
    }
    Packed all = scaled_bytes(rows);
    EACH (row, 0, SCALE_BATCH_ROWS)
        memcpy(batch->dst[row] + x, (const uint8_t *)&all + row * LANES, LANES);
}

INLINE void weigh_dense_columns(Batch batch, Filter filter, int from, int to, Layout layout, int bytes,
                                int taps) {
    FOR_EACH_STRIDE (x, to - from, LANES)
        store_batch(&batch, from + x, sum_dense(&batch, &filter, from + x, taps), layout, bytes);
}

// The outputs around the middle of a row that have the same weights, each two inputs after the one before.
INLINE Halving find_halving(const Filter *filter, int count) {
    int middle = count / 2;
    Halving found = {middle, middle};
    if (!filter->pairs || filter->taps != HALVING_TAPS)
        return found;
#define IS_LIKE_MIDDLE(x)                                                                                    \
    (first_input(filter, x) - 2 * (x) == first_input(filter, middle) - 2 * middle &&                         \
     !memcmp(coefficients_from(filter, x, 0), coefficients_from(filter, middle, 0), 2 * HALVING_TAPS))
    while (found.from > 0 && IS_LIKE_MIDDLE(found.from - 1))
        found.from--;
    while (found.to < count && IS_LIKE_MIDDLE(found.to))
        found.to++;
#undef IS_LIKE_MIDDLE
    return found;
}

// The pairs of such outputs lie side by side already, and their weights stay in registers.
INLINE void halve_row(uint8_t *dst, const int16_t *src, int count, const int16_t *coefficients,
                      ptrdiff_t upcoming) {
    int32_t weights[HALVING_TAPS / 2];
    memcpy(weights, coefficients, sizeof weights);
    FOR_EACH_STRIDE (x, count, VECTOR_BYTES) {
        I32 sums[4] = {0};
        EACH (i, 0, 4) {
            EACH (pair, 0, HALVING_TAPS / 2)
                sums[i] += multiply_add_pairs(load_packed(src + 2 * ((ptrdiff_t)x + i * LANES + pair)),
                                              splat_i32(weights[pair]));
        }
        store_packed(dst + x, scaled_bytes(sums));
        prefetch(dst + x, upcoming);
    }
}

INLINE void halve_columns(Batch batch, Filter filter, int count, Layout layout, Halving halving) {
    if (halving.from > 0)
        weigh_dense_columns(batch, filter, 0, max_int(halving.from, LANES), layout, 1, HALVING_TAPS);
    for (int row = 0; row < SCALE_BATCH_ROWS; row++)
        halve_row(batch.dst[row] + halving.from, batch.src[row] + first_input(&filter, halving.from),
                  halving.to - halving.from, coefficients_from(&filter, halving.from, 0),
                  SCALE_BATCH_ROWS * (batch.dst[1] - batch.dst[0]));
    if (halving.to < count)
        weigh_dense_columns(batch, filter, min_int(halving.to, count - LANES), count, layout, 1,
                            HALVING_TAPS);
}

INLINE int weigh_packed_columns(Batch batch, Filter filter, int count, Layout layout, int bytes,
                                Halving halving) {
    int pairs = bytes == 1 ? (filter.taps + 1) / 2 : 0;
    if (count < LANES)
        return 0;
    if (!filter.pairs)
        FOR_EACH_STRIDE (x, count, LANES)
            store_batch(&batch, x, sum_windows(&batch, &filter, x), layout, bytes);
    else if (pairs == 2)
        weigh_dense_columns(batch, filter, 0, count, layout, bytes, 4);
    else if (pairs == 3)
        weigh_dense_columns(batch, filter, 0, count, layout, bytes, 6);
    else if (pairs == 4 && halving.to - halving.from >= VECTOR_BYTES)
        halve_columns(batch, filter, count, layout, halving);
    else if (pairs == 4)
        weigh_dense_columns(batch, filter, 0, count, layout, bytes, 8);
    else
        weigh_dense_columns(batch, filter, 0, count, layout, bytes, filter.taps);
    return count;
}
#else
#define weigh_packed_rows(...) 0
#define weigh_packed_columns(...) 0
#define find_halving(...) (Halving){0, 0}
#endif
