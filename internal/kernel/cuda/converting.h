// What the conversion shares with the conversion that also hashes.
#pragma once

#include "runs.h"

enum Source { LINEAR, TEXTURE };

struct Rgb {
    int channel[3];
};

DEVICE Rgb operator+(Rgb a, Rgb b) {
    return {{a.channel[0] + b.channel[0], a.channel[1] + b.channel[1], a.channel[2] + b.channel[2]}};
}

DEVICE Rgb unpack(const ConvertLaunchArgs &args, uint32_t lifted_pixel) {
    Rgb rgb;
    UNROLL
    for (int i = 0; i < 3; i++)
        rgb.channel[i] = lifted_pixel >> args.channels[i].shift & args.channels[i].mask;
    return rgb;
}

DEVICE uint32_t fetch_pixel(const ConvertLaunchArgs &args, int x, int y) {
    Words4 texel = fetch_texel(args.src.address, x, y);
    uint32_t bytes =
        permute_bytes(permute_bytes(texel.x, texel.y, 0x40), permute_bytes(texel.z, texel.w, 0x40), 0x5410);
    return args.texel_channels == 1 ? texel.x << args.lift : bytes;
}

// Luma needs no clamp: its coefficients are positive, and black and white are exact.
DEVICE uint32_t luma(const ConvertLaunchArgs &args, Rgb rgb) {
    int sum = args.y_bias;
    UNROLL
    for (int i = 0; i < 3; i++)
        sum += args.channels[i].y * rgb.channel[i];
    return sum >> args.shift;
}

// rgb is the sum of 1 << pixels_log2 pixels.
DEVICE Chroma chroma(const ConvertLaunchArgs &args, Rgb rgb, int pixels_log2) {
    int u = args.u_bias << pixels_log2, v = args.v_bias << pixels_log2;
    UNROLL
    for (int i = 0; i < 3; i++) {
        u += args.channels[i].u * rgb.channel[i];
        v += args.channels[i].v * rgb.channel[i];
    }
    int shift = args.shift + pixels_log2, max = max_sample(args.dst.layout.depth);
    return {uint32_t(clamp_int(u >> shift, 0, max)), uint32_t(clamp_int(v >> shift, 0, max))};
}

struct PixelTile {
    uint32_t pixels[CONVERT_TILE_ROWS][CONVERT_TILE_PIXELS];
};

template <Source SOURCE> DEVICE PixelTile read_tile(const ConvertLaunchArgs &args, int x, int y) {
    constexpr int WIDTH = CONVERT_TILE_PIXELS;
    PixelTile tile;
    if (SOURCE == TEXTURE) {
        UNROLL
        for (int row = 0; row < CONVERT_TILE_ROWS; row++) {
            UNROLL
            for (int i = 0; i < WIDTH; i++)
                tile.pixels[row][i] = fetch_pixel(args, x + i, y + row);
        }
    } else if (args.pixel_bytes == 4) {
        UNROLL
        for (int row = 0; row < CONVERT_TILE_ROWS; row++) {
            auto run = load_run<uint32_t, WIDTH>(args.src, x, y + row);
            UNROLL
            for (int i = 0; i < WIDTH; i++)
                tile.pixels[row][i] = run.words[i];
        }
    } else {
        UNROLL
        for (int row = 0; row < CONVERT_TILE_ROWS; row++) {
            auto run = load_run<uint16_t, WIDTH>(args.src, x, y + row);
            UNROLL
            for (int i = 0; i < WIDTH; i++)
                tile.pixels[row][i] = run.get(i) << args.lift;
        }
    }
    return tile;
}

// SHIFT is 1 for 4:2:0 and 0 for 4:4:4.
template <class Sample, int SHIFT>
DEVICE void write_tile(const ConvertLaunchArgs &args, Index2 corner, const PixelTile &tile) {
    constexpr int BLOCKS = CONVERT_TILE_PIXELS >> SHIFT, BLOCK_ROWS = CONVERT_TILE_ROWS >> SHIFT;
    int x = corner.x << SHIFT, y = corner.y << SHIFT, padding = args.dst.layout.padding;
    Rgb sums[BLOCK_ROWS][BLOCKS] = {};
    UNROLL
    for (int row = 0; row < CONVERT_TILE_ROWS; row++) {
        Run<Sample, CONVERT_TILE_PIXELS> lumas;
        UNROLL
        for (int i = 0; i < CONVERT_TILE_PIXELS; i++) {
            Rgb rgb = unpack(args, tile.pixels[row][i]);
            lumas.set(i, luma(args, rgb));
            sums[row >> SHIFT][i >> SHIFT] = sums[row >> SHIFT][i >> SHIFT] + rgb;
        }
        lumas.realign(0, padding);
        store_run(args.dst.y, x, y + row, lumas);
    }
    UNROLL
    for (int row = 0; row < BLOCK_ROWS; row++) {
        Run<Sample, BLOCKS> u, v;
        UNROLL
        for (int i = 0; i < BLOCKS; i++) {
            Chroma pair = chroma(args, sums[row][i], 2 * SHIFT);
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
