// The remap shape: pixels change place and keep their bytes.
#pragma once

#include "row.h"

// The same rows, from the last to the first if they are to be mirrored.
INLINE Plane rows_of(Raster raster, bool mirror) {
    if (!mirror)
        return raster.plane;
    return (Plane){(uintptr_t)byte_at(raster.plane, 0, raster.height - 1), -raster.plane.stride};
}

// Copies pixels that lie `step` bytes apart into a row.
INLINE void gather_pixels(uint8_t *restrict dst, const uint8_t *src, ptrdiff_t step, int count,
                          int pixel_bytes) {
    for (int x = 0; x < count; x++)
        memcpy(dst + x * pixel_bytes, src + x * step, pixel_bytes);
}

INLINE void mirror_pixels(uint8_t *dst, const uint8_t *src, int count, int pixel_bytes) {
    int size = count * pixel_bytes;
#ifdef OVERRIDES
    if (size >= VECTOR_BYTES) {
        Packed forward = (lane_numbers() & 3) * 0x04040404 + 0x03020100;
        Packed reversed = forward ^ (PIECE_BYTES - pixel_bytes) * 0x01010101;
        FOR_EACH_STRIDE (at, size, VECTOR_BYTES) {
            const void *pieces[PIECES];
            EACH (i, 0, PIECES)
                pieces[i] = src + at + VECTOR_BYTES - (i + 1) * PIECE_BYTES;
            prefetch(src + at, PREFETCH_DISTANCE);
            store_packed(dst + size - VECTOR_BYTES - at, shuffle_bytes(load_pieces(pieces), reversed));
        }
        return;
    }
#endif
    gather_pixels(dst, src + size - pixel_bytes, -pixel_bytes, count, pixel_bytes);
}

#ifdef OVERRIDES
// Writes a vector to each of as many rows as a piece has pixels. Each piece holds a square of its own,
// which interleaving its upper and lower rows log2(side) times transposes.
INLINE void transpose_block(Plane dst, Plane src, int x, int y, int pixel_bytes) {
    int side = PIECE_BYTES / pixel_bytes;
    Packed rows[PIECE_BYTES];
    EACH (row, 0, side) {
        const void *pieces[PIECES];
        for (int i = 0; i < PIECES; i++)
            pieces[i] = byte_at(src, y * pixel_bytes, x + i * side + row);
        rows[row] = load_pieces(pieces);
    }
    EACH (round, 0, __builtin_ctz(side)) {
        Pair mixed[PIECE_BYTES / 2];
        for (int i = 0; i < side / 2; i++)
            mixed[i] = zip(rows[i], rows[side / 2 + i], pixel_bytes);
        for (int i = 0; i < side / 2; i++) {
            rows[2 * i] = mixed[i].first;
            rows[2 * i + 1] = mixed[i].second;
        }
    }
    EACH (row, 0, side) {
        uint8_t *at = byte_at(dst, x * pixel_bytes, y + row);
        prefetch(at, 2 * CACHE_LINE); // A strip has more rows than the hardware follows.
        store_packed(at, rows[row]);
    }
}
#endif

INLINE void transpose_pixels(Raster dst, Plane src, int pixel_bytes) {
#ifdef OVERRIDES
    int width = VECTOR_BYTES / pixel_bytes, height = PIECE_BYTES / pixel_bytes;
    if (dst.width >= width && dst.height >= height) {
        FOR_EACH_STRIDE (x, dst.width, width) {
            for (int row = x; row < x + width; row++)
                prefetch(byte_at(src, 0, row), 2 * width * src.stride);
            FOR_EACH_STRIDE (y, dst.height, height)
                transpose_block(dst.plane, src, x, y, pixel_bytes);
        }
        return;
    }
#endif
    for (int y = 0; y < dst.height; y++)
        gather_pixels(byte_at(dst.plane, 0, y), byte_at(src, y * pixel_bytes, 0), src.stride, dst.width,
                      pixel_bytes);
}
