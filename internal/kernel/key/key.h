// The chroma key. A block's alpha ramps with the mean distance to the key's colour of the 3x3 blocks around
// it. Blocks outside the picture do not count.
#pragma once

#include "../shape/image.h"

typedef struct {
    float u, v; // In codes of the image's depth.
    float similarity, gain;
    float scale[10]; // Turns a sum of distances into their normalised mean; indexed by the count of taps.
} KeyParams;

typedef struct {
    Image src, dst;
    KeyParams key;
} KeyArgs;

// sqrt_f32 cannot take zero, so this stands in for it. Its root is lost when it is added to any other
// distance, and far too small to move alpha on its own.
#define NEARLY_ZERO 0x1p-100f

INLINE F32 key_distance(I32 u, I32 v, const KeyParams *key) {
    F32 du = to_f32(u) - key->u, dv = to_f32(v) - key->v;
    return sqrt_f32(du * du + dv * dv + NEARLY_ZERO);
}

// Distances are summed across and then down, in this order.
INLINE F32 sum_of_three(F32 first, F32 second, F32 third) {
    return (first + second) + third;
}

INLINE I32 key_alpha(F32 distance_sum, int taps, const KeyParams *key, int depth) {
    return to_sample((distance_sum * key->scale[taps] - key->similarity) * key->gain, depth);
}
