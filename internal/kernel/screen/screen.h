// The arithmetic of greenscreen: a block that is clear, one that is solid, and any other.
#pragma once

#include "network.h"

// The fields from SUBJECT_CODES on give its colour.
INLINE void key_clear(KeyedBlock *block, const F32 *cell, const ScreenParams *p) {
    EACH (i, 0, 4) {
        block->luma[i] = cell[SUBJECT_CODES];
        block->alpha[i] = splat_f32(0);
    }
    block->color.u = cell[SUBJECT_CODES + 1];
    block->color.v = cell[SUBJECT_CODES + 2];
    despill(block, spill_in(bearing_of(block->color, p), splat_f32(0), splat_f32(1), cell, p), cell, p);
}

// The block comes with the codes that were seen. It needs the fields from RIM on.
INLINE void key_solid(KeyedBlock *block, const F32 *cell, const ScreenParams *p) {
    EACH (i, 0, 4)
        block->alpha[i] = splat_f32(1);
    despill(block, spill_in(bearing_of(block->color, p), splat_f32(1), splat_f32(0), cell, p), cell, p);
}

// This is all that key_solid does where RIM is 0.
INLINE Color deep_color(Color seen, const ScreenParams *p) {
    return without_spill(seen, spill_in_cone(bearing_of(seen, p), splat_f32(0), p) * p->despill, p);
}

// The block comes with the codes that were seen and the network's estimates, and the lumas are those of the
// tones around it.
INLINE void key_doubtful(KeyedBlock *block, const Unmixing unmixings[2], F32 verdict, const F32 lumas[9],
                         const F32 *cell, const ScreenParams *p) {
    settle_alphas(block->alpha, verdict, cell, p);
    remove_screen(block, unmixings, verdict, cell, p);
    if (p->shadows > 0)
        add_shadow(block, shadow_depth(lumas, mean_of_block(block->alpha), cell, p), p);
}

INLINE I32 code_sample(F32 code, const ScreenParams *p) {
    return to_i32(clamp_f32(code * p->from_code + 0.5f, 0, p->max));
}

INLINE I32 alpha_sample(F32 alpha, const ScreenParams *p) {
    return to_i32(alpha * p->max + 0.5f);
}
