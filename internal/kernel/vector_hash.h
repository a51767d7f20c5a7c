// The hashes. See vector.h. Their sums do not care which lane a value ends in.
#pragma once

#include "vector_base.h"

VECTOR_INLINE Vector lane_numbers(void) {
    static const uint32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load(numbers);
}

VECTOR_INLINE uint64_t sum_of_lanes(Vector v) {
    uint64_t sum = 0;
    for (int i = 0; i < LANES / 2; i++)
        sum += (uint64_t)v[i];
    return sum;
}

VECTOR_INLINE Pair multiply(Pair z, uint64_t factor) {
#ifdef HAS_64_BIT_MULTIPLY
    return (Pair){V(mullo_epi64)(z.first, splat64(factor)), V(mullo_epi64)(z.second, splat64(factor))};
#else
    // Only 32 bits of the cross products count, so those of both vectors fit in one.
    Vector low = splat32((uint32_t)factor), high = splat32(factor >> 32), zero = splat32(0);
    Vector cross = V(add_epi32)(V(mullo_epi32)(even_lanes(z), high), V(mullo_epi32)(odd_lanes(z), low));
    return (Pair){V(add_epi64)(V(mul_epu32)(z.first, low), V(unpacklo_epi32)(zero, cross)),
                  V(add_epi64)(V(mul_epu32)(z.second, low), V(unpackhi_epi32)(zero, cross))};
#endif
}

#define XOR_SHIFT(z, bits)                                                                                   \
    ((Pair){(z).first ^ V(srli_epi64)((z).first, bits), (z).second ^ V(srli_epi64)((z).second, bits)})

// A Mixer finishes the mix of values that have had its first multiplication, and sums them. Its steps
// depend on each other, so it gives each a different value to work on. It starts with zeros, which stay
// zero.
typedef struct {
    Pair to_multiply, to_add;
    Vector sum;
} Mixer;

VECTOR_INLINE void feed(Mixer *mixer, Pair z) {
    Pair mixed = XOR_SHIFT(mixer->to_add, 31);
    mixer->sum = V(add_epi64)(mixer->sum, V(add_epi64)(mixed.first, mixed.second));
    mixer->to_add = multiply(mixer->to_multiply, MIX_SECOND);
    mixer->to_multiply = XOR_SHIFT(z, 27);
}

VECTOR_INLINE uint64_t drain(Mixer *mixer) {
    feed(mixer, (Pair){0});
    feed(mixer, (Pair){0});
    return sum_of_lanes(mixer->sum);
}

// For z = i << 24 | colour, z ^ z >> 30 is colour ^ (i << 24 ^ i >> 6). Within an aligned run of 64
// indices its high half is fixed, and, below this limit, what flips its low half rises evenly.
enum { COLOUR_RUN = 64, COLOUR_INDEX_LIMIT = 1 << 30 };

// Index and count are multiples of LANES, within one run.
VECTOR_INLINE void feed_colour_run(Mixer *mixer, const uint8_t *src, int count, uint32_t index,
                                   Vector select_colour) {
    Vector low = splat32((uint32_t)MIX_FIRST), high = splat32(MIX_FIRST >> 32);
    Vector flip = V(add_epi32)(splat32(index << 24 | index >> 6), V(slli_epi32)(lane_numbers(), 24));
    Vector high_half_product = splat32((index >> 8) * (uint32_t)MIX_FIRST);
    for (int x = 0; x < count; x += LANES) {
        Vector z = V(shuffle_epi8)(load_ahead(src + 4 * x), select_colour) ^ flip;
        Vector cross = V(add_epi32)(V(mullo_epi32)(z, high), high_half_product);
        Vector even = V(add_epi64)(V(mul_epu32)(z, low), V(slli_epi64)(cross, 32));
        Vector odd = V(add_epi64)(V(mul_epu32)(V(srli_epi64)(z, 32), low), cross & splat64(~0ull << 32));
        feed(mixer, (Pair){even, odd});
        flip = V(add_epi32)(flip, splat32(LANES << 24));
    }
}

// The byte shuffle that moves each pixel's colour to its low three bytes and clears the fourth.
VECTOR_INLINE Vector colour_selector(int colour_shift) {
    Vector first_byte = V(mullo_epi32)(lane_numbers() & splat32(3), splat32(0x040404));
    return V(add_epi32)(first_byte, splat32(0x80020100 + colour_shift / 8 * 0x010101));
}

ROW_FUNCTION uint64_t hash_colours(const uint8_t *src, int count, uint32_t index, int colour_shift) {
    if ((uint64_t)index + count > COLOUR_INDEX_LIMIT)
        return gf_portable.hash_colours(src, count, index, colour_shift);
    int head = min_int(-index % LANES, count), end = count - (count - head) % LANES;
    Mixer mixer = {0};
    Vector select_colour = colour_selector(colour_shift);
    for (int x = head, run; x < end; x += run) {
        run = min_int(COLOUR_RUN - (index + x) % COLOUR_RUN, end - x);
        feed_colour_run(&mixer, src + 4 * x, run, index + x, select_colour);
    }
    return drain(&mixer) + gf_portable.hash_colours(src, head, index, colour_shift) +
           gf_portable.hash_colours(src + 4 * end, count - end, index + end, colour_shift);
}

ROW_FUNCTION uint64_t hash_words(const uint8_t *src, int count, uint32_t index, uint32_t mask) {
    int end = count - count % LANES;
    Mixer mixer = {0};
    Vector indices = V(add_epi32)(splat32(index), lane_numbers());
    for (int x = 0; x < end; x += LANES) {
        Vector words = load_ahead(src + 4 * x) & splat32(mask);
        Pair z = {V(unpacklo_epi32)(words, indices), V(unpackhi_epi32)(words, indices)};
        feed(&mixer, multiply(XOR_SHIFT(z, 30), MIX_FIRST));
        indices = V(add_epi32)(indices, splat32(LANES));
    }
    return drain(&mixer) + gf_portable.hash_words(src + 4 * end, count - end, index + end, mask);
}

ROW_FUNCTION uint64_t digest(const uint8_t *src, int count, const uint64_t *keys, uint32_t mask) {
    enum { PAIRS = LANES / 2 };
    int end = count - count % PAIRS;
    Vector sum = splat32(0);
    for (int x = 0; x < end; x += PAIRS) {
        // With a whole cache line to each load, the hardware's own prefetching is a fifth faster.
        Vector words = VECTOR_BYTES == 64 ? load(src + 8 * x) : load_ahead(src + 8 * x);
        Vector pairs = (words & splat32(mask)) ^ load(keys + x);
        sum = V(add_epi64)(sum, V(add_epi64)(V(mul_epu32)(pairs, V(srli_epi64)(pairs, 32)), pairs));
    }
    return sum_of_lanes(sum) + gf_portable.digest(src + 8 * end, count - end, keys + end, mask);
}
