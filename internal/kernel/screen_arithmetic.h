// The arithmetic of greenscreen, which defines its bytes. It is written once for a float and for a vector
// of them, with only operations that IEEE 754 rounds exactly. Whoever includes it has defined:
//
//   Real                  a float, or a vector of them
//   REAL_INLINE           the qualifiers of a function
//   splat                 makes a Real of a float
//   lower, higher, root   the minimum, the maximum and the square root
//
// Samples are 8-bit codes with fractions. A guide is a luma code squared, which is about light. The
// constants were tuned together with those of package screen.
#pragma once

#include "screen_grid.h"

REAL_INLINE Real between(Real value, float low, float high) {
    return lower(higher(value, splat(low)), splat(high));
}

REAL_INLINE Real interpolate(Real from, Real to, Real share) {
    return from + share * (to - from);
}

REAL_INLINE Real mean_of_block(const Real pixels[4]) {
    return ((pixels[0] + pixels[1]) + (pixels[2] + pixels[3])) * 0.25f;
}

REAL_INLINE Real safe_root(Real square) {
    return root(higher(square, splat(0x1p-40f)));
}

REAL_INLINE Real to_light(Real signal, const ScreenParams *p) {
    signal = higher(signal, splat(0));
    return signal * (signal + p->toe);
}

REAL_INLINE Real apply_form(const Real *form, Real red, Real green, Real blue) {
    return (form[0] * red + form[1] * green) + (form[2] * blue + form[3]);
}

typedef struct {
    Real red, green, blue;
} Light;

REAL_INLINE Light block_light(Real guide, Real u, Real v, const ScreenParams *p) {
    Real luma = safe_root(guide) * p->luma_gain + p->luma_offset;
    u = u - 128.0f;
    v = v - 128.0f;
    Light light = {to_light(luma + v * p->red_v, p), to_light(luma + (u * p->green_u + v * p->green_v), p),
                   to_light(luma + u * p->blue_u, p)};
    return light;
}

// The share of a block that the subject covers. It is a ratio of two measures, of which one is blind to
// shading on the screen and the other to shading on the subject, so that both ends are exact.
REAL_INLINE Real block_coverage(Light light, const Real *cell, const ScreenParams *p) {
    Real red = light.red, green = light.green, blue = light.blue;
    Real subject = apply_form(cell + SUBJECT_FORM, red, green, blue);
    Real screen = apply_form(cell + SCREEN_FORM, red, green, blue);

    // A thing too small for the cells to know is judged by its tint and its light, as shares of the screen's.
    const float untinted_gain = 0.18f, untinted_noise = 0.03f, darkest_screen = 0.4f;
    const float subject_gain = 5.5f, tint_gain = 0.975f, solid = 0.985f;
    Real tint = (red * p->tint[0] + green * p->tint[1] + blue * p->tint[2]) * cell[PER_TINT];
    Real untinted = (red + green + blue) * cell[PER_LIGHT] - tint;
    subject = higher(subject, (untinted - untinted_noise) * untinted_gain);
    subject = higher(higher(subject, darkest_screen - tint), splat(0));
    screen = higher(screen, 1.0f - subject * subject_gain);
    screen = higher(lower(screen, (tint + cell[LENIENCE]) * tint_gain), splat(0));

    return between(subject / ((subject + screen) * solid + 1e-6f), 0, 1);
}

// The mean of 3x3 values, row by row, with weights of 1, 2, 1 each way.
REAL_INLINE Real mean_around(const Real v[9]) {
    Real corners = (v[0] + v[2]) + (v[6] + v[8]), sides = (v[1] + v[3]) + (v[5] + v[7]);
    return corners * 0.0625f + (sides * 0.125f + v[4] * 0.25f);
}

// Near a block, coverage is offset + slope * guide. This carries the detail of luma into the matte.
typedef struct {
    Real offset, slope;
} Line;

// Noise alone takes the mean coverage around a block this far from 0 and from 1.
#define CLEAR_MEAN 0.025f
#define SOLID_MEAN 0.93f

