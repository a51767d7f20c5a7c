// The arithmetic of greenscreen. Samples are 8-bit codes with fractions. A guide is a luma code squared,
// which is about light. The constants were tuned together with those of package screen.
#pragma once

#include "model.h"

INLINE F32 mean_of_block(const F32 pixels[4]) {
    return ((pixels[0] + pixels[1]) + (pixels[2] + pixels[3])) * 0.25f;
}

INLINE F32 safe_root(F32 square) {
    return sqrt_f32(max_f32(square, splat_f32(0x1p-40f)));
}

INLINE F32 to_light(F32 signal, const ScreenParams *p) {
    signal = max_f32(signal, splat_f32(0));
    return signal * (signal + p->toe);
}

INLINE F32 apply_form(const F32 *form, F32 red, F32 green, F32 blue) {
    return (form[0] * red + form[1] * green) + (form[2] * blue + form[3]);
}

typedef struct {
    F32 red, green, blue;
} Light;

INLINE Light block_light(F32 guide, F32 u, F32 v, const ScreenParams *p) {
    F32 luma = safe_root(guide) * p->luma_gain + p->luma_offset;
    u = u - 128.0f;
    v = v - 128.0f;
    Light light = {to_light(luma + v * p->red_v, p), to_light(luma + (u * p->green_u + v * p->green_v), p),
                   to_light(luma + u * p->blue_u, p)};
    return light;
}

// The share of a block that the subject covers. It is a ratio of two measures, of which one is blind to
// shading on the screen and the other to shading on the subject, so that both ends are exact.
INLINE F32 block_coverage(Light light, const F32 *cell, const ScreenParams *p) {
    F32 red = light.red, green = light.green, blue = light.blue;
    F32 subject = apply_form(cell + SUBJECT_FORM, red, green, blue);
    F32 screen = apply_form(cell + SCREEN_FORM, red, green, blue);

    // A thing too small for the cells to know is judged by its tint and its light, as shares of the screen's.
    const float untinted_gain = 0.18f, untinted_noise = 0.03f, darkest_screen = 0.4f;
    const float subject_gain = 5.5f, tint_gain = 0.975f, solid = 0.985f;
    F32 tint = (red * p->tint[0] + green * p->tint[1] + blue * p->tint[2]) * cell[PER_TINT];
    F32 untinted = (red + green + blue) * cell[PER_LIGHT] - tint;
    subject = max_f32(subject, (untinted - untinted_noise) * untinted_gain);
    subject = max_f32(max_f32(subject, darkest_screen - tint), splat_f32(0));
    screen = max_f32(screen, 1.0f - subject * subject_gain);
    screen = max_f32(min_f32(screen, (tint + cell[LENIENCE]) * tint_gain), splat_f32(0));

    return clamp_f32(subject / ((subject + screen) * solid + 1e-6f), 0, 1);
}

// The mean of 3x3 values, row by row, with weights of 1, 2, 1 each way.
INLINE F32 mean_around(const F32 v[9]) {
    F32 corners = (v[0] + v[2]) + (v[6] + v[8]), sides = (v[1] + v[3]) + (v[5] + v[7]);
    return corners * 0.0625f + (sides * 0.125f + v[4] * 0.25f);
}

// Near a block, coverage is offset + slope * guide. This carries the detail of luma into the matte.
typedef struct {
    F32 offset, slope;
} Line;

// Noise alone takes the mean coverage around a block this far from 0 and from 1.
#define CLEAR_MEAN 0.025f
#define SOLID_MEAN 0.93f

// Up to CLEAR_MEAN the line is exactly 0, and from SOLID_MEAN exactly 1.
INLINE Line fit_line(const F32 coverage[9], const F32 guide[9], F32 mean) {
    const float gain = 1.09f, noise = 3.4f * 65536, onset = 170;
    F32 products[9], squares[9];
    for (int i = 0; i < 9; i++) {
        products[i] = coverage[i] * guide[i];
        squares[i] = guide[i] * guide[i];
    }
    F32 level = mean_around(guide);
    F32 variance = mean_around(squares) - level * level;
    F32 slope = (mean_around(products) - mean * level) * gain / (variance + noise);

    F32 edge = clamp_f32(min_f32(mean - CLEAR_MEAN, SOLID_MEAN - mean) * onset, 0, 1);
    F32 flat = clamp_f32(mean * 2.0f - 0.5f, 0, 1);
    Line line = {interpolate(flat, coverage[4] - slope * guide[4], edge), slope * edge};
    return line;
}

// A pixel of a subsampled block lies a quarter of the way to the next block.
INLINE Line lean_line(Line own, Line next) {
    Line line = {interpolate(own.offset, next.offset, splat_f32(0.25f)),
                 interpolate(own.slope, next.slope, splat_f32(0.25f))};
    return line;
}

INLINE F32 pixel_alpha(Line line, F32 guide, const ScreenParams *p) {
    return clamp_f32((line.offset + line.slope * guide - p->black) * p->gain, 0, 1);
}

// Takes the screen's share out of a value. As alpha falls that would magnify noise, so the subject's
// local colour takes over. At an alpha of 1 it changes nothing.
INLINE F32 unmix(F32 seen, F32 subject, F32 screen, F32 alpha) {
    F32 trust = alpha * (2.0f - alpha);
    return seen * trust + (subject * (1.0f - trust * alpha) - screen * (trust * (1.0f - alpha)));
}

INLINE F32 subject_luma(F32 guide, F32 alpha, const F32 *cell) {
    F32 subject = cell[SUBJECT_CODES], screen = cell[SCREEN_CODES];
    return safe_root(unmix(guide, subject * subject, screen * screen, alpha));
}

typedef struct {
    F32 u, v;
} Color;

// Moves chroma straight away from the screen's: anywhere out of a cone around its hue, and on the
// subject's rim down to the tint of the subject further in.
INLINE Color despill(Color color, const F32 *cell, const ScreenParams *p) {
    const float rim_gain = 4, skin_slope = 0.4f;
    F32 u = color.u - 128.0f, v = color.v - 128.0f;
    F32 along = u * p->toward_u + v * p->toward_v, across = v * p->toward_u - u * p->toward_v;
    F32 cone = max_f32(across * p->left_slope, across * -p->right_slope) + p->cone_start;
    F32 in_cone = min_f32(along - cone, (cell[RIM] * rim_gain + 1.0f) * p->max_spill);
    // The second bound keeps a grey beside a red from turning purple.
    F32 inside = max_f32(cell[SUBJECT_TINT], min_f32(across * skin_slope, across * -skin_slope));
    F32 on_rim = min_f32(along - inside, cell[RIM] * p->max_spill);
    F32 spill = max_f32(max_f32(in_cone, on_rim), splat_f32(0)) * p->despill;
    Color clean = {color.u - spill * p->toward_u, color.v - spill * p->toward_v};
    return clean;
}

INLINE Color subject_color(Color seen, F32 alpha, const F32 *cell, const ScreenParams *p) {
    Color unmixed = {unmix(seen.u, cell[SUBJECT_CODES + 1], cell[SCREEN_CODES + 1], alpha),
                     unmix(seen.v, cell[SUBJECT_CODES + 2], cell[SCREEN_CODES + 2], alpha)};
    return despill(unmixed, cell, p);
}

INLINE I32 code_sample(F32 code, const ScreenParams *p) {
    return to_i32(clamp_f32(code * p->from_code + 0.5f, 0, p->max));
}

INLINE I32 alpha_sample(F32 alpha, const ScreenParams *p) {
    return to_i32(alpha * p->max + 0.5f);
}
