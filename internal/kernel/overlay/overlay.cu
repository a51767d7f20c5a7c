// The overlay. Its vectorised kernels blend the tiles in `covered` and copy the others from main, and the
// scalar one then writes again those that the top's edge runs through.
#include "gpu.h"

KERNEL overlay_scalar(OverlayArgs args, Region region) {
    Index2 block = tile_corner(region, 1, 1);
    if (!contains(region, block))
        return;
    Layout layout = args.top.layout;
    layout.padding = 0; // Alpha has none.
    overlay_block(args, block, [&](Index2 at) -> uint32_t {
        return layout.alpha ? load_sample(args.top.a, layout, at) : max_sample(layout.depth);
    });
}

template <class Sample, Alignment ALIGNMENT>
DEVICE Strip<Sample> blend_strip(const OverlayArgs &args, const Strip<Sample> &main, Index2 on_top) {
    TopReader<Sample, ALIGNMENT> reader(args.top, on_top.x);
    int depth = sizeof(Sample) == 1 ? 8 : args.main.layout.depth, y = 2 * on_top.y;
    Strip<Sample> top = {reader.pixels(args.top.y, y), reader.pixels(args.top.y, y + 1),
                         reader.pairs(on_top.y)};
    top = top.realigned(args.top.layout.padding, 0);
    if (!args.top.layout.alpha)
        return top;
    TileRow<Sample> upper = reader.pixels(args.top.a, y), lower = reader.pixels(args.top.a, y + 1);
    return {blend_row(main.upper, top.upper, depth, [&](int i) { return upper.get(i); }),
            blend_row(main.lower, top.lower, depth, [&](int i) { return lower.get(i); }),
            blend_row(main.pairs, top.pairs, depth, [&](int i) {
                return (upper.get(i & ~1) + upper.get(i | 1) + lower.get(i & ~1) + lower.get(i | 1)) / 4;
            })};
}

template <class Sample, Alignment ALIGNMENT>
DEVICE void overlay_tile(const OverlayArgs &args, const Region &region, const Region &covered) {
    Index2 block = tile_corner(region, TILE_BLOCKS, 1);
    if (!TopReader<Sample, ALIGNMENT>::is_needed(covered, block)) {
        if (contains(region, block))
            store_strip(args.dst, block, load_strip<Sample>(args.main, block));
        return;
    }
    // A thread outside `covered` comes here only to help its warp read.
    bool is_covered = ALIGNMENT == ALIGNED || contains(covered, block);
    bool is_inside = is_covered || contains(region, block);
    Strip<Sample> main = {};
    if (is_covered ? args.top.layout.alpha : is_inside)
        main = load_strip<Sample>(args.main, block);
    Strip<Sample> result = blend_strip<Sample, ALIGNMENT>(args, main, block_of_top(args, block));
    if (!is_covered)
        result = main;
    if (is_inside)
        store_strip(args.dst, block, result);
}

TILE_KERNELS(overlay, OverlayArgs, overlay_tile)

// A thread takes the pixel at its place in main and the pixel at the same place in the top.
KERNEL coverage(CoverageArgs args, Region region) {
    Index2 at = tile_corner(region, 1, 1);
    const Image &main = args.main, &top = args.top;
    const Layout &layout = main.layout;
    uint32_t opaque = max_sample(layout.depth);
    if (contains(pixels_of(main), at)) {
        uint32_t alpha = load_sample(main.a, layout, at);
        if (Index2 on_top = {at.x - args.x, at.y - args.y}; contains(pixels_of(top), on_top)) {
            uint32_t over = top.layout.alpha ? load_sample(top.a, layout, on_top) : opaque;
            alpha = blend_sample(alpha, opaque, over, layout.depth);
        }
        store_sample(args.alpha, layout, at, alpha);
    }
    if (top.layout.alpha && contains(pixels_of(top), at)) {
        uint32_t under =
            load_sample(main.a, layout, nearest_in(pixels_of(main), {at.x + args.x, at.y + args.y}));
        store_sample(args.effective, layout, at,
                     effective_alpha(under, load_sample(top.a, layout, at), layout.depth));
    }
}

KERNEL opacity_scalar(OpacityArgs args, Region region) {
    Index2 at = tile_corner(region, 1, 1);
    if (!contains(region, at))
        return;
    Layout layout = {};
    layout.depth = args.depth;
    int alpha = args.src.address ? load_sample(args.src, layout, at) : max_sample(args.depth);
    store_sample(args.dst.plane, layout, at, thinned_alpha(alpha, args.opacity, args.depth));
}

template <class Sample> DEVICE void opacity_tile(const OpacityArgs &args, const Region &region) {
    Index2 at = tile_corner(region, 2 * TILE_BLOCKS, 1);
    if (!contains(region, at))
        return;
    TileRow<Sample> alpha = load_run<Sample, 2 * TILE_BLOCKS>(args.src, at.x, at.y), thinned;
    EACH (i, 0, 2 * TILE_BLOCKS)
        thinned.set(i, thinned_alpha(alpha.get(i), args.opacity, sizeof(Sample) == 1 ? 8 : args.depth));
    store_run(args.dst.plane, at.x, at.y, thinned);
}

KERNEL opacity_8(OpacityArgs args, Region region) {
    opacity_tile<uint8_t>(args, region);
}

KERNEL opacity_16(OpacityArgs args, Region region) {
    opacity_tile<uint16_t>(args, region);
}
