// The arguments of greenscreen's kernels. screen.go says what they mean.
#pragma once

#include "args.h"
#include "launch_args.h"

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

enum {
    // A block's alpha depends on the blocks this far around it.
    SCREEN_REACH = 2,
    // The blocks that the threads of one CUDA block key together.
    SCREEN_TILE_WIDTH = 32,
    SCREEN_TILE_HEIGHT = 16,
    MAX_MATTE_RADIUS = 32,
};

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
    float toward_u, toward_v, left_slope, right_slope, cone_start, most_spill, despill;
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

enum { MATTE_ERODE, MATTE_BLUR };

typedef struct {
    Plane src, dst;
    int32_t width, height, depth;
    int32_t operation;
    int32_t radius, vertical;
    float scale, offset, step;
} MatteArgs;
