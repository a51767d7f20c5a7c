// Other primaries and another transfer function, by way of light. docs/filters/colorconv.md has the
// arithmetic.
//
// Each step is done for several colours before the next. A colour is one long chain of dependent
// instructions, and only then does a CPU see several at once.
#pragma once

#include "rgb.h"

// The table holds curves of straight segments. That for a signal has equal ones from 0 to 1, and one for 1
// itself. Those for light have some for each octave, so the top bits of a float number them.
enum {
    SIGNAL_SEGMENTS = 2048,
    OCTAVE_SEGMENTS_LOG2 = 5,
    LOWEST_OCTAVE = -40,
    LIGHT_SEGMENTS = 48 << OCTAVE_SEGMENTS_LOG2,
};

// The first segment of each curve.
enum {
    CURVE_TO_LIGHT = 0,
    CURVE_TO_SIGNAL = SIGNAL_SEGMENTS + 1,
    CURVE_TONE = CURVE_TO_SIGNAL + LIGHT_SEGMENTS,
    CURVE_TO_DISPLAY = CURVE_TONE + LIGHT_SEGMENTS, // The gain of HLG's OOTF, and of its inverse.
    CURVE_TO_SCENE = CURVE_TO_DISPLAY + LIGHT_SEGMENTS,
    CURVES_END =
        CURVE_TO_SCENE + LIGHT_SEGMENTS, // The curve of the greys follows, with a value for each code.
};

// Light is 1 where the result's signal is.
typedef struct {
    // From the three samples to R', G' and B' in segments, and from R', G' and B' to the three samples.
    Shares to_signal[3], to_samples[3];
    float signal_offset[3], sample_offset[3];
    Shares to_primaries[3];
    Shares luminance_before, luminance_after;
    float alpha_gain;
    // The codes from black to white, and those that the curve of the greys has above black at its lowest.
    float luma_span, pedestal;
    int32_t from_hlg, to_hlg;
    int32_t depth; // Of the result.
} ColorParams;

INLINE F32 brightest(Triple color) {
    return max_f32(max_f32(color.of[0], color.of[1]), color.of[2]);
}

INLINE F32 darkest(Triple color) {
    return min_f32(min_f32(color.of[0], color.of[1]), color.of[2]);
}

// The least light that a curve has a segment for. It stands for black, and can be divided by.
INLINE F32 at_least_black(F32 light) {
    return max_f32(light, splat_f32(1.0f / (float)((int64_t)1 << -LOWEST_OCTAVE)));
}

INLINE F32 follow_signal_curve(uint64_t table, F32 signal) {
    signal = clamp_f32(signal, 0, SIGNAL_SEGMENTS);
    I32 index = to_i32(signal);
    Chord chord = gather_chord(table, index + CURVE_TO_LIGHT);
    return chord.offset + chord.slope * (signal - to_f32(index));
}

// The light is at least black.
INLINE F32 follow_light_curve(uint64_t table, int curve, F32 light) {
    enum { MANTISSA_BITS = 23, EXPONENT_BIAS = 127 };
    I32 index = bits_of(light) >> (MANTISSA_BITS - OCTAVE_SEGMENTS_LOG2);
    Chord chord =
        gather_chord(table, index + (curve - ((EXPONENT_BIAS + LOWEST_OCTAVE) << OCTAVE_SEGMENTS_LOG2)));
    return chord.offset + chord.slope * light;
}

INLINE Triple apply_ootf(Triple light, const Shares *luminance, uint64_t table, int curve) {
    return scale_color(light,
                       follow_light_curve(table, curve, at_least_black(weigh_color(light, luminance))));
}

// A colour outside the gamut is mixed with the grey of its luminance until no channel is negative. Then the
// tone curve takes its brightest channel to 1 at most, and the others keep their ratio. Neither changes hue.
INLINE Triple fit_color(Triple light, const ColorParams *to, uint64_t table) {
    F32 luminance = at_least_black(weigh_color(light, &to->luminance_after));
    F32 lack = min_f32(darkest(light), splat_f32(0));
    EACH (c, 0, 3)
        light.of[c] -= lack;
    F32 top = at_least_black(brightest(light));
    F32 mixed_top = at_least_black(top * (luminance / (luminance - lack)));
    return scale_color(light, follow_light_curve(table, CURVE_TONE, mixed_top) / top);
}

// HLG cannot hold saturated colours as bright as its white.
INLINE Triple fit_scene(Triple light) {
    return scale_color(light, 1 / max_f32(brightest(light), splat_f32(1)));
}

