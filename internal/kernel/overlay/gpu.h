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

template <class Sample> DEVICE Strip<Sample> load_strip(const Image &image, Index2 block) {
    Strip<Sample> stored = {load_run<Sample, 2 * TILE_BLOCKS>(image.y, 2 * block.x, 2 * block.y),
                            load_run<Sample, 2 * TILE_BLOCKS>(image.y, 2 * block.x, 2 * block.y + 1),
                            load_pairs<Sample>(image, block)};
    return stored.realigned(image.layout.padding, 0);
}

// The row that starts some blocks into `first` and goes on in `second`.
template <class Sample>
DEVICE TileRow<Sample> slide(const TileRow<Sample> &first, const TileRow<Sample> &second, int blocks) {
    constexpr int WORDS = TileRow<Sample>::WORDS;
    uint32_t words[2 * WORDS];
    EACH (i, 0, WORDS) {
        words[i] = first.words[i];
        words[WORDS + i] = second.words[i];
    }
    int skipped = blocks * WORDS / TILE_BLOCKS;
    UNROLL
    for (int step = WORDS / 2; step > 0; step /= 2) {
        EACH (i, 0, WORDS + step) {
            uint32_t near = words[i], far = words[i + step];
            words[i] = skipped & step ? far : near;
        }
    }
    TileRow<Sample> row;
    EACH (i, 0, WORDS)
        row.words[i] = sizeof(Sample) == 1
                           ? permute_bytes(words[i], words[i + 1], 0x3210 + (blocks & 1) * 0x2222)
                           : words[i];
    return row;
}

// Reads the part of the top that lies on a tile of main. Unaligned, that part straddles two of the top's own
// tiles. A thread then loads the first and gets the second from the next lane, so all lanes of its warp must
// read together. Where there are no warps, it loads both.
template <class Sample, Alignment ALIGNMENT> struct TopReader {
    const Image &top;
    int x, shift;
    int beyond; // The tile that follows those of the warp, or else this one.

    // Whether the thread of a tile has to read.
    static METHOD bool is_needed(const Region &covered, Index2 block) {
        if (ALIGNMENT == ALIGNED)
            return contains(covered, block);
        int warp_left = block.x - thread_index().x * TILE_BLOCKS;
        return contains(
            covered,
            {clamp_int(covered.left, warp_left, warp_left + (WARP_SIZE - 1) * TILE_BLOCKS), block.y});
    }

    METHOD TopReader(const Image &top, int left)
        : top(top), x(left), shift(left & (TILE_BLOCKS - 1)), beyond(0) {
        if (ALIGNMENT == UNALIGNED) {
            int last = (top.width >> 1 & -TILE_BLOCKS) - TILE_BLOCKS;
            x = clamp_int(left - shift, 0, last);
            int tiles = has_warps() ? WARP_SIZE - thread_index().x : 1;
            beyond = clamp_int(left - shift + tiles * TILE_BLOCKS, 0, last);
        }
    }

    template <class Load> METHOD TileRow<Sample> read(Load load_tile) const {
        TileRow<Sample> own = load_tile(x);
        if (ALIGNMENT == ALIGNED)
            return own;
        // No lane needs the first one's tile, so that one passes the tile beyond round to the last.
        TileRow<Sample> next = load_tile(beyond);
        int lane = thread_index().x;
        if (has_warps()) {
            EACH (i, 0, own.WORDS) {
                uint32_t inner = own.words[i], outer = next.words[i];
                next.words[i] = shuffle(lane == 0 ? outer : inner, (lane + 1) % WARP_SIZE);
            }
        }
        return slide(own, next, shift);
    }

    // These two give samples as they are stored.
    METHOD TileRow<Sample> pixels(const Plane &plane, int y) const {
        return read([&](int left) { return load_run<Sample, 2 * TILE_BLOCKS>(plane, 2 * left, y); });
    }

    METHOD TileRow<Sample> pairs(int y) const {
        return read([&](int left) { return load_pairs<Sample>(top, {left, y}); });
    }
};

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
