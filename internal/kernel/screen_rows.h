// greenscreen's row operations, written once for every tier. Besides screen_arithmetic.h, whoever includes
// this has defined LANES, ROW_FUNCTION, the type Reals with a first and a second, and:
//
//   load_real, store_real                 for floats
//   load_singles, store_singles           for one sample to a lane
//   load_doubles, store_doubles           for two
//   all_are                               whether every lane has a value
//
// A shortcut for a clear or a solid vector gives the bytes that the long way would.
#pragma once

#include "rows.h"
#include "screen_tile.h"

// Calls an inline function whose last arguments are constants: the size of a sample, and whether a block
// is two pixels wide.
#define WITH_LAYOUT(layout, function, ...)                                                                   \
    ((layout).depth == 8                                                                                     \
         ? (layout).chroma_shift_x ? function(__VA_ARGS__, 1, true) : function(__VA_ARGS__, 1, false)        \
     : (layout).chroma_shift_x ? function(__VA_ARGS__, 2, true)                                              \
                               : function(__VA_ARGS__, 2, false))

#define EACH(i, from, to) _Pragma("GCC unroll 16") for (int i = (from); i < (to); i++)

ROW_FUNCTION void spread_cells(CellRows *dst, const CellGrid *grid, GridPlace down, CellSpan span) {
    typedef float Cell[CELL_FIELDS];
    const Cell *upper = (const Cell *)(uintptr_t)grid->address + (size_t)down.first * grid->columns;
    const Cell *below = (const Cell *)(uintptr_t)grid->address + (size_t)down.second * grid->columns;
    int size = grid->cell_width;
    for (int x = 0; x < span.count;) {
        GridPlace across = place_in_grid(span.x + x, size, grid->columns);
        int end = min_int(x + size - across.phase, span.count);
        // What a vector writes past the end of this cell, the next cell writes again.
        for (int at = x; at < end; at += LANES) {
            static const float centres[] = {0.5f, 1.5f, 2.5f,  3.5f,  4.5f,  5.5f,  6.5f,  7.5f,
                                            8.5f, 9.5f, 10.5f, 11.5f, 12.5f, 13.5f, 14.5f, 15.5f};
            Real share = (load_real(centres) + (float)(across.phase + at - x)) / (float)size;
            for (int f = span.from; f < span.to; f++) {
                Real top = interpolate(splat(upper[across.first][f]), splat(upper[across.second][f]), share);
                Real bottom =
                    interpolate(splat(below[across.first][f]), splat(below[across.second][f]), share);
                store_real(dst->upper[f].at + at, top);
                store_real(dst->rise[f].at + at, bottom - top);
            }
        }
        x = end;
    }
}

REAL_INLINE Real cell_field(const CellRows *cells, int field, int x, float down) {
    return load_real(cells->upper[field].at + x) + down * load_real(cells->rise[field].at + x);
}

REAL_INLINE Real load_codes(const SampleRow *row, int x, const ScreenParams *p, int bytes) {
    Real samples = load_singles(row->bytes, x, bytes);
    if (bytes == 2)
        samples *= p->to_code;
    return samples;
}

// The guides of a block's row of pixels. One that is a single pixel has it twice.
REAL_INLINE void load_guides(Real guides[2], const SampleRow *row, int x, const ScreenParams *p, int bytes,
                             bool wide) {
    Reals samples;
    if (wide)
        samples = load_doubles(row->bytes, x, bytes);
    else
        samples.first = samples.second = load_singles(row->bytes, x, bytes);
    if (bytes == 2)
        samples = (Reals){samples.first * p->to_code, samples.second * p->to_code};
    guides[0] = samples.first * samples.first;
    guides[1] = samples.second * samples.second;
}

REAL_INLINE Real centred_codes(const SampleRow *row, int x, const ScreenParams *p, int bytes) {
    return interpolate(load_codes(row, x, p, bytes), load_codes(row, x + 1, p, bytes), splat(p->chroma_lead));
}

// Each of two passes over a row fetches a line for every four blocks, into the second-level cache.
REAL_INLINE void prefetch_some(const Upcoming *upcoming, int x, int pass) {
    EACH (i, 0, (LANES + 3) / 4) {
        int line = pass * (UPCOMING_LINES / 2) + x / 4 + i;
        if (line < upcoming->count)
            __builtin_prefetch((const void *)upcoming->lines[line], 0, 2);
    }
}

