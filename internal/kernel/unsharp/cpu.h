// Unsharp masking on the CPU, a row at a time: sums down the columns, and then sums of those across.
#pragma once

#include "../lanes/fractions.h"
#include "../shape/cpu/words.h"
#include "unsharp.h"

enum { SUMS_MARGIN = 32 }; // More than the filter reaches.

// Some samples of a row, and those of the rows around it.
typedef struct {
    const uint8_t *rows[2 * MAX_UNSHARP_RADIUS + 1];
    uint8_t *dst;
    int count;
    int before, after; // The samples within reach on each side that the plane has.
} Surround;

// The sums go from -before up to count + after. This repeats the ends as far as the filter reaches.
INLINE void repeat_sums(uint8_t *sums, const Surround *around, int reach, int components, int bytes) {
    for (int x = -around->before - 1; x >= -reach; x--)
        memcpy(sums + x * bytes, sums + (x + components) * bytes, bytes);
    for (int x = around->count + around->after; x < around->count + reach; x++)
        memcpy(sums + x * bytes, sums + (x - components) * bytes, bytes);
}

// The binomial sum of an expression in `tap`. Taps on the two sides share a product.
#define BINOMIAL_SUM(Sum, Weight, radius, weights, tap, ...)                                                 \
    __extension__({                                                                                          \
        int tap = (radius);                                                                                  \
        Sum sum_ = (Sum)(__VA_ARGS__) * (Weight)(weights)[tap];                                              \
        for (int i_ = 0; i_ < (radius); i_++) {                                                              \
            tap = i_;                                                                                        \
            Sum pair_ = (Sum)(__VA_ARGS__);                                                                  \
            tap = 2 * (radius) - i_;                                                                         \
            sum_ += (pair_ + (Sum)(__VA_ARGS__)) * (Weight)(weights)[i_];                                    \
        }                                                                                                    \
        sum_;                                                                                                \
    })

INLINE void sharpen_wide(const UnsharpArgs args, const Surround around, uint8_t *sums, const Binomial across,
                         const Binomial down, int bytes) {
    int dropped = dropped_bits(&args), shift = mean_shift(&args), reach = across.radius * args.components;
    int first = -around.before;
    FOR_EACH_STEP(at, around.count + around.after - first, {
        prefetch_step(around.rows[2 * down.radius], at, bytes, args.src.plane.stride);
        U32 sum = BINOMIAL_SUM(
            U32, uint32_t, down.radius, down.weights, tap,
            visible(load_samples(around.rows[tap] + first * bytes, at, bytes), &args.layout, bytes));
        store_lanes(sums + 4 * (first + at.x), (I32)(sum >> dropped), 4);
    });
    repeat_sums(sums, &around, reach, args.components, 4);
    FOR_EACH_STEP(at, around.count, {
        prefetch_step(around.dst, at, bytes, args.dst.stride);
        U32 sum = BINOMIAL_SUM(U32, uint32_t, across.radius, across.weights, tap,
                               load_lanes(sums + 4 * (at.x - reach + tap * args.components), 4));
        I32 sample = visible(load_samples(around.rows[down.radius], at, bytes), &args.layout, bytes);
        I32 result = sharpened(sample, sum, shift, args.amount, args.layout.depth);
        store_samples(around.dst, at, result << args.layout.padding, bytes);
    });
}

#ifdef OVERRIDES
// The same where sums fit 16 bits. The amount is a whole number and a fraction from -1/2 to 1/2.
INLINE void sharpen_narrow(const UnsharpArgs *args, const Surround around, uint8_t *sums,
                           const Binomial across, const Binomial down, StorageKind kind) {
    Storage storage = {kind, args->layout.depth};
    int components = args->components, reach = across.radius * components, first = -around.before;
    int shift = 2 * (across.radius + down.radius), ahead = args->src.plane.stride;
    FOR_EACH_STRIDE (x, around.count + around.after - first, WORD_LANES) {
        Step at = {first + x, WORD_LANES};
        prefetch(around.rows[2 * down.radius] + at.x * (kind == IN_BYTES ? 1 : 2), ahead);
        store_packed(sums + 2 * at.x, (Packed)BINOMIAL_SUM(U16, uint16_t, down.radius, down.weights, tap,
                                                           load_words(around.rows[tap], at, storage)));
    }
    repeat_sums(sums, &around, reach, components, 2);
    I16 whole = splat_i16((args->amount + (1 << (AMOUNT_BITS - 1))) >> AMOUNT_BITS),
        fraction = splat_i16(args->amount);
    I16 most = splat_i16(max_sample(storage.depth));
    ahead = args->dst.stride;
    FOR_EACH_STRIDE (x, around.count, WORD_LANES) {
        Step at = {x, WORD_LANES};
        U16 sum = BINOMIAL_SUM(U16, uint16_t, across.radius, across.weights, tap,
                               load_packed(sums + 2 * (x - reach + tap * components)));
        I16 sample = load_words(around.rows[down.radius], at, storage),
            detail = sample - (I16)((sum + (uint16_t)(1 << (shift - 1))) >> shift);
        I16 result = sample + detail * whole + multiply_high_i16(detail, fraction);
        prefetch(around.dst + x * (kind == IN_BYTES ? 1 : 2), ahead);
        // Packing into bytes clamps.
        store_words(around.dst, at, kind == IN_BYTES ? result : min_i16(max_i16(result, splat_i16(0)), most),
                    storage);
    }
}
#endif

FUNCTION void sharpen_stretch(const UnsharpArgs *args, const Surround *around) {
    _Alignas(CACHE_LINE) uint8_t scratch[4 * (TILE + 3 * SUMS_MARGIN)];
    uint8_t *sums = scratch + 4 * SUMS_MARGIN;
#ifdef OVERRIDES
    // The default weights are worth code of their own, in which they are shifts.
    const Binomial five = {2, {1, 4, 6, 4, 1}};
    bool is_default = args->across.radius == 2 && args->down.radius == 2;
    if (sum_bits(args) <= 16 && around->count >= WORD_LANES) {
        if (is_default)
            sharpen_narrow(args, *around, sums, five, five, IN_BYTES);
        else
            WITH_STORAGE_KIND(storage_of(&args->layout).kind, sharpen_narrow, args, *around, sums,
                              args->across, args->down);
        return;
    }
    if (is_default && args->layout.depth > 8) {
        sharpen_wide(*args, *around, sums, five, five, 2);
        return;
    }
#endif
    WITH_SAMPLE_BYTES(args->layout.depth, sharpen_wide, *args, *around, sums, args->across, args->down);
}

FUNCTION void run_unsharp(const UnsharpArgs *args, int from, int to) {
    int width = args->src.width, bytes = sample_bytes(args->layout.depth),
        reach = args->across.radius * args->components;
    for (int y = from; y < to; y++) {
        for (int x = 0; x < width; x += TILE) {
            int count = min_int(TILE, width - x);
            Surround around = {.dst = byte_at(args->dst, x * bytes, y),
                               count,
                               min_int(reach, x),
                               min_int(reach, width - x - count)};
            for (int tap = 0; tap <= 2 * args->down.radius; tap++)
                around.rows[tap] = byte_at(args->src.plane, x * bytes,
                                           clamp_int(y + tap - args->down.radius, 0, args->src.height - 1));
            sharpen_stretch(args, &around);
        }
    }
}
