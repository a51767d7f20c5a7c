// The overlay. Its vectorised kernels blend the tiles in `covered` and copy the others from main, and the
// scalar one then writes again those that the top's edge runs through.
#include "gpu.h"

KERNEL overlay_scalar(OverlayArgs args, Region region) {
    Index2 block = tile_corner(region, 1, 1);
    if (!contains(region, block))
        return;
    const Layout &layout = args.top.layout;
    overlay_block(args, block, [&](Index2 at) -> uint32_t {
        return layout.alpha ? load_sample(args.top.a, layout, at) : max_sample(layout.depth);
    });
}

template <class Sample, Alignment ALIGNMENT>
DEVICE Strip<Sample> blend_strip(const OverlayArgs &args, Index2 block, Index2 on_top) {
    int depth = sizeof(Sample) == 1 ? 8 : args.main.layout.depth;
    Strip<Sample> main = load_strip<Sample>(args.main, block),
                  top = load_strip<Sample, ALIGNMENT>(args.top, on_top);
    auto upper = load_run<Sample, 2 * TILE_BLOCKS, ALIGNMENT>(args.top.a, 2 * on_top.x, 2 * on_top.y);
    auto lower = load_run<Sample, 2 * TILE_BLOCKS, ALIGNMENT>(args.top.a, 2 * on_top.x, 2 * on_top.y + 1);
    return {blend_row(main.upper, top.upper, depth, [&](int i) { return upper.get(i); }),
            blend_row(main.lower, top.lower, depth, [&](int i) { return lower.get(i); }),
            blend_row(main.pairs, top.pairs, depth, [&](int i) {
                return (upper.get(i & ~1) + upper.get(i | 1) + lower.get(i & ~1) + lower.get(i | 1)) / 4;
            })};
}

template <class Sample, Alignment ALIGNMENT>
DEVICE void overlay_tile(const OverlayArgs &args, const Region &region, const Region &covered) {
    Index2 block = tile_corner(region, TILE_BLOCKS, 1), on_top = block_of_top(args, block);
    if (!contains(region, block))
        return;
    Strip<Sample> result;
    if (!contains(covered, block))
        result = load_strip<Sample>(args.main, block);
    else if (args.top.layout.alpha)
        result = blend_strip<Sample, ALIGNMENT>(args, block, on_top);
    else
        result = load_strip<Sample, ALIGNMENT>(args.top, on_top);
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
