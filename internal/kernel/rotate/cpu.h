// Turning on the CPU, a tile at a time.
//
// The part of the source that a tile shows is first copied into lanes, with its edges repeated. Each lane has
// a pixel and, as far as they fit, those below it. So one load gets all the taps of a pixel, or of several.
#pragma once

#include "../shape/cpu/remap.h"
#include "rotate.h"

// The most lanes that a tile's part of the source takes, for any Mapping.
enum { ROTATE_CAPACITY = 9728 };

typedef struct {
    _Alignas(64) int32_t lanes[ROTATE_CAPACITY];
} RotateScratch;

// The part of the source that a tile's taps lie in. Its width is whole vectors.
typedef struct {
    int left, top, width, height;
    // The spot of the tile's first pixel within that part, with the bias.
    Spot first;
    bool is_inside, is_outside;
} RotateFootprint;

INLINE RotateFootprint rotate_footprint(const RotateArgs *args, int x, int y) {
    Spot first = rotate_spot(args, x, y), low = first, high = first;
    EACH (i, 1, 4) {
        Spot corner =
            rotate_spot(args, x + (i & 1) * (ROTATE_TILE_WIDTH - 1), y + i / 2 * (ROTATE_TILE_ROWS - 1));
        low = (Spot){min_int(low.x, corner.x), min_int(low.y, corner.y)};
        high = (Spot){max_int(high.x, corner.x), max_int(high.y, corner.y)};
    }
    // The bias may move a spot on to the next pixel, and its last tap is the one after that.
    int left = low.x >> SPOT_BITS, right = (high.x >> SPOT_BITS) + 3, bias = rotate_bias(args);
    int top = low.y >> SPOT_BITS, bottom = (high.y >> SPOT_BITS) + 3;
    int width = (right - left + LANES - 1) / LANES * LANES;
    return (RotateFootprint){
        left,
        top,
        width,
        bottom - top,
        {first.x + bias - left * (1 << SPOT_BITS), first.y + bias - top * (1 << SPOT_BITS)},
        left >= 0 && top >= 0 && left + width <= args->src.width && bottom <= args->src.height,
        right < 2 || bottom < 2 || left > args->src.width || top > args->src.height,
    };
}

// Returns a copy of a footprint that reaches past the edges.
INLINE Plane rotate_extend(RotateScratch *scratch, Raster src, const RotateFootprint *part, int bytes) {
    Plane copy = {(uintptr_t)scratch->lanes, part->width * bytes};
    int before = clamp_int(-part->left, 0, part->width);
    int within = clamp_int(src.width - part->left, before, part->width) - before;
    for (int y = 0; y < part->height; y++) {
        const uint8_t *row = byte_at(src.plane, 0, clamp_int(part->top + y, 0, src.height - 1));
        uint8_t *dst = byte_at(copy, 0, y);
        gather_pixels(dst, row, 0, before, bytes);
        memcpy(dst + before * bytes, row + clamp_int(part->left, 0, src.width) * bytes, within * bytes);
        gather_pixels(dst + (before + within) * bytes, row + (src.width - 1) * bytes, 0,
                      part->width - before - within, bytes);
    }
    return copy;
}

// Copies a footprint into lanes, and reports whether any two of its pixels differ in some bits.
INLINE bool rotate_stage(int32_t *lanes, RotateScratch *spare, Raster src, RotateFootprint part, int bits,
                         int bytes) {
    Plane from = {(uintptr_t)byte_at(src.plane, part.left * bytes, part.top), src.plane.stride};
    if (!part.is_inside)
        from = rotate_extend(spare, src, &part, bytes);
    I32 any = splat_i32(0), all = splat_i32(-1);
    for (int x = 0; x < part.width; x += LANES) {
        U32 column = (U32)splat_i32(0);
        for (int y = part.height - 1; y >= 0; y--) {
            I32 pixels = load_lanes(byte_at(from, x * bytes, y), bytes);
            column = bytes == 4 ? (U32)pixels : column << 8 * bytes % 32 | (U32)pixels;
            store_lanes(lanes + y * part.width + x, (I32)column, 4);
            any |= pixels, all &= pixels;
        }
    }
    int32_t ors[LANES], ands[LANES], differing = 0;
    store_lanes(ors, any, 4), store_lanes(ands, all, 4);
    for (int i = 0; i < LANES; i++)
        differing |= (ors[i] ^ ands[0]) | (ands[i] ^ ands[0]);
    return differing & bits;
}

// The lanes at some indices, and those after them.
INLINE Pair rotate_gather(const int32_t *lanes, I32 index) {
#if LANES == 1
    return (Pair){lanes[index], lanes[index + 1]};
#else
    U64 first = {0}, second = {0};
    EACH (i, 0, LANES / 2) {
        uint64_t pairs[2];
        memcpy(&pairs[0], lanes + index_in(index, i / 2 * 4 + i % 2), sizeof(uint64_t));
        memcpy(&pairs[1], lanes + index_in(index, i / 2 * 4 + i % 2 + 2), sizeof(uint64_t));
        first[i] = pairs[0], second[i] = pairs[1];
    }
    return even_and_odd_lanes((I32)first, (I32)second);
#endif
}

