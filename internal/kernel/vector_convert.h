// RGB to YUV. See vector.h.
#pragma once

#include "vector_base.h"

// A step fills one vector with 8-bit luma.
enum { CONVERT_STEP = 4 * LANES };

// Channels 0 and 2 of each pixel, and channels 1 and 3, as pairs of 16-bit values.
typedef struct {
    Vector even, odd;
} Channels;

typedef struct {
    Vector even, odd, bias, shift;
} Weigher;

// Everything that a row's loop needs, where no store to a plane can be thought to change it.
typedef struct {
    Weigher y, u, v;
    int fields, bytes, padding;
    Vector max;
    ptrdiff_t next_rows; // From a source row to its like in the next row of chroma.
} Converter;

// The channels that it will be given are the sum of 1 << pixels_log2 pixels.
VECTOR_INLINE Weigher make_weigher(const Component *component, int shift, int pixels_log2) {
    const int16_t *by = component->coefficient;
    return (Weigher){splat32((uint16_t)by[0] | (uint32_t)by[2] << 16),
                     splat32((uint16_t)by[1] | (uint32_t)by[3] << 16),
                     splat32((uint32_t)component->bias << pixels_log2), splat32(shift + pixels_log2)};
}

VECTOR_INLINE Channels load_channels(const uint8_t *row, int x, int fields) {
    if (fields == FIELDS_565) {
        Vector p = load_words_as_32(row + 2 * x);
        return (Channels){(V(slli_epi32)(p, 3) & splat32(0xF8)) | (V(slli_epi32)(p, 8) & splat32(0xF80000)),
                          V(srli_epi32)(p, 3) & splat32(0xFC)};
    }
    Vector p = load(row + 4 * x);
    if (fields == FIELDS_101010)
        return (Channels){(p & splat32(0x3FF)) | (V(srli_epi32)(p, 4) & splat32(0x3FF0000)),
                          V(srli_epi32)(p, 10) & splat32(0x3FF)};
    Pair bytes = split_samples(p, 1);
    return (Channels){bytes.first, bytes.second};
}

// Two vectors of pixels, which pack into one of 16-bit samples.
typedef struct {
    Channels left, right;
} Pixels;

VECTOR_INLINE Pixels load_pixels(const uint8_t *row, int x, int fields) {
    return (Pixels){load_channels(row, x, fields), load_channels(row, x + LANES, fields)};
}

VECTOR_INLINE Vector weigh_lanes(const Weigher *by, Channels channels) {
    Vector sum = V(add_epi32)(V(madd_epi16)(channels.even, by->even), V(madd_epi16)(channels.odd, by->odd));
    return V(srav_epi32)(V(add_epi32)(sum, by->bias), by->shift);
}

// Gives 16-bit samples in the order of a pack, clamped only from below.
VECTOR_INLINE Vector weigh(const Weigher *by, Pixels pixels) {
    return V(packus_epi32)(weigh_lanes(by, pixels.left), weigh_lanes(by, pixels.right));
}

VECTOR_INLINE Vector finish_words(const Converter *c, Vector samples) {
    return shift_words(V(min_epu16)(samples, c->max), 0, c->padding);
}

VECTOR_INLINE void store_step(const Converter *c, uint8_t *row, int x, Vector left, Vector right) {
    if (c->bytes == 1)
        store_ahead(row + x, order_after_two_packs(V(packus_epi16)(left, right)));
    else
        store_pair_ahead(row + 2 * x, (Pair){order_after_pack(finish_words(c, left)),
                                             order_after_pack(finish_words(c, right))});
}

// Asks for the step at x of a row that is still to come.
VECTOR_INLINE void prefetch_step(const Converter *c, const uint8_t *row, int x) {
    int pixel_bytes = c->fields == FIELDS_565 ? 2 : 4;
#pragma GCC unroll 4
    for (int at = 0; at < CONVERT_STEP * pixel_bytes; at += CACHE_LINE)
        prefetch(row + x * pixel_bytes + at, c->next_rows);
}

VECTOR_INLINE void convert_444(const Converter *c, const ConvertArgs *args, int y, int width) {
    const uint8_t *src = byte_at(args->src, 0, y);
    uint8_t *luma = byte_at(args->dst.y, 0, y);
    Chroma chroma = chroma_at(&args->dst, 0, y);
    FOR_EACH_STEP (x, width, CONVERT_STEP) {
        prefetch_step(c, src, x);
        Pixels left = load_pixels(src, x, c->fields), right = load_pixels(src, x + 2 * LANES, c->fields);
        store_step(c, luma, x, weigh(&c->y, left), weigh(&c->y, right));
        store_step(c, chroma.u, x, weigh(&c->u, left), weigh(&c->u, right));
        store_step(c, chroma.v, x, weigh(&c->v, left), weigh(&c->v, right));
    }
}

VECTOR_INLINE Vector sum_blocks(Vector upper_left, Vector upper_right, Vector lower_left,
                                Vector lower_right) {
    Pair columns = {V(add_epi16)(upper_left, lower_left), V(add_epi16)(upper_right, lower_right)};
    return V(add_epi16)(even_lanes(columns), odd_lanes(columns));
}

