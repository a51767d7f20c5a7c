// Sixteen lanes of AVX-512 F, BW and DQ.
#pragma once

#define LANES 16

#ifdef EMULATE_AVX512
#include "avx512_emulated.h"
#else
#include <immintrin.h>

#define TARGET __attribute__((target("avx512f,avx512bw,avx512dq")))
#define V(operation) _mm512_##operation

typedef __m512i Native;
typedef __m512 NativeFloats;

#include "x86.h"

INLINE I32 load_bytes_as_lanes(const void *src) {
    return (I32)_mm512_cvtepu8_epi32(_mm_loadu_si128(src));
}

INLINE I32 load_words_as_lanes(const void *src) {
    return (I32)_mm512_cvtepu16_epi32(_mm256_loadu_si256(src));
}

INLINE Packed load_bytes_as_words(const void *src) {
    return (Packed)_mm512_cvtepu8_epi16(_mm256_loadu_si256(src));
}

INLINE Packed load_pieces(const void *const pieces[PIECES]) {
    Native low = _mm512_castsi256_si512(_mm256_loadu2_m128i(pieces[1], pieces[0]));
    return (Packed)_mm512_inserti64x4(low, _mm256_loadu2_m128i(pieces[3], pieces[2]), 1);
}

INLINE I32 gather(uint64_t table, I32 index) {
    return (I32)_mm512_i32gather_epi32((Native)index, (const void *)(uintptr_t)table, sizeof(int32_t));
}
#endif

INLINE Packed order_after_pack(Packed v) {
    return ON_INTEGERS(permutexvar_epi64, ((U64){0, 2, 4, 6, 1, 3, 5, 7}), v);
}

INLINE Packed order_after_two_packs(Packed v) {
    return ON_INTEGERS(permutexvar_epi32, ((I32){0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15}), v);
}

INLINE bool all_are(F32 values, float value) {
    Native differences = (Native)((I32)values ^ (I32)splat_f32(value));
    return !V(test_epi32_mask)(differences, differences);
}
