// The row operations in plain C: the tier of every CPU, and where the others turn for short rows.
#include <math.h>

#include "rows.h"

typedef struct {
    int value[4];
} Channels;

INLINE Channels read_channels(const uint8_t *row, int x, int fields) {
    uint32_t pixel = fields == FIELDS_565 ? get_sample(row, x, 2) : get_word(row, x);
    return (Channels){{pixel_channel(pixel, fields, 0), pixel_channel(pixel, fields, 1),
                       pixel_channel(pixel, fields, 2), pixel_channel(pixel, fields, 3)}};
}

INLINE Channels add_channels(Channels a, Channels b) {
    return (Channels){
        {a.value[0] + b.value[0], a.value[1] + b.value[1], a.value[2] + b.value[2], a.value[3] + b.value[3]}};
}

// The channels are the sum of 1 << pixels_log2 pixels.
INLINE uint32_t weigh(const ConvertArgs *args, const Component *component, Channels channels,
                      int pixels_log2) {
    const int16_t *by = component->coefficient;
    int sum = by[0] * channels.value[0] + by[1] * channels.value[1] + by[2] * channels.value[2] +
              by[3] * channels.value[3] + component->bias * (1 << pixels_log2);
    int sample = sum >> (args->weights.shift + pixels_log2);
    return clamp_int(sample, 0, max_sample(args->dst.layout.depth)) << args->dst.layout.padding;
}

// Writes one pixel's luma and returns its channels.
INLINE Channels convert_pixel(const ConvertArgs *args, int x, int y, int fields) {
    Channels channels = read_channels(byte_at(args->src, 0, y), x, fields);
    put_sample(byte_at(args->dst.y, 0, y), x, sample_bytes(args->dst.layout.depth),
               weigh(args, &args->weights.y, channels, 0));
    return channels;
}

// The arguments are a copy, so that the compiler knows that no store changes them.
INLINE void convert_fields(ConvertArgs args, int chroma_y, int from, int fields) {
    int shift = args.dst.layout.chroma_shift_x, bytes = sample_bytes(args.dst.layout.depth);
    int y = chroma_y << shift, below = min_int(y + 1, args.dst.height - 1);
    Chroma chroma = chroma_at(&args.dst, 0, chroma_y);
    for (int x = from; x < args.dst.width; x += 1 << shift) {
        Channels sum = convert_pixel(&args, x, y, fields);
        if (shift) {
            int right = min_int(x + 1, args.dst.width - 1);
            sum = add_channels(sum, convert_pixel(&args, right, y, fields));
            sum = add_channels(sum, convert_pixel(&args, x, below, fields));
            sum = add_channels(sum, convert_pixel(&args, right, below, fields));
        }
        int at = x >> shift << chroma.interleaved;
        put_sample(chroma.u, at, bytes, weigh(&args, &args.weights.u, sum, 2 * shift));
        put_sample(chroma.v, at, bytes, weigh(&args, &args.weights.v, sum, 2 * shift));
    }
}

void gf_convert_rest(const ConvertArgs *args, int chroma_y, int x) {
    if (args->weights.fields == FIELDS_8888)
        convert_fields(*args, chroma_y, x, FIELDS_8888);
    else
        convert_fields(*args, chroma_y, x, args->weights.fields);
}

static void convert(const ConvertArgs *args, int chroma_y) {
    gf_convert_rest(args, chroma_y, 0);
}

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
};
