// greenscreen's work on a row of blocks, which passes three steps: its coverage, a row later its lines, and a
// row later again its pixels. Each step needs one more block on either side than the next. `down` is the
// row's share of the way to the next row of cells. A shortcut for a clear or a solid vector changes no byte.
#pragma once

#include "../shape/cpu/stencil.h"
#include "screen.h"

enum { SCREEN_COLUMNS = STENCIL_WIDTH - 2 * SCREEN_REACH };

// Fields of the cells for each column, between one row of cells and the next.
typedef struct {
    FloatRow upper[CELL_FIELDS], rise[CELL_FIELDS];
} CellRows;

typedef struct {
    BlockSamples samples;
    FloatRow guide, coverage;     // These start two blocks left of the tile, as the samples do,
    FloatRow mean, offset, slope; // and these one.
} BlockRow;

typedef struct {
    ScreenParams params;
    Layout layout;
    int count;
    // Clear pixels need no colour when they are blended at once.
    bool colors_clear;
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

// Calls an inline function whose last arguments are constants: the size of a sample, and whether a block
// is two pixels wide.
#define WITH_LAYOUT(layout, function, ...)                                                                   \
    ((layout).depth == 8                                                                                     \
         ? (layout).chroma_shift_x ? function(__VA_ARGS__, 1, true) : function(__VA_ARGS__, 1, false)        \
     : (layout).chroma_shift_x ? function(__VA_ARGS__, 2, true)                                              \
                               : function(__VA_ARGS__, 2, false))

FUNCTION void spread_cells(CellRows *dst, const CellGrid *grid, GridPlace down, CellSpan span) {
    typedef float Cell[CELL_FIELDS];
    const Cell *upper = (const Cell *)(uintptr_t)grid->address + (size_t)down.first * grid->columns;
    const Cell *below = (const Cell *)(uintptr_t)grid->address + (size_t)down.second * grid->columns;
    int size = grid->cell_width;
    for (int x = 0; x < span.count;) {
        GridPlace across = place_in_grid(span.x + x, size, grid->columns);
        int end = min_int(x + size - across.phase, span.count);
        // What a vector writes past the end of this cell, the next cell writes again.
        for (int at = x; at < end; at += LANES) {
            F32 share = (to_f32(lane_numbers() + (across.phase + at - x)) + 0.5f) / (float)size;
            for (int f = span.from; f < span.to; f++) {
                F32 top =
                    interpolate(splat_f32(upper[across.first][f]), splat_f32(upper[across.second][f]), share);
                F32 bottom =
                    interpolate(splat_f32(below[across.first][f]), splat_f32(below[across.second][f]), share);
                store_floats(dst->upper[f].at + at, top);
                store_floats(dst->rise[f].at + at, bottom - top);
            }
        }
        x = end;
    }
}

INLINE F32 cell_field(const CellRows *cells, int field, int x, float down) {
    return load_floats(cells->upper[field].at + x) + down * load_floats(cells->rise[field].at + x);
}

INLINE F32 to_codes(I32 samples, const ScreenParams *p, int bytes) {
    return bytes == 1 ? to_f32(samples) : to_f32(samples) * p->to_code;
}

INLINE F32 load_codes(const SampleRow *row, int x, const ScreenParams *p, int bytes) {
    return to_codes(load_lanes(row->bytes + x * bytes, bytes), p, bytes);
}

// The guides of a block's row of pixels. One that is a single pixel has it twice.
INLINE void load_guides(F32 guides[2], const SampleRow *row, int x, const ScreenParams *p, int bytes,
                        bool paired) {
    Pair samples;
    if (paired)
        samples = load_pairs(row->bytes + 2 * x * bytes, bytes);
    else
        samples.first = samples.second = load_lanes(row->bytes + x * bytes, bytes);
    F32 first = to_codes(samples.first, p, bytes), second = to_codes(samples.second, p, bytes);
    guides[0] = first * first;
    guides[1] = second * second;
}

INLINE F32 centered_codes(const SampleRow *row, int x, const ScreenParams *p, int bytes) {
    return interpolate(load_codes(row, x, p, bytes), load_codes(row, x + 1, p, bytes),
                       splat_f32(p->chroma_lead));
}

INLINE void cover_blocks_of(const ScreenTile *tile, BlockRow *row, float down, int bytes, bool paired) {
    const ScreenParams p = tile->params;
    const BlockSamples *samples = &row->samples;
    const SampleRow *lower_luma = &samples->y[tile->layout.chroma_shift_y];
    int count = tile->count + 2 * SCREEN_REACH;
    // In one loop, the chain from samples to coverage would be too long for the processor to overlap.
    FloatRow red, green, blue;
    for (int x = 0; x < count; x += LANES) {
        prefetch_some(&tile->upcoming, x, 0);
        F32 guides[4];
        load_guides(guides, &samples->y[0], x, &p, bytes, paired);
        load_guides(guides + 2, lower_luma, x, &p, bytes, paired);
        F32 guide = mean_of_block(guides);
        Light light = block_light(guide, centered_codes(&samples->u, x, &p, bytes),
                                  centered_codes(&samples->v, x, &p, bytes), &p);
        store_floats(row->guide.at + x, guide);
        store_floats(red.at + x, light.red);
        store_floats(green.at + x, light.green);
        store_floats(blue.at + x, light.blue);
    }
    for (int x = 0; x < count; x += LANES) {
        prefetch_some(&tile->upcoming, x, 1);
        F32 cell[MATTE_FIELDS];
        EACH (f, 0, MATTE_FIELDS)
            cell[f] = cell_field(&tile->cells, f, x, down);
        Light light = {load_floats(red.at + x), load_floats(green.at + x), load_floats(blue.at + x)};
        store_floats(row->coverage.at + x, block_coverage(light, cell, &p));
    }
}

FUNCTION void cover_blocks(const ScreenTile *tile, BlockRow *row, float down) {
    WITH_LAYOUT(tile->layout, cover_blocks_of, tile, row, down);
}

INLINE bool are_clear(F32 means) {
    return all_are(max_f32(means, splat_f32(CLEAR_MEAN)), CLEAR_MEAN);
}

INLINE bool are_solid(F32 means) {
    return all_are(min_f32(means, splat_f32(SOLID_MEAN)), SOLID_MEAN);
}

FUNCTION void fit_lines(BlockRows rows, int count) {
    for (int x = 0; x < count; x += LANES) {
        F32 coverage[9], guide[9];
        load_around(coverage, rows.above->coverage.at, rows.level->coverage.at, rows.below->coverage.at, x);
        F32 mean = mean_around(coverage);
        Line line = {splat_f32(0), splat_f32(0)};
        if (are_solid(mean)) {
            line.offset = splat_f32(1);
        } else if (!are_clear(mean)) {
            load_around(guide, rows.above->guide.at, rows.level->guide.at, rows.below->guide.at, x);
            line = fit_line(coverage, guide, mean);
        }
        store_floats(rows.level->mean.at + x, mean);
        store_floats(rows.level->offset.at + x, line.offset);
        store_floats(rows.level->slope.at + x, line.slope);
    }
}

INLINE void store_pixels(SampleRow *row, int x, I32 first, I32 second, int bytes, bool paired) {
    if (paired)
        store_lanes(row->bytes + 2 * x * bytes, first | (I32)((U32)second << 8 * bytes), 2 * bytes);
    else
        store_lanes(row->bytes + x * bytes, first, bytes);
}

INLINE void store_color(ScreenTile *tile, int x, Color color, const ScreenParams *p, int bytes) {
    store_lanes(tile->result.u.bytes + x * bytes, code_sample(color.u, p), bytes);
    store_lanes(tile->result.v.bytes + x * bytes, code_sample(color.v, p), bytes);
}

INLINE Color seen_color(const BlockRow *row, int x, const ScreenParams *p, int bytes) {
    return (Color){load_codes(&row->samples.u, x + SCREEN_REACH, p, bytes),
                   load_codes(&row->samples.v, x + SCREEN_REACH, p, bytes)};
}

INLINE void key_clear(ScreenTile *tile, int x, float down, const ScreenParams *p, int bytes, bool paired) {
    int size = bytes << paired;
    EACH (y, 0, 2)
        memset(tile->alpha[y].bytes + x * size, 0, LANES * size);
    if (!tile->colors_clear)
        return;
    F32 cell[CELL_FIELDS];
    EACH (f, RIM, SCREEN_CODES)
        cell[f] = cell_field(&tile->cells, f, x, down);
    I32 luma = code_sample(safe_root(cell[SUBJECT_CODES] * cell[SUBJECT_CODES]), p);
    EACH (y, 0, 2)
        store_pixels(&tile->result.y[y], x, luma, luma, bytes, paired);
    store_color(tile, x, despill((Color){cell[SUBJECT_CODES + 1], cell[SUBJECT_CODES + 2]}, cell, p), p,
                bytes);
}

INLINE void key_solid(ScreenTile *tile, const BlockRow *row, int x, float down, const ScreenParams *p,
                      int bytes, bool paired) {
    int size = bytes << paired;
    I32 opaque = splat_i32((int)p->max);
    EACH (y, 0, 2) {
        store_pixels(&tile->alpha[y], x, opaque, opaque, bytes, paired);
        const uint8_t *luma = row->samples.y[y].bytes + (x + SCREEN_REACH) * size;
        if (bytes == 1)
            memcpy(tile->result.y[y].bytes + x * size, luma, LANES * size);
        else // A raw file may hold more than its depth allows.
            EACH (i, 0, 1 + paired)
                store_lanes(tile->result.y[y].bytes + x * size + i * LANES * bytes,
                            min_i32(load_lanes(luma + i * LANES * bytes, bytes), opaque), bytes);
    }
    F32 cell[CELL_FIELDS];
    EACH (f, RIM, SUBJECT_CODES)
        cell[f] = cell_field(&tile->cells, f, x, down);
    store_color(tile, x, despill(seen_color(row, x, p, bytes), cell, p), p, bytes);
}

INLINE Line load_line(const BlockRow *row, int x) {
    return (Line){load_floats(row->offset.at + x), load_floats(row->slope.at + x)};
}

INLINE void key_edge(ScreenTile *tile, BlockRows rows, int x, float down, const ScreenParams *p, int bytes,
                     bool paired) {
    F32 cell[CELL_FIELDS], alphas[4];
    EACH (f, RIM, CELL_FIELDS)
        cell[f] = cell_field(&tile->cells, f, x, down);
    bool tall = tile->layout.chroma_shift_y;
    EACH (y, 0, 2) {
        const BlockRow *next = !tall ? rows.level : y ? rows.below : rows.above;
        F32 guides[2];
        I32 lumas[2];
        load_guides(guides, &rows.level->samples.y[y && tall], x + SCREEN_REACH, p, bytes, paired);
        Line own = lean_line(load_line(rows.level, x + 1), load_line(next, x + 1));
        EACH (i, 0, 2) {
            int side = paired ? x + 2 * i : x + 1;
            Line line = lean_line(own, lean_line(load_line(rows.level, side), load_line(next, side)));
            alphas[2 * y + i] = pixel_alpha(line, guides[i], p);
            lumas[i] = code_sample(subject_luma(guides[i], alphas[2 * y + i], cell), p);
        }
        store_pixels(&tile->result.y[y], x, lumas[0], lumas[1], bytes, paired);
        store_pixels(&tile->alpha[y], x, alpha_sample(alphas[2 * y], p), alpha_sample(alphas[2 * y + 1], p),
                     bytes, paired);
    }
    Color color = subject_color(seen_color(rows.level, x, p, bytes), mean_of_block(alphas), cell, p);
    store_color(tile, x, color, p, bytes);
}

INLINE void key_pixels_of(ScreenTile *tile, BlockRows rows, float down, int bytes, bool paired) {
    const ScreenParams p = tile->params;
    for (int x = 0, count = tile->count; x < count; x += LANES) {
        F32 means[9];
        load_around(means, rows.above->mean.at, rows.level->mean.at, rows.below->mean.at, x);
        F32 least = means[0], most = means[0];
        EACH (i, 1, 9) {
            least = min_f32(least, means[i]);
            most = max_f32(most, means[i]);
        }
        if (are_clear(most))
            key_clear(tile, x, down, &p, bytes, paired);
        else if (are_solid(least))
            key_solid(tile, rows.level, x, down, &p, bytes, paired);
        else
            key_edge(tile, rows, x, down, &p, bytes, paired);
    }
}

FUNCTION void key_pixels(ScreenTile *tile, BlockRows rows, float down) {
    WITH_LAYOUT(tile->layout, key_pixels_of, tile, rows, down);
}
