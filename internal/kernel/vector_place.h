// Mirroring and transposing pixels. See vector.h.
#pragma once

#include "vector_base.h"

ROW_FUNCTION void mirror(uint8_t *dst, const uint8_t *src, int count, int pixel_bytes) {
    int size = count * pixel_bytes;
    if (size < VECTOR_BYTES) {
        gf_portable.mirror(dst, src, count, pixel_bytes);
        return;
    }
    uint8_t order[VECTOR_BYTES];
    for (int i = 0; i < VECTOR_BYTES; i++)
        order[i] = (i % PIECE_BYTES) ^ (PIECE_BYTES - pixel_bytes);
    Vector reversed = load(order);
    FOR_EACH_STEP (at, size, VECTOR_BYTES) {
        const void *pieces[PIECES];
        for (int i = 0; i < PIECES; i++)
            pieces[i] = src + at + VECTOR_BYTES - (i + 1) * PIECE_BYTES;
        prefetch(src + at, PREFETCH_DISTANCE);
        store(dst + size - VECTOR_BYTES - at, V(shuffle_epi8)(load_pieces(pieces), reversed));
    }
}

VECTOR_INLINE Pair unpack_pixels(Vector a, Vector b, int pixel_bytes) {
    if (pixel_bytes == 1)
        return (Pair){V(unpacklo_epi8)(a, b), V(unpackhi_epi8)(a, b)};
    if (pixel_bytes == 2)
        return (Pair){V(unpacklo_epi16)(a, b), V(unpackhi_epi16)(a, b)};
    return (Pair){V(unpacklo_epi32)(a, b), V(unpackhi_epi32)(a, b)};
}

// Writes a vector to each of as many rows as a piece has pixels. Each piece holds a square of its own,
// which interleaving its upper and lower rows log2(side) times transposes.
VECTOR_INLINE void transpose_block(Plane dst, Plane src, int x, int y, int pixel_bytes) {
    int side = PIECE_BYTES / pixel_bytes;
    Vector rows[PIECE_BYTES];
#pragma GCC unroll 16
    for (int row = 0; row < side; row++) {
        const void *pieces[PIECES];
        for (int i = 0; i < PIECES; i++)
            pieces[i] = byte_at(src, y * pixel_bytes, x + i * side + row);
        rows[row] = load_pieces(pieces);
    }
#pragma GCC unroll 4
    for (int done = 1; done < side; done *= 2) {
        Pair mixed[PIECE_BYTES / 2];
        for (int i = 0; i < side / 2; i++)
            mixed[i] = unpack_pixels(rows[i], rows[side / 2 + i], pixel_bytes);
        for (int i = 0; i < side / 2; i++) {
            rows[2 * i] = mixed[i].first;
            rows[2 * i + 1] = mixed[i].second;
        }
    }
#pragma GCC unroll 16
    for (int row = 0; row < side; row++) {
        uint8_t *at = byte_at(dst, x * pixel_bytes, y + row);
        prefetch(at, 2 * CACHE_LINE); // A strip has more rows than the hardware follows.
        store(at, rows[row]);
    }
}

VECTOR_INLINE void transpose_blocks(Raster dst, Plane src, int pixel_bytes) {
    int width = VECTOR_BYTES / pixel_bytes;
    FOR_EACH_STEP (x, dst.width, width) {
        for (int row = x; row < x + width; row++)
            prefetch(byte_at(src, 0, row), 2 * width * src.stride);
        FOR_EACH_STEP (y, dst.height, PIECE_BYTES / pixel_bytes)
            transpose_block(dst.plane, src, x, y, pixel_bytes);
    }
}

ROW_FUNCTION void transpose(Raster dst, Plane src, int pixel_bytes) {
    if (dst.width * pixel_bytes < VECTOR_BYTES || dst.height * pixel_bytes < PIECE_BYTES)
        gf_portable.transpose(dst, src, pixel_bytes);
    else
        WITH_PIXEL_BYTES(pixel_bytes, transpose_blocks, dst, src);
}
