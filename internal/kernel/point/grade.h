// curves, colorbalance and colorchannelmixer.
#pragma once

#include "rgb.h"

// The table has a float for each code of red, of green and of blue.
typedef struct {
    int32_t codes;
} CurvesParams;

INLINE F32 follow_curve(F32 channel, int first, const CurvesParams *curves, uint64_t table) {
    return floats_of(gather(table, to_i32(channel * (float)(curves->codes - 1) + ((float)first + 0.5f))));
}

INLINE Rgba rgb_curves(Rgba pixel, const CurvesParams *curves, uint64_t table) {
    Rgba result = {follow_curve(pixel.r, 0, curves, table),
                   follow_curve(pixel.g, curves->codes, curves, table),
                   follow_curve(pixel.b, 2 * curves->codes, curves, table), pixel.a};
    return result;
}

// What is added to each channel in full shadows, mid-tones and highlights.
typedef struct {
    Shares red, green, blue;
} BalanceParams;

// The three ranges meet where the brightest and the darkest channel add up to a third and to two thirds.
INLINE Rgba balance(Rgba pixel, const BalanceParams *adds, uint64_t table) {
    F32 extremes = max_f32(max_f32(pixel.r, pixel.g), pixel.b) + min_f32(min_f32(pixel.r, pixel.g), pixel.b);
    F32 ramp = 4 * extremes;
    F32 past_shadows = clamp_f32(ramp - (4 * 0.333f - 0.5f), 0, 1);
    F32 highlights = clamp_f32(ramp - (4 * 0.667f - 0.5f), 0, 1);
    Triple ranges = {{1 - past_shadows, past_shadows - highlights, highlights}};
    return clipped(pixel.r + weigh_color(ranges, &adds->red), pixel.g + weigh_color(ranges, &adds->green),
                   pixel.b + weigh_color(ranges, &adds->blue), pixel.a);
}

// The rows give red, green, blue and the sample of alpha.
typedef struct {
    Shares of_color[4];
    float of_alpha[4];
    int32_t uses_alpha, depth;
} MixParams;

INLINE Rgba mix_channels(Rgba pixel, const MixParams *by, uint64_t table) {
    F32 mixed[4];
    EACH (c, 0, 3)
        mixed[c] = weigh_color(color_of(pixel), &by->of_color[c]);
    if (by->uses_alpha) {
        mixed[3] = weigh_color(color_of(pixel), &by->of_color[3]) + 0.5f;
        EACH (c, 0, 4)
            mixed[c] += to_f32(pixel.a) * by->of_alpha[c];
        pixel.a = to_sample(mixed[3], by->depth);
    }
    return clipped(mixed[0], mixed[1], mixed[2], pixel.a);
}
