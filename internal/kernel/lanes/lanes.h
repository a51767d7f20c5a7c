// The lanes that kernels compute on. I32, U32 and F32 hold LANES values: a vector on a SIMD tier, and a
// single one in portable C and in a GPU thread. U64 holds half as many, or one.
//
// C's operators work lane by lane, and take a plain number on either side. A cast converts only between I32
// and U32. Lanes must not be compared or used in an `if`: take a minimum or a maximum. Nothing may be NaN.
// scalar.h defines the primitives, and a SIMD tier includes its own file before this one.
#pragma once

#ifndef LANES
#include "scalar.h"
#endif

INLINE I32 clamp_i32(I32 value, int low, int high) {
    return min_i32(max_i32(value, splat_i32(low)), splat_i32(high));
}

INLINE F32 clamp_f32(F32 value, float low, float high) {
    return min_f32(max_f32(value, splat_f32(low)), splat_f32(high));
}

INLINE I32 shift_rounding(I32 value, int shift) {
    return (value + (1 << (shift - 1))) >> shift;
}

INLINE F32 interpolate(F32 from, F32 to, F32 share) {
    return from + share * (to - from);
}
