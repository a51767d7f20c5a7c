// The point shape on the CPU. Each stage goes over a short run of blocks that stays in the first-level cache.
#pragma once

#include "../point.h"
#include "blocks.h"
#include "lines.h"

// The usual layout, which is 8-bit 4:2:0 without alpha, is read by the first stage and written by the last
// themselves. That spares two trips through Blocks. Unless it is used, y[0] is NULL.
typedef struct {
    uint8_t *y[2];
    Chroma chroma;
    ptrdiff_t next_luma, next_chroma;
} Direct;

INLINE Direct direct_to(const Image *part, bool possible) {
    if (LANES == 1 || !possible || part->layout.depth != 8 || !part->layout.chroma_shift_y ||
        chroma_width(part) % LANES)
        return (Direct){0};
    return (Direct){{byte_at(part->y, 0, 0), byte_at(part->y, 0, part->height - 1)},
                    chroma_at(part, 0, 0),
                    2 * part->y.stride,
                    part->u.stride};
}

INLINE void prefetch_direct(const Direct *rows, int x) {
    if (x % (CACHE_LINE / 2))
        return;
    EACH (row, 0, 2)
        prefetch(rows->y[row] + 2 * x, rows->next_luma);
    bool second = x % CACHE_LINE && !rows->chroma.interleaved;
    prefetch(second ? rows->chroma.v + x : rows->chroma.u + (x << rows->chroma.interleaved),
             rows->next_chroma);
}

INLINE Block read_direct(const Direct *rows, int x) {
    prefetch_direct(rows, x);
    Pair upper = load_pairs(rows->y[0] + 2 * x, 1), lower = load_pairs(rows->y[1] + 2 * x, 1);
    Pair chroma = rows->chroma.interleaved
                      ? load_pairs(rows->chroma.u + 2 * x, 1)
                      : (Pair){load_lanes(rows->chroma.u + x, 1), load_lanes(rows->chroma.v + x, 1)};
    return (Block){
        {upper.first, upper.second, lower.first, lower.second}, .u = chroma.first, .v = chroma.second};
}

INLINE void write_direct(const Direct *rows, int x, Block block) {
    prefetch_direct(rows, x);
    store_two_rows(rows->y[0] + 2 * x, rows->y[1] + 2 * x, block.y[0] | block.y[1] << 8,
                   block.y[2] | block.y[3] << 8, 2);
    if (rows->chroma.interleaved)
        store_lanes(rows->chroma.u + 2 * x, block.u | block.v << 8, 2);
    else
        store_two_rows(rows->chroma.u + x, rows->chroma.v + x, block.u, block.v, 1);
}

typedef struct {
    Blocks *blocks;
    int count, pixels_log2;
    bool alpha;
    int left, top;
    Direct from, to;
} StageRun;

INLINE void run_stage_as(StageRun run, int kind, Stage stage, int pixels_log2, bool alpha) {
    Blocks *restrict blocks = run.blocks;
    bool usual = LANES > 1 && pixels_log2 == 2 && !alpha;
    for (int x = 0; x < run.count; x += LANES) {
        Block block =
            usual && run.from.y[0] ? read_direct(&run.from, x) : get_block(blocks, x, pixels_log2, alpha);
        block = apply_stage(kind, &stage, block, pixels_log2);
        if (usual && run.to.y[0])
            write_direct(&run.to, x, block);
        else
            put_block(blocks, x, block, pixels_log2, alpha);
    }
}

