// What the network is told of a block. Each clue is relative to the screen there, so that one network serves
// screens of any colour. After a change here it must be trained again, by scripts/train-greenscreen.sh.
#pragma once

#include "tone.h"

enum { CLUES = 28, DETAILS = 3 };

// The tones of 3x3 blocks, row by row, and of the eight that lie twice as far out.
typedef struct {
    F32 luma[9], along[9], across[9];
    F32 outer_luma[8], outer_along[8];
    F32 detail[4];
} Surroundings;

// The direction of each of the outer blocks, as a place among 3x3.
INLINE int outer_place(int i) {
    return i + (i >= 4);
}

typedef struct {
    F32 clues[CLUES];
    // Guesses at how each pixel's alpha differs from the block's, for the network to weigh.
    F32 details[DETAILS][4];
} Evidence;

typedef struct {
    F32 least, most;
} Extremes;

INLINE Extremes extremes_of(F32 own, const F32 outer[8]) {
    Extremes found = {own, own};
    EACH (i, 0, 8) {
        found.least = min_f32(found.least, outer[i]);
        found.most = max_f32(found.most, outer[i]);
    }
    return found;
}

INLINE F32 covariance(const F32 a[9], const F32 b[9], F32 mean_a, F32 mean_b) {
    F32 products[9];
    EACH (i, 0, 9)
        products[i] = a[i] * b[i];
    return mean_around(products) - mean_a * mean_b;
}

// Rounding could leave it below 0.
INLINE F32 variance(const F32 values[9], F32 mean) {
    return max_f32(covariance(values, values, mean, mean), splat_f32(0));
}

INLINE F32 screen_along(const F32 *cell) {
    return cell[SCREEN_LUMA] * cell[SCREEN_SATURATION];
}

// How well the block is explained as a mix of the cell's subject and screen, and by what share.
INLINE void weigh_mix(F32 clues[3], Tone own, const F32 *cell) {
    const float luma_weight = 0.25f, least_contrast = 25;
    F32 screen_across = screen_along(cell) * cell[SCREEN_SKEW];
    Tone seen = {own.luma - cell[SCREEN_LUMA], own.along - screen_along(cell), own.across - screen_across};
    Tone whole = {cell[SUBJECT_TONE] - cell[SCREEN_LUMA], cell[SUBJECT_TONE + 1] - screen_along(cell),
                  cell[SUBJECT_TONE + 2] - screen_across};
    F32 shared = seen.along * whole.along + seen.across * whole.across;
    F32 contrast = whole.along * whole.along + whole.across * whole.across + least_contrast;
    clues[0] = clamp_f32(shared / contrast, -1, 2);

    F32 weighed = whole.luma * luma_weight;
    F32 per_contrast = 1.0f / (contrast + weighed * whole.luma);
    F32 share = (shared + weighed * seen.luma) * per_contrast;
    F32 length = seen.along * seen.along + seen.across * seen.across + seen.luma * seen.luma * luma_weight;
    clues[1] = clamp_f32(share, -1, 2);
    clues[2] = min_f32(safe_root(length * per_contrast - share * share), splat_f32(1));
}

// A pixel of a subsampled block lies a quarter of the way to the next block.
INLINE void chroma_detail(F32 detail[4], const F32 along[9], F32 scale, const Layout *layout) {
    F32 across = scale * (0.25f * (float)layout->chroma_shift_x);
    F32 down = scale * (0.25f * (float)layout->chroma_shift_y);
    EACH (i, 0, 4)
        detail[i] = (along[4] - along[i & 1 ? 5 : 3]) * across + (along[4] - along[i & 2 ? 7 : 1]) * down;
}

// The first clue of each group.
enum { CHROMA_CLUES = 0, LUMA_CLUES = 9, FIT_CLUES = 16, MIX_CLUES = 18, CELL_CLUES = CLUES - CONTEXT_CLUES };

