// What all SIMD tiers share: GCC's vector types, and the primitives that need no intrinsic. scalar.h and
// portable.h say what each means. A tier defines LANES and TARGET first, and the functions declared here
// after.
#pragma once

#include <string.h>

#include "base.h"

// The hand-tuned kernels. Building without them shows what each is worth.
#ifndef NO_OVERRIDES
#define OVERRIDES
#endif

enum {
    VECTOR_BYTES = 4 * LANES,
    PIECE_BYTES = 16, // Shuffles, packs and zips work within pieces of this size.
    PIECES = VECTOR_BYTES / PIECE_BYTES,
    GROUP = 4,
};

typedef int32_t I32 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t U32 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t U64 __attribute__((vector_size(VECTOR_BYTES)));
typedef float F32 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t U16 __attribute__((vector_size(VECTOR_BYTES)));

// Overrides also use a vector as packed bytes or 16-bit words.
typedef I32 Packed;

typedef struct {
    I32 first, second;
} Pair;

// Loads that widen bytes to lanes, words to lanes and bytes to words, and one with an address for each piece.
INLINE I32 load_bytes_as_lanes(const void *src);
INLINE I32 load_words_as_lanes(const void *src);
INLINE Packed load_bytes_as_words(const void *src);
INLINE Packed load_pieces(const void *const pieces[PIECES]);

// Each piece of the result has that piece of a and then of b. The packs saturate signed values to half
// the width: to unsigned bytes, to unsigned words and to signed words.
INLINE Packed pack_bytes(Packed a, Packed b);
INLINE Packed pack_words(I32 a, I32 b);
INLINE Packed pack_signed_words(I32 a, I32 b);
INLINE Pair even_and_odd_lanes(I32 a, I32 b);
// Takes elements of 1, 2, 4 or 8 bytes in turn from the first halves of each piece, and then from the second.
INLINE Pair zip(Packed a, Packed b, int bytes);
// These restore the order of memory after one round of packs, and after two.
INLINE Packed order_after_pack(Packed v);
INLINE Packed order_after_two_packs(Packed v);
// Picks bytes within each piece. An index of 0x80 gives 0.
INLINE Packed shuffle_bytes(Packed v, Packed indices);

INLINE Packed min_words(Packed a, Packed b);
INLINE Packed min_signed_words(Packed a, Packed b);
INLINE Packed max_signed_words(Packed a, Packed b);
INLINE Packed abs_words(Packed v);
// The high half of each product of signed words.
INLINE Packed multiply_high_words(Packed a, Packed b);
// Multiplies signed words, and adds the two products in each lane.
INLINE I32 multiply_add_pairs(Packed a, Packed b);
// The full product of the low halves of 64-bit lanes.
INLINE U64 multiply_low_halves(U64 a, U64 b);
// round((a * (255 - share) + b * share) / 255) for each byte.
INLINE Packed interpolate_bytes(Packed a, Packed b, Packed share);

INLINE I32 splat_i32(int value) {
    return (I32){0} + value;
}

INLINE F32 splat_f32(float value) {
    return value - (F32){0};
}

INLINE Packed splat_words(int value) {
    return (Packed)((U16){0} + (uint16_t)value);
}

INLINE F32 to_f32(I32 value) {
    return __builtin_convertvector(value, F32);
}

INLINE I32 to_i32(F32 value) {
    return __builtin_convertvector(value, I32);
}

// Both sides of the division are exact, and no quotient is near enough to the next integer to round up to it.
INLINE I32 multiply_divide(U32 a, uint32_t b, U32 divisor) {
    typedef double Doubles __attribute__((vector_size(2 * VECTOR_BYTES)));
    Doubles product = __builtin_convertvector((I32)a, Doubles) * (double)b;
    Doubles whole_divisor = __builtin_convertvector((I32)(divisor ^ 1u << 31), Doubles) + 0x1p31;
    return __builtin_convertvector(product / whole_divisor, I32);
}