#define STAGE_RUNNER(name, Params)                                                                           \
    FUNCTION void run_##name(const StageRun *run, const Stage *stage) {                                      \
        if (run->pixels_log2 == 2 && !run->alpha)                                                            \
            run_stage_as(*run, STAGE_##name, *stage, 2, false);                                              \
        else if (run->pixels_log2 == 2)                                                                      \
            run_stage_as(*run, STAGE_##name, *stage, 2, true);                                               \
        else if (run->pixels_log2 == 1)                                                                      \
            run_stage_as(*run, STAGE_##name, *stage, 1, run->alpha);                                         \
        else                                                                                                 \
            run_stage_as(*run, STAGE_##name, *stage, 0, run->alpha);                                         \
    }
FOR_EACH_PIXEL_STAGE(STAGE_RUNNER)

// The last vector of a run fills up its batch, and is written as often.
INLINE void run_block_stage_as(StageRun run, int kind, Stage stage, bool in_rgb, int pixels_log2) {
    BlockBatch batch = {
        .count = LANES > 1 && !in_rgb ? MAX_BATCH : 1, .pixels = 1 << pixels_log2, .y = run.top};
    bool usual = LANES > 1 && pixels_log2 == 2;
    int last = (run.count - 1) / LANES * LANES;
    for (int x = 0; x < run.count; x += batch.count * LANES) {
        Block blocks[MAX_BATCH];
        EACH (b, 0, batch.count) {
            int at = min_int(x + b * LANES, last);
            batch.x[b] = lane_numbers() + (run.left + at);
            blocks[b] = usual && run.from.y[0] ? read_direct(&run.from, at)
                                               : get_block(run.blocks, at, pixels_log2, run.alpha);
        }
        if (in_rgb)
            apply_rgb_stage(kind, &stage, blocks, batch.pixels);
        else
            apply_block_stage(kind, &stage, blocks, batch);
        EACH (b, 0, batch.count) {
            int at = min_int(x + b * LANES, last);
            if (usual && run.to.y[0])
                write_direct(&run.to, at, blocks[b]);
            else
                put_block(run.blocks, at, blocks[b], pixels_log2, run.alpha);
        }
    }
}

#define BLOCKS_RUNNER(name, in_rgb)                                                                          \
    FUNCTION void run_##name(const StageRun *run, const Stage *stage) {                                      \
        if (run->pixels_log2 == 2)                                                                           \
            run_block_stage_as(*run, STAGE_##name, *stage, in_rgb, 2);                                       \
        else if (run->pixels_log2 == 1)                                                                      \
            run_block_stage_as(*run, STAGE_##name, *stage, in_rgb, 1);                                       \
        else                                                                                                 \
            run_block_stage_as(*run, STAGE_##name, *stage, in_rgb, 0);                                       \
    }
#define RGB_STAGE_RUNNER(name, Params) BLOCKS_RUNNER(name, true)
#define BLOCK_STAGE_RUNNER(name, Params) BLOCKS_RUNNER(name, false)
FOR_EACH_RGB_STAGE(RGB_STAGE_RUNNER)
FOR_EACH_BLOCK_STAGE(BLOCK_STAGE_RUNNER)

// Both parts are one row of whole blocks, of a tile's width at most.
FUNCTION void point_tile(const PointArgs *args, const Image *src, const Image *dst, Region place) {
    Blocks blocks;
    StageRun run = {&blocks,
                    chroma_width(src),
                    src->layout.chroma_shift_x + src->layout.chroma_shift_y,
                    src->layout.alpha || dst->layout.alpha,
                    place.left,
                    args->top + place.top,
                    {.y = {0}},
                    {.y = {0}}};
    bool usual = args->count > 0 && !run.alpha;
    run.from = direct_to(src, usual && !args->rgb.pixel_bytes);
    if (args->rgb.pixel_bytes)
        read_rgb(&blocks, src, &args->rgb);
    else if (!run.from.y[0])
        read_yuv(&blocks, src);
    for (int i = 0; run.alpha && !src->layout.alpha && i < 1 << run.pixels_log2; i++)
        for (int x = 0; x < run.count; x += LANES)
            put_lanes(&blocks.a[i], x, splat_i32(max_sample(src->layout.depth)));
    for (int i = 0; i < args->count; i++, run.from.y[0] = NULL) {
        run.to = direct_to(dst, usual && i == args->count - 1);
#define STAGE_RUN(name, Params)                                                                              \
    if (args->stages[i].kind == STAGE_##name)                                                                \
        run_##name(&run, &args->stages[i]);
        FOR_EACH_STAGE(STAGE_RUN)
    }
    if (!run.to.y[0])
        write_yuv(dst, &blocks);
}

INLINE Image point_source(const PointArgs *args, Region blocks) {
    Image part = window(&args->src, blocks);
    const Layout *layout = &part.layout;
    if (args->rgb.pixel_bytes)
        part.y = moved(args->src.y, (blocks.left << layout->chroma_shift_x) * args->rgb.pixel_bytes,
                       blocks.top << layout->chroma_shift_y);
    return part;
}

// Two rows of two pixels of any size.
typedef struct {
    uint8_t rows[2][8];
} BlockScratch;

INLINE Plane scratch_plane(BlockScratch *scratch) {
    return (Plane){(uintptr_t)scratch->rows, sizeof scratch->rows[0]};
}

INLINE Plane doubled_column(BlockScratch *scratch, Plane column, int height, int bytes) {
    for (int y = 0; y < height; y++)
        for (int x = 0; x < 2; x++)
            memcpy(scratch->rows[y] + x * bytes, byte_at(column, 0, y), bytes);
    return scratch_plane(scratch);
}

// An odd width cuts the last block short. Its column is doubled in scratch, and half of the result is kept.
FUNCTION void point_last_block(const PointArgs *args, Region block) {
    Image src = point_source(args, block), dst = window(&args->dst, block), whole_dst = dst;
    int src_bytes = args->rgb.pixel_bytes ? args->rgb.pixel_bytes : sample_bytes(src.layout.depth);
    BlockScratch src_y, src_a, dst_y, dst_a;
    src.y = doubled_column(&src_y, src.y, src.height, src_bytes);
    if (src.layout.alpha)
        src.a = doubled_column(&src_a, src.a, src.height, src_bytes);
    whole_dst.y = scratch_plane(&dst_y);
    whole_dst.a = scratch_plane(&dst_a);
    src.width = whole_dst.width = 2;
    point_tile(args, &src, &whole_dst, block);
    for (int y = 0; y < dst.height; y++) {
        memcpy(byte_at(dst.y, 0, y), dst_y.rows[y], sample_bytes(dst.layout.depth));
        if (dst.layout.alpha)
            memcpy(byte_at(dst.a, 0, y), dst_a.rows[y], sample_bytes(dst.layout.depth));
    }
}

// Does a row of blocks from block x on.
FUNCTION void point_row(const PointArgs *args, int x, int y) {
    int whole = args->dst.width >> args->dst.layout.chroma_shift_x;
    for (int count; x < whole; x += count) {
        count = min_int(POINT_TILE, whole - x);
        count -= count > LANES ? count % LANES : 0; // What fills no vector is a tile of its own.
        Region blocks = {x, y, x + count, y + 1};
        Image src = point_source(args, blocks), dst = window(&args->dst, blocks);
        point_tile(args, &src, &dst, blocks);
    }
    if (whole < chroma_width(&args->dst))
        point_last_block(args, (Region){whole, y, whole + 1, y + 1});
}

FUNCTION void run_point(const PointArgs *args, int from, int to) {
#ifdef OVERRIDES
    if (follow_lines_by_plane(args, from, to))
        return;
#endif
    for (int y = from; y < to; y++)
        point_row(args, 0, y);
}
