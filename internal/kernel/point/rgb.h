// Colours as floats, and a block's trip from YUV to R'G'B' and back.
#pragma once

#include "../shape/image.h"

typedef struct {
    float of[3];
} Shares;

typedef struct {
    F32 of[3];
} Triple;

// Each channel runs from 0 to 1. Alpha is a sample.
typedef struct {
    F32 r, g, b;
    I32 a;
} Rgba;

typedef struct {
    float luma_gain;
    float red_v, green_u, green_v, blue_u;
    Shares signal_offset;
    Shares to_samples[3];
    Shares sample_offset; // With the half that rounds.
    int32_t depth;
} RgbTrip;

INLINE F32 weigh_color(Triple color, const Shares *by) {
    return color.of[0] * by->of[0] + color.of[1] * by->of[1] + color.of[2] * by->of[2];
}

INLINE Triple scale_color(Triple color, F32 gain) {
    EACH (c, 0, 3)
        color.of[c] *= gain;
    return color;
}

// It adds in pairs, which gives the same for a block that has its pixels twice, as on a GPU.
INLINE Triple mean_color(const Triple *colors, int count) {
    Triple sum = colors[0];
    EACH (c, 0, 3) {
        if (count > 1)
            sum.of[c] += colors[1].of[c];
        if (count > 2)
            sum.of[c] += colors[2].of[c] + colors[3].of[c];
    }
    return scale_color(sum, splat_f32(1.0f / (float)count));
}

INLINE Triple color_of(Rgba pixel) {
    Triple color = {{pixel.r, pixel.g, pixel.b}};
    return color;
}

INLINE Rgba clipped(F32 r, F32 g, F32 b, I32 a) {
    Rgba pixel = {clamp_f32(r, 0, 1), clamp_f32(g, 0, 1), clamp_f32(b, 0, 1), a};
    return pixel;
}

// Each pixel takes the block's chroma, as in libswscale's usual conversion.
INLINE void block_to_rgb(Rgba *pixels, const Block *block, const RgbTrip *trip, int count) {
    F32 u = to_f32(block->u), v = to_f32(block->v);
    F32 red = v * trip->red_v + trip->signal_offset.of[0];
    F32 green = u * trip->green_u + v * trip->green_v + trip->signal_offset.of[1];
    F32 blue = u * trip->blue_u + trip->signal_offset.of[2];
    EACH (i, 0, count) {
        F32 luma = to_f32(block->y[i]) * trip->luma_gain;
        pixels[i] = clipped(luma + red, luma + green, luma + blue, block->a[i]);
    }
}

INLINE F32 code_of(Triple color, const RgbTrip *trip, int sample) {
    return weigh_color(color, &trip->to_samples[sample]) + trip->sample_offset.of[sample];
}

INLINE void block_from_rgb(Block *block, const Rgba *pixels, const RgbTrip *trip, int count) {
    Triple colors[4];
    EACH (i, 0, count) {
        colors[i] = color_of(pixels[i]);
        block->y[i] = to_i32(code_of(colors[i], trip, 0));
        block->a[i] = pixels[i].a;
    }
    Triple mean = mean_color(colors, count);
    block->u = to_sample(code_of(mean, trip, 1), trip->depth);
    block->v = to_sample(code_of(mean, trip, 2), trip->depth);
}
