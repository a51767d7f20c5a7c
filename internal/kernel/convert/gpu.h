// What the kernels that read RGB share.
#pragma once

#include "../shape/gpu/runs.h"
#include "convert.h"

enum Source { LINEAR, TEXTURE };

DEVICE uint32_t fetch_pixel(const ConvertArgs &args, int x, int y) {
    Words4 texel = fetch_texel(args.src.address, x, y);
    uint32_t bytes =
        permute_bytes(permute_bytes(texel.x, texel.y, 0x40), permute_bytes(texel.z, texel.w, 0x40), 0x5410);
    return args.texel_channels == 1 ? texel.x << rgb_lift(args.weights.pixel_bytes) : bytes;
}

DEVICE uint32_t load_rgb(const Plane &plane, const RgbWeights &by, Index2 at) {
    return load_bytes(byte_address(plane, at.x * by.pixel_bytes, at.y), by.pixel_bytes)
           << rgb_lift(by.pixel_bytes);
}

DEVICE Chroma rgb_chromas(Rgb sum, const RgbWeights &by, int pixels_log2, int depth) {
    return {rgb_chroma(sum, &by.u, by.shift, pixels_log2, depth),
            rgb_chroma(sum, &by.v, by.shift, pixels_log2, depth)};
}

struct PixelTile {
    uint32_t pixels[CONVERT_TILE_ROWS][CONVERT_TILE_PIXELS];
};

template <Source SOURCE> DEVICE PixelTile read_tile(const ConvertArgs &args, int x, int y) {
    constexpr int WIDTH = CONVERT_TILE_PIXELS;
    PixelTile tile;
    if (SOURCE == TEXTURE) {
        EACH (row, 0, CONVERT_TILE_ROWS) {
            EACH (i, 0, WIDTH)
                tile.pixels[row][i] = fetch_pixel(args, x + i, y + row);
        }
    } else if (args.weights.pixel_bytes == 4) {
        EACH (row, 0, CONVERT_TILE_ROWS) {
            auto run = load_run<uint32_t, WIDTH>(args.src, x, y + row);
            EACH (i, 0, WIDTH)
                tile.pixels[row][i] = run.words[i];
        }
    } else {
        EACH (row, 0, CONVERT_TILE_ROWS) {
            auto run = load_run<uint16_t, WIDTH>(args.src, x, y + row);
            EACH (i, 0, WIDTH)
                tile.pixels[row][i] = run.get(i) << rgb_lift(2);
        }
    }
    return tile;
}

// SHIFT is 1 for 4:2:0 and 0 for 4:4:4.
template <class Sample, int SHIFT>
DEVICE void write_tile(const ConvertArgs &args, Index2 corner, const PixelTile &tile) {
    constexpr int BLOCKS = CONVERT_TILE_PIXELS >> SHIFT, BLOCK_ROWS = CONVERT_TILE_ROWS >> SHIFT;
    int x = corner.x << SHIFT, y = corner.y << SHIFT, padding = args.dst.layout.padding;
    Rgb sums[BLOCK_ROWS][BLOCKS] = {};
    EACH (row, 0, CONVERT_TILE_ROWS) {
        Run<Sample, CONVERT_TILE_PIXELS> lumas;
        EACH (i, 0, CONVERT_TILE_PIXELS) {
            Rgb rgb = unpack_rgb(tile.pixels[row][i], &args.weights);
            lumas.set(i, rgb_luma(rgb, &args.weights));
            sums[row >> SHIFT][i >> SHIFT] = add_rgb(sums[row >> SHIFT][i >> SHIFT], rgb);
        }
        lumas.realign(0, padding);
        store_run(args.dst.y, x, y + row, lumas);
    }
    EACH (row, 0, BLOCK_ROWS) {
        Run<Sample, BLOCKS> u, v;
        EACH (i, 0, BLOCKS) {
            Chroma pair = rgb_chromas(sums[row][i], args.weights, 2 * SHIFT, args.dst.layout.depth);
            u.set(i, pair.u);
            v.set(i, pair.v);
        }
        u.realign(0, padding);
        v.realign(0, padding);
        if (SHIFT && args.dst.layout.interleaved) {
            store_run(args.dst.u, 2 * corner.x, corner.y + row, interleave(u, v));
        } else {
            store_run(args.dst.u, corner.x, corner.y + row, u);
            store_run(args.dst.v, corner.x, corner.y + row, v);
        }
    }
}
