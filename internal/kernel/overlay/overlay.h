// Blending one picture over another.
#pragma once

#include "../key/key.h"

// The top's corner (x, y) is in luma pixels of main, on the chroma grid.
typedef struct {
    Image main, top, dst;
    int32_t x, y;
} OverlayArgs;

typedef struct {
    OverlayArgs overlay;
    KeyParams key;
} KeyOverlayArgs;

typedef struct {
    Image main, top;
    Plane alpha, effective;
    int32_t x, y;
} CoverageArgs;

// A source with no address is opaque. The opacity is a sample of the same depth.
typedef struct {
    Plane src;
    Raster dst;
    int32_t depth, opacity;
} OpacityArgs;

// round((under * (max - alpha) + over * alpha) / max), exact for samples up to max.
INLINE I32 blend_sample(I32 under, I32 over, I32 alpha, int depth) {
    // With the exclusive or, a compiler sees that portable C can multiply bytes.
    I32 rest = depth == 8 ? alpha ^ 255 : max_sample(depth) - alpha;
    U32 sum = (U32)under * (U32)rest + (U32)over * (U32)alpha + (1u << (depth - 1));
    return (I32)((sum + (sum >> depth)) >> depth & 0xFFFF);
}

INLINE I32 thinned_alpha(I32 alpha, int opacity, int depth) {
    return blend_sample(splat_i32(0), alpha, splat_i32(opacity), depth);
}

// The weight of the top's colour when alpha `over` lies over alpha `under`.
INLINE I32 effective_alpha(I32 under, I32 over, int depth) {
    uint32_t opaque = max_sample(depth);
    I32 limited = min_i32(over, splat_i32(opaque));
    U32 a = (U32)limited, b = (U32)min_i32(under, splat_i32(opaque));
    // Where the top is clear so is the result, and any divisor but 0 will do.
    U32 divisor = (U32)max_i32(limited, splat_i32(1)) * opaque + b * (opaque - a);
    if (depth == 8) // Floats hold these products exactly.
        return to_i32(to_f32(limited) * (255.0f * 255.0f) / to_f32((I32)divisor));
    return multiply_divide(a, opaque * opaque, divisor);
}
