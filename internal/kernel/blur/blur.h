// Blurring each row of a plane, or each column, at a cost that does not grow with the blur.
//
// A box takes the mean of a window, whose sum it keeps up as it slides. The ends of the line are mirrored.
//
// The recursive filter follows the line forwards and then backwards, and at each sample moves a share of the
// way to it. It starts afresh at each segment, and adds what is left of the difference from the segment
// before. That is the same filter but for rounding, and lets a GPU do all segments at once.
#pragma once

#include "../lanes/fractions.h"
#include "../shape/image.h"

enum {
    RECURSION_DEPTH = 14, // Samples are shifted up to this many bits for the recursive filter.
    SEGMENT = 16,
    RECIPROCAL_BITS = 16,
    BLUR_STRIP = 64,         // The lines in one of the CPU's units of work.
    BLUR_RUN = 2 * SEGMENT,  // The samples of a line that a GPU's thread holds.
    MOST_BLUR_THREADS = 512, // In a CUDA block, which holds whole lines.
};

typedef struct {
    int32_t radius;
    int32_t reciprocal; // Of the window's length. It is 0 if a sum may not fit 16 bits, and gain then serves.
    float gain;
} Box;

typedef struct {
    int16_t share;
    int16_t left[SEGMENT]; // What is left of a difference after 1, 2, ... samples.
} Recursion;

typedef struct {
    Plane src, dst;
    uint64_t scratch; // For the CPU: two vectors for each of scratch_places.
    Layout layout;    // Only its depth and padding count.
    int32_t lines, length;
    int32_t vertical;
    int32_t components; // The lines that are interleaved in a row. It is 1 for columns.
    int32_t passes;
    int32_t kept; // 1 if the recursive filter only copies the even lines, and 2 for the odd ones.
    Box box;      // With a radius of 0, the filter is the recursive one.
    Recursion recursion;
} BlurArgs;

INLINE bool is_kept(const BlurArgs *args, int line) {
    return args->kept >> (line & 1) & 1;
}

// The bits by which samples are shifted up while they are filtered.
INLINE int extra_bits(const BlurArgs *args) {
    return args->box.radius ? 0 : RECURSION_DEPTH - args->layout.depth;
}

INLINE I32 window_mean(I32 sum, Box box) {
    return box.reciprocal ? shift_rounding(sum * box.reciprocal, RECIPROCAL_BITS)
                          : to_i32(to_f32(sum) * box.gain + 0.5f);
}

INLINE I16 approach(I16 level, I16 sample, I16 share) {
    return level + share_i16(sample - level, share);
}

// The result at a place where a segment on its own has reached a level. The difference is that from its first
// sample to the last result before it.
INLINE I16 with_carry(I16 level, I16 difference, I16 left) {
    return level + share_i16(difference, left);
}

INLINE I16 blurred_sample(I16 level, int extra, int depth) {
    return min_i16(max_i16((level + splat_i16(1 << extra >> 1)) >> extra, splat_i16(0)),
                   splat_i16(max_sample(depth)));
}

// The places of scratch for a line, with its mirrored ends and room to move.
INLINE int scratch_places(int length, int radius) {
    return length + 3 * radius + 1 + SEGMENT;
}
