// greenscreen's first work on a row of blocks: their tones and verdicts.
#pragma once

#include "gate_rows.h"
#include "triage.h"

// These start SCREEN_REACH blocks left of the tile.
typedef struct {
    BlockSamples samples;
    WordRow luma, along, across, verdict;
} BlockRow;

// The compiler vectorises these in the narrowest lanes that hold the sums.
INLINE void sum_samples(int16_t *restrict luma, int16_t *restrict u, int16_t *restrict v,
                        const BlockSamples *samples, const Layout *layout, int lead, int count, int bytes,
                        bool paired) {
    const uint8_t *upper = samples->y[0].bytes, *lower = samples->y[layout->chroma_shift_y].bytes;
    int depth = bytes == 1 ? 8 : layout->depth, whole = (count + WORD_LANES - 1) & -WORD_LANES;
    for (int x = 0; x < whole; x++) {
        int sum = paired ? pair_sum(upper, x, bytes) + pair_sum(lower, x, bytes)
                         : 2 * (get_sample(upper, x, bytes) + get_sample(lower, x, bytes));
        luma[x] = (int16_t)fine_code(sum, depth);
    }
    EACH (plane, 0, 2) {
        const uint8_t *own = plane ? samples->v.bytes : samples->u.bytes, *next = own + lead * bytes;
        for (int x = 0; x < whole; x++)
            (plane ? v : u)[x] =
                (int16_t)fine_code(centred_sum(get_sample(own, x, bytes), get_sample(next, x, bytes)), depth);
    }
}

INLINE FixedTone load_tone(const BlockRow *row, int x) {
    return (FixedTone){load_word_row(&row->luma, x), load_word_row(&row->along, x),
                       load_word_row(&row->across, x)};
}

// These two replace the fine codes in a row by its tones.
FUNCTION void find_hdr_tones(BlockRow *row, int count, const ScreenParams *params) {
    const ScreenParams p = *params;
    WordRow *planes[3] = {&row->luma, &row->along, &row->across};
    for (int x = 0; x < count; x += LANES) {
        I32 values[3];
        EACH (i, 0, 3)
            values[i] = load_lanes(planes[i]->at + x, 2);
        hdr_tone(values, &p);
        EACH (i, 0, 3)
            store_lanes(planes[i]->at + x, values[i] & 0xFFFF, 2);
    }
}

FUNCTION void find_sdr_tones(BlockRow *row, int count, const ScreenParams *params, const Upcoming *upcoming) {
    const ScreenParams p = *params;
    for (int x = 0; x < count; x += WORD_LANES) {
        prefetch_some(upcoming, x);
        FixedTone codes = load_tone(row, x), tone = sdr_tone(codes.luma, codes.along, codes.across, &p);
        store_word_row(&row->luma, x, tone.luma);
        store_word_row(&row->along, x, tone.along);
        store_word_row(&row->across, x, tone.across);
    }
}

INLINE void judge_tones(BlockRow *row, const GateRows *gates, const ScreenParams *params,
                        const Upcoming *upcoming, bool bounded) {
    const ScreenParams p = *params;
    const I16 down = splat_i16(gate_share(gates->down.phase, p.grid.cell_height));
    for (int x = 0, count = gates->count; x < count; x += WORD_LANES) {
        prefetch_some(upcoming, count + x);
        I16 loaded[GATES];
        load_gates(loaded, gates, x, down);
        store_word_row(&row->verdict, x, block_verdict(load_tone(row, x), loaded, bounded, &p));
    }
}

// In one loop, the chain from samples to verdict would be too long for the processor to overlap.
FUNCTION void judge_blocks(BlockRow *row, const GateRows *gates, const Layout *layout, const ScreenParams *p,
                           const Upcoming *upcoming) {
    WITH_LAYOUT(*layout, sum_samples, row->luma.at, row->along.at, row->across.at, &row->samples, layout,
                p->chroma_lead, gates->count);
    if (p->hdr.curve)
        find_hdr_tones(row, gates->count, p);
    else
        find_sdr_tones(row, gates->count, p, upcoming);
    if (p->bounded)
        judge_tones(row, gates, p, upcoming, true);
    else
        judge_tones(row, gates, p, upcoming, false);
}

// The first lane that is not zero, or WORD_LANES.
INLINE int first_lane_set(I16 words) {
#if LANES == 1
    return words == 0;
#else
    if (has_no_bits((Packed)words))
        return WORD_LANES;
    int lane = WORD_LANES;
    EACH (i, 0, LANES / 2) { // A branch here could not be predicted.
        int quarter = LANES / 2 - 1 - i;
        uint64_t four = ((U64)words)[quarter];
        int own = 4 * quarter + __builtin_ctzll(four | 1ull << 63) / 16;
        lane = four ? own : lane;
    }
    return lane;
#endif
}
