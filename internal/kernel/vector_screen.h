// greenscreen's row operations, with a block in each lane. See vector.h.
#pragma once

#include "vector_base.h"

typedef Floats Real;

#define REAL_INLINE VECTOR_INLINE

typedef struct {
    Real first, second;
} Reals;

REAL_INLINE Real splat(float value) {
    return V(set1_ps)(value);
}

REAL_INLINE Real lower(Real a, Real b) {
    return V(min_ps)(a, b);
}

REAL_INLINE Real higher(Real a, Real b) {
    return V(max_ps)(a, b);
}

REAL_INLINE Real root(Real square) {
    return V(sqrt_ps)(square);
}

REAL_INLINE Real load_real(const float *src) {
    return load_floats(src);
}

REAL_INLINE void store_real(float *dst, Real values) {
    V(storeu_ps)(dst, values);
}

REAL_INLINE Real load_singles(const uint8_t *row, int x, int bytes) {
    return load_samples_as_floats(row, x, bytes);
}

REAL_INLINE void store_lanes(uint8_t *row, int x, Vector lanes, int bytes) {
    if (bytes < 4)
        lanes = bytes == 1 ? narrow_to_bytes(lanes, lanes, lanes, lanes) : narrow(lanes, lanes, 2);
    memcpy(row + x * bytes, &lanes, LANES * bytes);
}

REAL_INLINE void store_singles(uint8_t *row, int x, Real values, int bytes) {
    store_lanes(row, x, V(cvttps_epi32)(values), bytes);
}

REAL_INLINE Reals load_doubles(const uint8_t *row, int x, int bytes) {
    Pair samples = split_samples(bytes == 1 ? load_words_as_32(row + 2 * x) : load(row + 4 * x), bytes);
    return (Reals){V(cvtepi32_ps)(samples.first), V(cvtepi32_ps)(samples.second)};
}

REAL_INLINE void store_doubles(uint8_t *row, int x, Reals values, int bytes) {
    Vector second = V(cvttps_epi32)(values.second);
    second = bytes == 1 ? V(slli_epi32)(second, 8) : V(slli_epi32)(second, 16);
    store_lanes(row, x, V(cvttps_epi32)(values.first) | second, 2 * bytes);
}

REAL_INLINE bool all_are(Real values, float value) {
    return is_zero((Vector)values ^ (Vector)splat(value));
}

#include "screen_arithmetic.h"
#include "screen_rows.h"

static const struct ScreenRows screen_rows = SCREEN_ROWS;
