// Scaling one plane by weighted sums: down its columns into 16-bit values, and then across the rows of those.
#pragma once

#include "../shape/image.h"

enum {
    COEFFICIENT_BITS = 14, // The coefficients of one output sum to 2^14.
    // Between the two passes, full intensity is 2^14, which leaves an int16 room to overshoot.
    INTERMEDIATE_BITS = 14,
    TAP_GROUP = 8, // An output's coefficients are padded with zeros to whole groups.
};

// Output i is a weighted sum of the inputs from firsts[i] up to firsts[i] + taps, which all exist.
typedef struct {
    uint64_t firsts;       // The address of an int32_t for each output.
    uint64_t coefficients; // The address of int16_t[group][output][TAP_GROUP].
    int32_t taps, outputs;
} Filter;

typedef struct {
    Raster src, dst;
    Plane intermediate; // On the CPU, scratch for one row.
    Filter across, down;
    Layout layout; // Only its depth and padding count.
    int32_t components;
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
