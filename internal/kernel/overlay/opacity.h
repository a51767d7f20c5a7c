// Multiplying a plane of alpha by an opacity, on the CPU.
#pragma once

#include "../shape/cpu/row.h"
#include "overlay.h"

INLINE void thin_alpha_row(const OpacityArgs args, int y, int bytes) {
    int depth = bytes == 1 ? 8 : args.depth;
    uint8_t *dst = byte_at(args.dst.plane, 0, y);
    if (!args.src.address) {
        for (int x = 0; x < args.dst.width; x++)
            put_sample(dst, x, bytes, args.opacity);
        return;
    }
    const uint8_t *src = byte_at(args.src, 0, y);
    FILL_ROW(dst, args.dst.width, bytes, at,
             thinned_alpha(stream_samples(src, at, bytes), args.opacity, depth));
}

FUNCTION void run_opacity(const OpacityArgs *args, int from, int to) {
    for (int y = from; y < to; y++)
        WITH_SAMPLE_BYTES(args->depth, thin_alpha_row, *args, y);
}
