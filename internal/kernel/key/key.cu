// The chroma key: an alpha plane, and planar chroma if the source's is interleaved.
#include "gpu.h"

KERNEL key_scalar(KeyArgs args, Region region) {
    Index2 block = tile_corner(region, 1, 1);
    if (!contains(region, block))
        return;
    const Image &src = args.src, &dst = args.dst;
    int alpha = block_alpha(src, args.key, block);
    for_each_in(block_pixels(src, block), [&](Index2 at) {
        int earlier = src.layout.alpha ? load_sample(src.a, dst.layout, at) : alpha;
        store_sample(dst.a, dst.layout, at, min_int(alpha, earlier));
    });
    if (src.layout.interleaved)
        store_chroma(dst, block, load_chroma(src, block));
}

template <class Sample, int COUNT>
DEVICE void store_alpha(const KeyArgs &args, int x, int y, Run<Sample, COUNT> alpha) {
    if (args.src.layout.alpha) {
        Run<Sample, COUNT> keyed = alpha, earlier = load_run<Sample, COUNT>(args.src.a, x, y);
        EACH (i, 0, COUNT)
            alpha.set(i, min_int(keyed.get(i), earlier.get(i)));
    }
    store_run(args.dst.a, x, y, alpha);
}

template <class Sample>
DEVICE void store_block_row(const KeyArgs &args, Index2 block, BlockRow<Sample> alpha) {
    if (!args.src.layout.chroma_shift_x)
        return store_alpha(args, block.x, block.y, alpha);
    Region pixels = block_pixels(args.src, block);
#pragma nounroll
    for (int y = pixels.top; y < pixels.bottom; y++)
        store_alpha(args, pixels.left, y, interleave(alpha, alpha));
}

template <class Sample> DEVICE void key_tile(const KeyArgs &args, const Region &region) {
    Index2 corner = tile_corner(region, TILE_BLOCKS, KEY_TILE_ROWS);
    if (!contains(region, corner))
        return;
    KeyWindow<Sample, KEY_TILE_ROWS> window(
        args.src, corner, [&](int y) { return load_pairs<Sample>(args.src, {corner.x, y}); });
    window.for_each_row(args.key, [&](int row, const uint32_t *alphas) {
        Index2 block = {corner.x, corner.y + row};
        if (block.y >= region.bottom)
            return;
        BlockRow<Sample> alpha;
        EACH (i, 0, TILE_BLOCKS)
            alpha.set(i, alphas[i]);
        store_block_row(args, block, alpha);
        if (args.src.layout.interleaved) {
            store_run(args.dst.u, block.x, block.y, every_second(window.pairs[row + 1], 0));
            store_run(args.dst.v, block.x, block.y, every_second(window.pairs[row + 1], 1));
        }
    });
}

KERNEL key_8(KeyArgs args, Region region) {
    key_tile<uint8_t>(args, region);
}

KERNEL key_16(KeyArgs args, Region region) {
    key_tile<uint16_t>(args, region);
}
