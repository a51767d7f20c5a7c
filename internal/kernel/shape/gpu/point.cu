// The point shape on the GPU. A thread holds its blocks in registers from the read, through all the stages,
// to the write. Layouts and stages are branches that every thread takes alike, so one kernel serves them all.
#include "../../convert/gpu.h"
#include "../point.h"

// The code of a block stage is too long to repeat for each block. Registers have no index, so the blocks move
// up past it in a queue.
template <int PIXELS_LOG2, bool IN_RGB, int COUNT>
DEVICE void run_block_stage(int kind, const Stage &stage, Block (&blocks)[COUNT], Index2 at) {
#pragma nounroll
    for (int turn = 0; turn < COUNT; turn++) {
        Block result = blocks[0];
        if (IN_RGB)
            apply_rgb_stage(kind, &stage, &result, 1 << PIXELS_LOG2);
        else
            apply_block_stage(kind, &stage, &result, {1, 1 << PIXELS_LOG2, at.y, {at.x + turn}});
        EACH (p, 1 << PIXELS_LOG2, 4) {
            result.y[p] = result.y[0];
            result.a[p] = result.a[0];
        }
        EACH (b, 1, COUNT)
            blocks[b - 1] = blocks[b];
        blocks[COUNT - 1] = result;
    }
}

