// RGB to YUV with two channels in each lane, which halves the multiplications.
#pragma once

#include "../shape/cpu/layout.h"
#include "convert.h"

#ifdef OVERRIDES
// A stride fills one vector with 8-bit luma.
enum { CONVERT_STRIDE = 4 * LANES };

enum { FIELDS_8888, FIELDS_101010, FIELDS_565 };

// Fields 0 and 2 of each pixel, and fields 1 and 3, as pairs of words.
typedef struct {
    Packed even, odd;
} Channels;

typedef struct {
    Packed even, odd;
    I32 bias, shift;
} Weigher;

// Everything that a row's loop needs, where no store to a plane can be thought to change it.
typedef struct {
    Weigher y, u, v;
    int fields, bytes, padding;
    Packed max;
    ptrdiff_t next_rows; // From a source row to its like in the next row of chroma.
} Converter;

// The channels that it will be given are the sum of 1 << pixels_log2 pixels.
INLINE Weigher make_weigher(const RgbWeights *weights, const Component *component, int pixels_log2) {
    const int32_t *by = component->coefficient;
    Packed outer = splat_i32((uint16_t)by[0] | (uint32_t)by[2] << 16), middle = splat_i32((uint16_t)by[1]);
    bool unused_first = weights->shifts[0];
    return (Weigher){unused_first ? (I32)((U32)middle << 16) : outer, unused_first ? outer : middle,
                     splat_i32(component->bias << pixels_log2), splat_i32(weights->shift + pixels_log2)};
}

INLINE Channels load_channels(const uint8_t *row, int x, int fields) {
    if (fields == FIELDS_565) {
        I32 p = load_words_as_lanes(row + 2 * x);
        return (Channels){(p << 3 & 0xF8) | (p << 8 & 0xF80000), p >> 3 & 0xFC};
    }
    I32 p = load_packed(row + 4 * x);
    if (fields == FIELDS_101010)
        return (Channels){(p & 0x3FF) | (p >> 4 & 0x3FF0000), p >> 10 & 0x3FF};
    return (Channels){p & splat_words(0xFF), shift_words(p, 8, 0)};
}

// Two vectors of pixels, which pack into one of words.
typedef struct {
    Channels left, right;
} Pixels;

INLINE Pixels load_pixels(const uint8_t *row, int x, int fields) {
    return (Pixels){load_channels(row, x, fields), load_channels(row, x + LANES, fields)};
}

INLINE I32 weigh_lanes(const Weigher *by, Channels channels) {
    return (multiply_add_pairs(channels.even, by->even) + multiply_add_pairs(channels.odd, by->odd) +
            by->bias) >>
           by->shift;
}

// Gives words in the order of a pack, clamped only from below.
INLINE Packed weigh(const Weigher *by, Pixels pixels) {
    return pack_words(weigh_lanes(by, pixels.left), weigh_lanes(by, pixels.right));
}

INLINE Packed finish_words(const Converter *c, Packed samples) {
    return shift_words(min_words(samples, c->max), 0, c->padding);
}

INLINE void store_two(uint8_t *dst, Packed first, Packed second) {
    prefetch_run(dst, 2 * VECTOR_BYTES, PREFETCH_DISTANCE);
    store_packed(dst, first);
    store_packed(dst + VECTOR_BYTES, second);
}

INLINE void store_stride(const Converter *c, uint8_t *row, int x, Packed left, Packed right) {
    if (c->bytes == 1)
        store_ahead(row + x, order_after_two_packs(pack_bytes(left, right)));
    else
        store_two(row + 2 * x, order_after_pack(finish_words(c, left)),
                  order_after_pack(finish_words(c, right)));
}

// Asks for the stride at x of a row that is still to come.
INLINE void prefetch_stride(const Converter *c, const uint8_t *row, int x) {
    int pixel_bytes = c->fields == FIELDS_565 ? 2 : 4;
    EACH (line, 0, (CONVERT_STRIDE * pixel_bytes + CACHE_LINE - 1) / CACHE_LINE)
        prefetch(row + x * pixel_bytes + line * CACHE_LINE, c->next_rows);
}

INLINE void convert_444(const Converter *c, const ConvertArgs *args, int y, int width) {
    const uint8_t *src = byte_at(args->src, 0, y);
    uint8_t *luma = byte_at(args->dst.y, 0, y);
    Chroma chroma = chroma_at(&args->dst, 0, y);
    FOR_EACH_STRIDE (x, width, CONVERT_STRIDE) {
        prefetch_stride(c, src, x);
        Pixels left = load_pixels(src, x, c->fields), right = load_pixels(src, x + 2 * LANES, c->fields);
        store_stride(c, luma, x, weigh(&c->y, left), weigh(&c->y, right));
        store_stride(c, chroma.u, x, weigh(&c->u, left), weigh(&c->u, right));
        store_stride(c, chroma.v, x, weigh(&c->v, left), weigh(&c->v, right));
    }
}

