// AVX-512 on SIMDe's emulation, so that any x86-64 CPU can test that tier. It is slow.
#pragma once

#include <simde/x86/avx512.h>

#define V(operation) simde_mm512_##operation
#define INLINE static __attribute__((noinline, unused))

typedef simde__m512i Native;
typedef simde__m512 NativeFloats;

#include "vector.h"

// SIMDe 0.7 lacks this intrinsic.
#undef simde_mm512_mulhi_epu16
static Native simde_mm512_mulhi_epu16(Native a, Native b) {
    typedef uint32_t Products __attribute__((vector_size(2 * VECTOR_BYTES)));
    Products products = __builtin_convertvector((U16)a, Products) * __builtin_convertvector((U16)b, Products);
    return (Native) __builtin_convertvector(products >> 16, U16);
}

#include "x86.h"

#define WIDENING_LOAD(name, From, To)                                                                        \
    INLINE I32 name(const void *src) {                                                                       \
        From narrow __attribute__((vector_size(sizeof(From) * sizeof(To) / sizeof((To){0}[0]))));            \
        memcpy(&narrow, src, sizeof narrow);                                                                 \
        return (I32) __builtin_convertvector(narrow, To);                                                    \
    }

WIDENING_LOAD(load_bytes_as_lanes, uint8_t, I32)
WIDENING_LOAD(load_words_as_lanes, uint16_t, I32)
WIDENING_LOAD(load_bytes_as_words, uint8_t, U16)

INLINE Packed load_pieces(const void *const pieces[PIECES]) {
    uint8_t bytes[PIECES][PIECE_BYTES];
    for (int i = 0; i < PIECES; i++)
        memcpy(bytes[i], pieces[i], PIECE_BYTES);
    return load_packed(bytes);
}

INLINE I32 gather(uint64_t table, I32 index) {
    for (int i = 0; i < LANES; i++)
        index[i] = ((const int32_t *)(uintptr_t)table)[index[i]];
    return index;
}