REAL_INLINE void cover_blocks_of(const ScreenTile *tile, BlockRow *row, float down, int bytes, bool wide) {
    const ScreenParams p = tile->params;
    const BlockSamples *samples = &row->samples;
    const SampleRow *lower_luma = &samples->y[tile->layout.chroma_shift_y];
    int count = tile->count + 2 * SCREEN_REACH;
    // In one loop, the chain from samples to coverage would be too long for the processor to overlap.
    FloatRow red, green, blue;
    for (int x = 0; x < count; x += LANES) {
        prefetch_some(&tile->upcoming, x, 0);
        Real guides[4];
        load_guides(guides, &samples->y[0], x, &p, bytes, wide);
        load_guides(guides + 2, lower_luma, x, &p, bytes, wide);
        Real guide = mean_of_block(guides);
        Light light = block_light(guide, centred_codes(&samples->u, x, &p, bytes),
                                  centred_codes(&samples->v, x, &p, bytes), &p);
        store_real(row->guide.at + x, guide);
        store_real(red.at + x, light.red);
        store_real(green.at + x, light.green);
        store_real(blue.at + x, light.blue);
    }
    for (int x = 0; x < count; x += LANES) {
        prefetch_some(&tile->upcoming, x, 1);
        Real cell[MATTE_FIELDS];
        EACH (f, 0, MATTE_FIELDS)
            cell[f] = cell_field(&tile->cells, f, x, down);
        Light light = {load_real(red.at + x), load_real(green.at + x), load_real(blue.at + x)};
        store_real(row->coverage.at + x, block_coverage(light, cell, &p));
    }
}

ROW_FUNCTION void cover_blocks(const ScreenTile *tile, BlockRow *row, float down) {
    WITH_LAYOUT(tile->layout, cover_blocks_of, tile, row, down);
}

REAL_INLINE void load_around(Real values[9], const FloatRow *above, const FloatRow *level,
                             const FloatRow *below, int x) {
    EACH (i, 0, 3) {
        values[i] = load_real(above->at + x + i);
        values[3 + i] = load_real(level->at + x + i);
        values[6 + i] = load_real(below->at + x + i);
    }
}

REAL_INLINE bool are_clear(Real means) {
    return all_are(higher(means, splat(CLEAR_MEAN)), CLEAR_MEAN);
}

REAL_INLINE bool are_solid(Real means) {
    return all_are(lower(means, splat(SOLID_MEAN)), SOLID_MEAN);
}

ROW_FUNCTION void fit_lines(BlockRows rows, int count) {
    for (int x = 0; x < count; x += LANES) {
        Real coverage[9], guide[9];
        load_around(coverage, &rows.above->coverage, &rows.level->coverage, &rows.below->coverage, x);
        Real mean = mean_around(coverage);
        Line line = {splat(0), splat(0)};
        if (are_solid(mean)) {
            line.offset = splat(1);
        } else if (!are_clear(mean)) {
            load_around(guide, &rows.above->guide, &rows.level->guide, &rows.below->guide, x);
            line = fit_line(coverage, guide, mean);
        }
        store_real(rows.level->mean.at + x, mean);
        store_real(rows.level->offset.at + x, line.offset);
        store_real(rows.level->slope.at + x, line.slope);
    }
}

REAL_INLINE void store_pixels(SampleRow *row, int x, Real first, Real second, int bytes, bool wide) {
    if (wide)
        store_doubles(row->bytes, x, (Reals){first, second}, bytes);
    else
        store_singles(row->bytes, x, first, bytes);
}

REAL_INLINE void store_colour(ScreenTile *tile, int x, Colour colour, const ScreenParams *p, int bytes) {
    store_singles(tile->result.u.bytes, x, code_sample(colour.u, p), bytes);
    store_singles(tile->result.v.bytes, x, code_sample(colour.v, p), bytes);
}

REAL_INLINE Colour seen_colour(const BlockRow *row, int x, const ScreenParams *p, int bytes) {
    return (Colour){load_codes(&row->samples.u, x + SCREEN_REACH, p, bytes),
                    load_codes(&row->samples.v, x + SCREEN_REACH, p, bytes)};
}

REAL_INLINE void key_clear(ScreenTile *tile, int x, float down, const ScreenParams *p, int bytes, bool wide) {
    int size = bytes << wide;
    EACH (y, 0, 2)
        memset(tile->alpha[y].bytes + x * size, 0, LANES * size);
    if (!tile->colours_clear)
        return;
    Real cell[CELL_FIELDS];
    EACH (f, RIM, SCREEN_CODES)
        cell[f] = cell_field(&tile->cells, f, x, down);
    Real luma = code_sample(safe_root(cell[SUBJECT_CODES] * cell[SUBJECT_CODES]), p);
    EACH (y, 0, 2)
        store_pixels(&tile->result.y[y], x, luma, luma, bytes, wide);
    store_colour(tile, x, despill((Colour){cell[SUBJECT_CODES + 1], cell[SUBJECT_CODES + 2]}, cell, p), p,
                 bytes);
}

