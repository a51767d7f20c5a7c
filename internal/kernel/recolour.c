#include "jobs.h"

// A planar run of chroma that is stored as the layout's samples are, in scratch if the image's is not planar.
static Chroma planar_chroma(Chroma chroma, Scratch *scratch) {
    if (!chroma.interleaved)
        return chroma;
    return (Chroma){scratch->bytes, scratch->bytes + sizeof scratch->bytes / 2, false, chroma.padding};
}

static void recolour_pixels(const Rows *rows, const RecolourArgs *args, Chroma chroma, int left, int count,
                            int chroma_y) {
    const Image *src = &args->src, *dst = &args->dst;
    int src_left = left * sample_bytes(src->layout.depth), dst_left = left * sample_bytes(dst->layout.depth);
    int shift = src->layout.chroma_shift_y;
    for (int y = chroma_y << shift; y < min_int((chroma_y + 1) << shift, src->height); y++) {
        const uint8_t *luma = byte_at(src->y, src_left, y);
        rows->combine(byte_at(dst->y, dst_left, y), (const uint8_t *[]){luma, chroma.u, chroma.v}, count,
                      args->to.y, src->layout, dst->layout);
        if (!dst->layout.alpha)
            continue;
        const uint8_t *alpha = src->layout.alpha ? byte_at(src->a, src_left, y) : luma;
        rows->combine(byte_at(dst->a, dst_left, y), (const uint8_t *[]){alpha, alpha, alpha}, count,
                      args->to.a, src->layout, dst->layout);
    }
}

static void recolour_tile(const Rows *rows, const RecolourArgs *args, int x, int count, int y) {
    const Layout *from = &args->src.layout, *to = &args->dst.layout;
    Scratch arranged, first, second;
    Chroma stored = chroma_at(&args->src, x, y), src = planar_chroma(stored, &arranged);
    if (stored.interleaved)
        gf_move_chroma(rows, src, stored, count, sample_bytes(from->depth));

    Chroma target = chroma_at(&args->dst, x, y), dst = planar_chroma(target, &first);
    const uint8_t *inputs[] = {src.u, src.v, src.v};
    rows->combine(dst.u, inputs, count, args->to.u, *from, *to);
    rows->combine(dst.v, inputs, count, args->to.v, *from, *to);
    if (target.interleaved)
        gf_move_chroma(rows, target, dst, count, sample_bytes(to->depth));

    int shift = from->chroma_shift_x;
    if (shift) {
        Move move = {.bytes = sample_bytes(from->depth)};
        rows->interleave(first.bytes, src.u, src.u, count, move);
        rows->interleave(second.bytes, src.v, src.v, count, move);
        src = (Chroma){.u = first.bytes, .v = second.bytes};
    }
    recolour_pixels(rows, args, src, x << shift, min_int(count << shift, args->src.width - (x << shift)), y);
}

void gf_recolour(int tier, RecolourArgs args, int from, int to) {
    int width = chroma_width(&args.src);
    for (int y = from; y < to; y++)
        for (int x = 0; x < width; x += TILE)
            recolour_tile(gf_rows(tier), &args, x, min_int(TILE, width - x), y);
}
