// Most blocks are plainly screen or plainly subject. Only the rest, which are in doubt, go to the network.
#pragma once

#include "tone.h"

// A block is clear or solid if the mean verdict around it is past these.
#define CLEAR_MEAN 0.125f
#define SOLID_MEAN 0.9375f

// A colour has none of the screen's tint if it lies outside a wedge of hues around the screen's.
INLINE F32 tint_of(F32 along, F32 across, const ScreenParams *p) {
    return along - magnitude(across) * p->wedge_slope;
}

// Near 0 for the screen, 1 for the subject, and up to a half for all else. Unless the screen is `bounded`,
// INSIDE is 1 everywhere.
INLINE F32 block_verdict(Tone tone, const F32 *cell, bool bounded, const ScreenParams *p) {
    F32 paler = tone.luma * cell[SCREEN_SATURATION] - tone.along;
    F32 skew = magnitude(tone.across - tone.along * cell[SCREEN_SKEW]);
    F32 unlike = max_f32(max_f32(paler, skew) * p->chroma_sensitivity,
                         magnitude(tone.luma - cell[SCREEN_LUMA]) * cell[LUMA_SENSITIVITY]);
    F32 solid = (cell[SOLID_BELOW] - tint_of(tone.along, tone.across, p)) * p->solid_gain + 1.0f;
    return min_f32(max_f32(min_f32(unlike, splat_f32(0.5f)), solid),
                   bounded ? clamp_f32(cell[INSIDE], 0, 1) : splat_f32(1));
}

INLINE F32 weigh_three(F32 before, F32 own, F32 after) {
    return (before + after) + (own + own);
}

// The mean of 3x3 values, row by row, with weights of 1, 2, 1 each way.
INLINE F32 mean_around(const F32 v[9]) {
    return weigh_three(weigh_three(v[0], v[3], v[6]), weigh_three(v[1], v[4], v[7]),
                       weigh_three(v[2], v[5], v[8])) *
           0.0625f;
}

INLINE bool are_clear(F32 verdicts) {
    return all_are(max_f32(verdicts, splat_f32(CLEAR_MEAN)), CLEAR_MEAN);
}

INLINE bool are_solid(F32 verdicts) {
    return all_are(min_f32(verdicts, splat_f32(SOLID_MEAN)), SOLID_MEAN);
}

// How much to add to the network's estimate for a block. Black that mirrors the screen has the colour of a
// deep shadow, but is solid if it is close to the subject with no sign of a shadow around it. Far from the
// subject, something faint is a crease or a mark on the screen.
INLINE F32 correction(F32 estimate, F32 luma, const F32 *cell) {
    const float dim = 0.45f, black = 0.17f, near = 0.2f, close = 0.42f, beside = 0.28f, faint = 0.2f;
    F32 brightness = luma / cell[SCREEN_LUMA];
    F32 darkness = clamp_f32((dim - brightness) * (1 / (dim - black)), 0, 1);
    F32 closeness = clamp_f32((cell[CLOSENESS] - near) * (1 / (close - near)), 0, 1);
    // Even a black subject must cover some of a block to leave so little of the screen.
    const float hair_gain = 1.15f;
    F32 covered = min_f32((cell[DIMMEST] - max_f32(brightness, splat_f32(0))) * hair_gain, splat_f32(1));
    F32 least = max_f32(darkness * closeness * (1.0f - cell[SHADOWED]), covered);
    return max_f32(least - estimate,
                   min_f32(cell[CLOSENESS] * (1 / beside) - 1.0f, splat_f32(0)) * (1.0f - estimate) * faint);
}

// Turns the network's estimates into alphas. They are exactly 0 in a clear block and 1 in a solid one,
// whatever the estimates, so shortcuts change no byte.
INLINE void settle_alphas(F32 alphas[4], F32 verdict, F32 luma, const F32 *cell, const ScreenParams *p) {
    const float onset = 64;
    F32 not_clear = clamp_f32((verdict - CLEAR_MEAN) * onset, 0, 1);
    F32 not_solid = clamp_f32((SOLID_MEAN - verdict) * onset, 0, 1);
    F32 gain = not_clear * not_solid * p->gain,
        offset = ((1.0f - not_solid) * not_clear - p->black) * p->gain;
    F32 most = min_f32(cell[INSIDE], splat_f32(1));
    F32 lift = correction(mean_of_block(alphas), luma, cell);
    EACH (i, 0, 4)
        alphas[i] = clamp_f32(min_f32(alphas[i] + lift, most) * gain + offset, 0, 1);
}
