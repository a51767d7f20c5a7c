// The cells' gates for each column of a tile, between one row of cells and the next.
#pragma once

#include "cell_rows.h"

typedef struct {
    _Alignas(64) int16_t at[STENCIL_ROW + WORD_LANES];
} WordRow;

INLINE I16 load_word_row(const WordRow *row, int x) {
#if LANES == 1
    return row->at[x];
#else
    return (I16)load_packed(row->at + x);
#endif
}

INLINE void store_word_row(WordRow *row, int x, I16 words) {
#if LANES == 1
    row->at[x] = (int16_t)words;
#else
    store_packed(row->at + x, (Packed)words);
#endif
}

typedef struct {
    int left, count; // The block of the first column, and the number of columns.
    GridPlace down;
    WordRow shares, upper[GATES], rise[GATES];
} GateRows;

FUNCTION void start_gates(GateRows *gates, const CellGrid *grid, int left, int count) {
    gates->left = left;
    gates->count = count;
    gates->down.first = -1;
    int phase = place_in_grid(left, grid->cell_width, grid->columns).phase;
    for (int x = 0; x < count; x++, phase = phase + 1 == grid->cell_width ? 0 : phase + 1)
        gates->shares.at[x] = (int16_t)gate_share(phase, grid->cell_width);
}

FUNCTION void move_gates(GateRows *gates, const CellGrid *grid, int y) {
    if (!move_place(&gates->down, grid, y))
        return;
    const ScreenCell *upper = cell_row(grid, gates->down.first), *lower = cell_row(grid, gates->down.second);
    for (int x = 0, end; x < gates->count; x = end) {
        GridPlace across = place_in_grid(gates->left + x, grid->cell_width, grid->columns);
        end = min_int(x + grid->cell_width - across.phase, gates->count);
        // What a vector writes past the end of this cell, the next cell writes again.
        for (; x < end; x += WORD_LANES) {
            I16 share = load_word_row(&gates->shares, x);
            EACH (g, 0, GATES) {
                I16 top = interpolate_gate(splat_i16(upper[across.first].gates[g]),
                                           splat_i16(upper[across.second].gates[g]), share);
                I16 bottom = interpolate_gate(splat_i16(lower[across.first].gates[g]),
                                              splat_i16(lower[across.second].gates[g]), share);
                store_word_row(gates->upper + g, x, top);
                store_word_row(gates->rise + g, x, bottom - top);
            }
        }
    }
}

INLINE void load_gates(I16 *loaded, const GateRows *gates, int x, I16 down) {
    EACH (g, 0, GATES)
        loaded[g] = load_word_row(gates->upper + g, x) + share_i16(load_word_row(gates->rise + g, x), down);
}
