// The hashes of bands. Each term depends on its place, and a sum changes whenever any one word does.
#pragma once

#include "../shape/image.h"

enum { HASH_COLOR, HASH_WORDS, HASH_DIGEST };

// The digest has a random key for each 64 bits of a chunk of this many bytes.
enum { DIGEST_CHUNK = 4096 };

typedef struct {
    Bands bands;
    int32_t mode;
    int32_t color_shift; // HASH_COLOR: the number of bits below the colour, 0 or 8.
    uint32_t mask;       // The other modes: the bits of each word that count.
    uint32_t base;       // The index of a band's first word.
} HashArgs;

// A bijection on a U64 or on a single uint64_t.
#define MIX_FIRST 0xBF58476D1CE4E5B9ul
#define MIX_SECOND 0x94D049BB133111EBul
#define XOR_SHIFT(z, bits) ((z) ^ (z) >> (bits))
#define MIX(z) XOR_SHIFT(XOR_SHIFT(XOR_SHIFT(z, 30) * MIX_FIRST, 27) * MIX_SECOND, 31)

// Only the low 32 bits of the index and of the word count.
INLINE U64 hash_term(U64 index, U64 word, int mode, const HashArgs *args) {
    U64 z = mode == HASH_COLOR ? index << 32 >> 8 | (word >> args->color_shift & 0xFFFFFF)
                               : index << 32 | (word & args->mask);
    return MIX(z);
}

// The product alone would miss a change to one word when the other is zero. With the pair added, a
// change of d moves the sum by d * (high + 1) or d * (low + 2^32), and neither is a multiple of 2^64.
INLINE U64 digest_term(U64 pair, U64 key, uint32_t mask) {
    pair = (pair & ((uint64_t)mask << 32 | mask)) ^ key;
    return multiply_halves(pair) + pair;
}
