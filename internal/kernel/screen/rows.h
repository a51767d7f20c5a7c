// greenscreen's work on the pixels of a row of blocks, two rows after their verdicts.
#pragma once

#include "screen.h"
#include "verdicts.h"

enum { SCREEN_COLUMNS = STENCIL_WIDTH - 2 * SCREEN_REACH };

enum { SCREEN_ROWS = 2 * SCREEN_REACH + 1 };

typedef struct {
    ScreenParams params;
    Layout layout;
    int count;
    // Clear pixels need no colour when they are blended at once.
    bool colors_clear;
    Upcoming upcoming;
    BlockRow rows[SCREEN_ROWS];
    // The verdicts around the row that is keyed, summed downward.
    WordRow verdicts;
    BlockSamples result;
    SampleRow alpha[2];
    // The triage works some rows ahead, and starts SCREEN_REACH blocks further left.
    GateRows gates;
    CellRows cells;
} ScreenTile;

// The row that is keyed, in the middle of its neighbours.
typedef struct {
    const BlockRow *at[SCREEN_ROWS];
} BlockRows;

INLINE F32 to_codes(I32 samples, const ScreenParams *p, int bytes) {
    return bytes == 1 ? to_f32(samples) : to_f32(samples) * p->to_code;
}

INLINE Color load_color(const BlockSamples *samples, int x, const ScreenParams *p, int bytes) {
    return (Color){to_codes(load_lanes(samples->u.bytes + x * bytes, bytes), p, bytes),
                   to_codes(load_lanes(samples->v.bytes + x * bytes, bytes), p, bytes)};
}

// A block's row of pixels. One that is a single pixel has it twice.
INLINE Pair load_lumas(const SampleRow *row, int x, int bytes, bool paired) {
    if (paired)
        return load_pairs(row->bytes + 2 * x * bytes, bytes);
    I32 single = load_lanes(row->bytes + x * bytes, bytes);
    return (Pair){single, single};
}

// Floats from 2^18 up have the steps of a fixed tone, so this needs no conversion of the sign or the scale.
INLINE F32 load_float_tone(const WordRow *row, int x) {
    _Static_assert(TONE_BITS == 23 - 18, "the steps differ");
    return floats_of(load_lanes(row->at + x, 2) ^ (bits_of(splat_f32(0x1p18f)) | 0x8000)) -
           (0x1p18f + 0x1p10f);
}

#define LOAD_AROUND(values, rows, field, x)                                                                  \
    EACH (place, 0, 9)                                                                                       \
    (values)[place] = load_float_tone(&(rows)->at[1 + place / 3]->field, (x) + 1 + place % 3)

FUNCTION void sum_verdicts(ScreenTile *tile, const BlockRows *rows) {
    const WordRow *above = &rows->at[1]->verdict, *level = &rows->at[2]->verdict,
                  *below = &rows->at[3]->verdict;
    for (int x = 0, count = tile->count + 2 * SCREEN_REACH; x < count; x += WORD_LANES)
        store_word_row(
            &tile->verdicts, x,
            sum_three_verdicts(load_word_row(above, x), load_word_row(level, x), load_word_row(below, x)));
}

INLINE I16 verdict_sums(const ScreenTile *tile, int x) {
    x += SCREEN_REACH;
    return sum_three_verdicts(load_word_row(&tile->verdicts, x - 1), load_word_row(&tile->verdicts, x),
                              load_word_row(&tile->verdicts, x + 1));
}

INLINE int verdict_sum(const ScreenTile *tile, int x) {
    const int16_t *sums = tile->verdicts.at + x + SCREEN_REACH;
    return sums[-1] + 2 * sums[0] + sums[1];
}

INLINE F32 mean_verdicts(const ScreenTile *tile, int x) {
    const int16_t *sums = tile->verdicts.at + x + SCREEN_REACH;
    return mean_verdict(load_lanes(sums - 1, 2) + 2 * load_lanes(sums, 2) + load_lanes(sums + 1, 2));
}

INLINE void load_surroundings(Surroundings *around, const BlockRows *rows, int x) {
    LOAD_AROUND(around->luma, rows, luma, x);
    LOAD_AROUND(around->along, rows, along, x);
    LOAD_AROUND(around->across, rows, across, x);
    EACH (i, 0, 8) {
        const BlockRow *row = rows->at[outer_place(i) / 3 * 2];
        around->outer_luma[i] = load_float_tone(&row->luma, x + outer_place(i) % 3 * 2);
        around->outer_along[i] = load_float_tone(&row->along, x + outer_place(i) % 3 * 2);
    }
}

