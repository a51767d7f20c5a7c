// Unsharp masking: each sample moves away from a binomial mean of those around it. The plane's edges are
// repeated.
#pragma once

#include "../shape/image.h"

enum {
    MAX_UNSHARP_RADIUS = 11,
    AMOUNT_BITS = 16,
    UNSHARP_WARP_SAMPLES = 128, // A warp's part of a row, with the margins that it only reads.
    UNSHARP_WARPS = 4,          // The rows of a CUDA block.
};

// The weights sum to 4^radius.
typedef struct {
    int32_t radius;
    uint32_t weights[2 * MAX_UNSHARP_RADIUS + 1];
} Binomial;

typedef struct {
    Raster src; // Its width counts samples.
    Plane dst;
    Layout layout; // Only its depth and padding count.
    int32_t components;
    int32_t amount;
    Binomial across, down;
} UnsharpArgs;

INLINE int sum_bits(const UnsharpArgs *args) {
    return args->layout.depth + 2 * (args->across.radius + args->down.radius);
}

// The bits that the sum down a column loses, so that the sum of those fits 32.
INLINE int dropped_bits(const UnsharpArgs *args) {
    return max_int(sum_bits(args) - 32, 0);
}

INLINE int mean_shift(const UnsharpArgs *args) {
    return min_int(sum_bits(args), 32) - args->layout.depth;
}

INLINE I32 sharpened(I32 sample, U32 sum, int shift, int amount, int depth) {
    I32 mean = (I32)((sum + (1u << (shift - 1))) >> shift);
    return clamp_i32(sample + ((I32)((U32)(sample - mean) * (uint32_t)amount) >> AMOUNT_BITS), 0,
                     max_sample(depth));
}

// The samples on each side of its part that a warp reads, in whole groups of four.
INLINE int unsharp_margin(int radius, int components) {
    return (radius * components + 3) & ~3;
}
