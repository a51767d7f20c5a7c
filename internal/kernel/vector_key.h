// The steps of keying. See vector.h.
#pragma once

#include "vector_base.h"

VECTOR_INLINE void distances_of(float *dst, const uint8_t *u, const uint8_t *v, int count, KeyParams key,
                                int bytes) {
    FOR_EACH_STEP (x, count, LANES) {
        Floats du = load_samples_as_floats(u, x, bytes) - key.u;
        Floats dv = load_samples_as_floats(v, x, bytes) - key.v;
        V(storeu_ps)(dst + x, V(sqrt_ps)(du * du + dv * dv));
    }
}

ROW_FUNCTION void distances(float *dst, const uint8_t *u, const uint8_t *v, int count, const KeyParams *key,
                            int depth) {
    if (count < LANES)
        gf_portable.distances(dst, u, v, count, key, depth);
    else if (depth == 8)
        distances_of(dst, u, v, count, *key, 1);
    else
        distances_of(dst, u, v, count, *key, 2);
}

ROW_FUNCTION void sum_triples(float *dst, const float *src, int count) {
    if (count < LANES) {
        gf_portable.sum_triples(dst, src, count);
        return;
    }
    FOR_EACH_STEP (x, count, LANES)
        V(storeu_ps)(dst + x, (load_floats(src + x) + load_floats(src + x + 1)) + load_floats(src + x + 2));
}

typedef struct {
    const float *above, *level, *below;
    float scale, similarity, gain, max;
} Ramp;

// A negative alpha is left for the pack that follows to raise to 0.
VECTOR_INLINE Vector ramp_alpha(const Ramp *ramp, int x) {
    Floats sum = (load_floats(ramp->above + x) + load_floats(ramp->level + x)) + load_floats(ramp->below + x);
    Floats alpha = (sum * ramp->scale - ramp->similarity) * ramp->gain;
    return V(cvttps_epi32)(V(min_ps)(alpha, V(set1_ps)(ramp->max)));
}

ROW_FUNCTION void key_alphas(uint8_t *dst, const float *const sums[3], int count, float scale,
                             const KeyParams *key, int depth) {
    Ramp ramp = {sums[0], sums[1], sums[2], scale, key->similarity, key->gain, (float)max_sample(depth)};
    if (count * sample_bytes(depth) < VECTOR_BYTES) {
        gf_portable.key_alpha(dst, sums, count, scale, key, depth);
    } else if (depth == 8) {
        FOR_EACH_STEP (x, count, 4 * LANES)
            store(dst + x,
                  narrow_to_bytes(ramp_alpha(&ramp, x), ramp_alpha(&ramp, x + LANES),
                                  ramp_alpha(&ramp, x + 2 * LANES), ramp_alpha(&ramp, x + 3 * LANES)));
    } else {
        FOR_EACH_STEP (x, count, 2 * LANES)
            store(dst + 2 * x, narrow(ramp_alpha(&ramp, x), ramp_alpha(&ramp, x + LANES), 2));
    }
}

ROW_FUNCTION void minimum(uint8_t *dst, const uint8_t *a, const uint8_t *b, int count, int depth) {
    int size = count * sample_bytes(depth);
    if (size < VECTOR_BYTES) {
        gf_portable.minimum(dst, a, b, count, depth);
        return;
    }
    FOR_EACH_STEP (at, size, VECTOR_BYTES) {
        Vector one = load(a + at), other = load(b + at);
        store(dst + at, depth == 8 ? V(min_epu8)(one, other) : V(min_epu16)(one, other));
    }
}
