// Fitting a mask to a plane, which only the CPU does.
#pragma once

#include "../shape/cpu/row.h"
#include "mask.h"

INLINE I32 mean_of_blocks(const uint8_t *upper, const uint8_t *lower, Step at) {
    Pair above = load_sample_pairs(upper, at, 1), below = load_sample_pairs(lower, at, 1);
    return shift_rounding(above.first + above.second + below.first + below.second, 2);
}

FUNCTION void run_reduce_mask(const ReduceMaskArgs *args, int from, int to) {
    int width = args->dst.width, gain = args->gain;
    for (int y = from; y < to; y++) {
        const uint8_t *upper = byte_at(args->src, 0, y << args->shift_y);
        const uint8_t *lower = upper + args->shift_y * args->src.stride;
        uint8_t *dst = byte_at(args->dst.plane, 0, y);
        if (args->shift_x && args->doubled)
            FILL_ROW(dst, width, 2, at, multiply_sample(mean_of_blocks(upper, lower, at), 0x101));
        else if (args->shift_x)
            FILL_ROW(dst, width, 1, at, mean_of_blocks(upper, lower, at));
        else if (args->doubled)
            FILL_ROW(dst, width, 2, at, multiply_sample(load_samples(upper, at, 1), 0x101));
        else
            FILL_ROW(
                dst, width, 1, at,
                min_i32(shift_rounding(multiply_sample(load_samples(upper, at, 1), gain), MASK_GAIN_BITS),
                        splat_i32(255)));
    }
}
