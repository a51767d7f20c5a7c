#include "jobs.h"

static void move_samples(const Rows *rows, uint8_t *dst, const uint8_t *src, int count, Move move) {
    if (move.src_padding || move.dst_padding)
        rows->shift(dst, src, count, move);
    else
        memcpy(dst, src, (size_t)count * move.bytes);
}

void gf_move_chroma(const Rows *rows, Chroma dst, Chroma src, int count, int bytes) {
    Move move = {bytes, src.padding, dst.padding};
    if (dst.interleaved && src.interleaved) {
        move_samples(rows, dst.u, src.u, 2 * count, move);
    } else if (dst.interleaved) {
        rows->interleave(dst.u, src.u, src.v, count, move);
    } else if (src.interleaved) {
        rows->deinterleave(dst.u, dst.v, src.u, count, move);
    } else {
        move_samples(rows, dst.u, src.u, count, move);
        move_samples(rows, dst.v, src.v, count, move);
    }
}

// Fills a row that holds `filled` samples up to `count`. The samples are `step` apart.
static void repeat_edge(uint8_t *row, int filled, int count, int step, int bytes) {
    for (int x = filled; x < count; x++)
        put_sample(row, x * step, bytes, get_sample(row, (filled - 1) * step, bytes));
}

static void repack_full_row(const Rows *rows, const RepackArgs *args, Plane dst, Plane src, int y) {
    Move move = {sample_bytes(args->dst.layout.depth), args->src.layout.padding, args->dst.layout.padding};
    uint8_t *row = byte_at(dst, 0, y);
    move_samples(rows, row, byte_at(src, 0, min_int(y, args->src.height - 1)), args->src.width, move);
    repeat_edge(row, args->src.width, args->dst.width, 1, move.bytes);
}

static void repack_chroma_row(const Rows *rows, const RepackArgs *args, int y) {
    int bytes = sample_bytes(args->dst.layout.depth), count = chroma_width(&args->src);
    Chroma dst = chroma_at(&args->dst, 0, y);
    gf_move_chroma(rows, dst, chroma_at(&args->src, 0, min_int(y, chroma_height(&args->src) - 1)), count,
                   bytes);
    repeat_edge(dst.u, count, chroma_width(&args->dst), 1 + dst.interleaved, bytes);
    repeat_edge(dst.v, count, chroma_width(&args->dst), 1 + dst.interleaved, bytes);
}

void gf_repack(int tier, RepackArgs args, int from, int to) {
    const Rows *rows = gf_rows(tier);
    const Image *dst = &args.dst;
    int shift = dst->layout.chroma_shift_y;
    for (int y = from << shift; y < min_int(to << shift, dst->height); y++) {
        if (dst->y.address)
            repack_full_row(rows, &args, dst->y, args.src.y, y);
        if (dst->layout.alpha && dst->a.address)
            repack_full_row(rows, &args, dst->a, args.src.a, y);
    }
    for (int y = from; y < to && dst->u.address; y++)
        repack_chroma_row(rows, &args, y);
}
