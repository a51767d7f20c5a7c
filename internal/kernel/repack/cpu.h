// Repacking on the CPU.
#pragma once

#include "../shape/cpu/layout.h"
#include "repack.h"

FUNCTION void repack_full_row(const RepackArgs *args, Plane dst, Plane src, int y) {
    Move move = {sample_bytes(args->dst.layout.depth), args->src.layout.padding, args->dst.layout.padding};
    uint8_t *row = byte_at(dst, 0, y);
    move_samples(row, byte_at(src, 0, min_int(y, args->src.height - 1)), args->src.width, move);
    repeat_sample(row, args->src.width - 1, args->src.width, args->dst.width, 1, move.bytes);
}

FUNCTION void repack_chroma_row(const RepackArgs *args, int y) {
    int bytes = sample_bytes(args->dst.layout.depth), count = chroma_width(&args->src);
    Chroma dst = chroma_at(&args->dst, 0, y);
    move_chroma(dst, chroma_at(&args->src, 0, min_int(y, chroma_height(&args->src) - 1)), count, bytes);
    repeat_sample(dst.u, count - 1, count, chroma_width(&args->dst), 1 + dst.interleaved, bytes);
    repeat_sample(dst.v, count - 1, count, chroma_width(&args->dst), 1 + dst.interleaved, bytes);
}

FUNCTION void run_repack(const RepackArgs *args, int from, int to) {
    const Image *dst = &args->dst;
    int shift = dst->layout.chroma_shift_y;
    for (int y = from << shift; y < min_int(to << shift, dst->height); y++) {
        if (dst->y.address)
            repack_full_row(args, dst->y, args->src.y, y);
        if (dst->layout.alpha && dst->a.address)
            repack_full_row(args, dst->a, args->src.a, y);
    }
    for (int y = from; y < to && dst->u.address; y++)
        repack_chroma_row(args, y);
}
