// One lane, for portable C and GPUs. This file says what each primitive means.
#pragma once

#include "base.h"

#ifdef __cplusplus
#include "cuda.h"
#endif

#define LANES 1

typedef int32_t I32;
typedef uint32_t U32;
typedef uint64_t U64;
typedef float F32;

INLINE I32 splat_i32(int value) {
    return value;
}

INLINE F32 splat_f32(float value) {
    return value;
}

INLINE I32 min_i32(I32 a, I32 b) {
    return a < b ? a : b;
}

INLINE I32 max_i32(I32 a, I32 b) {
    return a > b ? a : b;
}

INLINE F32 min_f32(F32 a, F32 b) {
    return a < b ? a : b;
}

INLINE F32 max_f32(F32 a, F32 b) {
    return a > b ? a : b;
}

// Whether every lane has the value, which is not zero.
INLINE bool all_are(F32 values, float value) {
    return values == value;
}

INLINE F32 to_f32(I32 value) {
    return (float)value;
}

// Rounds toward zero. The magnitude is below 2^31.
INLINE I32 to_i32(F32 value) {
    return (I32)value;
}

// Rounds any value toward zero, and clamps it to the samples of a depth.
INLINE I32 to_sample(F32 value, int depth) {
#ifdef __cplusplus
    return __builtin_elementwise_min(to_unsigned(value), U32(max_sample(depth)));
#else
    return to_i32(min_f32(max_f32(value, 0), (float)max_sample(depth)));
#endif
}

// The square is at least 2^-100.
INLINE F32 sqrt_f32(F32 square) {
#ifdef __cplusplus
    return square_root(square);
#else
    return __builtin_sqrtf(square);
#endif
}

// A faster product, for a sample from 0 to 32767 and a factor that fits an int16.
INLINE I32 multiply_sample(I32 sample, int factor) {
#ifdef __cplusplus
    return sample * factor;
#else
    return (int16_t)sample * (int16_t)factor;
#endif
}

// a * b / divisor, rounded down. The product is below 2^48 and the result below 2^31.
INLINE I32 multiply_divide(U32 a, uint32_t b, U32 divisor) {
    return (I32)(a == 0 || b == divisor ? a : (uint64_t)a * b / divisor);
}

// The product of the two halves of a lane.
INLINE U64 multiply_halves(U64 pair) {
    return (pair & 0xFFFFFFFF) * (pair >> 32);
}

// Looks up in the int32_t values at an address in the device's memory.
INLINE I32 gather(uint64_t table, I32 index) {
#ifdef __cplusplus
    return load<uint32_t>(table + uint64_t{U32(index)} * sizeof(I32));
#else
    return ((const I32 *)(uintptr_t)table)[index];
#endif
}

INLINE I32 bits_of(F32 value) {
#ifdef __cplusplus
    return __builtin_bit_cast(I32, value);
#else
    union {
        F32 value;
        I32 bits;
    } both = {value};
    return both.bits;
#endif
}

INLINE F32 floats_of(I32 bits) {
#ifdef __cplusplus
    return __builtin_bit_cast(F32, bits);
#else
    union {
        I32 bits;
        F32 value;
    } both = {bits};
    return both.value;
#endif
}

typedef struct {
    F32 offset, slope;
} Chord;

// Looks up in the pairs of floats at an address in the device's memory, which is a multiple of their size.
INLINE Chord gather_chord(uint64_t table, I32 index) {
#ifdef __cplusplus
    Words2 words = load<Words2>(table + uint64_t{U32(index)} * sizeof(Chord));
    return {__builtin_bit_cast(F32, U32{words[0]}), __builtin_bit_cast(F32, U32{words[1]})};
#else
    return ((const Chord *)(uintptr_t)table)[index];
#endif
}
