// What the overlay shares with the overlay that keys its top.
#pragma once

#include "../shape/gpu/runs.h"
#include "overlay.h"

// The top's block that lies on a block of main.
DEVICE Index2 block_of_top(const OverlayArgs &args, Index2 block) {
    const Layout &layout = args.main.layout;
    return {block.x - (args.x >> layout.chroma_shift_x), block.y - (args.y >> layout.chroma_shift_y)};
}

// Writes one block. alpha_at gives the alpha of a pixel of the top, and is asked only if the top
// covers the block.
template <class AlphaAt> DEVICE void overlay_block(const OverlayArgs &args, Index2 block, AlphaAt alpha_at) {
    const Image &main = args.main, &top = args.top;
    const Layout &layout = main.layout;
    for_each_in(block_pixels(main, block), [&](Index2 at) {
        Index2 on_top = {at.x - args.x, at.y - args.y};
        uint32_t luma = load_sample(main.y, layout, at);
        if (contains(pixels_of(top), on_top))
            luma = blend_sample(luma, load_sample(top.y, top.layout, on_top), alpha_at(on_top), layout.depth);
        store_sample(args.dst.y, layout, at, luma);
    });

    Chroma chroma = load_chroma(main, block);
    if (Index2 top_block = block_of_top(args, block); contains(blocks_of(top), top_block)) {
        Region pixels = block_pixels(top, top_block);
        uint32_t sum = 0;
        for_each_in(pixels, [&](Index2 at) { sum += alpha_at(at); });
        uint32_t mean = sum >> (pixels.right - pixels.left - 1) >> (pixels.bottom - pixels.top - 1);
        Chroma over = load_chroma(top, top_block);
        chroma = {blend_sample(chroma.u, over.u, mean, layout.depth),
                  blend_sample(chroma.v, over.v, mean, layout.depth)};
    }
    store_chroma(args.dst, block, chroma);
}

// One row of a tile's 4:2:0 blocks. Its samples are low-aligned.
template <class Sample> struct Strip {
    TileRow<Sample> upper, lower, pairs;

    METHOD Strip realigned(int from, int to) const {
        Strip strip = *this;
        strip.upper.realign(from, to);
        strip.lower.realign(from, to);
        strip.pairs.realign(from, to);
        return strip;
    }
};

template <class Sample, Alignment ALIGNMENT = ALIGNED>
DEVICE Strip<Sample> load_strip(const Image &image, Index2 block) {
    Strip<Sample> stored = {
        load_run<Sample, 2 * TILE_BLOCKS, ALIGNMENT>(image.y, 2 * block.x, 2 * block.y),
        load_run<Sample, 2 * TILE_BLOCKS, ALIGNMENT>(image.y, 2 * block.x, 2 * block.y + 1),
        load_pairs<Sample, ALIGNMENT>(image, block)};
    return stored.realigned(image.layout.padding, 0);
}

template <class Sample>
DEVICE void store_strip(const Image &image, Index2 block, const Strip<Sample> &strip) {
    Strip<Sample> stored = strip.realigned(0, image.layout.padding);
    store_run(image.y, 2 * block.x, 2 * block.y, stored.upper);
    store_run(image.y, 2 * block.x, 2 * block.y + 1, stored.lower);
    store_pairs(image, block, stored.pairs);
}

template <class Sample, class AlphaAt>
DEVICE TileRow<Sample> blend_row(const TileRow<Sample> &main, const TileRow<Sample> &top, int depth,
                                 AlphaAt alpha_at) {
    TileRow<Sample> blended;
    EACH (i, 0, 2 * TILE_BLOCKS)
        blended.set(i, blend_sample(main.get(i), top.get(i), alpha_at(i), depth));
    return blended;
}

#define TILE_KERNEL(name, Args, ...)                                                                         \
    KERNEL name(Args args, Region region, Region covered) {                                                  \
        __VA_ARGS__(args, region, covered);                                                                  \
    }

// Defines the vectorised kernels of a family, such as overlay_8 and overlay_16_unaligned.
#define TILE_KERNELS(family, Args, tile)                                                                     \
    TILE_KERNEL(family##_8, Args, tile<uint8_t, ALIGNED>)                                                    \
    TILE_KERNEL(family##_8_unaligned, Args, tile<uint8_t, UNALIGNED>)                                        \
    TILE_KERNEL(family##_16, Args, tile<uint16_t, ALIGNED>)                                                  \
    TILE_KERNEL(family##_16_unaligned, Args, tile<uint16_t, UNALIGNED>)
