// The arithmetic of one sample, which defines the bytes that every variant of a kernel must give.
#pragma once

#include "args.h"

#ifdef __CUDA_ARCH__
#define ARITHMETIC static inline __attribute__((device, always_inline))
#else
#define ARITHMETIC static inline __attribute__((always_inline))
#endif

// A fused multiply-add rounds differently. GCC makes none in the ISO mode that this package asks for.
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#endif

ARITHMETIC int min_int(int a, int b) {
    return a < b ? a : b;
}

ARITHMETIC int max_int(int a, int b) {
    return a > b ? a : b;
}

ARITHMETIC int clamp_int(int value, int low, int high) {
    return min_int(max_int(value, low), high);
}

ARITHMETIC int shift_rounding_up(int value, int shift) {
    return (value + (1 << shift) - 1) >> shift;
}

ARITHMETIC int max_sample(int depth) {
    return (1 << depth) - 1;
}

ARITHMETIC int pixel_channel(uint32_t pixel, int fields, int index) {
    if (fields == FIELDS_8888)
        return pixel >> 8 * index & 0xFF;
    if (index == 3)
        return 0;
    if (fields == FIELDS_101010)
        return pixel >> 10 * index & 0x3FF;
    return index == 0 ? pixel << 3 & 0xF8 : index == 1 ? pixel >> 3 & 0xFC : pixel >> 8 & 0xF8;
}

ARITHMETIC uint32_t key_alpha(float distance_sum, float scale, const KeyParams *key, int depth) {
    float max = (float)max_sample(depth);
    float alpha = (distance_sum * scale - key->similarity) * key->gain;
    return (uint32_t)(alpha < 0 ? 0 : alpha > max ? max : alpha);
}

// round((main * (max - alpha) + top * alpha) / max), exact for samples up to max.
ARITHMETIC uint32_t blend_sample(uint32_t main, uint32_t top, uint32_t alpha, int depth) {
    uint32_t sum = main * (max_sample(depth) - alpha) + top * alpha + (1u << (depth - 1));
    return (sum + (sum >> depth)) >> depth & 0xFFFF;
}

// The weight of the top's colour when alpha top lies over alpha main.
ARITHMETIC uint32_t effective_alpha(int main, int top, int depth) {
    uint64_t max = max_sample(depth);
    uint64_t a = min_int(top, max), b = min_int(main, max);
    if (a == 0 || a == max || b == max)
        return a;
    return a * max * max / (max * (a + b) - a * b);
}

#define MIX_FIRST 0xBF58476D1CE4E5B9ull
#define MIX_SECOND 0x94D049BB133111EBull

// A bijection, so that a sum of mixed values changes whenever any one of them does.
ARITHMETIC uint64_t mix(uint64_t z) {
    z = (z ^ z >> 30) * MIX_FIRST;
    z = (z ^ z >> 27) * MIX_SECOND;
    return z ^ z >> 31;
}

ARITHMETIC uint64_t hash_colour(uint32_t index, uint32_t pixel, int colour_shift) {
    return mix((uint64_t)index << 24 | (pixel >> colour_shift & 0xFFFFFF));
}

ARITHMETIC uint64_t hash_word(uint32_t index, uint32_t word) {
    return mix((uint64_t)index << 32 | word);
}
