// Four lanes of NEON, which every arm64 processor has.
#pragma once

#include <arm_neon.h>

#define LANES 4

#include "vector.h"

#define BINARY(Result, name, Argument, Intrinsic, operation)                                                 \
    INLINE Result name(Argument a, Argument b) {                                                             \
        return (Result)operation((Intrinsic)a, (Intrinsic)b);                                                \
    }

BINARY(I32, min_i32, I32, int32x4_t, vminq_s32)
BINARY(I32, max_i32, I32, int32x4_t, vmaxq_s32)
BINARY(F32, min_f32, F32, float32x4_t, vminnmq_f32)
BINARY(F32, max_f32, F32, float32x4_t, vmaxnmq_f32)
BINARY(Packed, shuffle_bytes, Packed, uint8x16_t, vqtbl1q_u8)
BINARY(Packed, min_words, Packed, uint16x8_t, vminq_u16)
BINARY(Packed, min_signed_words, Packed, int16x8_t, vminq_s16)
BINARY(Packed, max_signed_words, Packed, int16x8_t, vmaxq_s16)

INLINE bool all_are(F32 values, float value) {
    return vminvq_u32(vceqq_f32(values, vdupq_n_f32(value)));
}

INLINE I32 to_sample(F32 value, int depth) {
    return (I32)vminq_u32(vcvtq_u32_f32(value), vdupq_n_u32(max_sample(depth)));
}

INLINE F32 sqrt_f32(F32 square) {
    return vsqrtq_f32(square);
}

INLINE Packed abs_words(Packed v) {
    return (Packed)vabsq_s16((int16x8_t)v);
}

INLINE I32 multiply_sample(I32 sample, int factor) {
    return sample * factor;
}

INLINE I32 gather(uint64_t table, I32 index) {
    const int32_t *values = (const int32_t *)(uintptr_t)table;
    return (I32){values[index[0]], values[index[1]], values[index[2]], values[index[3]]};
}

INLINE I32 load_bytes_as_lanes(const void *src) {
    uint32_t bytes;
    memcpy(&bytes, src, sizeof bytes);
    return (I32)vmovl_u16(vget_low_u16(vmovl_u8((uint8x8_t)vdup_n_u32(bytes))));
}

INLINE I32 load_words_as_lanes(const void *src) {
    return (I32)vmovl_u16((uint16x4_t)vld1_u8(src));
}

INLINE Packed load_bytes_as_words(const void *src) {
    return (Packed)vmovl_u8(vld1_u8(src));
}

INLINE Packed load_pieces(const void *const pieces[PIECES]) {
    return load_packed(pieces[0]);
}

INLINE Packed pack_bytes(Packed a, Packed b) {
    return (Packed)vqmovun_high_s16(vqmovun_s16((int16x8_t)a), (int16x8_t)b);
}

INLINE Packed pack_words(I32 a, I32 b) {
    return (Packed)vqmovun_high_s32(vqmovun_s32(a), b);
}

INLINE Packed pack_signed_words(I32 a, I32 b) {
    return (Packed)vqmovn_high_s32(vqmovn_s32(a), b);
}

INLINE Pair even_and_odd_lanes(I32 a, I32 b) {
    return (Pair){vuzp1q_s32(a, b), vuzp2q_s32(a, b)};
}

INLINE Pair zip(Packed a, Packed b, int bytes) {
#define ZIP(kind, Type)                                                                                      \
    (Pair) {                                                                                                 \
        (I32) vzip1q_##kind((Type)a, (Type)b), (I32)vzip2q_##kind((Type)a, (Type)b)                          \
    }
    return bytes == 1   ? ZIP(u8, uint8x16_t)
           : bytes == 2 ? ZIP(u16, uint16x8_t)
           : bytes == 4 ? ZIP(u32, uint32x4_t)
                        : ZIP(u64, uint64x2_t);
}

// A vector is a single piece, so packs keep its order.
INLINE Packed order_after_pack(Packed v) {
    return v;
}

INLINE Packed order_after_two_packs(Packed v) {
    return v;
}

INLINE Packed multiply_high_words(Packed a, Packed b) {
    int16x8_t left = (int16x8_t)a, right = (int16x8_t)b;
    return (Packed)vuzp2q_s16((int16x8_t)vmull_s16(vget_low_s16(left), vget_low_s16(right)),
                              (int16x8_t)vmull_high_s16(left, right));
}

INLINE I32 multiply_add_pairs(Packed a, Packed b) {
    int16x8_t left = (int16x8_t)a, right = (int16x8_t)b;
    return vpaddq_s32(vmull_s16(vget_low_s16(left), vget_low_s16(right)), vmull_high_s16(left, right));
}

INLINE U64 multiply_low_halves(U64 a, U64 b) {
    return (U64)vmull_u32(vmovn_u64((uint64x2_t)a), vmovn_u64((uint64x2_t)b));
}

INLINE Packed interpolate_bytes(Packed a, Packed b, Packed share) {
    uint8x16_t from = (uint8x16_t)a, to = (uint8x16_t)b, weight = (uint8x16_t)share, rest = ~weight;
    uint16x8_t low =
        vmlal_u8(vmull_u8(vget_low_u8(from), vget_low_u8(rest)), vget_low_u8(to), vget_low_u8(weight));
    uint16x8_t high = vmlal_high_u8(vmull_high_u8(from, rest), to, weight);
    return (Packed)vraddhn_high_u16(vraddhn_u16(low, vrshrq_n_u16(low, 8)), high, vrshrq_n_u16(high, 8));
}
