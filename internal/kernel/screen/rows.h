// greenscreen's work on a row of blocks: their tones and verdicts, and two rows later their pixels.
#pragma once

#include "cell_rows.h"
#include "screen.h"

enum { SCREEN_COLUMNS = STENCIL_WIDTH - 2 * SCREEN_REACH };

// These start SCREEN_REACH blocks left of the tile.
typedef struct {
    BlockSamples samples;
    FloatRow luma, along, across, verdict;
} BlockRow;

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
    FloatRow verdicts;
    BlockSamples result;
    SampleRow alpha[2];
    CellRows cells;
} ScreenTile;

// The row that is keyed, in the middle of its neighbours.
typedef struct {
    const BlockRow *at[SCREEN_ROWS];
} BlockRows;

// Calls an inline function whose last arguments are constants: the size of a sample, and whether a block
// is two pixels wide.
#define WITH_LAYOUT(layout, function, ...)                                                                   \
    ((layout).depth == 8                                                                                     \
         ? (layout).chroma_shift_x ? function(__VA_ARGS__, 1, true) : function(__VA_ARGS__, 1, false)        \
     : (layout).chroma_shift_x ? function(__VA_ARGS__, 2, true)                                              \
                               : function(__VA_ARGS__, 2, false))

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

INLINE void find_tones(const ScreenTile *tile, BlockRow *row, bool hdr, int bytes, bool paired) {
    const ScreenParams p = tile->params;
    const SampleRow *lower_luma = &row->samples.y[tile->layout.chroma_shift_y];
    for (int x = 0, count = tile->count + 2 * SCREEN_REACH; x < count; x += LANES) {
        prefetch_some(&tile->upcoming, x, 0);
        Pair upper = load_lumas(row->samples.y, x, bytes, paired),
             lower = load_lumas(lower_luma, x, bytes, paired);
        F32 luma = block_luma(upper.first + upper.second + lower.first + lower.second, &p);
        Color color = centre_color(load_color(&row->samples, x, &p, bytes),
                                   load_color(&row->samples, x + 1, &p, bytes), &p);
        Tone tone = hdr ? hdr_tone(luma, color, &p) : sdr_tone(luma, color, &p);
        store_floats(row->luma.at + x, tone.luma);
        store_floats(row->along.at + x, tone.along);
        store_floats(row->across.at + x, tone.across);
    }
}

INLINE void judge_tones(const ScreenTile *tile, BlockRow *row, bool bounded) {
    const float down = tile->cells.triage_down.share;
    const ScreenParams p = tile->params;
    for (int x = 0, count = tile->count + 2 * SCREEN_REACH; x < count; x += LANES) {
        prefetch_some(&tile->upcoming, x, 1);
        F32 cell[TRIAGE_FIELDS];
        Tone tone = {load_floats(row->luma.at + x), load_floats(row->along.at + x),
                     load_floats(row->across.at + x)};
        load_triage_fields(cell, &tile->cells, x, down);
        store_floats(row->verdict.at + x, block_verdict(tone, cell, bounded, &p));
    }
}

// In one loop, the chain from samples to verdict would be too long for the processor to overlap.
FUNCTION void judge_blocks(const ScreenTile *tile, BlockRow *row) {
    if (tile->params.hdr.curve) // Beside its curves, a test of the layout costs nothing.
        find_tones(tile, row, true, sample_bytes(tile->layout.depth), tile->layout.chroma_shift_x);
    else
        WITH_LAYOUT(tile->layout, find_tones, tile, row, false);
    if (tile->params.bounded)
        judge_tones(tile, row, true);
    else
        judge_tones(tile, row, false);
}

#define LOAD_AROUND(values, rows, field, x)                                                                  \
    load_around(values, (rows)->at[1]->field.at, (rows)->at[2]->field.at, (rows)->at[3]->field.at, (x) + 1)

