// Turning one plane by any angle. A lane holds a whole pixel of 1, 2 or 4 bytes.
#pragma once

#include "../shape/image.h"

enum {
    SPOT_BITS = 16,        // Of the fraction of a Spot.
    ROTATE_SHARE_BITS = 7, // Those of them that interpolation goes by.
    ROTATE_SHARE_SHIFT = SPOT_BITS - ROTATE_SHARE_BITS,
    // The CPU's tiles.
    ROTATE_TILE_WIDTH = 64,
    ROTATE_TILE_ROWS = 32,
    // The threads of a warp write this many rows of 32 bytes, so that they read a compact part of the source.
    ROTATE_WARP_ROWS = 4,
};

// A place in the source, or a distance. The centre of its first pixel is at 0.
typedef struct {
    int32_t x, y;
} Spot;

// The pixel (x, y) of dst shows the spot origin + x * across + y * down. The spots of 2x2 pixels lie
// within two pixels of each other, each way.
typedef struct {
    Raster src, dst;
    // If it has an address, this plane has src's size and pixel_bytes, and colours count as much as the
    // sample at alpha_shift in it. Pixels of four bytes have that sample themselves.
    Plane alpha;
    Spot origin, across, down;
    // The spots outside this get the fill. It holds all of src, and reaches at most a pixel further.
    Region shown;
    int32_t pixel_bytes, depth, padding, alpha_shift;
    int32_t bilinear;
    uint32_t fill;
} RotateArgs;

INLINE Spot rotate_spot(const RotateArgs *args, int x, int y) {
    Spot spot = {args->origin.x + x * args->across.x + y * args->down.x,
                 args->origin.y + x * args->across.y + y * args->down.y};
    return spot;
}

INLINE I32 rotate_or_fill(const RotateArgs *args, I32 pixel, I32 x, I32 y) {
    Region shown = args->shown;
    I32 outside = ((x - shown.left) | (shown.right - 1 - x) | (y - shown.top) | (shown.bottom - 1 - y)) >> 31;
    return (pixel & ~outside) | ((int)args->fill & outside);
}

// What is added to a spot before it is split into its first tap and its shares, so that those are rounded.
INLINE int rotate_bias(const RotateArgs *args) {
    return args->bilinear << (ROTATE_SHARE_SHIFT - 1);
}

INLINE int rotate_share_mask(const RotateArgs *args) {
    return args->bilinear * max_sample(ROTATE_SHARE_BITS);
}

// The pixels around a spot in the order of reading. Bits above a pixel's are ignored.
typedef struct {
    I32 at[4];
} RotateTaps;

INLINE RotateTaps rotate_samples(RotateTaps pixels, int shift, int depth) {
    EACH (i, 0, 4)
        pixels.at[i] = pixels.at[i] >> shift & max_sample(depth);
    return pixels;
}

INLINE I32 rotate_mix(RotateTaps taps, I32 right, I32 lower) {
    I32 top = (taps.at[0] << ROTATE_SHARE_BITS) + (taps.at[1] - taps.at[0]) * right;
    I32 bottom = (taps.at[2] << ROTATE_SHARE_BITS) + (taps.at[3] - taps.at[2]) * right;
    return shift_rounding((top << ROTATE_SHARE_BITS) + (bottom - top) * lower, 2 * ROTATE_SHARE_BITS);
}

// Gives the plain mix where the four alphas are equal or none of them counts.
INLINE I32 rotate_weigh(RotateTaps taps, RotateTaps alphas, I32 right, I32 lower, I32 plain) {
    I32 left = (1 << ROTATE_SHARE_BITS) - right, upper = (1 << ROTATE_SHARE_BITS) - lower;
    I32 total = splat_i32(0), unequal = total;
    F32 sum = splat_f32(0);
    EACH (i, 0, 4) {
        I32 weight = (i & 1 ? right : left) * (i & 2 ? lower : upper) * alphas.at[i];
        total += weight, unequal |= alphas.at[i] ^ alphas.at[0];
        sum += to_f32(weight) * to_f32(taps.at[i]);
    }
    I32 weighed = to_i32(sum / to_f32(max_i32(total, splat_i32(1))) + 0.5f);
    return plain + ((weighed - plain) & (-total & -unequal) >> 31);
}

// x and y have the bias. alphas is read only if weighs is set.
INLINE I32 rotate_pixel(const RotateArgs *args, RotateTaps pixels, RotateTaps alphas, bool weighs, I32 x,
                        I32 y, int bytes) {
    I32 right = x >> ROTATE_SHARE_SHIFT & rotate_share_mask(args);
    I32 lower = y >> ROTATE_SHARE_SHIFT & rotate_share_mask(args);
    int depth = bytes == 1 ? 8 : args->depth, shift = bytes == 1 ? 0 : args->padding;
    U32 result = (U32)splat_i32(0);
    for (; shift < 8 * bytes; shift += depth == 8 ? 8 : 16) {
        RotateTaps taps = rotate_samples(pixels, shift, depth);
        I32 mixed = rotate_mix(taps, right, lower);
        if (weighs && (bytes < 4 || shift != args->alpha_shift))
            mixed = rotate_weigh(taps, rotate_samples(alphas, args->alpha_shift, depth), right, lower, mixed);
        result |= (U32)mixed << shift;
    }
    return (I32)result;
}
