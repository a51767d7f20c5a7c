// Eroding, blurring and painting a matte, by folding the samples along a line from tap -radius to tap radius.
#pragma once

#include "../shape/image.h"

enum { MATTE_ERODE, MATTE_BLUR };

typedef struct {
    LinePass pass;
    int32_t operation;
    float scale, offset, step;
} MatteArgs;

INLINE F32 start_fold(int operation) {
    return splat_f32(operation == MATTE_ERODE ? 65535 : 0);
}

INLINE F32 fold_tap(F32 folded, I32 sample, int tap, int radius, int operation) {
    if (operation == MATTE_ERODE)
        return min_f32(folded, to_f32(sample));
    return folded + to_f32(sample) * (float)(radius + 1 - max_int(tap, -tap));
}

INLINE I32 finish_fold(F32 folded, const MatteArgs *args) {
    float below_opaque = (float)(max_sample(args->pass.depth) - 1);
    F32 steps = min_f32(folded, splat_f32(1)) + max_f32(folded - below_opaque, splat_f32(0));
    return to_sample((folded * args->scale + steps * args->step) + (args->offset + 0.5f), args->pass.depth);
}
