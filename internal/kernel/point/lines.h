// Each component follows a line, or a curve. A branch for each sample would be slow, so each mix is a stage.
#pragma once

#include "../shape/image.h"

enum { SLOPE_BITS = 12 };

// Cross is the slope of U by V, or of V by U. The slopes fit an int16.
typedef struct {
    int32_t slope, cross, bias;
} SampleLine;

// Products and biases have `fraction` bits below the point: few enough to work in 16 bits.
typedef struct {
    SampleLine y, u, v, a;
    int32_t depth, fraction;
} LinesParams;

INLINE I32 rise(I32 sample, int slope, const LinesParams *by) {
    return multiply_sample(sample, slope) >> (SLOPE_BITS - by->fraction);
}

INLINE I32 follow_line(I32 sample, I32 crossed, SampleLine line, const LinesParams *by) {
    return clamp_i32((rise(sample, line.slope, by) + crossed + line.bias) >> by->fraction, 0,
                     max_sample(by->depth));
}

INLINE Pixel lines(Pixel pixel, const LinesParams *by, uint64_t table) {
    Pixel result = {follow_line(pixel.y, splat_i32(0), by->y, by),
                    follow_line(pixel.u, rise(pixel.v, by->u.cross, by), by->u, by),
                    follow_line(pixel.v, rise(pixel.u, by->v.cross, by), by->v, by),
                    follow_line(pixel.a, splat_i32(0), by->a, by)};
    return result;
}

// The table has a result for each code of Y. Alpha stays as it is.
INLINE Pixel luma_curve(Pixel pixel, const LinesParams *by, uint64_t table) {
    Pixel result = lines(pixel, by, table);
    result.y = gather(table, pixel.y);
    result.a = pixel.a;
    return result;
}

// The table has a result for each code of Y, U and V.
INLINE Pixel yuv_curves(Pixel pixel, const LinesParams *by, uint64_t table) {
    int codes = 1 << by->depth;
    Pixel result = {gather(table, pixel.y), gather(table, pixel.u + codes),
                    gather(table, pixel.v + 2 * codes), pixel.a};
    return result;
}
