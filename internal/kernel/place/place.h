// Cropping, padding, mirroring and transposing one plane.
#pragma once

#include "../shape/image.h"

// The CPU transposes this much of each row at a time.
enum { TRANSPOSE_STRIP_BYTES = 64 };

// The mirrors are those of the result. Transposing takes no corner and no fill.
typedef struct {
    Raster src, dst;
    int32_t pixel_bytes;
    int32_t mirror_x, mirror_y;
    int32_t x, y;
    uint32_t fill;
    int32_t streams;
} PlaceArgs;
