// colorkey. A key turns a small error in RGB into a large one in alpha, so this stage finds the whole codes
// of RGB that libswscale would give FFmpeg's filter. It leaves YUV as it is.
#pragma once

#include "rgb.h"

enum { CHROMA_STEP_BITS = 16 };

// Chroma moves each channel by steps of luma, of whose fraction a mask keeps all or nothing. Alpha rises by
// `gain` for each code of distance from the key, beyond `radius`.
typedef struct {
    int32_t red_v, green_u, green_v, blue_u, step_mask;
    float luma_gain, top;
    Shares offset, key;
    float radius, gain;
    int32_t depth;
} ColorKeyParams;

INLINE Pixel color_key(Pixel pixel, const ColorKeyParams *by, uint64_t table) {
    I32 steps[3] = {pixel.v * by->red_v & by->step_mask,
                    (pixel.u * by->green_u & by->step_mask) + (pixel.v * by->green_v & by->step_mask),
                    pixel.u * by->blue_u & by->step_mask};
    F32 luma = to_f32(pixel.y) * by->luma_gain, square = splat_f32(0x1p-80f);
    EACH (c, 0, 3) {
        F32 chroma = to_f32(steps[c]) * (by->luma_gain / (1 << CHROMA_STEP_BITS)) + by->offset.of[c];
        F32 difference = to_f32(to_i32(clamp_f32(luma + chroma, 0, by->top))) - by->key.of[c];
        square += difference * difference;
    }
    pixel.a = to_sample((sqrt_f32(square) - by->radius) * by->gain, by->depth);
    return pixel;
}