// 0 is the screen's chroma along its hue, and 1 is none.
INLINE void describe_chroma(F32 *clues, const Surroundings *s, Tone mean, F32 per_along, const F32 *cell,
                            const ScreenParams *p) {
    const float glare = 3;
    Extremes extremes = extremes_of(s->along[4], s->outer_along);
    F32 outer = (mean_of_block(s->outer_along) + mean_of_block(s->outer_along + 4)) * 0.5f;
    F32 alongs[5] = {s->along[4], mean.along, extremes.least, extremes.most, outer};
    EACH (i, 0, 5)
        clues[i] = (screen_along(cell) - alongs[i]) * per_along;
    clues[5] = clamp_f32(clues[0] / max_f32(clues[2], splat_f32(0.3f)), -1, 2);
    clues[6] = magnitude(s->across[4] - s->along[4] * cell[SCREEN_SKEW]) * per_along;
    clues[7] = (mean.across - mean.along * cell[SCREEN_SKEW]) * per_along;
    // A shadow leaves saturation as it is.
    F32 in_shadow = (max_f32(mean.luma, splat_f32(0)) + glare) * cell[SCREEN_SATURATION];
    clues[8] = clamp_f32((mean.along - magnitude(mean.across) * p->wedge_slope) / in_shadow, -1, 2);
}

INLINE void describe_luma(F32 *clues, const Surroundings *s, F32 mean, const F32 *cell) {
    const float per_code = 1.0f / 64, glare = 10;
    Extremes extremes = extremes_of(s->luma[4], s->outer_luma);
    F32 outer = (mean_of_block(s->outer_luma) + mean_of_block(s->outer_luma + 4)) * 0.5f;
    F32 lumas[5] = {s->luma[4], mean, extremes.least, extremes.most, outer}, squares[4];
    EACH (i, 0, 5)
        clues[i] = (lumas[i] - cell[SCREEN_LUMA]) * per_code;
    EACH (i, 0, 4)
        squares[i] = s->detail[i] * s->detail[i];
    clues[5] = safe_root(mean_of_block(squares)) * (4 * per_code);
    clues[6] = min_f32((s->luma[4] - cell[SCREEN_LUMA]) / (cell[SCREEN_LUMA] + glare), splat_f32(2));
}

INLINE void gather_evidence(Evidence *evidence, const Surroundings *s, const F32 *cell, const Layout *layout,
                            const ScreenParams *p) {
    const float least_chroma = 4, least_contrast = 300;
    F32 *clues = evidence->clues, per_along = 1.0f / (screen_along(cell) + least_chroma);
    Tone own = {s->luma[4], s->along[4], s->across[4]};
    Tone mean = {mean_around(s->luma), mean_around(s->along), mean_around(s->across)};
    describe_chroma(clues + CHROMA_CLUES, s, mean, per_along, cell, p);
    describe_luma(clues + LUMA_CLUES, s, mean.luma, cell);
    weigh_mix(clues + MIX_CLUES, own, cell);
    EACH (i, 0, CONTEXT_CLUES)
        clues[CELL_CLUES + i] = cell[CONTEXT + i];

    // Chroma is blurred, and a line fitted between it and luma restores its detail.
    F32 luma_variance = variance(s->luma, mean.luma) + p->luma_noise;
    F32 shared = covariance(s->luma, s->along, mean.luma, mean.along);
    F32 fitted_slope = -shared * per_along / luma_variance;
    clues[FIT_CLUES] = clues[CHROMA_CLUES + 1] + fitted_slope * (own.luma - mean.luma);
    clues[FIT_CLUES + 1] = shared / sqrt_f32(luma_variance * (variance(s->along, mean.along) + 1.0f));

    F32 contrast = cell[SUBJECT_TONE] - cell[SCREEN_LUMA];
    F32 modelled_slope = contrast / (contrast * contrast + least_contrast);
    EACH (i, 0, 4) {
        evidence->details[0][i] = s->detail[i] * fitted_slope;
        evidence->details[1][i] = s->detail[i] * modelled_slope;
    }
    chroma_detail(evidence->details[2], s->along, per_along, layout);
}