// Up to CLEAR_MEAN the line is exactly 0, and from SOLID_MEAN exactly 1.
REAL_INLINE Line fit_line(const Real coverage[9], const Real guide[9], Real mean) {
    const float gain = 1.09f, noise = 3.4f * 65536, onset = 170;
    Real products[9], squares[9];
    for (int i = 0; i < 9; i++) {
        products[i] = coverage[i] * guide[i];
        squares[i] = guide[i] * guide[i];
    }
    Real level = mean_around(guide);
    Real variance = mean_around(squares) - level * level;
    Real slope = (mean_around(products) - mean * level) * gain / (variance + noise);

    Real edge = between(lower(mean - CLEAR_MEAN, SOLID_MEAN - mean) * onset, 0, 1);
    Real flat = between(mean * 2.0f - 0.5f, 0, 1);
    Line line = {interpolate(flat, coverage[4] - slope * guide[4], edge), slope * edge};
    return line;
}

// A pixel of a subsampled block lies a quarter of the way to the next block.
REAL_INLINE Line lean_line(Line own, Line next) {
    Line line = {interpolate(own.offset, next.offset, splat(0.25f)),
                 interpolate(own.slope, next.slope, splat(0.25f))};
    return line;
}

REAL_INLINE Real pixel_alpha(Line line, Real guide, const ScreenParams *p) {
    return between((line.offset + line.slope * guide - p->black) * p->gain, 0, 1);
}

// Takes the screen's share out of a value. As alpha falls that would magnify noise, so the subject's
// local colour takes over. At an alpha of 1 it changes nothing.
REAL_INLINE Real unmix(Real seen, Real subject, Real screen, Real alpha) {
    Real trust = alpha * (2.0f - alpha);
    return seen * trust + (subject * (1.0f - trust * alpha) - screen * (trust * (1.0f - alpha)));
}

REAL_INLINE Real subject_luma(Real guide, Real alpha, const Real *cell) {
    Real subject = cell[SUBJECT_CODES], screen = cell[SCREEN_CODES];
    return safe_root(unmix(guide, subject * subject, screen * screen, alpha));
}

typedef struct {
    Real u, v;
} Colour;

// Moves chroma straight away from the screen's: anywhere out of a cone around its hue, and on the
// subject's rim down to the tint of the subject further in.
REAL_INLINE Colour despill(Colour colour, const Real *cell, const ScreenParams *p) {
    const float rim_gain = 4, skin_slope = 0.4f;
    Real u = colour.u - 128.0f, v = colour.v - 128.0f;
    Real along = u * p->toward_u + v * p->toward_v, across = v * p->toward_u - u * p->toward_v;
    Real cone = higher(across * p->left_slope, across * -p->right_slope) + p->cone_start;
    Real in_cone = lower(along - cone, (cell[RIM] * rim_gain + 1.0f) * p->most_spill);
    // The second bound keeps a grey beside a red from turning purple.
    Real inside = higher(cell[SUBJECT_TINT], lower(across * skin_slope, across * -skin_slope));
    Real on_rim = lower(along - inside, cell[RIM] * p->most_spill);
    Real spill = higher(higher(in_cone, on_rim), splat(0)) * p->despill;
    Colour clean = {colour.u - spill * p->toward_u, colour.v - spill * p->toward_v};
    return clean;
}

REAL_INLINE Colour subject_colour(Colour seen, Real alpha, const Real *cell, const ScreenParams *p) {
    Colour unmixed = {unmix(seen.u, cell[SUBJECT_CODES + 1], cell[SCREEN_CODES + 1], alpha),
                      unmix(seen.v, cell[SUBJECT_CODES + 2], cell[SCREEN_CODES + 2], alpha)};
    return despill(unmixed, cell, p);
}

// These two give what is then truncated to a sample.
REAL_INLINE Real code_sample(Real code, const ScreenParams *p) {
    return between(code * p->from_code + 0.5f, 0, p->max);
}

REAL_INLINE Real alpha_sample(Real alpha, const ScreenParams *p) {
    return alpha * p->max + 0.5f;
}

// A matte is reworked by folding the samples along a line, from tap -radius to tap radius.
REAL_INLINE Real start_fold(int operation) {
    return splat(operation == MATTE_ERODE ? 65535 : 0);
}

REAL_INLINE Real fold_tap(Real folded, Real sample, int tap, int radius, int operation) {
    if (operation == MATTE_ERODE)
        return lower(folded, sample);
    return folded + sample * (float)(radius + 1 - max_int(tap, -tap));
}

REAL_INLINE Real finish_fold(Real folded, const MatteArgs *args) {
    float max = (float)max_sample(args->depth);
    Real steps = lower(folded, splat(1)) + higher(folded - (max - 1), splat(0));
    return between((folded * args->scale + steps * args->step) + (args->offset + 0.5f), 0, max);
}
