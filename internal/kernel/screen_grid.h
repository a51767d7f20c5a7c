// Where greenscreen's cells and patches lie on a picture.
#pragma once

#include "arithmetic.h"
#include "screen_args.h"

// A block lies `phase` blocks past the centre of the first cell, which is `share` of the way to the second.
typedef struct {
    int first, second, phase;
    float share;
} GridPlace;

ARITHMETIC GridPlace place_in_grid(int block, int cell_size, int cells) {
    // Division truncates, so this must not be negative where the result is used.
    int shifted = max_int(block + cell_size / 2 + 2 * cell_size, 0);
    int cell = shifted / cell_size - 3, phase = shifted % cell_size;
    GridPlace place = {clamp_int(cell, 0, cells - 1), clamp_int(cell + 1, 0, cells - 1), phase,
                       ((float)phase + 0.5f) / (float)cell_size};
    return place;
}

// A patch is sampled at two blocks each way, a quarter of its size in from its sides.
ARITHMETIC int sampled_block(int patch, int side, int patch_size, int blocks) {
    return min_int(patch * patch_size + (1 + 2 * side) * patch_size / 4, blocks - 1);
}

// From the sum of 16 samples to their mean as a 16-bit value.
ARITHMETIC uint32_t patch_mean(uint32_t sum, int depth) {
    return sum << (16 - depth) >> 4 & 0xFFFF;
}
