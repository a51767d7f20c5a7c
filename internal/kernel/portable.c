// The row operations in plain C: the tier of every CPU, and where the others turn for short rows.
#include <math.h>

#include "rows.h"

INLINE void move_sample(uint8_t *dst, int dst_x, const uint8_t *src, int src_x, Move move) {
    uint32_t sample = get_sample(src, src_x, move.bytes) >> move.src_padding;
    put_sample(dst, dst_x, move.bytes, sample << move.dst_padding);
}

static void shift(uint8_t *dst, const uint8_t *src, int count, Move move) {
    for (int x = 0; x < count; x++)
        move_sample(dst, x, src, x, move);
}

static void interleave(uint8_t *pairs, const uint8_t *u, const uint8_t *v, int count, Move move) {
    for (int x = 0; x < count; x++) {
        move_sample(pairs, 2 * x, u, x, move);
        move_sample(pairs, 2 * x + 1, v, x, move);
    }
}

static void deinterleave(uint8_t *u, uint8_t *v, const uint8_t *pairs, int count, Move move) {
    for (int x = 0; x < count; x++) {
        move_sample(u, x, pairs, 2 * x, move);
        move_sample(v, x, pairs, 2 * x + 1, move);
    }
}

static void distances(float *dst, const uint8_t *u, const uint8_t *v, int count, const KeyParams *key,
                      int depth) {
    int bytes = sample_bytes(depth);
    for (int x = 0; x < count; x++) {
        float du = (float)get_sample(u, x, bytes) - key->u, dv = (float)get_sample(v, x, bytes) - key->v;
        dst[x] = sqrtf(du * du + dv * dv);
    }
}

static void sum_triples(float *dst, const float *src, int count) {
    for (int x = 0; x < count; x++)
        dst[x] = (src[x] + src[x + 1]) + src[x + 2];
}

static void key_alphas(uint8_t *dst, const float *const sums[3], int count, float scale, const KeyParams *key,
                       int depth) {
    for (int x = 0; x < count; x++) {
        float sum = (sums[0][x] + sums[1][x]) + sums[2][x];
        put_sample(dst, x, sample_bytes(depth), key_alpha(sum, scale, key, depth));
    }
}

static void minimum(uint8_t *dst, const uint8_t *a, const uint8_t *b, int count, int depth) {
    int bytes = sample_bytes(depth);
    for (int x = 0; x < count; x++)
        put_sample(dst, x, bytes, min_int(get_sample(a, x, bytes), get_sample(b, x, bytes)));
}

static void block_means(uint8_t *dst, const uint8_t *upper, const uint8_t *lower, int count, int depth) {
    int bytes = sample_bytes(depth);
    for (int x = 0; x < count; x++) {
        uint32_t sum = get_sample(upper, 2 * x, bytes) + get_sample(upper, 2 * x + 1, bytes) +
                       get_sample(lower, 2 * x, bytes) + get_sample(lower, 2 * x + 1, bytes);
        put_sample(dst, x, bytes, sum / 4);
    }
}

static void blend(uint8_t *dst, const uint8_t *main, const uint8_t *top, const uint8_t *alpha, int count,
                  int depth) {
    int bytes = sample_bytes(depth);
    for (int x = 0; x < count; x++) {
        uint32_t under = get_sample(main, x, bytes), over = get_sample(top, x, bytes);
        put_sample(dst, x, bytes, blend_sample(under, over, get_sample(alpha, x, bytes), depth));
    }
}

static void effective_alphas(uint8_t *dst, const uint8_t *main, const uint8_t *top, int count, int depth) {
    int bytes = sample_bytes(depth);
    for (int x = 0; x < count; x++)
        put_sample(dst, x, bytes,
                   effective_alpha(get_sample(main, x, bytes), get_sample(top, x, bytes), depth));
}

static uint64_t hash_colours(const uint8_t *src, int count, uint32_t index, int colour_shift) {
    uint64_t sum = 0;
    for (int x = 0; x < count; x++)
        sum += hash_colour(index + x, get_word(src, x), colour_shift);
    return sum;
}

static uint64_t hash_words(const uint8_t *src, int count, uint32_t index, uint32_t mask) {
    uint64_t sum = 0;
    for (int x = 0; x < count; x++)
        sum += hash_word(index + x, get_word(src, x) & mask);
    return sum;
}

// The product alone would miss a change to one word when the other is zero. With the pair added, a
// change of d moves the sum by d * (high + 1) or d * (low + 2^32), and neither is a multiple of 2^64.
static uint64_t digest(const uint8_t *src, int count, const uint64_t *keys, uint32_t mask) {
    uint64_t sum = 0;
    for (int x = 0; x < count; x++) {
        uint64_t pair;
        memcpy(&pair, src + 8 * x, sizeof pair);
        pair = (pair & ((uint64_t)mask << 32 | mask)) ^ keys[x];
        sum += (pair & UINT32_MAX) * (pair >> 32) + pair;
    }
    return sum;
}

static void convert(const ConvertArgs *args, int chroma_y) {
    gf_convert_rest(args, chroma_y, 0);
}

const Rows gf_portable = {
    .convert = convert,
    .shift = shift,
    .interleave = interleave,
    .deinterleave = deinterleave,
    .distances = distances,
    .sum_triples = sum_triples,
    .key_alpha = key_alphas,
    .minimum = minimum,
    .block_means = block_means,
    .blend = blend,
    .effective_alpha = effective_alphas,
    .hash_colours = hash_colours,
    .hash_words = hash_words,
    .digest = digest,
    .weigh_rows = gf_weigh_rows,
    .weigh_columns = gf_weigh_columns,
    .combine = gf_combine,
    .mirror = gf_mirror,
    .transpose = gf_transpose_pixels,
    .screen = &gf_portable_screen,
};
