// One plane of a fade, a wipe or a slide from one picture to another.
#pragma once

#include "../shape/image.h"

// A picture that shows the first plane inside a window and the second elsewhere. Each is read at a distance
// from the sample that it gives.
typedef struct {
    Region window;
    int32_t first_x, first_y, second_x, second_y;
} Splice;

enum {
    MIX_NONE,   // The first splice alone.
    MIX_BYTES,  // Samples of 8 bits, by `share`.
    MIX_LINEAR, // By `weights` and `offset`.
    MIX_CURVED, // And by `curve`.
};

// The result is a mix of two splices. Sizes and distances count samples.
typedef struct {
    Plane first, second;
    Raster dst;
    Layout layout;
    Splice splices[2];
    int32_t kind, share;
    float weights[2], offset, curve[3];
} TransitionArgs;

// The curve is a polynomial in the distance between the samples, and moves weight from b to a.
INLINE I32 mix_samples(I32 a, I32 b, const TransitionArgs *args, bool curved) {
    F32 sum = to_f32(a) * args->weights[0] + to_f32(b) * args->weights[1] + (args->offset + 0.5f);
    if (curved) {
        F32 difference = to_f32(a - b), distance = max_f32(difference, -difference);
        F32 slope = (distance * args->curve[2] + args->curve[1]) * distance + args->curve[0];
        sum += slope * distance * difference;
    }
    return to_sample(sum, args->layout.depth);
}
