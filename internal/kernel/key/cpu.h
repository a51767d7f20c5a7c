// The chroma key on the CPU. A Keyer walks down a tile, and gives one row of alpha at a time.
#pragma once

#include "../shape/cpu/stencil.h"
#include "key.h"

// Where some 4:2:0 blocks lie. Interleaved chroma is cut into two halves.
typedef struct {
    const uint8_t *luma[2], *chroma[2];
} RowOfBlocks;

INLINE RowOfBlocks row_of_blocks(const Image *image, int x, int y, int count) {
    int bytes = sample_bytes(image->layout.depth);
    Chroma chroma = chroma_at(image, x, y);
    return (RowOfBlocks){
        {byte_at(image->y, 2 * x * bytes, 2 * y), byte_at(image->y, 2 * x * bytes, 2 * y + 1)},
        {chroma.u, chroma.interleaved ? chroma.u + count * bytes : chroma.v}};
}

typedef struct {
    const Image *src;
    const KeyParams *key;
    int x, count;
    int y; // The next row to give.
    // The sums of three neighbouring distances, for the last three rows read. The rows are a little
    // longer than a tile so that they do not compete for the same sets of the cache.
    _Alignas(64) float sums[3][TILE + 48];
    RowOfBlocks upcoming[2]; // What the caller will soon use, if anything.
} Keyer;

// Memory would idle while the roots are taken. So each of the two passes over a row fetches one upcoming row.
INLINE void prefetch_blocks(const RowOfBlocks *row, Step at, int bytes) {
    int offset = at.x * bytes;
    if (LANES == 1 || offset % (CACHE_LINE / 2) || !row->luma[0])
        return;
    EACH (i, 0, 2)
        __builtin_prefetch(row->luma[i] + 2 * offset, 0, 2);
    __builtin_prefetch(row->chroma[offset / (CACHE_LINE / 2) % 2] + offset, 0, 2);
}

INLINE void measure_distances(float *dst, Chroma chroma, int count, const Keyer *keyer, int bytes) {
    const KeyParams key = *keyer->key;
    FOR_EACH_STEP(at, count, prefetch_blocks(&keyer->upcoming[0], at, bytes);
                  store_floats(dst + at.x, key_distance(stream_samples(chroma.u, at, bytes),
                                                        stream_samples(chroma.v, at, bytes), &key)));
}

FUNCTION void read_distances(Keyer *keyer, int y) {
    const Image *src = keyer->src;
    float *sums = keyer->sums[ring_index(y)];
    if (y < 0 || y >= chroma_height(src)) {
        memset(sums, 0, sizeof keyer->sums[0]);
        return;
    }
    Stretch blocks = stretch_of(keyer->x - 1, keyer->count + 2, chroma_width(src));
    Scratch scratch;
    Chroma chroma = arrange_chroma(chroma_at(src, blocks.from, y), blocks.count,
                                   sample_bytes(src->layout.depth), false, &scratch);

    // The tile's first distance is aligned, and whole steps fit after its last.
    enum { MARGIN = 16 };
    _Alignas(64) float buffer[MARGIN + TILE + 2 * MARGIN];
    float *distances = buffer + MARGIN - 1;
    distances[0] = 0;
    WITH_SAMPLE_BYTES(src->layout.depth, measure_distances, distances + blocks.skipped, chroma, blocks.count,
                      keyer);
    store_floats(distances + blocks.skipped + blocks.count, splat_f32(0));
    for (int x = 0, count = keyer->count; x < count; x += LANES)
        store_floats(sums + x, sum_of_three(load_floats(distances + x), load_floats(distances + x + 1),
                                            load_floats(distances + x + 2)));
}

// Positions are in blocks, and count is at most TILE.
FUNCTION void start_keyer(Keyer *keyer, const Image *src, const KeyParams *key, int x, int y, int count) {
    keyer->src = src;
    keyer->key = key;
    keyer->x = x;
    keyer->y = y;
    keyer->count = count;
    memset(keyer->upcoming, 0, sizeof keyer->upcoming);
    read_distances(keyer, y - 1);
    read_distances(keyer, y);
}

INLINE void ramp_row(uint8_t *restrict alpha, const Keyer *keyer, int y, int bytes) {
    const KeyParams key = *keyer->key;
    const float *above = keyer->sums[ring_index(y - 1)], *level = keyer->sums[ring_index(y)],
                *below = keyer->sums[ring_index(y + 1)];
    int depth = keyer->src->layout.depth, rows = taps_inside(y, chroma_height(keyer->src));
    FILL_ROW(alpha, keyer->count, bytes, at,
             (prefetch_blocks(&keyer->upcoming[1], at, bytes),
              key_alpha(sum_of_three(load_floats(above + at.x), load_floats(level + at.x),
                                     load_floats(below + at.x)),
                        3 * rows, &key, depth)));

    // Either end of the tile may be the picture's edge, which has fewer taps.
    EACH (end, 0, 2) {
        int x = end * (keyer->count - 1), taps = rows * taps_inside(keyer->x + x, chroma_width(keyer->src));
        F32 sum = sum_of_three(splat_f32(above[x]), splat_f32(level[x]), splat_f32(below[x]));
        store_samples(alpha, (Step){x, 1}, key_alpha(sum, taps, &key, depth), bytes);
    }
}

// Gives the next row's alpha, one for each block.
FUNCTION void key_row(Keyer *keyer, uint8_t *alpha) {
    int y = keyer->y++;
    read_distances(keyer, y + 1);
    WITH_SAMPLE_BYTES(keyer->src->layout.depth, ramp_row, alpha, keyer, y);
}

INLINE void least_samples(uint8_t *restrict dst, const uint8_t *a, const uint8_t *b, int count, int bytes) {
    for (int x = 0; x < count; x++)
        put_sample(dst, x, bytes, min_int(get_sample(a, x, bytes), get_sample(b, x, bytes)));
}

// A key never makes a picture more opaque than it was.
FUNCTION void limit_alpha(const Image *dst, const Image *src, int y, const uint8_t *keyed) {
    WITH_SAMPLE_BYTES(src->layout.depth, least_samples, byte_at(dst->a, 0, y), keyed, byte_at(src->a, 0, y),
                      src->width);
}

FUNCTION void write_keyed(const KeyArgs *args, const uint8_t *alpha, Region blocks) {
    Image src = window(&args->src, blocks), dst = window(&args->dst, blocks);
    for (int y = 0; y < src.height; y++) {
        Scratch spread;
        // The next row of blocks is then in the cache by the time that its alpha is ready.
        prefetch_run(byte_at(dst.a, 0, y), src.width * sample_bytes(src.layout.depth),
                     src.height * dst.a.stride);
        spread_over_pixels(src.layout.alpha ? spread.bytes : byte_at(dst.a, 0, y), alpha, src.width,
                           &src.layout);
        if (src.layout.alpha)
            limit_alpha(&dst, &src, y, spread.bytes);
    }
    if (src.layout.interleaved)
        move_chroma(chroma_at(&dst, 0, 0), chroma_at(&src, 0, 0), chroma_width(&src),
                    sample_bytes(src.layout.depth));
}

FUNCTION void run_key(const KeyArgs *args, int from, int to) {
    for (int x = 0, width = chroma_width(&args->src); x < width; x += TILE) {
        Keyer keyer;
        start_keyer(&keyer, &args->src, &args->key, x, from, min_int(TILE, width - x));
        for (int y = from; y < to; y++) {
            Scratch alpha;
            key_row(&keyer, alpha.bytes);
            write_keyed(args, alpha.bytes, (Region){x, y, x + keyer.count, y + 1});
        }
    }
}
