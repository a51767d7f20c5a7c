// What C and CUDA C++ need to agree on, and arithmetic on single integers such as sizes.
#pragma once

#include <stdbool.h>
#include <stdint.h>
// A fused multiply-add rounds differently. GCC makes none in the ISO mode that this package asks for.
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#endif

// TARGET lets a function use the instructions of its tier.
#ifdef __CUDA_ARCH__
#define TARGET __attribute__((device))
#elif !defined(TARGET)
#define TARGET
#endif

#define FUNCTION static TARGET
#ifndef INLINE
#define INLINE static inline __attribute__((always_inline)) TARGET
#endif

// A loop that is unrolled, so that the arrays which it indexes stay in registers.
#ifdef __clang__
#define EACH(i, from, to) _Pragma("unroll") for (int i = (from); i < (to); i++)
#else
#define EACH(i, from, to) _Pragma("GCC unroll 16") for (int i = (from); i < (to); i++)
#endif

INLINE int min_int(int a, int b) {
    return a < b ? a : b;
}

INLINE int max_int(int a, int b) {
    return a > b ? a : b;
}

INLINE int clamp_int(int value, int low, int high) {
    return min_int(max_int(value, low), high);
}

INLINE int shift_rounding_up(int value, int shift) {
    return (value + (1 << shift) - 1) >> shift;
}

INLINE int max_sample(int depth) {
    return (1 << depth) - 1;
}
