// Moving samples between layouts. The compiler vectorises these loops for each tier.
#pragma once

#include "row.h"

// How samples are stored before and after they are moved.
typedef struct {
    int bytes;
    int src_padding, dst_padding;
} Move;

// Calls an inline function whose last argument is a Move, which is a constant unless it has padding.
#define WITH_MOVE(move, function, ...)                                                                       \
    ((move).bytes == 1 ? function(__VA_ARGS__, (Move){1, 0, 0})                                              \
     : (move).src_padding || (move).dst_padding                                                              \
         ? function(__VA_ARGS__, (Move){2, (move).src_padding & 15, (move).dst_padding & 15})                \
         : function(__VA_ARGS__, (Move){2, 0, 0}))

INLINE void move_sample(uint8_t *dst, int dst_x, const uint8_t *src, int src_x, Move move) {
    put_sample(dst, dst_x, move.bytes,
               get_sample(src, src_x, move.bytes) >> move.src_padding << move.dst_padding);
}

FUNCTION void move_samples(uint8_t *restrict dst, const uint8_t *src, int count, Move move) {
    if (!move.src_padding && !move.dst_padding)
        memcpy(dst, src, (size_t)count * move.bytes);
    else
        for (int x = 0; x < count; x++)
            move_sample(dst, x, src, x, (Move){2, move.src_padding & 15, move.dst_padding & 15});
}

INLINE void interleave_as(uint8_t *pairs, const uint8_t *u, const uint8_t *v, int count, Move move) {
    for (int x = 0; x < count; x++) {
        move_sample(pairs, 2 * x, u, x, move);
        move_sample(pairs, 2 * x + 1, v, x, move);
    }
}

FUNCTION void interleave(uint8_t *restrict pairs, const uint8_t *u, const uint8_t *v, int count, Move move) {
    WITH_MOVE(move, interleave_as, pairs, u, v, count);
}

INLINE void deinterleave_as(uint8_t *u, uint8_t *v, const uint8_t *pairs, int count, Move move) {
    for (int x = 0; x < count; x++) {
        move_sample(u, x, pairs, 2 * x, move);
        move_sample(v, x, pairs, 2 * x + 1, move);
    }
}

FUNCTION void deinterleave(uint8_t *restrict u, uint8_t *restrict v, const uint8_t *pairs, int count,
                           Move move) {
    WITH_MOVE(move, deinterleave_as, u, v, pairs, count);
}

// A run of chroma samples. If they are interleaved, v is the second sample of the first pair.
typedef struct {
    uint8_t *u, *v;
    bool interleaved;
    int padding;
} Chroma;

INLINE Chroma chroma_at(const Image *image, int x, int y) {
    const Layout *layout = &image->layout;
    int bytes = sample_bytes(layout->depth);
    if (!layout->interleaved)
        return (Chroma){byte_at(image->u, x * bytes, y), byte_at(image->v, x * bytes, y), false,
                        layout->padding};
    uint8_t *pairs = byte_at(image->u, 2 * x * bytes, y);
    return (Chroma){pairs, pairs + bytes, true, layout->padding};
}

FUNCTION void move_chroma(Chroma dst, Chroma src, int count, int bytes) {
    Move move = {bytes, src.padding, dst.padding};
    if (dst.interleaved && src.interleaved) {
        move_samples(dst.u, src.u, 2 * count, move);
    } else if (dst.interleaved) {
        interleave(dst.u, src.u, src.v, count, move);
    } else if (src.interleaved) {
        deinterleave(dst.u, dst.v, src.u, count, move);
    } else {
        move_samples(dst.u, src.u, count, move);
        move_samples(dst.v, src.v, count, move);
    }
}

// Returns src low-aligned, and interleaved or not, using scratch only if it is stored another way.
INLINE Chroma arrange_chroma(Chroma src, int count, int bytes, bool interleaved, Scratch *scratch) {
    if (src.interleaved == interleaved && src.padding == 0)
        return src;
    size_t v_offset = interleaved ? (size_t)bytes : sizeof scratch->bytes / 2;
    Chroma arranged = {scratch->bytes, scratch->bytes + v_offset, interleaved, 0};
    move_chroma(arranged, src, count, bytes);
    return arranged;
}

// Gives each of `width` pixels the sample of its block.
FUNCTION void spread_over_pixels(uint8_t *restrict dst, const uint8_t *samples, int width,
                                 const Layout *layout) {
    int bytes = sample_bytes(layout->depth);
    if (!layout->chroma_shift_x) {
        memcpy(dst, samples, (size_t)width * bytes);
        return;
    }
    if (bytes == 1)
        for (int x = 0; x < width / 2; x++)
            put_sample(dst, x, 2, samples[x] << 8 | samples[x]);
    else
        interleave(dst, samples, samples, width / 2, (Move){bytes, 0, 0});
    if (width % 2)
        put_sample(dst, width - 1, bytes, get_sample(samples, width / 2, bytes));
}

// Fills the places from `from` up to `to`, which are `step` samples apart, with the sample of one place.
INLINE void repeat_sample(uint8_t *row, int place, int from, int to, int step, int bytes) {
    for (int x = from; x < to; x++)
        put_sample(row, x * step, bytes, get_sample(row, place * step, bytes));
}

INLINE Plane moved(Plane plane, int offset, int y) {
    return (Plane){plane.address + offset + y * plane.stride, plane.stride};
}

// The part of a picture that some of its blocks make up.
FUNCTION Image window(const Image *image, Region blocks) {
    Image part = *image;
    const Layout *layout = &image->layout;
    int bytes = sample_bytes(layout->depth);
    int x = blocks.left << layout->chroma_shift_x, y = blocks.top << layout->chroma_shift_y;
    part.width = min_int(blocks.right << layout->chroma_shift_x, image->width) - x;
    part.height = min_int(blocks.bottom << layout->chroma_shift_y, image->height) - y;
    part.y = moved(image->y, x * bytes, y);
    part.a = moved(image->a, x * bytes, y);
    part.u = moved(image->u, blocks.left * bytes << layout->interleaved, blocks.top);
    part.v = moved(image->v, blocks.left * bytes, blocks.top);
    return part;
}
