// The stencil shape on the GPU. The threads of a block work on a tile together, whatever their number, and
// share what they compute, so that each block of the picture is computed once.
#pragma once

#include "samples.h"

// A tile with a margin of REACH blocks, as it lies in shared memory.
template <int REACH> struct Stencil {
    static constexpr int PITCH = STENCIL_TILE_WIDTH + 2 * REACH,
                         SIZE = PITCH * (STENCIL_TILE_HEIGHT + 2 * REACH);

    // Visits each block of a tile and of a margin around it once, with its index in an array of SIZE.
    template <int MARGIN, class Visit> static METHOD void share_out(Index2 corner, Visit visit) {
        constexpr int WIDTH = STENCIL_TILE_WIDTH + 2 * MARGIN,
                      COUNT = WIDTH * (STENCIL_TILE_HEIGHT + 2 * MARGIN);
        int threads = block_size().x * block_size().y;
#pragma nounroll
        for (int i = thread_index().y * block_size().x + thread_index().x; i < COUNT; i += threads) {
            int x = i % WIDTH - MARGIN, y = i / WIDTH - MARGIN;
            visit(Index2{corner.x + x, corner.y + y}, (y + REACH) * PITCH + x + REACH);
        }
    }

    // The 3x3 values around an index, row by row.
    static METHOD void load_around(float values[9], const float *shared, int at) {
        EACH (i, 0, 9)
            values[i] = shared[at + (i / 3 - 1) * PITCH + i % 3 - 1];
    }
};

DEVICE Index2 corner_of_tile() {
    return {block_index().x * STENCIL_TILE_WIDTH, block_index().y * STENCIL_TILE_HEIGHT};
}