INLINE I32 sample_of(Triple signal, const ColorParams *to, int sample) {
    return to_sample(weigh_color(signal, &to->to_samples[sample]) + to->sample_offset[sample], to->depth);
}

// Gives R', G' and B' in segments.
INLINE Triple signal_of(I32 y, const Block *block, const ColorParams *to) {
    Triple signal;
    EACH (c, 0, 3) {
        const float *by = to->to_signal[c].of;
        signal.of[c] =
            to_f32(y) * by[0] + (to_f32(block->u) * by[1] + to_f32(block->v) * by[2] + to->signal_offset[c]);
    }
    return signal;
}

// Replaces what signal_of gave with the result's R', G' and B', from 0 to 1.
INLINE void convert_colors(Triple *colors, int count, const ColorParams *to, uint64_t table) {
    EACH (i, 0, 3 * count)
        colors[i / 3].of[i % 3] = follow_signal_curve(table, colors[i / 3].of[i % 3]);
    if (to->from_hlg) {
        EACH (i, 0, count)
            colors[i] = apply_ootf(colors[i], &to->luminance_before, table, CURVE_TO_DISPLAY);
    }
    EACH (i, 0, count) {
        Triple light = colors[i];
        EACH (c, 0, 3)
            colors[i].of[c] = weigh_color(light, &to->to_primaries[c]);
    }
    EACH (i, 0, count)
        colors[i] = fit_color(colors[i], to, table);
    if (to->to_hlg) {
        EACH (i, 0, count)
            colors[i] = fit_scene(apply_ootf(colors[i], &to->luminance_after, table, CURVE_TO_SCENE));
    }
    EACH (i, 0, 3 * count)
        colors[i / 3].of[i % 3] =
            follow_light_curve(table, CURVE_TO_SIGNAL, at_least_black(colors[i / 3].of[i % 3]));
}

INLINE void finish_block(Block *block, Triple signal, const ColorParams *to, int pixels) {
    block->u = sample_of(signal, to, 1);
    block->v = sample_of(signal, to, 2);
    if (to->alpha_gain != 1) {
        EACH (i, 0, pixels)
            block->a[i] = to_sample(to_f32(block->a[i]) * to->alpha_gain + 0.5f, to->depth);
    }
}

INLINE void colorconv(Block *blocks, const ColorParams *to, uint64_t table, BlockBatch batch) {
    int count = batch.count, pixels = batch.pixels;
    int together = min_int(count, MAX_BATCH / pixels);
    for (Block *first = blocks; first < blocks + count; first += together) {
        Triple colors[MAX_BATCH];
        EACH (i, 0, together * pixels)
            colors[i] = signal_of(first[i / pixels].y[i % pixels], &first[i / pixels], to);
        convert_colors(colors, together * pixels, to, table);
        EACH (i, 0, together * pixels)
            first[i / pixels].y[i % pixels] = sample_of(colors[i], to, 0);
        EACH (b, 0, together)
            finish_block(&first[b], mean_color(&colors[b * pixels], pixels), to, pixels);
    }
}

// Tone mapping of subsampled YUV converts one colour for each block, at its mean luma. The luma of each pixel
// follows the curve of the greys, with the gain that puts the mean where its colour went. That is exact for
// greys and where a block is even.
INLINE void colorconv_blocks(Block *blocks, const ColorParams *to, uint64_t table, BlockBatch batch) {
    int count = batch.count, pixels = batch.pixels;
    uint64_t greys = table + CURVES_END * sizeof(float[2]);
    I32 means[MAX_BATCH];
    Triple colors[MAX_BATCH];
    EACH (b, 0, count) {
        I32 sum = splat_i32(pixels / 2);
        EACH (i, 0, pixels)
            sum += blocks[b].y[i];
        means[b] = sum >> pixels / 2;
        colors[b] = signal_of(means[b], &blocks[b], to);
    }
    convert_colors(colors, count, to, table);
    EACH (b, 0, count) {
        F32 gain =
            (weigh_color(colors[b], &to->to_samples[0]) + to->pedestal) / to_f32(gather(greys, means[b]));
        EACH (i, 0, pixels) {
            F32 luma = to_f32(gather(greys, blocks[b].y[i])) * gain - to->pedestal;
            blocks[b].y[i] = to_i32(clamp_f32(luma, 0, to->luma_span) + to->sample_offset[0]);
        }
        finish_block(&blocks[b], colors[b], to, pixels);
    }
}