INLINE U64 multiply_halves(U64 pair) {
    return multiply_low_halves(pair, pair >> 32);
}

INLINE I32 load_lanes(const void *src, int bytes) {
    I32 whole;
    if (bytes < 4)
        return bytes == 1 ? load_bytes_as_lanes(src) : load_words_as_lanes(src);
    return memcpy(&whole, src, sizeof whole), whole;
}

INLINE Packed load_packed(const void *src) {
    return load_lanes(src, 4);
}

INLINE void store_packed(void *dst, Packed v) {
    memcpy(dst, &v, sizeof v);
}

INLINE void store_lanes(void *dst, I32 lanes, int bytes) {
    if (bytes < 4)
        lanes = pack_words(lanes, lanes);
    if (bytes < 4)
        lanes = bytes == 1 ? order_after_two_packs(pack_bytes(lanes, lanes)) : order_after_pack(lanes);
    memcpy(dst, &lanes, LANES * bytes);
}

// Stores of 1 or 2 bytes a lane can share their packs.
INLINE void store_two_rows(uint8_t *first, uint8_t *second, I32 a, I32 b, int bytes) {
    Packed both = pack_words(a, b);
    both = bytes == 1 ? order_after_two_packs(pack_bytes(both, both)) : order_after_pack(both);
    memcpy(first, &both, LANES * bytes);
    memcpy(second, (const uint8_t *)&both + LANES * bytes, LANES * bytes);
}

INLINE void store_group(uint8_t *dst, const I32 group[GROUP], int bytes) {
    Packed words[2] = {pack_words(group[0], group[1]), pack_words(group[2], group[3])};
    EACH (i, 0, bytes)
        store_packed(dst + i * VECTOR_BYTES, bytes == 1
                                                 ? order_after_two_packs(pack_bytes(words[0], words[1]))
                                             : bytes == 2 ? order_after_pack(words[i % 2])
                                                          : group[i]);
}

INLINE Pair load_pairs(const uint8_t *src, int bytes) {
    if (bytes == 4) {
        Pair split = even_and_odd_lanes(load_packed(src), load_packed(src + VECTOR_BYTES));
        return (Pair){order_after_pack(split.first), order_after_pack(split.second)};
    }
    I32 pairs = load_lanes(src, 2 * bytes);
    return (Pair){pairs & max_sample(8 * bytes), (I32)((U32)pairs >> 8 * bytes)};
}

INLINE I32 lane_numbers(void) {
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load_packed(numbers);
}

// The amounts need not be constants.
INLINE Packed shift_words(Packed v, int down, int up) {
    return (Packed)((U16)v >> down << up);
}

INLINE I32 bits_of(F32 value) {
    return (I32)value;
}

INLINE F32 floats_of(I32 bits) {
    return (F32)bits;
}

INLINE bool all_are(F32 values, float value);

INLINE bool has_no_bits(Packed v) {
    return all_are((F32)(v ^ bits_of(splat_f32(1))), 1);
}

typedef struct {
    F32 offset, slope;
} Chord;

// Lanes leave a vector two at a time, which is what makes a lookup by single loads cheap.
INLINE uint32_t index_in(I32 indices, int lane) {
    return (uint32_t)(((U64)indices)[lane / 2] >> lane % 2 * 32);
}

INLINE Chord gather_chord(uint64_t table, I32 index) {
    const uint64_t *chords = (const uint64_t *)(uintptr_t)table;
    U64 first = {0}, second = {0};
    EACH (i, 0, LANES / 2) {
        first[i] = chords[index_in(index, i / 2 * 4 + i % 2)];
        second[i] = chords[index_in(index, i / 2 * 4 + i % 2 + 2)];
    }
    Pair split = even_and_odd_lanes((I32)first, (I32)second);
    return (Chord){(F32)split.first, (F32)split.second};
}
