// The cells' fields for each column of a tile, between one row of cells and the next.
#pragma once

#include "../shape/cpu/stencil.h"
#include "model.h"

typedef struct {
    FloatRow upper, rise;
} FieldRow;

// Most columns need few fields or none, so they are spread when they are first needed, this many columns at a
// time.
enum { CELL_CHUNK = 32 };

typedef enum { NO_FIELDS, COLOR_FIELDS, ALL_FIELDS } FieldsReady;

typedef struct {
    CellGrid grid;
    int left; // The block of the first column.
    GridPlace down;
    FieldsReady ready[STENCIL_ROW / CELL_CHUNK + 2];
    FieldRow fields[CELL_FIELDS];
} CellRows;

INLINE const ScreenCell *cell_row(const CellGrid *grid, int y) {
    return (const ScreenCell *)(uintptr_t)grid->address + (size_t)y * grid->columns;
}

// Spreads the fields from one on, in columns [first, last).
FUNCTION void spread_cells(CellRows *cells, int from, int first, int last) {
    const CellGrid *grid = &cells->grid;
    FieldRow *dst = cells->fields;
    const ScreenCell *upper = cell_row(grid, cells->down.first), *below = cell_row(grid, cells->down.second);
    int size = grid->cell_width;
    for (int x = first; x < last;) {
        GridPlace across = place_in_grid(cells->left + x, size, grid->columns);
        int end = min_int(x + size - across.phase, last);
        // What a vector writes past the end of this cell, the next cell writes again.
        for (int at = x; at < end; at += LANES) {
            F32 share = (to_f32(lane_numbers() + (across.phase + at - x)) + 0.5f) / (float)size;
            for (int f = from; f < CELL_FIELDS; f++) {
                F32 top = interpolate(splat_f32(upper[across.first].fields[f]),
                                      splat_f32(upper[across.second].fields[f]), share);
                F32 bottom = interpolate(splat_f32(below[across.first].fields[f]),
                                         splat_f32(below[across.second].fields[f]), share);
                store_floats(dst[f].upper.at + at, top);
                store_floats(dst[f].rise.at + at, bottom - top);
            }
        }
        x = end;
    }
}

FUNCTION void start_cells(CellRows *cells, const CellGrid *grid, int left) {
    cells->grid = *grid;
    cells->left = left;
    cells->down.first = -1;
}

// Moves a place down to a row of blocks, and reports whether that lies between other cells.
FUNCTION bool move_place(GridPlace *place, const CellGrid *grid, int y) {
    GridPlace before = *place;
    *place = place_in_grid(y, grid->cell_height, grid->rows);
    return place->first != before.first || place->second != before.second;
}

FUNCTION void move_fields(CellRows *cells, int y) {
    if (move_place(&cells->down, &cells->grid, y))
        memset(cells->ready, NO_FIELDS, sizeof cells->ready);
}

FUNCTION void spread_chunk(CellRows *cells, FieldsReady needed, int chunk) {
    int end = min_int((chunk + 1) * CELL_CHUNK, STENCIL_ROW - LANES);
    spread_cells(cells, needed == ALL_FIELDS ? 0 : SUBJECT_CODES, chunk * CELL_CHUNK, end);
    cells->ready[chunk] = needed;
    cells->ready[chunk + 1] = NO_FIELDS; // The last vector has run on into it.
}

// Readies fields for the vectors that start from one column up to another.
INLINE void prepare_fields(CellRows *cells, FieldsReady needed, int from, int to) {
    for (int chunk = from / CELL_CHUNK; chunk <= (to + LANES - 2) / CELL_CHUNK; chunk++)
        if (cells->ready[chunk] < needed)
            spread_chunk(cells, needed, chunk);
}

INLINE F32 load_field(const FieldRow *row, int x, float down) {
    return load_floats(row->upper.at + x) + down * load_floats(row->rise.at + x);
}

INLINE void load_fields(F32 *cell, const CellRows *cells, int from, int to, int x) {
    EACH (four, from / 4, (to + 3) / 4)
        EACH (f, 4 * four, 4 * four + 4)
            if (f >= from && f < to)
                cell[f] = load_field(cells->fields + f, x, cells->down.share);
}
