// Scaling one plane by weighted sums: down its columns into 16-bit values, and then across the rows of those.
#pragma once

#include "../shape/image.h"

enum {
    COEFFICIENT_BITS = 14, // The coefficients of one output sum to 2^14.
    // Between the two passes, full intensity is 2^14, which leaves an int16 room to overshoot.
    INTERMEDIATE_BITS = 14,
    TAP_GROUP = 8, // An output's coefficients are padded with zeros to whole groups.
};

enum {
    SCALE_BATCH_ROWS = 4, // The CPU scales this many rows across at once, which share their coefficients.
    SCALE_OVERREAD = 32,  // How many values past a row of the intermediate it may read.
    // A filter is dense if the first inputs of any DENSE_OUTPUTS neighbours lie within DENSE_SPREAD.
    DENSE_OUTPUTS = 4,
    DENSE_SPREAD = 6,
};

// Output i is a weighted sum of the inputs from firsts[i] up to firsts[i] + taps, which all exist.
typedef struct {
    uint64_t firsts;       // The address of an int32_t for each output. They never fall.
    uint64_t coefficients; // The address of int16_t[group][outputs][TAP_GROUP].
    uint64_t pairs;        // For a dense filter, the address of the same as int16_t[pair][outputs][2].
    int32_t taps, outputs;
} Filter;

// The filters may have more outputs than dst.
typedef struct {
    Raster src, dst;
    Plane scratch; // SCALE_BATCH_ROWS rows, on the CPU.
    Filter across, down;
    Layout layout; // Only its depth and padding count.
    int32_t components;
    int32_t tile_width, tile_taps; // The pixels of a CUDA block, and the taps across that it takes at once.
} ScaleArgs;

INLINE uint64_t coefficient_address(const Filter *filter, int output, int tap) {
    uint64_t group = (uint64_t)((uint32_t)tap / TAP_GROUP) * (uint32_t)filter->outputs + (uint32_t)output;
    return filter->coefficients + sizeof(int16_t) * (group * TAP_GROUP + (uint32_t)tap % TAP_GROUP);
}

INLINE int first_pass_shift(int depth) {
    return depth + COEFFICIENT_BITS - INTERMEDIATE_BITS;
}

INLINE I32 intermediate_sample(I32 sum, int depth) {
    return shift_rounding(sum, first_pass_shift(depth));
}

// The result is still to be clamped.
INLINE I32 scaled_value(I32 sum, int depth) {
    return shift_rounding(sum, INTERMEDIATE_BITS + COEFFICIENT_BITS - depth);
}

INLINE I32 scaled_sample(I32 sum, int depth) {
    return clamp_i32(scaled_value(sum, depth), 0, max_sample(depth));
}