// Half a step of two rows: 16-bit luma, and 32-bit chroma.
typedef struct {
    Vector upper, lower, u, v;
} Blocks;

VECTOR_INLINE Blocks convert_blocks(const Converter *c, const uint8_t *upper, const uint8_t *lower, int x) {
    Pixels a = load_pixels(upper, x, c->fields), b = load_pixels(lower, x, c->fields);
    Channels sums = {sum_blocks(a.left.even, a.right.even, b.left.even, b.right.even),
                     sum_blocks(a.left.odd, a.right.odd, b.left.odd, b.right.odd)};
    return (Blocks){weigh(&c->y, a), weigh(&c->y, b), weigh_lanes(&c->u, sums), weigh_lanes(&c->v, sums)};
}

// Stores the chroma of the step that starts at luma column x.
VECTOR_INLINE void store_420_chroma(const Converter *c, Chroma dst, int x, Blocks left, Blocks right) {
    Vector u = V(packus_epi32)(left.u, right.u), v = V(packus_epi32)(left.v, right.v);
    if (c->bytes == 1 && dst.interleaved) {
        store_ahead(dst.u + x, order_after_two_packs(V(min_epu16)(u, c->max) |
                                                     V(slli_epi16)(V(min_epu16)(v, c->max), 8)));
        return;
    }
    u = order_after_two_packs(u);
    v = order_after_two_packs(v);
    if (c->bytes == 1) {
        prefetch(dst.u + x / 2, PREFETCH_DISTANCE);
        prefetch(dst.v + x / 2, PREFETCH_DISTANCE);
        store_halves(dst.u + x / 2, dst.v + x / 2, narrow(u, v, 1));
    } else if (dst.interleaved) {
        store_pair_ahead(dst.u + 2 * x, interleave_samples(finish_words(c, u), finish_words(c, v), 2));
    } else {
        store_ahead(dst.u + x, finish_words(c, u));
        store_ahead(dst.v + x, finish_words(c, v));
    }
}

VECTOR_INLINE void convert_420(const Converter *c, const ConvertArgs *args, int chroma_y, int width) {
    int y = 2 * chroma_y, below = min_int(y + 1, args->dst.height - 1);
    const uint8_t *upper = byte_at(args->src, 0, y), *lower = byte_at(args->src, 0, below);
    uint8_t *upper_luma = byte_at(args->dst.y, 0, y), *lower_luma = byte_at(args->dst.y, 0, below);
    Chroma chroma = chroma_at(&args->dst, 0, chroma_y);
    FOR_EACH_STEP (x, width, CONVERT_STEP) {
        prefetch_step(c, upper, x);
        prefetch_step(c, lower, x);
        Blocks left = convert_blocks(c, upper, lower, x),
               right = convert_blocks(c, upper, lower, x + 2 * LANES);
        store_step(c, upper_luma, x, left.upper, right.upper);
        store_step(c, lower_luma, x, left.lower, right.lower);
        store_420_chroma(c, chroma, x, left, right);
    }
}

VECTOR_INLINE void convert_as(const ConvertArgs *args, int chroma_y, int width, int fields, int bytes) {
    const Weights *weights = &args->weights;
    const Layout *layout = &args->dst.layout;
    Converter converter = {
        .y = make_weigher(&weights->y, weights->shift, 0),
        .u = make_weigher(&weights->u, weights->shift, 2 * layout->chroma_shift_x),
        .v = make_weigher(&weights->v, weights->shift, 2 * layout->chroma_shift_x),
        .fields = fields,
        .bytes = bytes,
        .padding = layout->padding,
        .max = splat16(max_sample(layout->depth)),
        .next_rows = args->src.stride * (1 << layout->chroma_shift_y),
    };
    if (layout->chroma_shift_x)
        convert_420(&converter, args, chroma_y, width);
    else
        convert_444(&converter, args, chroma_y, width);
}

VECTOR_INLINE void convert_fields(const ConvertArgs *args, int chroma_y, int width, int fields) {
    if (args->dst.layout.depth == 8)
        convert_as(args, chroma_y, width, fields, 1);
    else
        convert_as(args, chroma_y, width, fields, 2);
}

ROW_FUNCTION void convert(const ConvertArgs *args, int chroma_y) {
    int shift = args->dst.layout.chroma_shift_x, whole_blocks = args->dst.width >> shift << shift;
    if (whole_blocks < CONVERT_STEP) {
        gf_portable.convert(args, chroma_y);
        return;
    }
    if (args->weights.fields == FIELDS_8888)
        convert_fields(args, chroma_y, whole_blocks, FIELDS_8888);
    else if (args->weights.fields == FIELDS_101010)
        convert_fields(args, chroma_y, whole_blocks, FIELDS_101010);
    else
        convert_fields(args, chroma_y, whole_blocks, FIELDS_565);
    if (whole_blocks < args->dst.width)
        gf_convert_rest(args, chroma_y, whole_blocks);
}
