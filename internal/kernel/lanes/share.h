// Mixing by a share in 255ths, as interpolate_bytes does it, for samples of any depth.
#pragma once

#include "lanes.h"

// No quotient of up to 12 bits is near enough to a half for the product to round it the wrong way.
INLINE I32 interpolate_by_share(I32 a, I32 b, I32 share) {
    return to_i32(to_f32(a * 255 + (b - a) * share) * (1.0f / 255) + 0.5f);
}
