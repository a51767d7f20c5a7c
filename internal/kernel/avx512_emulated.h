// AVX-512 on SIMDe's emulation, so that any x86-64 CPU can test that tier. It is slow.
#pragma once

#include <simde/x86/avx512.h>

#include "rows.h"

typedef simde__m512i Vector;
typedef simde__m512 Floats;

#define V(operation) simde_mm512_##operation
#define ROW_FUNCTION static
#define VECTOR_INLINE static __attribute__((noinline))

// The intrinsics that SIMDe 0.7 lacks.
typedef uint16_t WordLanes __attribute__((vector_size(64)));
typedef uint32_t WideWordLanes __attribute__((vector_size(128)));
typedef int32_t SignedLanes __attribute__((vector_size(64)));

static Vector high_products(Vector a, Vector b) {
    WideWordLanes products = __builtin_convertvector((WordLanes)a, WideWordLanes) *
                             __builtin_convertvector((WordLanes)b, WideWordLanes);
    return (Vector) __builtin_convertvector(products >> 16, WordLanes);
}

// As on the hardware, a float out of range gives INT32_MIN.
static Vector truncate_floats(Floats v) {
    SignedLanes lanes;
    for (int i = 0; i < 16; i++)
        lanes[i] = v[i] >= -0x1p31f && v[i] < 0x1p31f ? (int32_t)v[i] : INT32_MIN;
    return (Vector)lanes;
}

#undef simde_mm512_mulhi_epu16
#undef simde_mm512_cvttps_epi32
#undef simde_mm512_cvtepi32_ps
#undef simde_mm512_srav_epi32
#define simde_mm512_mulhi_epu16 high_products
#define simde_mm512_cvttps_epi32 truncate_floats
#define simde_mm512_cvtepi32_ps(v) __builtin_convertvector((SignedLanes)(v), Floats)
#define simde_mm512_srav_epi32(v, bits) ((Vector)((SignedLanes)(v) >> (SignedLanes)(bits)))

static Vector load_as_32(const uint8_t *src, int bytes) {
    uint32_t lanes[16];
    for (int i = 0; i < 16; i++)
        lanes[i] = get_sample(src, i, bytes);
    return V(loadu_si512)(lanes);
}

static Vector load_bytes_as_32(const uint8_t *src) {
    return load_as_32(src, 1);
}

static Vector load_words_as_32(const uint8_t *src) {
    return load_as_32(src, 2);
}

static Vector load_bytes_as_16(const uint8_t *src) {
    WordLanes lanes;
    for (int i = 0; i < 32; i++)
        lanes[i] = src[i];
    return (Vector)lanes;
}

static Vector load_pieces(const void *const pieces[4]) {
    uint8_t bytes[4][16];
    for (int i = 0; i < 4; i++)
        memcpy(bytes[i], pieces[i], sizeof bytes[i]);
    return V(loadu_si512)(bytes);
}

static bool cpu_has_avx512(void) {
    return true;
}
