// The colour of the subject alone, in the picture's own codes. At an alpha of 1 only despill changes
// anything.
#pragma once

#include "triage.h"

typedef struct {
    F32 luma[4], alpha[4];
    Color color;
} KeyedBlock;

// A colour's chroma along the screen's hue, and to each side of it.
typedef struct {
    F32 along, left, right;
} Bearing;

INLINE Bearing bearing_of(Color color, const ScreenParams *p) {
    F32 u = color.u - 128.0f, v = color.v - 128.0f, across = v * p->toward_u - u * p->toward_v;
    F32 left = max_f32(across, splat_f32(0));
    Bearing bearing = {u * p->toward_u + v * p->toward_v, left, left - across};
    return bearing;
}

// Spill is chroma to take away, along the screen's hue. Anywhere, it is what lies within a cone around that
// hue.
INLINE F32 spill_in_cone(Bearing b, F32 rim, const ScreenParams *p) {
    const float cone_gain = 4;
    F32 within = b.along - (b.left * p->left_slope + b.right * p->right_slope);
    return max_f32(min_f32(within, (rim * cone_gain + 1.0f) * p->max_spill), splat_f32(0));
}

// How far along the screen's hue a colour would lie if it had the hue of the subject beside it.
INLINE F32 hue_beside(Bearing b, const F32 *cell) {
    return b.left * cell[LEFT_SLOPE] + b.right * cell[RIGHT_SLOPE];
}

// On the subject's rim it reaches down to the hue of the subject beside it. The more transparent a block is,
// the more can be the screen's, and so it is at the very outline, where the screen's chroma has bled in.
INLINE F32 spill_in(Bearing b, F32 alpha, F32 outline, const F32 *cell, const ScreenParams *p) {
    const float rim_gain = 0.9f, outline_gain = 0.5f, sheer_gain = 8;
    F32 sheer = 1.0f - alpha;
    F32 beside = hue_beside(b, cell) + cell[CONE_START] * sheer;
    F32 most = (cell[RIM] * rim_gain + (outline * outline_gain + sheer * sheer_gain)) * p->max_spill;
    return max_f32(spill_in_cone(b, cell[RIM], p), min_f32(b.along - beside, most)) * p->despill;
}

INLINE Color without_spill(Color color, F32 spill, const ScreenParams *p) {
    Color clean = {color.u - spill * p->toward_u, color.v - spill * p->toward_v};
    return clean;
}

// On the rim the screen's light also brightens the subject, which would glow on a dark background.
INLINE void despill(KeyedBlock *block, F32 spill, const F32 *cell, const ScreenParams *p) {
    const float most_dimming = 0.4f, dimming_gain = 1.1f;
    block->color = without_spill(block->color, spill, p);
    F32 brightness = max_f32(mean_of_block(block->luma) - p->black_code, splat_f32(1));
    F32 dimming =
        min_f32(spill * cell[RIM] * (p->spill_luma * dimming_gain) / brightness, splat_f32(most_dimming));
    EACH (i, 0, 4)
        block->luma[i] -= (block->luma[i] - p->black_code) * dimming;
}

// What the network adds, times alpha and 1 - alpha: to the trust in what was seen, and to the subject's share
// of it. A lens mixes light, so the brighter of the two counts for more than its share of the pixel.
typedef struct {
    F32 trust, share;
} Unmixing;

// Takes the screen's share out of a code. It is exact at both ends: the subject's local colour, and what was
// seen.
INLINE F32 unmix(F32 seen, F32 share, F32 trust, const F32 *cell, int plane) {
    F32 subject = cell[SUBJECT_CODES + plane];
    return seen * trust +
           (subject * (1.0f - trust) + (subject - cell[SCREEN_CODES + plane]) * (trust * (1.0f - share)));
}

// Where alpha is too low, unmixing leaves the screen's opposite colour. This is how much, as a spill below 0.
INLINE F32 overshoot(Bearing b, F32 alpha, const F32 *cell, const ScreenParams *p) {
    const float leeway = 0.1f;
    F32 least = min_f32(hue_beside(b, cell), splat_f32(0)) + (cell[CONE_START] - p->max_spill * leeway);
    F32 past = min_f32(b.along - least, splat_f32(0));
    // At an alpha of 0 or 1 nothing has been unmixed.
    return max_f32(past, alpha * (alpha - 1.0f) * (p->max_spill * 16.0f));
}

// Replaces the colour that was seen by the subject's. The unmixings are of luma and of chroma.
INLINE void remove_screen(KeyedBlock *block, const Unmixing unmixings[2], F32 verdict, const F32 *cell,
                          const ScreenParams *p) {
    // Dividing by a low alpha would magnify noise, so there the subject's local colour takes over.
    const float doubt = 0.25f;
    F32 alpha = mean_of_block(block->alpha), sheer = 1.0f - alpha, slack = alpha * sheer;
    F32 usual = alpha * (1 + doubt) / (alpha * alpha + doubt), trust = usual + unmixings[0].trust * slack;
    F32 bend = unmixings[0].share * sheer + 1.0f;
    EACH (i, 0, 4)
        block->luma[i] = unmix(block->luma[i], min_f32(block->alpha[i] * bend, splat_f32(1)), trust, cell, 0);
    F32 share = alpha + unmixings[1].share * slack;
    trust = usual + unmixings[1].trust * slack;
    block->color.u = unmix(block->color.u, share, trust, cell, 1);
    block->color.v = unmix(block->color.v, share, trust, cell, 2);
    Bearing bearing = bearing_of(block->color, p);
    F32 too_far = overshoot(bearing, alpha, cell, p);
    bearing.along -= too_far;
    block->color = without_spill(block->color, too_far, p);
    F32 outline = clamp_f32((SOLID_MEAN - verdict) * 2.0f, 0, 1);
    despill(block, spill_in(bearing, alpha, outline, cell, p), cell, p);
}

// The share of the screen's signal that a shadow takes. The mean of the lumas around the block has less noise
// than its own, but may hold some of the subject. Neither tells of the screen once the subject covers part of
// it.
INLINE F32 shadow_depth(const F32 lumas[9], F32 alpha, const F32 *cell, const ScreenParams *p) {
    const float unevenness = 0.06f, noise = 3;
    F32 luma = lumas[4] + clamp_f32(mean_around(lumas) - lumas[4], -noise, noise);
    F32 screen = interpolate(luma, cell[SCREEN_LUMA], min_f32(alpha * 8.0f, splat_f32(1)));
    F32 depth = clamp_f32(1.0f - screen / (cell[LIT_LUMA] * (1 - unevenness)), 0, 1);
    return depth * clamp_f32(cell[INSIDE], 0, 1) * p->shadows;
}

// Lays the block over black of some opacity.
INLINE void add_shadow(KeyedBlock *block, F32 depth, const ScreenParams *p) {
    const float tiny = 1e-6f;
    F32 before = mean_of_block(block->alpha) + tiny;
    EACH (i, 0, 4) {
        F32 own = block->alpha[i] + tiny;
        block->alpha[i] += (1.0f - block->alpha[i]) * depth;
        F32 kept = own / (block->alpha[i] + tiny);
        block->luma[i] = block->luma[i] * kept + (1.0f - kept) * p->black_code;
    }
    F32 kept = before / (mean_of_block(block->alpha) + tiny);
    block->color.u = block->color.u * kept + (1.0f - kept) * 128.0f;
    block->color.v = block->color.v * kept + (1.0f - kept) * 128.0f;
}
