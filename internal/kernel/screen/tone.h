// How greenscreen sees a block. Codes are samples on the scale of 8 bits, with fractions.
#pragma once

#include "model.h"

// SDR in BT.709's codes: luma above black, and chroma along and across the screen's hue.
typedef struct {
    F32 luma, along, across;
} Tone;

typedef struct {
    I16 luma, along, across;
} FixedTone;

typedef struct {
    F32 u, v;
} Color;

INLINE F32 mean_of_block(const F32 pixels[4]) {
    return ((pixels[0] + pixels[1]) + (pixels[2] + pixels[3])) * 0.25f;
}

INLINE F32 safe_root(F32 square) {
    return sqrt_f32(max_f32(square, splat_f32(0x1p-40f)));
}

INLINE F32 magnitude(F32 value) {
    return floats_of(bits_of(value) & 0x7FFFFFFF);
}

INLINE F32 weigh_three(F32 before, F32 own, F32 after) {
    return (before + after) + (own + own);
}

// The mean of 3x3 values, row by row, with weights of 1, 2, 1 each way.
INLINE F32 mean_around(const F32 v[9]) {
    return weigh_three(weigh_three(v[0], v[3], v[6]), weigh_three(v[1], v[4], v[7]),
                       weigh_three(v[2], v[5], v[8])) *
           0.0625f;
}

// A fine code has one more bit of fraction than a fixed tone. It comes from the sum of four samples, which in
// a raw file may be more than their depth allows.
INLINE int fine_code(int sum, int depth) {
    return depth == 8 ? sum << 4 : min_int(sum, 4 * max_sample(depth)) << 12 >> depth;
}

// Chroma may be sited left of the block's centre. If it is not, `next` is the block's own.
INLINE int centred_sum(int own, int next) {
    return 3 * own + next;
}

INLINE F32 apply_form(const Form *form, F32 first, F32 second, F32 third) {
    return (first * form->of[0] + second * form->of[1]) + (third * form->of[2] + form->of[3]);
}

INLINE I16 chroma_form(I16 u, I16 v, const int16_t form[4]) {
    return share_i16(u, splat_i16(form[1])) + share_i16(v, splat_i16(form[2])) + splat_i16(form[3]);
}

// Takes fine codes. Chroma does not depend on luma, so only HDR needs whole forms.
INLINE FixedTone sdr_tone(I16 luma, I16 u, I16 v, const ScreenParams *p) {
    FixedTone tone = {share_i16(luma, splat_i16(p->to_fixed_tone[0][0])) +
                          chroma_form(u, v, p->to_fixed_tone[0]),
                      chroma_form(u, v, p->to_fixed_tone[1]), chroma_form(u, v, p->to_fixed_tone[2])};
    return tone;
}

// The signal is in segments of the curve.
INLINE F32 hdr_light(F32 signal, const HdrView *hdr) {
    signal = clamp_f32(signal, 0, HDR_SEGMENTS);
    I32 segment = to_i32(signal);
    Chord chord = gather_chord(hdr->curve, segment);
    return chord.offset + chord.slope * (signal - to_f32(segment));
}

// This is close to the power of 1/2.4.
INLINE F32 sdr_signal(F32 light) {
    F32 root = safe_root(light);
    return root * 0.75f + sqrt_f32(root) * 0.25f;
}

// Replaces fine codes by the parts of a fixed tone.
INLINE void hdr_tone(I32 values[3], const ScreenParams *p) {
    F32 codes[3], light[3], signal[3];
    EACH (i, 0, 3)
        codes[i] = to_f32(values[i]) * (0.5f / (1 << TONE_BITS));
    EACH (i, 0, 3)
        light[i] = hdr_light(apply_form(p->hdr.to_signal + i, codes[0], codes[1], codes[2]), &p->hdr);
    EACH (i, 0, 3)
        signal[i] = sdr_signal(apply_form(p->hdr.to_primaries + i, light[0], light[1], light[2]));
    EACH (i, 0, 3) {
        F32 tone = apply_form(p->to_tone + i, signal[0], signal[1], signal[2]);
        values[i] = to_i32(clamp_f32(tone, -MOST_TONE, MOST_TONE) * (float)(1 << TONE_BITS));
    }
}

// How far the luma of each pixel's tone is from that of its block's.
INLINE void luma_detail(F32 detail[4], const F32 codes[4], const ScreenParams *p) {
    F32 mean = mean_of_block(codes), gain = splat_f32(p->to_tone[0].of[0]);
    if (p->hdr.curve) {
        // The slope of the curve for greys, across two codes.
        const float white = 219;
        F32 neutral = splat_f32(128);
        F32 below = hdr_light(apply_form(p->hdr.to_signal, mean - 1.0f, neutral, neutral), &p->hdr);
        F32 above = hdr_light(apply_form(p->hdr.to_signal, mean + 1.0f, neutral, neutral), &p->hdr);
        gain = (sdr_signal(above) - sdr_signal(below)) * (white / 2);
    }
    EACH (i, 0, 4)
        detail[i] = (codes[i] - mean) * gain;
}
