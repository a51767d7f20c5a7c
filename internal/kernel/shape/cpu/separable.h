// The separable shape: a result depends on a line of samples, across or down.
#pragma once

#include "stencil.h"

// Writes `count` samples. It gets a row for each tap, from -radius to radius.
typedef void FoldTaps(uint8_t *dst, const uint8_t *const taps[], int count, const void *args);

FUNCTION void walk_line_pass(const LinePass *pass, int y, FoldTaps *fold, const void *args) {
    int bytes = sample_bytes(pass->depth), radius = pass->radius;
    const uint8_t *taps[2 * MAX_PASS_RADIUS + 1];
    Scratch padded;
    for (int x = 0; x < pass->width; x += TILE) {
        int count = min_int(TILE, pass->width - x);
        for (int tap = 0; tap <= 2 * radius; tap++)
            taps[tap] = pass->vertical
                            ? byte_at(pass->src, x * bytes, clamp_int(y + tap - radius, 0, pass->height - 1))
                            : padded.bytes + tap * bytes;
        if (!pass->vertical) {
            Stretch line = stretch_of(x - radius, count + 2 * radius, pass->width);
            memcpy(padded.bytes + line.skipped * bytes, byte_at(pass->src, line.from * bytes, y),
                   (size_t)line.count * bytes);
            repeat_ends(padded.bytes, line, bytes);
        }
        fold(byte_at(pass->dst, x * bytes, y), taps, count, args);
    }
}
