// Moves samples between layouts.
#include "../shape/gpu/runs.h"
#include "repack.h"

DEVICE bool moves_alpha(const RepackArgs &args) {
    return args.dst.layout.alpha && args.dst.a.address;
}

KERNEL repack_scalar(RepackArgs args, Region region) {
    Index2 block = tile_corner(region, 1, 1);
    if (!contains(region, block))
        return;
    const Image &src = args.src, &dst = args.dst;
    for_each_in(block_pixels(dst, block), [&](Index2 at) {
        Index2 from = nearest_in(pixels_of(src), at);
        if (dst.y.address)
            store_sample(dst.y, dst.layout, at, load_sample(src.y, src.layout, from));
        if (moves_alpha(args))
            store_sample(dst.a, dst.layout, at, load_sample(src.a, src.layout, from));
    });
    if (dst.u.address)
        store_chroma(dst, block, load_chroma(src, nearest_in(blocks_of(src), block)));
}

template <class Sample, int COUNT>
DEVICE void move_run(const RepackArgs &args, const Plane &to, const Plane &from, int x, int y) {
    auto run = load_run<Sample, COUNT>(from, x, y);
    run.realign(args.src.layout.padding, args.dst.layout.padding);
    store_run(to, x, y, run);
}

template <class Sample>
DEVICE void move_pixels(const RepackArgs &args, const Plane &to, const Plane &from, Index2 block) {
    if (!args.src.layout.chroma_shift_x)
        return move_run<Sample, TILE_BLOCKS>(args, to, from, block.x, block.y);
    Region pixels = block_pixels(args.src, block);
#pragma nounroll
    for (int y = pixels.top; y < pixels.bottom; y++)
        move_run<Sample, 2 * TILE_BLOCKS>(args, to, from, pixels.left, y);
}

template <class Sample> DEVICE void repack_tile(const RepackArgs &args, const Region &region) {
    Index2 block = tile_corner(region, TILE_BLOCKS, 1);
    if (!contains(region, block))
        return;
    if (args.dst.y.address)
        move_pixels<Sample>(args, args.dst.y, args.src.y, block);
    if (moves_alpha(args))
        move_pixels<Sample>(args, args.dst.a, args.src.a, block);
    if (args.dst.u.address) {
        TileRow<Sample> pairs = load_pairs<Sample>(args.src, block);
        pairs.realign(args.src.layout.padding, args.dst.layout.padding);
        store_pairs(args.dst, block, pairs);
    }
}

KERNEL repack_8(RepackArgs args, Region region) {
    repack_tile<uint8_t>(args, region);
}

KERNEL repack_16(RepackArgs args, Region region) {
    repack_tile<uint16_t>(args, region);
}
