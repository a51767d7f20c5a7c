// The stencil shape: a result depends on the blocks around it. A kernel walks down a tile, keeps what it has
// computed for the last three rows, and so computes each block once.
#pragma once

#include "../../lanes/words.h"
#include "layout.h"

// The place of a row among the last three. Rows begin up to three above the picture.
INLINE int ring_index(int y) {
    return (y + 3) % 3;
}

// A tile and its margins are this many blocks wide at most. Memory streams best in whole rows, so that spans
// 1080p. Steps do whole vectors, and so run on into the padding of a row.
enum { STENCIL_WIDTH = 1024, STENCIL_ROW = STENCIL_WIDTH + 32 };

typedef struct {
    _Alignas(64) float at[STENCIL_ROW];
} FloatRow;

typedef struct {
    _Alignas(64) uint8_t bytes[4 * STENCIL_ROW];
} SampleRow;

// One row of blocks, low-aligned and planar. Without vertical subsampling it has one row of pixels.
typedef struct {
    SampleRow y[2], u, v;
} BlockSamples;

// Calls an inline function whose last arguments are constants: the size of a sample, and whether a block
// is two pixels wide.
#define WITH_LAYOUT(layout, function, ...)                                                                   \
    ((layout).depth == 8                                                                                     \
         ? (layout).chroma_shift_x ? function(__VA_ARGS__, 1, true) : function(__VA_ARGS__, 1, false)        \
     : (layout).chroma_shift_x ? function(__VA_ARGS__, 2, true)                                              \
                               : function(__VA_ARGS__, 2, false))

// The samples of a row that exist, of those that are wanted.
typedef struct {
    int skipped, from, count, wanted;
} Stretch;

INLINE Stretch stretch_of(int first, int wanted, int width) {
    int from = max_int(first, 0);
    return (Stretch){from - first, from, min_int(first + wanted, width) - from, wanted};
}

FUNCTION void repeat_ends(uint8_t *row, Stretch stretch, int bytes) {
    int end = stretch.skipped + stretch.count;
    repeat_sample(row, stretch.skipped, 0, stretch.skipped, 1, bytes);
    repeat_sample(row, end - 1, end, stretch.wanted, 1, bytes);
}

// Reads `count` blocks from (x, y) on, and the chroma of one more. A picture repeats its outermost samples.
FUNCTION void read_blocks(BlockSamples *samples, const Image *src, int x, int y, int count) {
    const Layout *layout = &src->layout;
    int bytes = sample_bytes(layout->depth);
    int width = 1 << layout->chroma_shift_x, height = 1 << layout->chroma_shift_y;
    Stretch luma = stretch_of(x * width, count * width, src->width);
    for (int row = 0; row < height; row++) {
        const uint8_t *from =
            byte_at(src->y, luma.from * bytes, clamp_int(y * height + row, 0, src->height - 1));
        move_samples(samples->y[row].bytes + luma.skipped * bytes, from, luma.count,
                     (Move){bytes, layout->padding, 0});
        repeat_ends(samples->y[row].bytes, luma, bytes);
    }
    Stretch chroma = stretch_of(x, count + 1, chroma_width(src));
    Chroma to = {.u = samples->u.bytes + chroma.skipped * bytes,
                 .v = samples->v.bytes + chroma.skipped * bytes};
    move_chroma(to, chroma_at(src, chroma.from, clamp_int(y, 0, chroma_height(src) - 1)), chroma.count,
                bytes);
    repeat_ends(samples->u.bytes, chroma, bytes);
    repeat_ends(samples->v.bytes, chroma, bytes);
}

enum { UPCOMING_LINES = 512 };

// The cache lines that the next rows will need. A tile's rows are too short for the hardware to see them
// coming, and fetching them amid heavy arithmetic costs nothing.
typedef struct {
    int count;
    uintptr_t lines[UPCOMING_LINES];
} Upcoming;

FUNCTION void expect_plane(Upcoming *upcoming, Plane plane, int bytes, int rows) {
    for (int y = 0; y < rows; y++) {
        uintptr_t start = plane.address + y * plane.stride, *lines = upcoming->lines + upcoming->count;
        int count = min_int((start % CACHE_LINE + bytes + CACHE_LINE - 1) / CACHE_LINE,
                            UPCOMING_LINES - upcoming->count);
        for (int i = 0; i < count; i++, start += CACHE_LINE)
            lines[i] = start;
        upcoming->count += count;
    }
}

FUNCTION void expect_blocks(Upcoming *upcoming, const Image *image, int x, int y, int count) {
    if (y >= chroma_height(image))
        return;
    Image part = window(image, (Region){x, y, x + count, y + 1});
    int bytes = sample_bytes(part.layout.depth), chroma_bytes = chroma_width(&part) * bytes;
    expect_plane(upcoming, part.y, part.width * bytes, part.height);
    expect_plane(upcoming, part.a, part.width * bytes, part.layout.alpha * part.height);
    expect_plane(upcoming, part.u, chroma_bytes << part.layout.interleaved, 1);
    expect_plane(upcoming, part.v, chroma_bytes, !part.layout.interleaved);
}

// A pass over a row fetches a line for every four blocks, into the second-level cache. A second pass counts
// its blocks on from the first's.
INLINE void prefetch_some(const Upcoming *upcoming, int x) {
    if (x / 4 + WORD_LANES / 4 < upcoming->count)
        EACH (i, 0, (WORD_LANES + 3) / 4)
            __builtin_prefetch((const void *)upcoming->lines[x / 4 + i], 0, 2);
}
