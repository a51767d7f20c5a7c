// Pictures as kernels get them. Arguments hold only fixed-width fields, so that every compiler lays them out
// alike and a GPU kernel takes them by value.
#pragma once

#include "../lanes/lanes.h"

typedef struct {
    uint64_t address;
    int64_t stride;
} Plane;

// A plane with its size in pixels.
typedef struct {
    Plane plane;
    int32_t width, height;
} Raster;

// Samples deeper than 8 bits are little-endian 16-bit words.
typedef struct {
    int32_t depth;
    int32_t chroma_shift_x, chroma_shift_y;
    int32_t interleaved; // Plane u holds pairs of U and V.
    int32_t padding;     // The number of zero bits below a sample: 16 - depth if it is top-aligned.
    int32_t alpha;
} Layout;

// A block of an image is one chroma sample with its luma.
typedef struct {
    int32_t width, height;
    Layout layout;
    Plane y, u, v, a;
} Image;

// Right and bottom lie outside it.
typedef struct {
    int32_t left, top, right, bottom;
} Region;

// One pass of a separable filter, over the samples up to `radius` away. The plane's edges are repeated.
typedef struct {
    Plane src, dst;
    int32_t width, height, depth;
    int32_t radius, vertical;
} LinePass;

enum { MAX_PASS_RADIUS = 32 };

// Band b is the plane's rows from (b * band_rows) >> shift_y up to, but not including,
// min((b + 1) * band_rows, height) >> shift_y rounded up. A reduction adds to a sum for each band.
typedef struct {
    Plane src;
    uint64_t sums; // The address of one uint64_t for each band.
    int32_t row_bytes;
    int32_t height, band_rows; // In luma rows.
    int32_t shift_y;
} Bands;

INLINE int band_top(const Bands *bands, int band) {
    return band * bands->band_rows >> bands->shift_y;
}

INLINE int band_bottom(const Bands *bands, int band) {
    return shift_rounding_up(min_int((band + 1) * bands->band_rows, bands->height), bands->shift_y);
}

INLINE int chroma_width(const Image *image) {
    return shift_rounding_up(image->width, image->layout.chroma_shift_x);
}

INLINE int chroma_height(const Image *image) {
    return shift_rounding_up(image->height, image->layout.chroma_shift_y);
}

// How many of position - 1, position and position + 1 lie from 0 to size.
INLINE int taps_inside(int position, int size) {
    return 1 + (position > 0) + (position + 1 < size);
}

// Low-aligned samples. If the picture has no alpha, `a` may be used only to make the result's.
typedef struct {
    I32 y, u, v, a;
} Pixel;

// The pixels of a block are in the order of reading.
typedef struct {
    I32 y[4], a[4], u, v;
} Block;

// The most blocks that a stage is given at once.
enum { MAX_BATCH = 4 };

// How many blocks a stage is given, how many pixels each has, and where in the picture they are, in blocks.
typedef struct {
    int count, pixels, y;
    I32 x[MAX_BATCH];
} BlockBatch;
