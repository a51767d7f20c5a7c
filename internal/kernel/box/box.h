// Drawing a filled or a hollow rectangle on one plane.
#pragma once

#include "../shape/image.h"

enum {
    BOX_TINT_BITS = 8,
    BOX_MOST_COVERED = 4, // The pixels of the picture that one of a plane can span.
};

// Turns a sample into (sample * gain + offset) >> BOX_TINT_BITS. There is an offset for the even samples of a
// row and one for the odd. At 8 bits, each half of an offset has it.
typedef struct {
    int32_t gain;
    uint32_t even, odd;
} BoxTint;

// The box is what lies in outer but not in inner, in pixels of the picture. The layout's shifts are this
// plane's. A pixel that spans n of the box's gets tints[n - 1].
typedef struct {
    Plane src;
    Raster dst;
    Layout layout;
    Region outer, inner;
    BoxTint tints[BOX_MOST_COVERED];
} BoxArgs;

INLINE int box_pixel_bytes(const BoxArgs *args) {
    return (args->layout.depth > 8 ? 2 : 1) << args->layout.interleaved;
}

INLINE int box_overlap(int at, int shift, int from, int to) {
    return max_int(0, min_int((at + 1) << shift, to) - max_int(at << shift, from));
}

INLINE int box_area(Region region, const Layout *layout, int x, int y) {
    return box_overlap(x, layout->chroma_shift_x, region.left, region.right) *
           box_overlap(y, layout->chroma_shift_y, region.top, region.bottom);
}

INLINE int box_covered(const BoxArgs *args, int x, int y) {
    return box_area(args->outer, &args->layout, x, y) - box_area(args->inner, &args->layout, x, y);
}

// The pixels of any row are covered alike from x up to this column.
INLINE int box_run_end(const BoxArgs *args, int x) {
    int edges[4] = {args->outer.left, args->inner.left, args->inner.right, args->outer.right};
    int end = args->dst.width, shift = args->layout.chroma_shift_x;
    EACH (i, 0, 4) {
        int before = edges[i] >> shift, change = before > x ? before : shift_rounding_up(edges[i], shift);
        end = change > x ? min_int(end, change) : end;
    }
    return end;
}

// Tints the samples in four bytes that begin with a pixel. Those of 8 bits share a multiplication, two by
// two.
INLINE U32 box_tint(U32 samples, BoxTint tint, const Layout *layout, int sample_bytes) {
    int low = sample_bytes == 1 ? 0 : layout->padding, high = low + 8 * sample_bytes;
    uint32_t mask = sample_bytes == 1 ? 0x00FF00FF : max_sample(layout->depth), gain = tint.gain;
    U32 even = ((samples >> low & mask) * gain + tint.even) >> BOX_TINT_BITS & mask;
    U32 odd = ((samples >> high & mask) * gain + tint.odd) >> BOX_TINT_BITS & mask;
    return even << low | odd << high;
}