// A block with fewer than four pixels has them twice, or four times. PIXELS_LOG2 may be 0 if it has only one.
template <int PIXELS_LOG2, int COUNT>
DEVICE void run_stages(const PointArgs &args, Block (&blocks)[COUNT], Index2 at) {
    at.y += args.top;
#pragma nounroll
    for (int i = 0; i < args.count; i++) {
        const Stage &stage = args.stages[i];
        auto run = [&](int kind) __attribute__((always_inline)) {
            Block results[COUNT];
            EACH (b, 0, COUNT)
                results[b] = apply_stage(kind, &stage, blocks[b], 2);
            if (args.dst.layout.alpha) {
                EACH (p, 0, 4 * COUNT)
                    blocks[p / 4].a[p % 4] = results[p / 4].a[p % 4];
            }
            EACH (p, 0, 4 * COUNT)
                blocks[p / 4].y[p % 4] = results[p / 4].y[p % 4];
            EACH (b, 0, COUNT) {
                blocks[b].u = results[b].u;
                blocks[b].v = results[b].v;
            }
        };
#define STAGE_CASE(name, Params)                                                                             \
    case STAGE_##name:                                                                                       \
        run(STAGE_##name);                                                                                   \
        break;
#define BLOCK_STAGE_CASE(name, Params)                                                                       \
    case STAGE_##name:                                                                                       \
        run_block_stage<PIXELS_LOG2, false>(STAGE_##name, stage, blocks, at);                                \
        break;
        switch (stage.kind) {
            FOR_EACH_PIXEL_STAGE(STAGE_CASE)
            FOR_EACH_BLOCK_STAGE(BLOCK_STAGE_CASE)
        default:
            run_block_stage<PIXELS_LOG2, true>(stage.kind, stage, blocks, at);
        }
    }
}

DEVICE void convert_block(const PointArgs &args, Block &block, const int (&pixels)[4]) {
    Rgb sum = {};
    EACH (i, 0, 4) {
        Rgb rgb = unpack_rgb(pixels[i], &args.rgb);
        block.y[i] = rgb_luma(rgb, &args.rgb);
        sum = add_rgb(sum, rgb);
    }
    Chroma chroma = rgb_chromas(sum, args.rgb, 2, args.src.layout.depth);
    block.u = chroma.u;
    block.v = chroma.v;
}

KERNEL point_scalar(PointArgs args, Region region) {
    Index2 at = tile_corner(region, 1, 1);
    if (!contains(region, at))
        return;
    const Image &src = args.src, &dst = args.dst;
    int visible = max_sample(src.layout.depth), pixels[4];
    Block blocks[1], &block = blocks[0];
    EACH (i, 0, 4) {
        Index2 pixel = nearest_in(pixels_of(src), pixel_of(src.layout, at, i));
        pixels[i] =
            args.rgb.pixel_bytes ? load_rgb(src.y, args.rgb, pixel) : load_sample(src.y, src.layout, pixel);
        block.y[i] = pixels[i] & visible;
        block.a[i] = !src.layout.alpha      ? visible
                     : args.rgb.pixel_bytes ? unpack_alpha(pixels[i], &args.rgb)
                                            : load_sample(src.a, src.layout, pixel) & visible;
    }
    if (args.rgb.pixel_bytes) {
        convert_block(args, block, pixels);
    } else {
        Chroma chroma = load_chroma(src, at);
        block.u = chroma.u & visible;
        block.v = chroma.v & visible;
    }
    run_stages<2>(args, blocks, at);
    for_each_pixel(dst, at, [&](Index2 pixel, int i) {
        store_sample(dst.y, dst.layout, pixel, block.y[i]);
        if (dst.layout.alpha)
            store_sample(dst.a, dst.layout, pixel, block.a[i]);
    });
    store_chroma(dst, at, {block.u, block.v});
}

// A tile is one row of blocks. SHIFT is 1 if they are two pixels wide. Luma and alpha are named by a member.
using Tile = Block[TILE_BLOCKS];
using Pixels = I32 (Block::*)[4];

template <class Sample, int SHIFT, Pixels PIXELS>
DEVICE void read_pixels(Tile &tile, const Plane &plane, const Layout &layout, Index2 at) {
    EACH (row, 0, 2) {
        auto run = load_run<Sample, TILE_BLOCKS << SHIFT>(plane, at.x << SHIFT,
                                                          SHIFT ? pixel_of(layout, at, 2 * row).y : at.y);
        run.keep(layout);
        EACH (i, 0, 2 * TILE_BLOCKS)
            (tile[i / 2].*PIXELS)[2 * row + i % 2] = run.get(SHIFT ? i : i / 2);
    }
}

template <class Sample, int SHIFT> DEVICE void read_yuv(const PointArgs &args, Tile &tile, Index2 at) {
    const Image &src = args.src;
    TileRow<Sample> pairs = load_pairs<Sample>(src, at);
    read_pixels<Sample, SHIFT, &Block::y>(tile, src.y, src.layout, at);
    if (src.layout.alpha)
        read_pixels<Sample, SHIFT, &Block::a>(tile, src.a, src.layout, at);
    pairs.keep(src.layout);
    EACH (b, 0, TILE_BLOCKS) {
        tile[b].u = pairs.get(2 * b);
        tile[b].v = pairs.get(2 * b + 1);
    }
}

template <int SHIFT> DEVICE void read_rgb(const PointArgs &args, Tile &tile, Index2 at) {
    auto upper = load_run<uint32_t, TILE_BLOCKS << SHIFT>(args.src.y, at.x << SHIFT, at.y << SHIFT);
    auto lower = load_run<uint32_t, TILE_BLOCKS << SHIFT>(args.src.y, at.x << SHIFT, (at.y << SHIFT) + SHIFT);
    EACH (b, 0, TILE_BLOCKS) {
        int left = b << SHIFT, right = left + SHIFT;
        convert_block(args, tile[b], {upper.get(left), upper.get(right), lower.get(left), lower.get(right)});
        if (!SHIFT && args.src.layout.alpha) {
            EACH (i, 0, 4)
                tile[b].a[i] = unpack_alpha(upper.get(b), &args.rgb);
        }
    }
}

template <class Sample, int SHIFT, Pixels PIXELS>
DEVICE void write_pixels(const Tile &tile, const Plane &plane, const Layout &layout, Index2 at) {
    EACH (row, 0, 1 + SHIFT) {
        Run<Sample, TILE_BLOCKS << SHIFT> run;
        EACH (i, 0, TILE_BLOCKS << SHIFT)
            run.set(i, (tile[i >> SHIFT].*PIXELS)[2 * row + (i & SHIFT)]);
        run.realign(0, layout.padding);
        if (row <= layout.chroma_shift_y)
            store_run(plane, at.x << SHIFT, (at.y << layout.chroma_shift_y) + row, run);
    }
}

template <class Sample, int SHIFT> DEVICE void write_yuv(const Image &dst, const Tile &tile, Index2 at) {
    write_pixels<Sample, SHIFT, &Block::y>(tile, dst.y, dst.layout, at);
    if (dst.layout.alpha)
        write_pixels<Sample, SHIFT, &Block::a>(tile, dst.a, dst.layout, at);
    TileRow<Sample> pairs;
    EACH (i, 0, 2 * TILE_BLOCKS)
        pairs.set(i, i % 2 ? tile[i / 2].v : tile[i / 2].u);
    pairs.realign(0, dst.layout.padding);
    store_pairs(dst, at, pairs);
}

template <int SHIFT> DEVICE void point_tile(const PointArgs &args, const Region &region) {
    Index2 at = tile_corner(region, TILE_BLOCKS, 1);
    if (!contains(region, at))
        return;
    Tile tile;
    EACH (p, 0, 4 * TILE_BLOCKS)
        tile[p / 4].a[p % 4] = max_sample(args.src.layout.depth);
    if (args.rgb.pixel_bytes)
        read_rgb<SHIFT>(args, tile, at);
    else if (args.src.layout.depth == 8)
        read_yuv<uint8_t, SHIFT>(args, tile, at);
    else
        read_yuv<uint16_t, SHIFT>(args, tile, at);
    run_stages<2 * SHIFT>(args, tile, at);
    if (args.dst.layout.depth == 8)
        write_yuv<uint8_t, SHIFT>(args.dst, tile, at);
    else
        write_yuv<uint16_t, SHIFT>(args.dst, tile, at);
}

KERNEL point_subsampled(PointArgs args, Region region) {
    point_tile<1>(args, region);
}

KERNEL point_444(PointArgs args, Region region) {
    point_tile<0>(args, region);
}
