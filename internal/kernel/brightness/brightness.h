// Making a plane of alpha from the brightness of a picture.
#pragma once

#include "../shape/image.h"

enum { BRIGHTNESS_TILE_PIXELS = 16 }; // Of a GPU's thread.

// A pixel of src is one sample of src_layout, which has the first weight, or four bytes that each have one.
typedef struct {
    Plane src;
    Raster dst;
    Layout src_layout;
    int32_t pixel_bytes, depth;
    float weights[4], offset;
} BrightnessArgs;

INLINE I32 brightness_of(I32 pixel, const BrightnessArgs *args, int pixel_bytes) {
    if (pixel_bytes == 2)
        pixel = pixel >> args->src_layout.padding & max_sample(args->src_layout.depth);
    F32 sum = splat_f32(args->offset);
    int samples = pixel_bytes == 4 ? 4 : 1;
    EACH (i, 0, samples)
        sum += to_f32(pixel_bytes == 4 ? pixel >> 8 * i & 255 : pixel) * args->weights[i];
    return to_sample(sum, args->depth);
}
