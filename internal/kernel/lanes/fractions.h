// Narrow lanes times fractions. Only the high half of each product is kept.
#pragma once

#include "words.h"

enum { SHARE_BITS = 15 };

// value * share / 2^SHARE_BITS, rounded. The share is above -2^SHARE_BITS.
INLINE I16 share_i16(I16 value, I16 share) {
#if LANES == 1
    return shift_rounding(value * share, SHARE_BITS);
#elif defined(__aarch64__)
    return (I16)vqrdmulhq_s16((int16x8_t)value, (int16x8_t)share);
#else
    return (I16)ON_INTEGERS(mulhrs_epi16, value, share);
#endif
}

#if LANES > 1
// a * b / 2^16, rounded down.
INLINE I16 multiply_high_i16(I16 a, I16 b) {
#ifdef __aarch64__
    int16x8_t left = (int16x8_t)a, right = (int16x8_t)b;
    return (I16)vuzp2q_s16((int16x8_t)vmull_s16(vget_low_s16(left), vget_low_s16(right)),
                           (int16x8_t)vmull_high_s16(left, right));
#else
    return (I16)ON_INTEGERS(mulhi_epi16, a, b);
#endif
}

// a * b / 2^16, rounded to the nearest. b is below 2^15.
INLINE U16 multiply_rounding_u16(U16 a, U16 b) {
#ifdef __aarch64__
    uint16x8_t left = (uint16x8_t)a, right = (uint16x8_t)b;
    return (U16)vrshrn_high_n_u32(vrshrn_n_u32(vmull_u16(vget_low_u16(left), vget_low_u16(right)), 16),
                                  vmull_high_u16(left, right), 16);
#else
    return (U16)ON_INTEGERS(avg_epu16, ON_INTEGERS(mulhi_epu16, a, b + b), splat_words(0));
#endif
}
#endif
