// Most blocks are plainly screen or plainly subject. Only the rest, which are in doubt, go to the network.
// Every block comes this way, so it works in narrow lanes.
#pragma once

#include "tone.h"

// The verdicts around a block are summed with weights that add up to 16. It is clear or solid past these.
enum {
    WHOLE_SUM = 16 * WHOLE_VERDICT,
    CLEAR_SUM = WHOLE_SUM / 8,
    SOLID_SUM = WHOLE_SUM - WHOLE_SUM / 16,
};

#define CLEAR_MEAN ((float)CLEAR_SUM / WHOLE_SUM)
#define SOLID_MEAN ((float)SOLID_SUM / WHOLE_SUM)

// The first two grow as a block differs from the screen, and the last as it has more of the screen's tint. A
// colour has none of that if it lies outside a wedge of hues around the screen's.
typedef struct {
    I16 luma, chroma, tint;
} Signs;

INLINE Signs signs_of(FixedTone tone, const I16 *gates, const ScreenParams *p) {
    I16 paler =
        share_i16(tone.luma + tone.luma, gates[SATURATION_GAIN]) - share_i16(tone.along, gates[CHROMA_GAIN]);
    I16 skew = share_i16(tone.across, gates[CHROMA_GAIN]) - share_i16(tone.along, gates[SKEW_GAIN]);
    I16 tint = tone.along - share_i16(abs_i16(tone.across + tone.across), splat_i16(p->half_wedge_slope));
    Signs signs = {share_i16(abs_i16(tone.luma - gates[CLEAR_LUMA]), gates[LUMA_GAIN]),
                   max_i16(paler, abs_i16(skew)), share_i16(tint, splat_i16(p->tint_gain))};
    return signs;
}

// Near 0 for the screen, whole for the subject, and up to a half for all else. Unless the screen is
// `bounded`, no cell's limit is less than whole.
INLINE I16 block_verdict(FixedTone tone, const I16 *gates, bool bounded, const ScreenParams *p) {
    Signs signs = signs_of(tone, gates, p);
    I16 unlike = min_i16(max_i16(signs.luma, signs.chroma), splat_i16(WHOLE_VERDICT / 2));
    I16 verdict = min_i16(max_i16(unlike, gates[SOLIDITY] - signs.tint), splat_i16(WHOLE_VERDICT));
    return bounded ? min_i16(verdict, max_i16(gates[VERDICT_LIMIT], splat_i16(0))) : verdict;
}

INLINE I16 sum_three_verdicts(I16 before, I16 own, I16 after) {
    return before + after + own + own;
}

INLINE F32 mean_verdict(I32 sum) {
    return to_f32(sum) * (1.0f / WHOLE_SUM);
}

// Turns the network's estimates into alphas. They are exactly 0 in a clear block and 1 in a solid one,
// whatever the estimates, so shortcuts change no byte.
INLINE void settle_alphas(F32 alphas[4], F32 verdict, const F32 *cell, const ScreenParams *p) {
    const float onset = 64;
    F32 not_clear = clamp_f32((verdict - CLEAR_MEAN) * onset, 0, 1);
    F32 not_solid = clamp_f32((SOLID_MEAN - verdict) * onset, 0, 1);
    F32 gain = not_clear * not_solid * p->gain,
        offset = ((1.0f - not_solid) * not_clear - p->black) * p->gain;
    F32 most = min_f32(cell[INSIDE], splat_f32(1));
    EACH (i, 0, 4)
        alphas[i] = clamp_f32(min_f32(alphas[i], most) * gain + offset, 0, 1);
}
