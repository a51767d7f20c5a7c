// despill.
#pragma once

#include "rgb.h"

// Spill is a weighted sum of the channels, where that is positive. Each channel gains a share of it.
typedef struct {
    Shares measure, gains;
    int32_t keys, depth;
} DespillParams;

INLINE Rgba remove_spill(Rgba pixel, const DespillParams *by, uint64_t table) {
    F32 spill = max_f32(weigh_color(color_of(pixel), &by->measure), splat_f32(0));
    if (by->keys)
        pixel.a = to_i32((1 - spill) * (float)max_sample(by->depth) + 0.5f);
    return clipped(pixel.r + spill * by->gains.of[0], pixel.g + spill * by->gains.of[1],
                   pixel.b + spill * by->gains.of[2], pixel.a);
}
