#include "jobs.h"

// b + round((max - b) * a / max) is the blend of b with an opaque sample.
static void write_result_row(const Rows *rows, const CoverageArgs *args, const uint8_t *opaque, int y) {
    int depth = args->main.layout.depth, bytes = sample_bytes(depth), top_y = y - args->y;
    uint8_t *dst = byte_at(args->alpha, 0, y);
    const uint8_t *main = byte_at(args->main.a, 0, y);
    memcpy(dst, main, (size_t)args->main.width * bytes);
    if (top_y < 0 || top_y >= args->top.height)
        return;
    int end = min_int(args->main.width, args->x + args->top.width);
    for (int x = max_int(args->x, 0); x < end; x += TILE) {
        const uint8_t *top =
            args->top.layout.alpha ? byte_at(args->top.a, (x - args->x) * bytes, top_y) : opaque;
        rows->blend(dst + x * bytes, main + x * bytes, opaque, top, min_int(TILE, end - x), depth);
    }
}

// Where the top lies outside main, main's edge is repeated: a chroma block may straddle that edge.
static void write_effective_outside(const CoverageArgs *args, const uint8_t *main, int y, int from, int to) {
    int depth = args->main.layout.depth, bytes = sample_bytes(depth);
    for (int x = from; x < to; x++) {
        uint32_t under = get_sample(main, clamp_int(args->x + x, 0, args->main.width - 1), bytes);
        uint32_t over = get_sample(byte_at(args->top.a, 0, y), x, bytes);
        put_sample(byte_at(args->effective, 0, y), x, bytes, effective_alpha(under, over, depth));
    }
}

static void write_effective_row(const Rows *rows, const CoverageArgs *args, int y) {
    int depth = args->main.layout.depth, bytes = sample_bytes(depth), width = args->top.width;
    const uint8_t *main = byte_at(args->main.a, 0, clamp_int(args->y + y, 0, args->main.height - 1));
    int from = clamp_int(-args->x, 0, width), to = clamp_int(args->main.width - args->x, 0, width);
    write_effective_outside(args, main, y, 0, from);
    if (from < to)
        rows->effective_alpha(byte_at(args->effective, from * bytes, y), main + (args->x + from) * bytes,
                              byte_at(args->top.a, from * bytes, y), to - from, depth);
    write_effective_outside(args, main, y, to, width);
}

void gf_coverage(int tier, CoverageArgs args, int from, int to) {
    const Rows *rows = gf_rows(tier);
    int depth = args.main.layout.depth;
    Scratch opaque;
    for (int x = 0; x < TILE; x++)
        put_sample(opaque.bytes, x, sample_bytes(depth), max_sample(depth));
    for (int y = from; y < to; y++) {
        if (y < args.main.height)
            write_result_row(rows, &args, opaque.bytes, y);
        if (y < args.top.height && args.top.layout.alpha)
            write_effective_row(rows, &args, y);
    }
}
