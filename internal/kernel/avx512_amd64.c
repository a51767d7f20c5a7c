// The AVX-512 tier: the vector kernels of vector.h at 512 bits.
#include "rows.h"

#ifdef EMULATE_AVX512
#include "avx512_emulated.h"
#else
#include <immintrin.h>

typedef __m512i Vector;
typedef __m512 Floats;

#define V(operation) _mm512_##operation
#define ROW_FUNCTION static __attribute__((target("avx512f,avx512bw,avx512dq")))
#define VECTOR_INLINE INLINE __attribute__((target("avx512f,avx512bw,avx512dq")))

VECTOR_INLINE Vector load_bytes_as_32(const uint8_t *src) {
    return _mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)src));
}

VECTOR_INLINE Vector load_words_as_32(const uint8_t *src) {
    return _mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)src));
}

VECTOR_INLINE Vector load_bytes_as_16(const uint8_t *src) {
    return _mm512_cvtepu8_epi16(_mm256_loadu_si256((const void *)src));
}

VECTOR_INLINE Vector load_pieces(const void *const pieces[4]) {
    Vector low = _mm512_castsi256_si512(_mm256_loadu2_m128i(pieces[1], pieces[0]));
    return _mm512_inserti64x4(low, _mm256_loadu2_m128i(pieces[3], pieces[2]), 1);
}

static bool cpu_has_avx512(void) {
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq");
}
#endif

#define HAS_64_BIT_MULTIPLY

VECTOR_INLINE Vector order_after_pack(Vector v) {
    return V(permutexvar_epi64)(V(set_epi64)(7, 5, 3, 1, 6, 4, 2, 0), v);
}

VECTOR_INLINE Vector order_after_two_packs(Vector v) {
    return V(permutexvar_epi32)(V(set_epi32)(15, 11, 7, 3, 14, 10, 6, 2, 13, 9, 5, 1, 12, 8, 4, 0), v);
}

VECTOR_INLINE Vector order_before_unpack(Vector v) {
    return V(permutexvar_epi64)(V(set_epi64)(7, 3, 6, 2, 5, 1, 4, 0), v);
}

VECTOR_INLINE bool is_zero(Vector v) {
    return !V(test_epi32_mask)(v, v);
}

#include "vector.h"

bool gf_add_avx512(Rows *rows) {
    if (!cpu_has_avx512())
        return false;
    add_vector_rows(rows);
    return true;
}
