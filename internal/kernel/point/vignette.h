// vignette: light falls off with the fourth power of the cosine of the angle to the centre.
#pragma once

#include "../shape/image.h"

typedef struct {
    float centre, scale; // A pixel is so many whole units from the centre.
    int32_t shift, last; // The subsampling of chroma, and the last pixel.
} VignetteAxis;

typedef struct {
    VignetteAxis x, y;
    float angle_squared; // For one squared unit of distance.
    float reach_squared; // No light falls further out.
    float dither;        // 1, or 0 to round.
    int32_t backward, depth;
} VignetteParams;

// A block that has a pixel twice, at an edge or on a GPU, gives it the same place each time.
INLINE I32 place_on(const VignetteAxis *axis, I32 block, int pixel) {
    return min_i32((block << axis->shift) + (pixel & axis->shift), splat_i32(axis->last));
}

INLINE F32 squared_distance(const VignetteAxis *axis, I32 place) {
    F32 signed_distance = (to_f32(place) - axis->centre) * axis->scale;
    F32 whole = to_f32(to_i32(min_f32(max_f32(signed_distance, -signed_distance), splat_f32(0x1p20f))));
    return whole * whole;
}

INLINE F32 falloff(F32 square, const VignetteParams *lens) {
    F32 q = min_f32(square, splat_f32(lens->reach_squared)) * lens->angle_squared;
    F32 cosine = 1 + q * (-1.0f / 2 + q * (1.0f / 24 + q * (-1.0f / 720 + q * (1.0f / 40320))));
    F32 gain = (cosine * cosine) * (cosine * cosine);
    if (lens->backward)
        return 1 / max_f32(gain, splat_f32(0x1p-16f));
    return floats_of(bits_of(gain) & ~(bits_of(lens->reach_squared - square) >> 31));
}

// Steps by the inverse powers of the plastic number cover 0 to 1 evenly in any small area. The pattern stands
// still, so it costs an encoder little.
INLINE F32 threshold_at(I32 x, I32 y, const VignetteParams *lens) {
    I32 phase = (multiply_sample(x & 0x7FFF, 24736) + multiply_sample(y & 0x7FFF, 18673)) & 0x7FFF;
    return to_f32(phase) * (lens->dither * 0x1p-15f) + 0.5f * (1 - lens->dither);
}

INLINE void vignette(Block *blocks, const VignetteParams *lens, uint64_t table, BlockBatch batch) {
    int middle = 1 << (lens->depth - 1);
    EACH (b, 0, batch.count) {
        Block *block = &blocks[b];
        EACH (i, 0, batch.pixels) {
            I32 x = place_on(&lens->x, batch.x[b], i % 2), y = place_on(&lens->y, splat_i32(batch.y), i / 2);
            F32 gain = falloff(squared_distance(&lens->x, x) + squared_distance(&lens->y, y), lens);
            F32 threshold = threshold_at(x, y, lens);
            block->y[i] = to_sample(to_f32(block->y[i]) * gain + threshold, lens->depth);
            if (i == 0) {
                block->u =
                    to_sample(to_f32(block->u - middle) * gain + threshold + (float)middle, lens->depth);
                block->v =
                    to_sample(to_f32(block->v - middle) * gain + threshold + (float)middle, lens->depth);
            }
        }
    }
}
