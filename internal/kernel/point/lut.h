// lut3d: a colour is looked up between the points of a cube.
#pragma once

#include "rgb.h"

enum { LUT_CHANNEL_BITS = 15 };

// A point of the table is two words: red and green as fields of the first, and blue as a float. A channel is
// lowest + unit * that. Red changes fastest.
typedef struct {
    Shares gain, offset; // From a channel to its place among the points.
    float lowest, unit;
    int32_t points, nearest;
} LutParams;

// The cube of eight points that a colour lies in, and how far along each edge.
typedef struct {
    I32 corner;
    F32 along[3];
} Cell;

INLINE Cell cell_of(Rgba pixel, const LutParams *lut) {
    Cell cell;
    float last = (float)(lut->points - 1);
    F32 corner = splat_f32(0);
    EACH (i, 0, 3) {
        int c = 2 - i;
        F32 place = clamp_f32(color_of(pixel).of[c] * lut->gain.of[c] + lut->offset.of[c], 0, last);
        if (lut->nearest)
            place = to_f32(to_i32(place + 0.5f));
        F32 below = min_f32(to_f32(to_i32(place)), splat_f32(last - 1));
        cell.along[c] = place - below;
        corner = corner * (float)lut->points + below;
    }
    cell.corner = to_i32(corner);
    return cell;
}

INLINE Triple add_point(Triple sum, uint64_t table, I32 index, F32 weight) {
    Chord point = gather_chord(table, index);
    I32 fields = bits_of(point.offset);
    sum.of[0] += weight * to_f32(fields & max_sample(LUT_CHANNEL_BITS));
    sum.of[1] += weight * to_f32(fields >> LUT_CHANNEL_BITS);
    sum.of[2] += weight * point.slope;
    return sum;
}

INLINE Rgba looked_up(Triple sum, I32 alpha, const LutParams *lut) {
    return clipped(sum.of[0] * lut->unit + lut->lowest, sum.of[1] * lut->unit + lut->lowest,
                   sum.of[2] * lut->unit + lut->lowest, alpha);
}

// The way to the far corner goes first along the edge with the greatest share, and last along that with the
// least. The shares are not negative, so their bits sort as they do. The lowest two of those bits carry the
// edge.
INLINE Rgba lut_tetrahedral(Rgba pixel, const LutParams *lut, uint64_t table) {
    Cell cell = cell_of(pixel, lut);
    I32 edges[3];
    EACH (c, 0, 3)
        edges[c] = (bits_of(cell.along[c]) & ~3) | c;
    I32 high = max_i32(edges[0], edges[1]), low = min_i32(edges[0], edges[1]);
    I32 first = max_i32(high, edges[2]), last = min_i32(low, edges[2]);
    F32 shares[5] = {splat_f32(1), floats_of(first & ~3),
                     floats_of(max_i32(low, min_i32(high, edges[2])) & ~3), floats_of(last & ~3),
                     splat_f32(0)};
    int row = lut->points, sheet = row * row;
    I32 far = cell.corner + (1 + row + sheet);
    I32 indices[4] = {cell.corner,
                      cell.corner + 1 + (-(first & 1) & (row - 1)) + (-(first >> 1 & 1) & (sheet - 1)),
                      far - 1 - (-(last & 1) & (row - 1)) - (-(last >> 1 & 1) & (sheet - 1)), far};
    Triple sum = {{splat_f32(0), splat_f32(0), splat_f32(0)}};
    EACH (i, 0, 4)
        sum = add_point(sum, table, indices[i], shares[i] - shares[i + 1]);
    return looked_up(sum, pixel.a, lut);
}

INLINE F32 share_of_end(F32 along, int end) {
    return (float)(1 - end) + along * (float)(2 * end - 1);
}

// It is rarely asked for, so its loop stays short rather than fast.
INLINE Rgba lut_trilinear(Rgba pixel, const LutParams *lut, uint64_t table) {
    Cell cell = cell_of(pixel, lut);
    Triple sum = {{splat_f32(0), splat_f32(0), splat_f32(0)}};
    _Pragma("GCC unroll 1") for (int corner = 0; corner < 8; corner++) {
        int r = corner & 1, g = corner >> 1 & 1, b = corner >> 2;
        F32 weight =
            share_of_end(cell.along[0], r) * share_of_end(cell.along[1], g) * share_of_end(cell.along[2], b);
        sum = add_point(sum, table, cell.corner + ((b * lut->points + g) * lut->points + r), weight);
    }
    return looked_up(sum, pixel.a, lut);
}
