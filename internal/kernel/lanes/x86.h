// The primitives that AVX2 and AVX-512 spell alike. V names an intrinsic at the tier's width, and Native
// and NativeFloats are the types that it takes.
#pragma once

#include "vector.h"

#define ON_INTEGERS(operation, a, b) ((I32)V(operation)((Native)(a), (Native)(b)))
#define BINARY(Result, name, Argument, Intrinsic, operation)                                                 \
    INLINE Result name(Argument a, Argument b) {                                                             \
        return (Result)V(operation)((Intrinsic)a, (Intrinsic)b);                                             \
    }

BINARY(I32, min_i32, I32, Native, min_epi32)
BINARY(I32, max_i32, I32, Native, max_epi32)
BINARY(F32, min_f32, F32, NativeFloats, min_ps)
BINARY(F32, max_f32, F32, NativeFloats, max_ps)
BINARY(Packed, pack_bytes, Packed, Native, packus_epi16)
BINARY(Packed, pack_words, I32, Native, packus_epi32)
BINARY(Packed, pack_signed_words, I32, Native, packs_epi32)
BINARY(Packed, shuffle_bytes, Packed, Native, shuffle_epi8)
BINARY(Packed, min_words, Packed, Native, min_epu16)
BINARY(Packed, min_signed_words, Packed, Native, min_epi16)
BINARY(Packed, max_signed_words, Packed, Native, max_epi16)
BINARY(Packed, multiply_high_words, Packed, Native, mulhi_epi16)
BINARY(I32, multiply_add_pairs, Packed, Native, madd_epi16)
BINARY(U64, multiply_low_halves, U64, Native, mul_epu32)

INLINE I32 to_sample(F32 value, int depth) {
    return to_i32(min_f32(max_f32(value, splat_f32(0)), splat_f32((float)max_sample(depth))));
}

INLINE F32 sqrt_f32(F32 square) {
    return (F32)V(sqrt_ps)((NativeFloats)square);
}

INLINE Packed abs_words(Packed v) {
    return (Packed)V(abs_epi16)((Native)v);
}

INLINE I32 multiply_sample(I32 sample, int factor) {
    return multiply_add_pairs(sample, splat_i32(factor));
}

INLINE Pair even_and_odd_lanes(I32 a, I32 b) {
    return (Pair){(I32)V(shuffle_ps)((NativeFloats)a, (NativeFloats)b, 0x88),
                  (I32)V(shuffle_ps)((NativeFloats)a, (NativeFloats)b, 0xDD)};
}

INLINE Pair zip(Packed a, Packed b, int bytes) {
#define ZIP(bits)                                                                                            \
    (Pair) {                                                                                                 \
        ON_INTEGERS(unpacklo_epi##bits, a, b), ON_INTEGERS(unpackhi_epi##bits, a, b)                         \
    }
    return bytes == 1 ? ZIP(8) : bytes == 2 ? ZIP(16) : bytes == 4 ? ZIP(32) : ZIP(64);
}

// The multiplication wants signed samples, so they come with 128 taken off. Flipping the sum's top bit
// adds back 128 * 255 and the 128 that rounds; the high half of a product with 257 then divides by 255.
INLINE Packed weigh_byte_pairs(Packed weights, Packed signed_samples) {
    Packed sums = ON_INTEGERS(maddubs_epi16, weights, signed_samples) ^ splat_words(0x8000);
    return ON_INTEGERS(mulhi_epu16, sums, splat_words(257));
}

INLINE Packed interpolate_bytes(Packed a, Packed b, Packed share) {
    Pair weights = zip(~share, share, 1), samples = zip(a ^ splat_words(0x8080), b ^ splat_words(0x8080), 1);
    return pack_bytes(weigh_byte_pairs(weights.first, samples.first),
                      weigh_byte_pairs(weights.second, samples.second));
}
