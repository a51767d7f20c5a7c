// The steps of overlaying. See vector.h.
#pragma once

#include "vector_base.h"

VECTOR_INLINE Vector mean_of_blocks(Vector upper, Vector lower, int bytes) {
    Pair a = split_samples(upper, bytes), b = split_samples(lower, bytes);
    // No sum overflows its lane, so one addition serves both widths.
    Vector sum = V(add_epi32)(V(add_epi32)(a.first, a.second), V(add_epi32)(b.first, b.second));
    return bytes == 1 ? V(srli_epi16)(sum, 2) : V(srli_epi32)(sum, 2);
}

ROW_FUNCTION void block_means(uint8_t *dst, const uint8_t *upper, const uint8_t *lower, int count,
                              int depth) {
    int bytes = sample_bytes(depth), size = count * bytes;
    if (size < VECTOR_BYTES) {
        gf_portable.block_means(dst, upper, lower, count, depth);
        return;
    }
    FOR_EACH_STEP (at, size, VECTOR_BYTES) {
        Pair a = load_pair(upper + 2 * at), b = load_pair(lower + 2 * at);
        store(dst + at, narrow(mean_of_blocks(a.first, b.first, bytes),
                               mean_of_blocks(a.second, b.second, bytes), bytes));
    }
}

// The multiplication wants signed samples, so they come with 128 taken off. Flipping the sum's top bit
// adds back 128 * 255 and the 128 that rounds; the high half of a product with 257 then divides by 255.
VECTOR_INLINE Vector weigh_byte_pairs(Vector weights, Vector signed_samples) {
    return V(mulhi_epu16)(V(maddubs_epi16)(weights, signed_samples) ^ splat16(0x8000), splat16(257));
}

VECTOR_INLINE Vector blend_bytes(Vector main, Vector top, Vector alpha) {
    main ^= splat16(0x8080);
    top ^= splat16(0x8080);
    return V(packus_epi16)(weigh_byte_pairs(V(unpacklo_epi8)(~alpha, alpha), V(unpacklo_epi8)(main, top)),
                           weigh_byte_pairs(V(unpackhi_epi8)(~alpha, alpha), V(unpackhi_epi8)(main, top)));
}

VECTOR_INLINE Vector blend_lanes(Vector main, Vector top, Vector alpha, int depth) {
    Vector under = V(mullo_epi32)(main, V(sub_epi32)(splat32(max_sample(depth)), alpha));
    Vector sum = V(add_epi32)(V(add_epi32)(under, V(mullo_epi32)(top, alpha)), splat32(1u << (depth - 1)));
    return V(srlv_epi32)(V(add_epi32)(sum, V(srlv_epi32)(sum, splat32(depth))), splat32(depth));
}

VECTOR_INLINE Vector blend_words(Vector main, Vector top, Vector alpha, int depth) {
    Pair m = split_samples(main, 2), t = split_samples(top, 2), a = split_samples(alpha, 2);
    return (blend_lanes(m.first, t.first, a.first, depth) & splat32(0xFFFF)) |
           V(slli_epi32)(blend_lanes(m.second, t.second, a.second, depth), 16);
}

ROW_FUNCTION void blend(uint8_t *dst, const uint8_t *main, const uint8_t *top, const uint8_t *alpha,
                        int count, int depth) {
    int size = count * sample_bytes(depth);
    if (size < VECTOR_BYTES) {
        gf_portable.blend(dst, main, top, alpha, count, depth);
    } else if (depth == 8) {
        FOR_EACH_STEP (at, size, VECTOR_BYTES)
            store(dst + at, blend_bytes(load_ahead(main + at), load_ahead(top + at), load(alpha + at)));
    } else {
        FOR_EACH_STEP (at, size, VECTOR_BYTES)
            store(dst + at,
                  blend_words(load_ahead(main + at), load_ahead(top + at), load(alpha + at), depth));
    }
}

// Both sides of these divisions are exact, and no quotient is near enough to the next integer to round up
// to it. Where the top's alpha is 0 so is the dividend, and any divisor but 0 will do.
VECTOR_INLINE Vector effective_bytes(const uint8_t *main, const uint8_t *top, int x) {
    Floats a = load_samples_as_floats(top, x, 1), b = load_samples_as_floats(main, x, 1);
    Floats divisor = V(max_ps)((a + b) * 255.0f - a * b, V(set1_ps)(1));
    return V(cvttps_epi32)(a * (255.0f * 255.0f) / divisor);
}

VECTOR_INLINE Vector effective_words(const uint8_t *main, const uint8_t *top, int x, int max) {
    typedef int32_t Integers __attribute__((vector_size(VECTOR_BYTES)));
    typedef double Doubles __attribute__((vector_size(2 * VECTOR_BYTES)));
    Vector over = V(min_epi32)(load_words_as_32(top + 2 * x), splat32(max));
    Vector under = V(min_epi32)(load_words_as_32(main + 2 * x), splat32(max));
    Doubles a = __builtin_convertvector((Integers)over, Doubles);
    Doubles b = __builtin_convertvector((Integers)under, Doubles);
    Doubles nonzero_a = __builtin_convertvector((Integers)V(max_epi32)(over, splat32(1)), Doubles);
    Doubles quotient = a * ((double)max * max) / ((nonzero_a + b) * (double)max - a * b);
    return (Vector) __builtin_convertvector(quotient, Integers);
}

ROW_FUNCTION void effective_alphas(uint8_t *dst, const uint8_t *main, const uint8_t *top, int count,
                                   int depth) {
    if (count * sample_bytes(depth) < VECTOR_BYTES) {
        gf_portable.effective_alpha(dst, main, top, count, depth);
    } else if (depth == 8) {
        FOR_EACH_STEP (x, count, 4 * LANES)
            store(dst + x,
                  narrow_to_bytes(effective_bytes(main, top, x), effective_bytes(main, top, x + LANES),
                                  effective_bytes(main, top, x + 2 * LANES),
                                  effective_bytes(main, top, x + 3 * LANES)));
    } else {
        FOR_EACH_STEP (x, count, 2 * LANES)
            store(dst + 2 * x, narrow(effective_words(main, top, x, max_sample(depth)),
                                      effective_words(main, top, x + LANES, max_sample(depth)), 2));
    }
}