// No sum of words overflows into the next.
INLINE Packed sum_blocks(Packed upper_left, Packed upper_right, Packed lower_left, Packed lower_right) {
    Pair columns = even_and_odd_lanes(upper_left + lower_left, upper_right + lower_right);
    return columns.first + columns.second;
}

// Half a stride of two rows: words of luma, and lanes of chroma.
typedef struct {
    Packed upper, lower;
    I32 u, v;
} Converted;

INLINE Converted convert_blocks(const Converter *c, const uint8_t *upper, const uint8_t *lower, int x) {
    Pixels a = load_pixels(upper, x, c->fields), b = load_pixels(lower, x, c->fields);
    Channels sums = {sum_blocks(a.left.even, a.right.even, b.left.even, b.right.even),
                     sum_blocks(a.left.odd, a.right.odd, b.left.odd, b.right.odd)};
    return (Converted){weigh(&c->y, a), weigh(&c->y, b), weigh_lanes(&c->u, sums), weigh_lanes(&c->v, sums)};
}

// Stores the chroma of the stride that starts at luma column x.
INLINE void store_420_chroma(const Converter *c, Chroma dst, int x, Converted left, Converted right) {
    Packed u = pack_words(left.u, right.u), v = pack_words(left.v, right.v);
    if (c->bytes == 1 && dst.interleaved) {
        store_ahead(dst.u + x,
                    order_after_two_packs(min_words(u, c->max) | shift_words(min_words(v, c->max), 0, 8)));
    } else if (dst.interleaved) {
        Pair pairs = zip(finish_words(c, u), finish_words(c, v), 2);
        store_two(dst.u + 2 * x, order_after_pack(pairs.first), order_after_pack(pairs.second));
    } else if (c->bytes == 1) {
        Packed halves = order_after_pack(pack_bytes(order_after_two_packs(u), order_after_two_packs(v)));
        prefetch(dst.u + x / 2, PREFETCH_DISTANCE);
        prefetch(dst.v + x / 2, PREFETCH_DISTANCE);
        memcpy(dst.u + x / 2, &halves, VECTOR_BYTES / 2);
        memcpy(dst.v + x / 2, (const uint8_t *)&halves + VECTOR_BYTES / 2, VECTOR_BYTES / 2);
    } else {
        store_ahead(dst.u + x, finish_words(c, order_after_two_packs(u)));
        store_ahead(dst.v + x, finish_words(c, order_after_two_packs(v)));
    }
}

INLINE void convert_420(const Converter *c, const ConvertArgs *args, int chroma_y, int width) {
    int y = 2 * chroma_y, below = min_int(y + 1, args->dst.height - 1);
    const uint8_t *upper = byte_at(args->src, 0, y), *lower = byte_at(args->src, 0, below);
    uint8_t *upper_luma = byte_at(args->dst.y, 0, y), *lower_luma = byte_at(args->dst.y, 0, below);
    Chroma chroma = chroma_at(&args->dst, 0, chroma_y);
    FOR_EACH_STRIDE (x, width, CONVERT_STRIDE) {
        prefetch_stride(c, upper, x);
        prefetch_stride(c, lower, x);
        Converted left = convert_blocks(c, upper, lower, x),
                  right = convert_blocks(c, upper, lower, x + 2 * LANES);
        store_stride(c, upper_luma, x, left.upper, right.upper);
        store_stride(c, lower_luma, x, left.lower, right.lower);
        store_420_chroma(c, chroma, x, left, right);
    }
}

INLINE void convert_as(const ConvertArgs *args, int from, int to, int width, int fields, int bytes) {
    const RgbWeights *weights = &args->weights;
    const Layout *layout = &args->dst.layout;
    Converter converter = {
        .y = make_weigher(weights, &weights->y, 0),
        .u = make_weigher(weights, &weights->u, 2 * layout->chroma_shift_x),
        .v = make_weigher(weights, &weights->v, 2 * layout->chroma_shift_x),
        .fields = fields,
        .bytes = bytes,
        .padding = layout->padding,
        .max = splat_words(max_sample(layout->depth)),
        .next_rows = args->src.stride * (1 << layout->chroma_shift_y),
    };
    for (int y = from; y < to; y++) {
        if (layout->chroma_shift_x)
            convert_420(&converter, args, y, width);
        else
            convert_444(&converter, args, y, width);
    }
}

// Returns how many blocks of each row it has converted.
FUNCTION int convert_packed(const ConvertArgs *args, int from, int to) {
    int shift = args->dst.layout.chroma_shift_x, width = args->dst.width >> shift << shift;
    int depth = args->dst.layout.depth;
    if (width < CONVERT_STRIDE)
        return 0;
    if (args->weights.pixel_bytes == 2)
        WITH_SAMPLE_BYTES(depth, convert_as, args, from, to, width, FIELDS_565);
    else if (args->weights.masks[0] == 0xFF)
        WITH_SAMPLE_BYTES(depth, convert_as, args, from, to, width, FIELDS_8888);
    else
        WITH_SAMPLE_BYTES(depth, convert_as, args, from, to, width, FIELDS_101010);
    return width >> shift;
}
#else
#define convert_packed(...) 0
#endif
