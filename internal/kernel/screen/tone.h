// How greenscreen sees a block. Codes are samples on the scale of 8 bits, with fractions.
#pragma once

#include "model.h"

// SDR in BT.709's codes: luma above black, and chroma along and across the screen's hue.
typedef struct {
    F32 luma, along, across;
} Tone;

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

// From the sum of a block's four samples.
INLINE F32 block_luma(I32 sum, const ScreenParams *p) {
    return to_f32(sum) * (p->to_code * 0.25f);
}

// Chroma may be sited left of the block's centre.
INLINE Color centre_color(Color own, Color next, const ScreenParams *p) {
    F32 lead = splat_f32(p->chroma_lead);
    Color centred = {interpolate(own.u, next.u, lead), interpolate(own.v, next.v, lead)};
    return centred;
}

INLINE F32 apply_form(const Form *form, F32 first, F32 second, F32 third) {
    return (first * form->of[0] + second * form->of[1]) + (third * form->of[2] + form->of[3]);
}

// Chroma does not depend on luma, so only HDR needs whole forms.
INLINE Tone sdr_tone(F32 luma, Color color, const ScreenParams *p) {
    const float *along = p->to_tone[1].of, *across = p->to_tone[2].of;
    Tone tone = {apply_form(p->to_tone, luma, color.u, color.v),
                 color.u * along[1] + (color.v * along[2] + along[3]),
                 color.u * across[1] + (color.v * across[2] + across[3])};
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

INLINE Tone hdr_tone(F32 luma, Color color, const ScreenParams *p) {
    F32 light[3], signal[3];
    EACH (i, 0, 3)
        light[i] = hdr_light(apply_form(p->hdr.to_signal + i, luma, color.u, color.v), &p->hdr);
    EACH (i, 0, 3)
        signal[i] = sdr_signal(apply_form(p->hdr.to_primaries + i, light[0], light[1], light[2]));
    Tone tone = {apply_form(p->to_tone, signal[0], signal[1], signal[2]),
                 apply_form(p->to_tone + 1, signal[0], signal[1], signal[2]),
                 apply_form(p->to_tone + 2, signal[0], signal[1], signal[2])};
    return tone;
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
