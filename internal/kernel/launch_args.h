// What the CUDA kernels take besides the arguments that they share with the CPU's.
//
// Most work has two kernels. In the wide one, a thread moves a tile of several blocks with vector
// loads and stores. In the narrow one, a thread does one block sample by sample, which serves the
// margins that no whole tile fits, unaligned planes and rare formats. A block is one chroma sample
// with its luma.
#pragma once

#include "args.h"

enum {
    TILE_BLOCKS = 8, // The width of a tile, but for Convert's.
    KEY_TILE_ROWS = 4,
    KEY_OVERLAY_TILE_ROWS = 2,
    CONVERT_TILE_PIXELS = 8,
    CONVERT_TILE_ROWS = 2,     // Of pixels.
    SCALE_TILE_SAMPLES = 8,    // Of the first pass, in one row.
    SCALE_TILE_ROWS = 4,       // Of the second pass, in one column.
    TRANSPOSE_TILE_PIXELS = 8, // Each way.
    HASH_VECTORS = 4,          // How many vectors of four words a thread hashes.
    HASH_WARPS = 8,            // A warp takes part of one row.
};

// A rectangle of blocks. Right and bottom lie outside it.
typedef struct {
    int32_t left, top, right, bottom;
} Region;

// A channel is (pixel << lift >> shift) & mask, which serves every packing with the same code.
typedef struct {
    uint32_t shift, mask;
    int32_t y, u, v; // Its coefficients.
} RgbChannel;

typedef struct {
    Plane src; // For a texture, the address is the texture object.
    Image dst;
    RgbChannel channels[3];
    int32_t y_bias, u_bias, v_bias, shift;
    int32_t pixel_bytes, lift;
    int32_t texture, texel_channels;
} ConvertLaunchArgs;
