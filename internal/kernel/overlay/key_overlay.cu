// The key and the overlay in one pass over 4:2:0, with the overlay's division of work.
#include "../key/gpu.h"
#include "gpu.h"

KERNEL key_overlay_scalar(KeyOverlayArgs args, Region region) {
    Index2 block = tile_corner(region, 1, 1), on_top = block_of_top(args.overlay, block);
    if (!contains(region, block))
        return;
    const Image &top = args.overlay.top;
    uint32_t alpha = contains(blocks_of(top), on_top) ? block_alpha(top, args.key, on_top) : 0;
    overlay_block(args.overlay, block, [&](Index2) { return alpha; });
}

// This overrides blend_sample for the two bytes that the selector picks, side by side in the halves of a
// word. Each result is the upper byte of its half.
DEVICE uint32_t blend_two(uint32_t main, uint32_t top, uint32_t selector, uint32_t alpha) {
    uint32_t sums =
        permute_bytes(main, 0, selector) * (255 - alpha) + permute_bytes(top, 0, selector) * alpha + 0x800080;
    return sums + permute_bytes(sums, 0, 0x4341);
}

// Each block's alpha serves two neighbouring samples, of luma or of chroma.
template <class Sample>
DEVICE TileRow<Sample> blend_blocks(const TileRow<Sample> &main, const TileRow<Sample> &top,
                                    const uint32_t *alphas, int depth) {
#ifndef NO_OVERRIDES
    if constexpr (sizeof(Sample) == 1) {
        TileRow<Sample> blended;
        EACH (i, 0, blended.WORDS) {
            uint32_t first = blend_two(main.words[i], top.words[i], 0x4140, alphas[2 * i]);
            uint32_t second = blend_two(main.words[i], top.words[i], 0x4342, alphas[2 * i + 1]);
            blended.words[i] = permute_bytes(first, second, 0x7531);
        }
        return blended;
    }
#endif
    return blend_row(main, top, depth, [&](int i) { return alphas[i / 2]; });
}

// A thread that is not `covered` only helps its warp to read.
template <class Sample, Alignment ALIGNMENT>
DEVICE void key_overlay_tile(const KeyOverlayArgs &args, Index2 corner, bool covered) {
    constexpr int ROWS = KEY_OVERLAY_TILE_ROWS;
    const OverlayArgs &overlay = args.overlay;
    int depth = sizeof(Sample) == 1 ? 8 : overlay.main.layout.depth;
    Index2 on_top = block_of_top(overlay, corner);
    TopReader<Sample, ALIGNMENT> reader(overlay.top, on_top.x);
    KeyWindow<Sample, ROWS> window(overlay.top, {covered ? on_top.x : 0, on_top.y},
                                   [&](int y) { return reader.pairs(y); });
    TileRow<Sample> top_luma[2 * ROWS];
    EACH (row, 0, 2 * ROWS) {
        top_luma[row] = reader.pixels(overlay.top.y, 2 * on_top.y + row);
        top_luma[row].realign(overlay.top.layout.padding, 0);
    }
    if (!covered)
        return;
    Strip<Sample> main[ROWS];
    EACH (row, 0, ROWS)
        main[row] = load_strip<Sample>(overlay.main, {corner.x, corner.y + row});

    window.for_each_row(args.key, [&](int row, const uint32_t *alphas) {
        Strip<Sample> blended = {blend_blocks(main[row].upper, top_luma[2 * row], alphas, depth),
                                 blend_blocks(main[row].lower, top_luma[2 * row + 1], alphas, depth),
                                 blend_blocks(main[row].pairs, window.pairs[row + 1], alphas, depth)};
        store_strip(overlay.dst, {corner.x, corner.y + row}, blended);
    });
}

template <class Sample> DEVICE void copy_tile(const OverlayArgs &args, Index2 corner) {
    EACH (row, 0, KEY_OVERLAY_TILE_ROWS) {
        Index2 block = {corner.x, corner.y + row};
        store_strip(args.dst, block, load_strip<Sample>(args.main, block));
    }
}

template <class Sample, Alignment ALIGNMENT>
DEVICE void key_overlay_tiles(const KeyOverlayArgs &args, const Region &region, const Region &covered) {
    Index2 corner = tile_corner(region, TILE_BLOCKS, KEY_OVERLAY_TILE_ROWS);
    bool is_covered = contains(covered, corner);
    if (TopReader<Sample, ALIGNMENT>::is_needed(covered, corner))
        key_overlay_tile<Sample, ALIGNMENT>(args, corner, is_covered);
    if (!is_covered && contains(region, corner))
        copy_tile<Sample>(args.overlay, corner);
}

TILE_KERNELS(key_overlay, KeyOverlayArgs, key_overlay_tiles)
