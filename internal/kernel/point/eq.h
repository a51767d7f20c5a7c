// eq: each component follows a line, or a curve. A branch for each sample would be slow, so each mix is a
// stage.
#pragma once

#include "../shape/image.h"

enum { EQ_SLOPE_BITS = 12, EQ_CODES = 256 };

typedef struct {
    int32_t slope, offset;
} EqLine;

typedef struct {
    EqLine y, u, v;
} EqParams;

INLINE I32 follow_line(I32 sample, EqLine line) {
    return clamp_i32((multiply_sample(sample, line.slope) >> EQ_SLOPE_BITS) + line.offset, 0, EQ_CODES - 1);
}

INLINE Pixel eq_lines(Pixel pixel, const EqParams *lines, uint64_t table) {
    Pixel result = {follow_line(pixel.y, lines->y), follow_line(pixel.u, lines->u),
                    follow_line(pixel.v, lines->v), pixel.a};
    return result;
}

// The table has EQ_CODES results for Y.
INLINE Pixel eq_luma_curve(Pixel pixel, const EqParams *lines, uint64_t table) {
    Pixel result = eq_lines(pixel, lines, table);
    result.y = gather(table, pixel.y);
    return result;
}

// The table has EQ_CODES results for each of Y, U and V.
INLINE Pixel eq_curves(Pixel pixel, const EqParams *lines, uint64_t table) {
    Pixel result = {gather(table, pixel.y), gather(table, pixel.u + EQ_CODES),
                    gather(table, pixel.v + 2 * EQ_CODES), pixel.a};
    return result;
}
