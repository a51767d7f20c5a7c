// How a picture is divided among the threads of a GPU.
//
// Most work has two kernels. In the vectorised one, a thread moves a tile of several blocks with vector loads
// and stores. In the scalar one, a thread does one block sample by sample, which serves the margins that no
// whole tile fits, unaligned planes and rare formats.
#pragma once

enum {
    TILE_BLOCKS = 8, // The width of a tile, but for Convert's.
    KEY_TILE_ROWS = 4,
    KEY_OVERLAY_TILE_ROWS = 2,
    CONVERT_TILE_PIXELS = 8,
    CONVERT_TILE_ROWS = 2,     // Of pixels.
    SCALE_TILE_SAMPLES = 16,   // Of the first pass, in one row.
    SCALE_TILE_ROWS = 4,       // Of a CUDA block, which has a warp for each.
    TRANSPOSE_TILE_PIXELS = 8, // Each way.
    DEINTERLACE_TILE_SAMPLES = 8,
    REDUCE_VECTORS = 4, // How many vectors of four words a thread sums.
    REDUCE_WARPS = 8,   // A warp takes part of one row.
    // The blocks that the warps of one CUDA block key together.
    SCREEN_TILE_WIDTH = 60,
    SCREEN_TILE_HEIGHT = 16,
    SCREEN_WARPS = 4,
};
