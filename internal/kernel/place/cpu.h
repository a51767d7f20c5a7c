// Placing and transposing on the CPU.
#pragma once

#include "../shape/cpu/remap.h"
#include "place.h"

#ifdef OVERRIDES
#include "../lanes/stream.h"

// Only whole cache lines are streamed, since a part of one would go to memory by itself.
INLINE void stream_row(uint8_t *dst, const uint8_t *src, int size) {
    int at = min_int(size, (int)(-(uintptr_t)dst % CACHE_LINE));
    memcpy(dst, src, at);
    for (; at <= size - CACHE_LINE; at += CACHE_LINE) {
        prefetch(src + at, PREFETCH_DISTANCE);
        EACH (i, 0, CACHE_LINE / VECTOR_BYTES)
            stream_packed(dst + at + i * VECTOR_BYTES, load_packed(src + at + i * VECTOR_BYTES));
    }
    memcpy(dst + at, src + at, size - at);
}
#endif

INLINE void place_row(const PlaceArgs *args, int y, int bytes) {
    uint8_t *dst = byte_at(args->dst.plane, 0, y);
    uint32_t fill = args->fill;
    bool inside = y >= args->y && y < args->y + args->src.height;
    int left = inside ? args->x : 0, right = inside ? left + args->src.width : 0, width = args->dst.width;
    gather_pixels(dst, (const uint8_t *)&fill, 0, left, bytes);
    gather_pixels(dst + right * bytes, (const uint8_t *)&fill, 0, width - right, bytes);
    if (!inside)
        return;
    const uint8_t *src = byte_at(rows_of(args->src, args->mirror_y), 0, y - args->y);
    if (args->mirror_x)
        mirror_pixels(dst + left * bytes, src, args->src.width, bytes);
#ifdef OVERRIDES
    else if (args->streams)
        stream_row(dst + left * bytes, src, args->src.width * bytes);
#endif
    else
        memcpy(dst + left * bytes, src, (size_t)args->src.width * bytes);
}

FUNCTION void run_place(const PlaceArgs *args, int from, int to) {
    for (int y = from; y < to; y++)
        WITH_PIXEL_BYTES(args->pixel_bytes, place_row, args, y);
#ifdef OVERRIDES
    if (args->streams)
        finish_streaming();
#endif
}

FUNCTION void run_transpose(const PlaceArgs *args, int from, int to) {
    Plane src = rows_of(args->src, args->mirror_x), dst = rows_of(args->dst, args->mirror_y);
    int columns = TRANSPOSE_STRIP_BYTES / args->pixel_bytes;
    for (int first = from * columns; first < to * columns; first += columns) {
        Raster strip = {{(uintptr_t)byte_at(dst, 0, first), dst.stride},
                        args->dst.width,
                        min_int(columns, args->dst.height - first)};
        WITH_PIXEL_BYTES(args->pixel_bytes, transpose_pixels, strip,
                         (Plane){src.address + first * args->pixel_bytes, src.stride});
    }
}
