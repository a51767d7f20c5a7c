// The passes over a matte on the CPU.
#pragma once

#include "../shape/cpu/separable.h"
#include "matte.h"

INLINE I32 fold_step(const uint8_t *const taps[], Step at, const MatteArgs *args, int operation, int bytes) {
    F32 folded = start_fold(operation);
    for (int radius = args->pass.radius, tap = -radius; tap <= radius; tap++)
        folded = fold_tap(folded, load_samples(taps[tap + radius], at, bytes), tap, radius, operation);
    return finish_fold(folded, args);
}

INLINE void fold_matte_as(uint8_t *dst, const uint8_t *const taps[], int count, MatteArgs args, int bytes) {
    if (args.operation == MATTE_ERODE)
        FILL_ROW(dst, count, bytes, at, fold_step(taps, at, &args, MATTE_ERODE, bytes));
    else
        FILL_ROW(dst, count, bytes, at, fold_step(taps, at, &args, MATTE_BLUR, bytes));
}

FUNCTION void fold_matte(uint8_t *dst, const uint8_t *const taps[], int count, const void *context) {
    const MatteArgs *args = context;
    WITH_SAMPLE_BYTES(args->pass.depth, fold_matte_as, dst, taps, count, *args);
}

FUNCTION void run_matte(const MatteArgs *args, int from, int to) {
    for (int y = from; y < to; y++)
        walk_line_pass(&args->pass, y, fold_matte, args);
}
