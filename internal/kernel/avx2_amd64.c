// The AVX2 tier: the vector kernels of vector.h at 256 bits.
#include <immintrin.h>

#include "rows.h"

typedef __m256i Vector;
typedef __m256 Floats;

#define V(operation) _mm256_##operation
#define ROW_FUNCTION static __attribute__((target("avx2")))
#define VECTOR_INLINE INLINE __attribute__((target("avx2")))

VECTOR_INLINE Vector load_bytes_as_32(const uint8_t *src) {
    return _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)src));
}

VECTOR_INLINE Vector load_words_as_32(const uint8_t *src) {
    return _mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)src));
}

VECTOR_INLINE Vector load_bytes_as_16(const uint8_t *src) {
    return _mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)src));
}

VECTOR_INLINE Vector load_pieces(const void *const pieces[2]) {
    return _mm256_loadu2_m128i(pieces[1], pieces[0]);
}

VECTOR_INLINE Vector order_after_pack(Vector v) {
    return _mm256_permute4x64_epi64(v, _MM_SHUFFLE(3, 1, 2, 0));
}

VECTOR_INLINE Vector order_after_two_packs(Vector v) {
    return _mm256_permutevar8x32_epi32(v, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

VECTOR_INLINE Vector order_before_unpack(Vector v) {
    return order_after_pack(v);
}

VECTOR_INLINE bool is_zero(Vector v) {
    return _mm256_testz_si256(v, v);
}

#include "vector.h"

bool gf_add_avx2(Rows *rows) {
    if (!__builtin_cpu_supports("avx2"))
        return false;
    add_vector_rows(rows);
    return true;
}
