// screen_arithmetic.h on single floats, for the portable tier and for CUDA. Whoever includes it has
// defined root.
#pragma once

#include "arithmetic.h"

typedef float Real;

#define REAL_INLINE ARITHMETIC

REAL_INLINE Real splat(float value) {
    return value;
}

REAL_INLINE Real lower(Real a, Real b) {
    return a < b ? a : b;
}

REAL_INLINE Real higher(Real a, Real b) {
    return a > b ? a : b;
}

#include "screen_arithmetic.h"
