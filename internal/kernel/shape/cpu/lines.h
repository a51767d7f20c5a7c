// A pass of nothing but lines, between planar pictures of one layout, goes plane by plane in 16 bits. It
// leaves alone the planes that it does not change.
#pragma once

#include "../../lanes/words.h"
#include "../point.h"
#include "layout.h"

#ifdef OVERRIDES
// A sample's top bit is put just below the sign. The high half of its product with a slope then has the
// fraction.
enum { MAX_NARROW_DEPTH = 10 };

INLINE I16 narrow_rise(Packed samples, int slope, int half, int depth, int bytes) {
    Pair halves = zip(splat_words(0), samples, 1);
    Packed top = bytes == 2 ? shift_words(samples, 0, 16 - depth) : half ? halves.second : halves.first;
    return (I16)multiply_high_words(shift_words(top, 1, 0), splat_words(slope));
}

INLINE Packed narrow_line(Packed own, Packed other, SampleLine line, bool crosses, int depth, int bytes) {
    I16 results[2];
    EACH (half, 0, 2 / bytes) {
        I16 sum = narrow_rise(own, line.slope, half, depth, bytes) + splat_i16(line.bias);
        if (crosses)
            sum += narrow_rise(other, line.cross, half, depth, bytes);
        results[half] = sum >> (15 - (bytes == 1 ? 8 : depth) - (16 - SLOPE_BITS));
    }
    if (bytes == 1)
        return pack_bytes((Packed)results[0], (Packed)results[1]);
    return (Packed)min_i16(max_i16(results[0], splat_i16(0)), splat_i16(max_sample(depth)));
}

// One row of a plane, or one of U and one of V. The rows may be changed in place.
typedef struct {
    uint8_t *src[2], *dst[2];
    int size;
} LineRows;

// The last vector overlaps the one before, so it is read before anything is written.
INLINE void follow_rows_as(LineRows rows, const SampleLine *given, int count, int depth, int bytes) {
    SampleLine by[2] = {given[0], given[count - 1]};
    int last = rows.size - VECTOR_BYTES;
    Packed ends[2] = {load_packed(rows.src[0] + last), load_packed(rows.src[count - 1] + last)};
    for (int x = 0; x < last; x += VECTOR_BYTES) {
        Packed both[2];
        EACH (i, 0, count)
            both[i] = load_ahead(rows.src[i] + x);
        EACH (i, 0, count)
            store_ahead(rows.dst[i] + x,
                        narrow_line(both[i], both[count - 1 - i], by[i], count > 1, depth, bytes));
    }
    EACH (i, 0, count)
        store_packed(rows.dst[i] + last,
                     narrow_line(ends[i], ends[count - 1 - i], by[i], count > 1, depth, bytes));
}

// Deep samples are rewritten even by a line that is level, since they may have stray bits.
FUNCTION void follow_row(uint8_t *dst, uint8_t *src, int size, const SampleLine *line,
                         const LinesParams *by) {
    if (by->depth > 8 || line->slope != 1 << SLOPE_BITS || line->bias >> by->fraction)
        WITH_SAMPLE_BYTES(by->depth, follow_rows_as, ((LineRows){{src}, {dst}, size}), line, 1, by->depth);
    else if (dst != src)
        memcpy(dst, src, size);
}

FUNCTION void follow_block_row(const Image *dst, const Image *src, int y, const LinesParams *by) {
    int bytes = sample_bytes(by->depth), shift = dst->layout.chroma_shift_y;
    for (int row = y << shift; row < min_int((y + 1) << shift, dst->height); row++) {
        follow_row(byte_at(dst->y, 0, row), byte_at(src->y, 0, row), dst->width * bytes, &by->y, by);
        if (dst->layout.alpha)
            follow_row(byte_at(dst->a, 0, row), byte_at(src->a, 0, row), dst->width * bytes, &by->a, by);
    }
    Chroma from = chroma_at(src, 0, y), to = chroma_at(dst, 0, y);
    LineRows rows = {{from.u, from.v}, {to.u, to.v}, chroma_width(dst) * bytes};
    const SampleLine both[2] = {by->u, by->v};
    if (by->u.cross || by->v.cross)
        WITH_SAMPLE_BYTES(by->depth, follow_rows_as, rows, both, 2, by->depth);
    else
        for (int i = 0; i < 2; i++)
            follow_row(rows.dst[i], rows.src[i], rows.size, &both[i], by);
}

// Does the rows of blocks, if this is such a pass.
FUNCTION bool follow_lines_by_plane(const PointArgs *args, int from, int to) {
    const Layout *layout = &args->dst.layout;
    bool possible = args->count > 0 && !args->rgb.pixel_bytes &&
                    !memcmp(&args->src.layout, layout, sizeof *layout) && !layout->interleaved &&
                    !layout->padding && layout->depth <= MAX_NARROW_DEPTH &&
                    chroma_width(&args->dst) * sample_bytes(layout->depth) >= VECTOR_BYTES;
    for (int i = 0; i < args->count; i++)
        possible = possible && args->stages[i].kind == STAGE_lines;
    for (int y = from; possible && y < to; y++)
        for (int i = 0; i < args->count; i++)
            follow_block_row(&args->dst, i ? &args->dst : &args->src, y, &args->stages[i].params.lines);
    return possible;
}
#endif