FUNCTION void sum_verdicts(ScreenTile *tile, const BlockRows *rows) {
    const float *above = rows->at[1]->verdict.at, *level = rows->at[2]->verdict.at,
                *below = rows->at[3]->verdict.at;
    for (int x = 0, count = tile->count + 2 * SCREEN_REACH; x < count; x += LANES)
        store_floats(tile->verdicts.at + x,
                     weigh_three(load_floats(above + x), load_floats(level + x), load_floats(below + x)));
}

// This rounds as mean_around does.
INLINE F32 mean_verdict(const ScreenTile *tile, int x) {
    const float *sums = tile->verdicts.at + x + SCREEN_REACH;
    return weigh_three(load_floats(sums - 1), load_floats(sums), load_floats(sums + 1)) * 0.0625f;
}

INLINE void load_surroundings(Surroundings *around, const BlockRows *rows, int x) {
    LOAD_AROUND(around->luma, rows, luma, x);
    LOAD_AROUND(around->along, rows, along, x);
    LOAD_AROUND(around->across, rows, across, x);
    EACH (i, 0, 8) {
        const BlockRow *row = rows->at[outer_place(i) / 3 * 2];
        around->outer_luma[i] = load_floats(row->luma.at + x + outer_place(i) % 3 * 2);
        around->outer_along[i] = load_floats(row->along.at + x + outer_place(i) % 3 * 2);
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
        load_fields(cell, &tile->cells, RIM, BEND, x);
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
        load_fields(cell, &tile->cells, RIM, SUBJECT_CODES, x);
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
    load_fields(cell, &tile->cells, 0, RIM, x);
    load_surroundings(&around, rows, x);
    luma_detail(around.detail, lumas, &tile->params);
    gather_evidence(evidence, &around, cell, &tile->layout, &tile->params);
}

// Beside the network a test of the layout costs nothing, so this is compiled once.
FUNCTION __attribute__((noinline)) void store_doubtful(ScreenTile *tile, const BlockRows *rows, int x) {
    const ScreenParams *p = &tile->params;
    F32 verdict = mean_verdict(tile, x), cell[CELL_FIELDS], lumas[9];
    KeyedBlock block = {0};
    prepare_fields(&tile->cells, ALL_FIELDS, x, x + 1);
    WITH_LAYOUT(tile->layout, load_block, &block, tile, rows, x);
    if (!are_clear(verdict)) {
        Evidence evidence;
        examine(&evidence, tile, rows, x, block.luma);
        estimate_alphas(block.alpha, &evidence, p->network);
    }
    load_fields(cell, &tile->cells, 0, CELL_FIELDS, x);
    LOAD_AROUND(lumas, rows, luma, x);
    key_doubtful(&block, verdict, lumas, cell, p);
    WITH_LAYOUT(tile->layout, store_block, tile, x, &block, p);
}

// The end of the clear or the solid blocks from x on.
INLINE int end_of_run(const ScreenTile *tile, int x, bool solid) {
    for (; x < tile->count; x += LANES) {
        F32 verdicts = mean_verdict(tile, x);
        if (solid ? are_solid(verdicts) : are_clear(verdicts))
            continue;
        float lanes[LANES];
        store_floats(lanes, verdicts);
        int in_run = 1;
        EACH (i, 0, LANES) // A branch here could not be predicted.
            x += in_run &= solid ? lanes[i] >= SOLID_MEAN : lanes[i] <= CLEAR_MEAN;
        break;
    }
    return min_int(x, tile->count);
}

// A vector for the network starts at a doubtful block, so that a narrow edge takes only one.
INLINE void key_pixels_of(ScreenTile *tile, const BlockRows *rows, int bytes, bool paired) {
    for (int x = 0, end; x < tile->count; x = end) {
        float lanes[LANES];
        store_floats(lanes, mean_verdict(tile, x));
        if (lanes[0] <= CLEAR_MEAN && tile->params.shadows == 0) {
            store_clear(tile, x, end = end_of_run(tile, x, false), bytes, paired);
        } else if (lanes[0] >= SOLID_MEAN) {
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
