// The arguments and the per-sample arithmetic of scaling, placing and recolouring. See args.h.
#pragma once

#include "arithmetic.h"

enum {
    COEFFICIENT_BITS = 14, // The coefficients of one output sum to 2^14.
    // Between the two passes of a scale, full intensity is 2^14, which leaves an int16 room to overshoot.
    INTERMEDIATE_BITS = 14,
    TAP_GROUP = 8, // An output's coefficients are padded with zeros to whole groups.
};

// A plane with its size in pixels.
typedef struct {
    Plane plane;
    int32_t width, height;
} Raster;

// Output i is a weighted sum of the inputs from firsts[i] up to firsts[i] + taps, which all exist.
typedef struct {
    uint64_t firsts;       // The address of an int32_t for each output.
    uint64_t coefficients; // The address of int16_t[group][output][TAP_GROUP].
    int32_t taps, outputs;
} Filter;

typedef struct {
    Raster src, dst;
    Plane intermediate; // Only on the GPU.
    Filter across, down;
    Layout layout; // Only its depth and padding count.
    int32_t components;
} ScaleArgs;

// The mirrors are those of the result. Transposing takes no corner and no fill.
typedef struct {
    Raster src, dst;
    int32_t pixel_bytes;
    int32_t mirror_x, mirror_y;
    int32_t x, y;
    uint32_t fill;
} PlaceArgs;

// sample = clamp((sum of coefficient * input + bias) >> shift)
typedef struct {
    int32_t coefficient[3];
    int32_t bias, shift;
} Combination;

// The inputs of y are Y, U and V; those of u and v are U and V; that of a is alpha.
typedef struct {
    Combination y, u, v, a;
} Recolouring;

typedef struct {
    Image src, dst;
    Recolouring to;
} RecolourArgs;

ARITHMETIC uint64_t coefficient_address(const Filter *filter, int output, int tap) {
    uint64_t group = (uint64_t)((uint32_t)tap / TAP_GROUP) * (uint32_t)filter->outputs + (uint32_t)output;
    return filter->coefficients + sizeof(int16_t) * (group * TAP_GROUP + (uint32_t)tap % TAP_GROUP);
}

ARITHMETIC int shift_rounding(int value, int shift) {
    return (value + (1 << (shift - 1))) >> shift;
}

ARITHMETIC int first_pass_shift(int depth) {
    return depth + COEFFICIENT_BITS - INTERMEDIATE_BITS;
}

ARITHMETIC int second_pass_shift(int depth) {
    return INTERMEDIATE_BITS + COEFFICIENT_BITS - depth;
}

ARITHMETIC int scaled_sample(int sum, int depth) {
    return clamp_int(shift_rounding(sum, second_pass_shift(depth)), 0, max_sample(depth));
}

ARITHMETIC int combined_sample(const Combination *how, int first, int second, int third, int depth) {
    int sum = how->coefficient[0] * first + how->coefficient[1] * second + how->coefficient[2] * third;
    return clamp_int((sum + how->bias) >> how->shift, 0, max_sample(depth));
}

ARITHMETIC int mirrored(int at, int size, int mirror) {
    return mirror ? size - 1 - at : at;
}
