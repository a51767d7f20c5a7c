// YUV to YUV of another matrix, range or depth.
#pragma once

#include "../shape/image.h"

// sample = clamp((sum of coefficient * input + bias) >> shift). Each coefficient fits an int16.
typedef struct {
    int32_t coefficient[3];
    int32_t bias, shift;
} Combination;

// The inputs of y are Y, U and V; those of u and v are U and V; that of a is alpha.
typedef struct {
    Combination y, u, v, a;
    int32_t depth; // Of the result.
} RecolorParams;

INLINE I32 weigh_input(const Combination *how, int input, I32 sample) {
    return multiply_sample(sample, how->coefficient[input]);
}

INLINE I32 finish_sum(const Combination *how, I32 sum, int depth) {
    return clamp_i32(sum >> how->shift, 0, max_sample(depth));
}

INLINE I32 weigh_chroma(const Combination *how, int first_input, Pixel pixel) {
    return weigh_input(how, first_input, pixel.u) + (weigh_input(how, first_input + 1, pixel.v) + how->bias);
}

INLINE Pixel recolor(Pixel pixel, const RecolorParams *to, uint64_t table) {
    Pixel result = {
        finish_sum(&to->y, weigh_input(&to->y, 0, pixel.y) + weigh_chroma(&to->y, 1, pixel), to->depth),
        finish_sum(&to->u, weigh_chroma(&to->u, 0, pixel), to->depth),
        finish_sum(&to->v, weigh_chroma(&to->v, 0, pixel), to->depth),
        finish_sum(&to->a, weigh_input(&to->a, 0, pixel.a) + to->a.bias, to->depth)};
    return result;
}
