// The overlay's work on rows. With 8 bits, packed bytes override the lanes.
#pragma once

#include "../shape/cpu/layout.h"
#include "overlay.h"

#ifdef OVERRIDES
// Most of a logo or a keyed picture is clear or solid. Only one of the two pictures is read there.
INLINE Packed blend_vector(const uint8_t *main, const uint8_t *top, Packed alpha) {
    if (has_no_bits(alpha))
        return load_ahead(main);
    if (has_no_bits(~alpha))
        return load_ahead(top);
    return interpolate_bytes(load_ahead(main), load_ahead(top), alpha);
}
#endif

// The move leads from the top's samples to those of main and dst, which may be the same.
INLINE void blend_row_as(uint8_t *dst, const uint8_t *main, const uint8_t *top, const uint8_t *alpha,
                         int count, int depth, Move move) {
    int bytes = move.bytes;
#ifdef OVERRIDES
    if (bytes == 1 && count >= VECTOR_BYTES) {
        int x = 0, last = count - VECTOR_BYTES;
        for (; x + VECTOR_BYTES < last; x += VECTOR_BYTES) {
            Packed share = load_packed(alpha + x);
            if (dst != main || !has_no_bits(share))
                store_packed(dst + x, blend_vector(main + x, top + x, share));
        }
        // The last two vectors may overlap, so both are read before either is written.
        Packed end = blend_vector(main + last, top + last, load_packed(alpha + last));
        store_packed(dst + x, blend_vector(main + x, top + x, load_packed(alpha + x)));
        store_packed(dst + last, end);
        return;
    }
#endif
    FILL_ROW(dst, count, bytes, at,
             blend_sample(stream_samples(main, at, bytes) >> move.dst_padding,
                          stream_samples(top, at, bytes) >> move.src_padding, load_samples(alpha, at, bytes),
                          bytes == 1 ? 8 : depth)
                     << move.dst_padding &
                 0xFFFF);
}

FUNCTION void blend_row(uint8_t *dst, const uint8_t *main, const uint8_t *top, const uint8_t *alpha,
                        int count, int depth, Move move) {
    WITH_MOVE(move, blend_row_as, dst, main, top, alpha, count, depth);
}

// The means of 2x2 samples. The compiler vectorises this in the narrowest lanes that hold the sums.
INLINE void block_means(uint8_t *restrict dst, const uint8_t *upper, const uint8_t *lower, int count,
                        int bytes) {
    for (int x = 0; x < count; x++)
        put_sample(dst, x, bytes, (pair_sum(upper, x, bytes) + pair_sum(lower, x, bytes)) / 4);
}