INLINE RotateTaps rotate_taps(const int32_t *lanes, I32 index, int width, int bytes) {
    Pair top = rotate_gather(lanes, index),
         bottom = {top.first >> 8 * bytes % 32, top.second >> 8 * bytes % 32};
    if (bytes == 4)
        bottom = rotate_gather(lanes + width, index);
    return (RotateTaps){{top.first, top.second, bottom.first, bottom.second}};
}

// alphas is null unless colours are weighed.
INLINE void rotate_rows(RotateArgs args, Plane tile, int rows, RotateFootprint part, const int32_t *lanes,
                        const int32_t *alphas, int bytes) {
    for (int row = 0; row < rows; row++) {
        I32 x = part.first.x + row * args.down.x + lane_numbers() * args.across.x;
        I32 y = part.first.y + row * args.down.y + lane_numbers() * args.across.y;
        for (int at = 0; at < ROTATE_TILE_WIDTH; at += LANES) {
            I32 index = multiply_sample(y >> SPOT_BITS, part.width) + (x >> SPOT_BITS);
            RotateTaps taps = rotate_taps(lanes, index, part.width, bytes), weights = taps;
            if (alphas && bytes < 4)
                weights = rotate_taps(alphas, index, part.width, bytes);
            store_lanes(byte_at(tile, at * bytes, row),
                        rotate_pixel(&args, taps, weights, alphas, x, y, bytes), bytes);
            x += LANES * args.across.x, y += LANES * args.across.y;
        }
    }
}

#ifdef OVERRIDES
#include "override.h"
#endif

INLINE void rotate_fill_outside(RotateArgs args, Plane tile, int rows, Spot first, int bytes) {
    for (int row = 0; row < rows; row++) {
        I32 x = first.x + row * args.down.x + lane_numbers() * args.across.x;
        I32 y = first.y + row * args.down.y + lane_numbers() * args.across.y;
        uint8_t *pixels = byte_at(tile, 0, row);
        FILL_ROW(pixels, ROTATE_TILE_WIDTH, bytes, at,
                 rotate_or_fill(&args, load_samples(pixels, at, bytes), x + at.x * args.across.x,
                                y + at.x * args.across.y));
    }
}

// A strip of tiles reads the source on a slant, which the hardware does not foresee.
INLINE void rotate_prefetch(Raster src, RotateFootprint next, int bytes) {
    for (int y = next.top; next.is_inside && y < next.top + next.height; y++)
        prefetch_run(byte_at(src.plane, next.left * bytes, y), next.width * bytes + CACHE_LINE - 1, 0);
}

INLINE void rotate_tile(const RotateArgs *args, int x, int y, RotateScratch scratch[3], int bytes) {
    int width = min_int(ROTATE_TILE_WIDTH, args->dst.width - x),
        rows = min_int(ROTATE_TILE_ROWS, args->dst.height - y);
    RotateFootprint part = rotate_footprint(args, x, y);
    Plane dst = {(uintptr_t)byte_at(args->dst.plane, x * bytes, y), args->dst.plane.stride}, tile = dst;
    uint32_t fill = args->fill;
    if (part.is_outside) {
        for (int row = 0; row < rows; row++)
            gather_pixels(byte_at(dst, 0, row), (const uint8_t *)&fill, 0, width, bytes);
        return;
    }
    int32_t *lanes = scratch[0].lanes, *alphas = scratch[1].lanes;
    rotate_stage(lanes, &scratch[2], args->src, part, 0, bytes);
    bool weighs = args->alpha.address &&
                  rotate_stage(alphas, &scratch[2], (Raster){args->alpha, args->src.width, args->src.height},
                               part, (int)((uint32_t)max_sample(args->depth) << args->alpha_shift), bytes);
    rotate_prefetch(args->src, rotate_footprint(args, x + ROTATE_TILE_WIDTH, y), bytes);
    if (width < ROTATE_TILE_WIDTH)
        tile = (Plane){(uintptr_t)scratch[2].lanes, ROTATE_TILE_WIDTH * bytes};
#ifdef OVERRIDES
    if (bytes == 1 && !weighs)
        rotate_bytes(args, tile, rows, part, lanes);
    else
#endif
        rotate_rows(*args, tile, rows, part, lanes, weighs ? alphas : NULL, bytes);
    if (!part.is_inside)
        rotate_fill_outside(*args, tile, rows, rotate_spot(args, x, y), bytes);
    for (int row = 0; width < ROTATE_TILE_WIDTH && row < rows; row++)
        memcpy(byte_at(dst, 0, row), byte_at(tile, 0, row), width * bytes);
}

FUNCTION void run_rotate(const RotateArgs *args, int from, int to) {
    RotateScratch scratch[3];
    for (int y = from * ROTATE_TILE_ROWS; y < to * ROTATE_TILE_ROWS; y += ROTATE_TILE_ROWS) {
        for (int x = 0; x < args->dst.width; x += ROTATE_TILE_WIDTH)
            WITH_PIXEL_BYTES(args->pixel_bytes, rotate_tile, args, x, y, scratch);
    }
}