REAL_INLINE void key_solid(ScreenTile *tile, const BlockRow *row, int x, float down, const ScreenParams *p,
                           int bytes, bool wide) {
    int size = bytes << wide;
    EACH (y, 0, 2) {
        store_pixels(&tile->alpha[y], x, splat(p->max), splat(p->max), bytes, wide);
        const uint8_t *luma = row->samples.y[y].bytes + (x + SCREEN_REACH) * size;
        if (bytes == 1)
            memcpy(tile->result.y[y].bytes + x * size, luma, LANES * size);
        else // A raw file may hold more than its depth allows.
            EACH (i, 0, 1 + wide)
                store_singles(tile->result.y[y].bytes + x * size, i * LANES,
                              lower(load_singles(luma, i * LANES, bytes), splat(p->max)), bytes);
    }
    Real cell[CELL_FIELDS];
    EACH (f, RIM, SUBJECT_CODES)
        cell[f] = cell_field(&tile->cells, f, x, down);
    store_colour(tile, x, despill(seen_colour(row, x, p, bytes), cell, p), p, bytes);
}

REAL_INLINE Line load_line(const BlockRow *row, int x) {
    return (Line){load_real(row->offset.at + x), load_real(row->slope.at + x)};
}

REAL_INLINE void key_edge(ScreenTile *tile, BlockRows rows, int x, float down, const ScreenParams *p,
                          int bytes, bool wide) {
    Real cell[CELL_FIELDS], alphas[4];
    EACH (f, RIM, CELL_FIELDS)
        cell[f] = cell_field(&tile->cells, f, x, down);
    bool tall = tile->layout.chroma_shift_y;
    EACH (y, 0, 2) {
        const BlockRow *next = !tall ? rows.level : y ? rows.below : rows.above;
        Real guides[2], lumas[2];
        load_guides(guides, &rows.level->samples.y[y && tall], x + SCREEN_REACH, p, bytes, wide);
        Line own = lean_line(load_line(rows.level, x + 1), load_line(next, x + 1));
        EACH (i, 0, 2) {
            int side = wide ? x + 2 * i : x + 1;
            Line line = lean_line(own, lean_line(load_line(rows.level, side), load_line(next, side)));
            alphas[2 * y + i] = pixel_alpha(line, guides[i], p);
            lumas[i] = code_sample(subject_luma(guides[i], alphas[2 * y + i], cell), p);
        }
        store_pixels(&tile->result.y[y], x, lumas[0], lumas[1], bytes, wide);
        store_pixels(&tile->alpha[y], x, alpha_sample(alphas[2 * y], p), alpha_sample(alphas[2 * y + 1], p),
                     bytes, wide);
    }
    Colour colour = subject_colour(seen_colour(rows.level, x, p, bytes), mean_of_block(alphas), cell, p);
    store_colour(tile, x, colour, p, bytes);
}

REAL_INLINE void key_pixels_of(ScreenTile *tile, BlockRows rows, float down, int bytes, bool wide) {
    const ScreenParams p = tile->params;
    for (int x = 0, count = tile->count; x < count; x += LANES) {
        Real means[9];
        load_around(means, &rows.above->mean, &rows.level->mean, &rows.below->mean, x);
        Real least = means[0], most = means[0];
        EACH (i, 1, 9) {
            least = lower(least, means[i]);
            most = higher(most, means[i]);
        }
        if (are_clear(most))
            key_clear(tile, x, down, &p, bytes, wide);
        else if (are_solid(least))
            key_solid(tile, rows.level, x, down, &p, bytes, wide);
        else
            key_edge(tile, rows, x, down, &p, bytes, wide);
    }
}

ROW_FUNCTION void key_pixels(ScreenTile *tile, BlockRows rows, float down) {
    WITH_LAYOUT(tile->layout, key_pixels_of, tile, rows, down);
}

REAL_INLINE void fold_taps_of(uint8_t *dst, const uint8_t *const taps[], int count, MatteArgs args, int bytes,
                              int operation) {
    for (int done = 0; done < count; done += LANES) {
        int x = min_int(done, count - LANES);
        Real folded = start_fold(operation);
        for (int tap = -args.radius; tap <= args.radius; tap++)
            folded = fold_tap(folded, load_singles(taps[tap + args.radius], x, bytes), tap, args.radius,
                              operation);
        store_singles(dst, x, finish_fold(folded, &args), bytes);
    }
}

ROW_FUNCTION void fold_taps(uint8_t *dst, const uint8_t *const taps[], int count, const MatteArgs *args) {
    bool erodes = args->operation == MATTE_ERODE;
    if (count < LANES)
        gf_portable.screen->fold_taps(dst, taps, count, args);
    else if (args->depth == 8)
        erodes ? fold_taps_of(dst, taps, count, *args, 1, MATTE_ERODE)
               : fold_taps_of(dst, taps, count, *args, 1, MATTE_BLUR);
    else
        erodes ? fold_taps_of(dst, taps, count, *args, 2, MATTE_ERODE)
               : fold_taps_of(dst, taps, count, *args, 2, MATTE_BLUR);
}

#define SCREEN_ROWS {spread_cells, cover_blocks, fit_lines, key_pixels, fold_taps}
