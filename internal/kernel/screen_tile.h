// What the CPU keeps while it keys down a tile. Each row of blocks passes three steps: its coverage, a row
// later its lines, and a row later again its pixels. Each step needs one more block on either side than the
// next. Beyond its edges a picture repeats its outermost samples.
#pragma once

#include <stdbool.h>

#include "screen_grid.h"

enum {
    // Memory streams best in whole rows, so a tile spans 1080p. It still fits the second-level cache.
    SCREEN_COLUMNS = 1024 - 2 * SCREEN_REACH,
    // Steps do whole vectors, and so run on into this much padding.
    SCREEN_ROW = 1024 + 32,
    UPCOMING_LINES = 512,
};

typedef struct {
    _Alignas(64) float at[SCREEN_ROW];
} FloatRow;

typedef struct {
    _Alignas(64) uint8_t bytes[4 * SCREEN_ROW];
} SampleRow;

// Fields of the cells for each column, between one row of cells and the next.
typedef struct {
    FloatRow upper[CELL_FIELDS], rise[CELL_FIELDS];
} CellRows;

// One row of blocks, low-aligned and planar. Without vertical subsampling it has one row of pixels.
typedef struct {
    SampleRow y[2], u, v;
} BlockSamples;

typedef struct {
    BlockSamples samples;
    FloatRow guide, coverage;     // These start two blocks left of the tile, as the samples do,
    FloatRow mean, offset, slope; // and these one.
} BlockRow;

// The cache lines that the next rows will need. A tile's rows are too short for the hardware to see them
// coming, and fetching them amid the arithmetic of coverage costs nothing.
typedef struct {
    int count;
    uintptr_t lines[UPCOMING_LINES];
} Upcoming;

typedef struct {
    ScreenParams params;
    Layout layout;
    int count;
    // Clear pixels need no colour when they are blended at once.
    bool colours_clear;
    Upcoming upcoming;
    CellRows cells;
    BlockRow rows[3];
    BlockSamples result;
    SampleRow alpha[2];
} ScreenTile;

// A row of blocks with its neighbours.
typedef struct {
    BlockRow *above, *level, *below;
} BlockRows;

// Fields [from, to) for `count` columns, starting at block x.
typedef struct {
    int from, to, x, count;
} CellSpan;

// `down` is the row's share of the way to the next row of cells.
struct ScreenRows {
    void (*spread_cells)(CellRows *dst, const CellGrid *grid, GridPlace down, CellSpan span);
    void (*cover_blocks)(const ScreenTile *tile, BlockRow *row, float down);
    void (*fit_lines)(BlockRows rows, int count);
    void (*key_pixels)(ScreenTile *tile, BlockRows rows, float down);
    // Takes a row for each tap.
    void (*fold_taps)(uint8_t *dst, const uint8_t *const taps[], int count, const MatteArgs *args);
};