INLINE void load_block(KeyedBlock *block, const ScreenTile *tile, const BlockRows *rows, int x, int bytes,
                       bool paired) {
    const BlockSamples *samples = &rows->at[SCREEN_REACH]->samples;
    EACH (y, 0, 2) {
        Pair lumas =
            load_lumas(&samples->y[y & tile->layout.chroma_shift_y], x + SCREEN_REACH, bytes, paired);
        block->luma[2 * y] = to_codes(lumas.first, &tile->params, bytes);
        block->luma[2 * y + 1] = to_codes(lumas.second, &tile->params, bytes);
    }
    block->color = load_color(samples, x + SCREEN_REACH, &tile->params, bytes);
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

INLINE void store_block(ScreenTile *tile, int x, const KeyedBlock *block, const ScreenParams *p, int bytes,
                        bool paired) {
    EACH (y, 0, 2) {
        const F32 *luma = block->luma + 2 * y, *alpha = block->alpha + 2 * y;
        store_pixels(&tile->result.y[y], x, code_sample(luma[0], p), code_sample(luma[1], p), bytes, paired);
        store_pixels(&tile->alpha[y], x, alpha_sample(alpha[0], p), alpha_sample(alpha[1], p), bytes, paired);
    }
    store_color(tile, x, block->color, p, bytes);
}

// A copy stays in registers, and lets the compiler drop the scaling of bytes.
INLINE ScreenParams params_for(const ScreenTile *tile, int bytes) {
    ScreenParams p = tile->params;
    if (bytes == 1)
        p.to_code = p.from_code = 1, p.max = 255;
    return p;
}

// These two may write past the end of their run.
INLINE void store_clear(ScreenTile *tile, int from, int to, int bytes, bool paired) {
    if (!tile->colors_clear) {
        EACH (y, 0, 2)
            memset(tile->alpha[y].bytes + (from * bytes << paired), 0, (to - from) * bytes << paired);
        return;
    }
    const ScreenParams p = params_for(tile, bytes);
    prepare_fields(&tile->cells, COLOR_FIELDS, from, to);
    for (int x = from; x < to; x += LANES) {
        F32 cell[CELL_FIELDS];
        KeyedBlock block;
        load_fields(cell, &tile->cells, SUBJECT_CODES, CELL_FIELDS, x);
        key_clear(&block, cell, &p);
        store_block(tile, x, &block, &p, bytes, paired);
    }
}

INLINE bool are_zero(F32 values) {
    return all_are(floats_of(bits_of(magnitude(values)) ^ bits_of(splat_f32(1))), 1);
}

INLINE void store_solid(ScreenTile *tile, const BlockRows *rows, int from, int to, int bytes, bool paired) {
    const ScreenParams p = params_for(tile, bytes);
    const BlockSamples *samples = &rows->at[SCREEN_REACH]->samples;
    prepare_fields(&tile->cells, COLOR_FIELDS, from, to);
    for (int x = from; x < to; x += LANES) {
        F32 cell[CELL_FIELDS];
        load_fields(cell, &tile->cells, RIM, CELL_FIELDS, x);
        // Deeper samples are never copied, since a raw file may hold more than its depth allows.
        if (bytes == 1 && are_zero(cell[RIM])) {
            EACH (y, 0, 2) {
                memset(tile->alpha[y].bytes + (x << paired), 0xFF, LANES << paired);
                memcpy(tile->result.y[y].bytes + (x << paired),
                       samples->y[y].bytes + ((x + SCREEN_REACH) << paired), LANES << paired);
            }
            store_color(tile, x, deep_color(load_color(samples, x + SCREEN_REACH, &p, bytes), &p), &p, bytes);
        } else {
            KeyedBlock block;
            load_block(&block, tile, rows, x, bytes, paired);
            key_solid(&block, cell, &p);
            store_block(tile, x, &block, &p, bytes, paired);
        }
    }
}

INLINE void examine(Evidence *evidence, const ScreenTile *tile, const BlockRows *rows, int x,
                    const F32 lumas[4]) {
    F32 cell[CELL_FIELDS];
    Surroundings around;
    load_fields(cell, &tile->cells, 0, SCREEN_CODES, x);
    load_surroundings(&around, rows, x);
    luma_detail(around.detail, lumas, &tile->params);
    gather_evidence(evidence, &around, cell, &tile->layout, &tile->params);
}

// Beside the network a test of the layout costs nothing, so this is compiled once.
FUNCTION __attribute__((noinline)) void store_doubtful(ScreenTile *tile, const BlockRows *rows, int x) {
    const ScreenParams *p = &tile->params;
    F32 verdict = mean_verdicts(tile, x), cell[CELL_FIELDS], lumas[9];
    KeyedBlock block = {0};
    Unmixing unmixings[2] = {0};
    prepare_fields(&tile->cells, ALL_FIELDS, x, x + 1);
    WITH_LAYOUT(tile->layout, load_block, &block, tile, rows, x);
    if (!all_are(max_f32(verdict, splat_f32(CLEAR_MEAN)), CLEAR_MEAN)) {
        Evidence evidence;
        examine(&evidence, tile, rows, x, block.luma);
        estimate(block.alpha, unmixings, &evidence, p->network);
    }
    load_fields(cell, &tile->cells, 0, CELL_FIELDS, x);
    LOAD_AROUND(lumas, rows, luma, x);
    key_doubtful(&block, unmixings, verdict, lumas, cell, p);
    WITH_LAYOUT(tile->layout, store_block, tile, x, &block, p);
}

// The end of the clear or the solid blocks from x on.
INLINE int end_of_run(const ScreenTile *tile, int x, bool solid) {
    for (int in_run = WORD_LANES; x < tile->count && in_run == WORD_LANES; x += in_run) {
        I16 sums = verdict_sums(tile, x);
        in_run = first_lane_set(solid ? less_i16(sums, splat_i16(SOLID_SUM))
                                      : less_i16(splat_i16(CLEAR_SUM), sums));
    }
    return min_int(x, tile->count);
}

// A vector for the network starts at a doubtful block, so that a narrow edge takes only one.
INLINE void key_pixels_of(ScreenTile *tile, const BlockRows *rows, int bytes, bool paired) {
    for (int x = 0, end; x < tile->count; x = end) {
        int sum = verdict_sum(tile, x);
        if (sum <= CLEAR_SUM && tile->params.shadows == 0) {
            store_clear(tile, x, end = end_of_run(tile, x, false), bytes, paired);
        } else if (sum >= SOLID_SUM) {
            store_solid(tile, rows, x, end = end_of_run(tile, x, true), bytes, paired);
        } else {
            store_doubtful(tile, rows, x);
            end = x + LANES;
        }
    }
}

FUNCTION void key_pixels(ScreenTile *tile, const BlockRows *rows) {
    WITH_LAYOUT(tile->layout, key_pixels_of, tile, rows);
}
