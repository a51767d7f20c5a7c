// The model that greenscreen's kernels are given, and where it lies on a picture. screen.go says what it
// means.
#pragma once

#include "../overlay/overlay.h"

// The floats of a cell, in the order of Go's ScreenCell.
enum {
    SUBJECT_FORM = 0, // Red, green, blue and an offset.
    SCREEN_FORM = 4,
    PER_TINT = 8,
    PER_LIGHT,
    LENIENCE,
    MATTE_FIELDS, // Those above give coverage, and those below give colour.
    RIM = 12,
    SUBJECT_TINT,
    SUBJECT_CODES, // Y, U and V.
    SCREEN_CODES = SUBJECT_CODES + 3,
    CELL_FIELDS = SCREEN_CODES + 3,
};

// A block's alpha depends on the blocks this far around it.
enum { SCREEN_REACH = 2 };

typedef struct {
    uint64_t address;
    int32_t columns, rows;
    int32_t cell_width, cell_height; // In blocks.
} CellGrid;

typedef struct {
    CellGrid grid;
    Region keep;                   // In blocks.
    float to_code, from_code, max; // Between samples and 8-bit codes.
    float luma_gain, luma_offset, red_v, green_u, green_v, blue_u, toe;
    float chroma_lead;
    float tint[3];
    float black, gain;
    float toward_u, toward_v, left_slope, right_slope, cone_start, max_spill, despill;
} ScreenParams;

typedef struct {
    Image src, dst;
    ScreenParams screen;
} ScreenArgs;

typedef struct {
    OverlayArgs overlay;
    ScreenParams screen;
} ScreenOverlayArgs;

typedef struct {
    Image src;
    uint64_t patches;
    int32_t columns, rows;
    int32_t patch_width, patch_height; // In blocks.
} PatchArgs;

// A block lies `phase` blocks past the centre of the first cell, which is `share` of the way to the second.
typedef struct {
    int first, second, phase;
    float share;
} GridPlace;

INLINE GridPlace place_in_grid(int block, int cell_size, int cells) {
    // Division truncates, so this must not be negative where the result is used.
    int shifted = max_int(block + cell_size / 2 + 2 * cell_size, 0);
    int cell = shifted / cell_size - 3, phase = shifted % cell_size;
    GridPlace place = {clamp_int(cell, 0, cells - 1), clamp_int(cell + 1, 0, cells - 1), phase,
                       ((float)phase + 0.5f) / (float)cell_size};
    return place;
}

// A patch is sampled at two blocks each way, a quarter of its size in from its sides.
INLINE int sampled_block(int patch, int side, int patch_size, int blocks) {
    return min_int(patch * patch_size + (1 + 2 * side) * patch_size / 4, blocks - 1);
}

// From the sum of 16 samples to their mean as a 16-bit value.
INLINE uint32_t patch_mean(uint32_t sum, int depth) {
    return sum << (16 - depth) >> 4 & 0xFFFF;
}
