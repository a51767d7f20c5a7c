// Flat colours that are laid on one plane through masks, as text is.
#pragma once

#include "../lanes/share.h"
#include "../shape/image.h"

// A mask has a byte for each sample of its area, from 0 for none of the colour to 255.
typedef struct {
    Region area;
    uint32_t offset, stride; // Of the mask's rows.
    uint32_t colors;         // The even samples' in the low half, and the odd ones' in the high.
    uint32_t unused;
} MaskLayer;

// Sizes count samples. The layers lie in `bounds`.
typedef struct {
    Plane src;
    Raster dst;
    Layout layout;
    uint64_t masks, layers;
    Region bounds;
    int32_t count, unused;
} BlendMasksArgs;

enum { MASK_GAIN_BITS = 12 };

// The size is that of dst, in pixels of one byte or, with `doubled`, of two that are alike.
typedef struct {
    Plane src;
    Raster dst;
    int32_t gain, shift_x, shift_y, doubled;
} ReduceMaskArgs;
