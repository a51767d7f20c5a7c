// Turns YUV into YUV of another matrix, range or depth.
#include "runs.h"

#include "../geometry.h"

DEVICE Chroma recoloured(const RecolourArgs &args, Chroma chroma) {
    int depth = args.dst.layout.depth;
    return {uint32_t(combined_sample(&args.to.u, chroma.u, chroma.v, 0, depth)),
            uint32_t(combined_sample(&args.to.v, chroma.u, chroma.v, 0, depth))};
}

KERNEL recolour_narrow(RecolourArgs args, Region region) {
    Index2 block = tile_corner(region, 1, 1);
    if (!contains(region, block))
        return;
    const Image &src = args.src, &dst = args.dst;
    uint32_t visible = max_sample(src.layout.depth);
    Chroma chroma = load_chroma(src, block);
    chroma = {chroma.u & visible, chroma.v & visible};
    store_chroma(dst, block, recoloured(args, chroma));
    for_each_in(block_pixels(dst, block), [&](Index2 at) {
        int luma = load_sample(src.y, src.layout, at) & visible;
        store_sample(dst.y, dst.layout, at,
                     combined_sample(&args.to.y, luma, chroma.u, chroma.v, dst.layout.depth));
        if (!dst.layout.alpha)
            return;
        int alpha = src.layout.alpha ? load_sample(src.a, src.layout, at) & visible : 0;
        store_sample(dst.a, dst.layout, at, combined_sample(&args.to.a, alpha, 0, 0, dst.layout.depth));
    });
}

// Combines each of a tile's luma or alpha samples in one row with the chroma of its block.
template <class From, class To>
DEVICE void recolour_row(const RecolourArgs &args, const Combination &how, const Plane &to, const Plane &from,
                         const TileRow<From> &pairs, Index2 at) {
    auto samples = load_run<From, 2 * TILE_BLOCKS>(from, at.x, at.y);
    samples.keep(args.src.layout);
    TileRow<To> result;
    UNROLL
    for (int i = 0; i < 2 * TILE_BLOCKS; i++)
        result.set(i, combined_sample(&how, samples.get(i), pairs.get(i & ~1), pairs.get(i | 1),
                                      args.dst.layout.depth));
    result.realign(0, args.dst.layout.padding);
    store_run(to, at.x, at.y, result);
}

// The chroma is subsampled horizontally.
template <class From, class To> DEVICE void recolour_tile(const RecolourArgs &args, const Region &region) {
    Index2 block = tile_corner(region, TILE_BLOCKS, 1);
    if (!contains(region, block))
        return;
    const Image &src = args.src, &dst = args.dst;
    TileRow<From> pairs = load_pairs<From>(src, block);
    pairs.keep(src.layout);
    Region pixels = block_pixels(src, block);
#pragma nounroll
    for (int y = pixels.top; y < pixels.bottom; y++) {
        recolour_row<From, To>(args, args.to.y, dst.y, src.y, pairs, {pixels.left, y});
        if (dst.layout.alpha)
            recolour_row<From, To>(args, args.to.a, dst.a, src.layout.alpha ? Plane(src.a) : Plane(src.y),
                                   pairs, {pixels.left, y});
    }
    TileRow<To> result;
    UNROLL
    for (int i = 0; i < 2 * TILE_BLOCKS; i += 2) {
        Chroma chroma = recoloured(args, {pairs.get(i), pairs.get(i + 1)});
        result.set(i, chroma.u);
        result.set(i + 1, chroma.v);
    }
    result.realign(0, dst.layout.padding);
    store_pairs(dst, block, result);
}

KERNEL recolour_8_to_8(RecolourArgs args, Region region) {
    recolour_tile<uint8_t, uint8_t>(args, region);
}

KERNEL recolour_8_to_16(RecolourArgs args, Region region) {
    recolour_tile<uint8_t, uint16_t>(args, region);
}

KERNEL recolour_16_to_8(RecolourArgs args, Region region) {
    recolour_tile<uint16_t, uint8_t>(args, region);
}

KERNEL recolour_16_to_16(RecolourArgs args, Region region) {
    recolour_tile<uint16_t, uint16_t>(args, region);
}
