// The lanes hold the features of one place. Several places share each load of weights.
#pragma once

#include "convolve.h"

enum { FEATURE_VECTORS = FEATURES / LANES };

INLINE int16_t *features_at(FeatureGrid grid, int x, int y) {
    return (int16_t *)(uintptr_t)grid.address + (y * grid.pitch + x) * grid.features;
}

// Adds one row of taps, whose features lie one after another, and returns the weights of the next.
INLINE const uint32_t *add_taps(U32 sums[][FEATURE_VECTORS], const int16_t *taps, int count,
                                int to_next_place, const uint32_t *weights) {
    for (const int16_t *end = taps + count; taps < end; taps += 2, weights += FEATURES)
        EACH (place, 0, PLACES_AT_ONCE) {
            uint32_t both;
            memcpy(&both, taps + place * to_next_place, sizeof both);
            EACH (v, 0, FEATURE_VECTORS)
                sums[place][v] += weigh_couple(couple_of(load_lanes(weights + v * LANES, 4)), both);
        }
    return weights;
}

// Gives FEATURES features from the first on, and returns the biases of the next.
INLINE const uint32_t *convolve_places(const ConvolveArgs *args, int x, int y, int first,
                                       const uint32_t *biases) {
    const uint32_t *weights = biases + FEATURES;
    U32 sums[PLACES_AT_ONCE][FEATURE_VECTORS];
    EACH (place, 0, PLACES_AT_ONCE)
        EACH (v, 0, FEATURE_VECTORS)
            sums[place][v] = (U32)load_lanes(biases + v * LANES, 4);
    for (int row = -args->reach; row <= args->reach; row++)
        weights =
            add_taps(sums, features_at(args->src, x * args->step - args->reach, y * args->step + row),
                     (2 * args->reach + 1) * args->src.features, args->step * args->src.features, weights);
    EACH (place, 0, PLACES_AT_ONCE)
        EACH (v, 0, FEATURE_VECTORS) {
            I32 value = (I32)sums[place][v] >> FILTER_BITS;
            if (args->coarser.address)
                value +=
                    load_lanes(features_at(args->coarser, (x + place) / 2, y / 2) + first + v * LANES, 2);
            store_lanes(features_at(args->dst, x + place, y) + first + v * LANES,
                        clamp_i32(value, 0, INT16_MAX), 2);
        }
    return weights;
}

FUNCTION void run_convolve(const ConvolveArgs *job, int from, int to) {
    const ConvolveArgs args = *job;
    for (int y = from; y < to; y++) {
        for (int x = 0; x < args.columns; x += PLACES_AT_ONCE) {
            const uint32_t *weights = (const uint32_t *)(uintptr_t)args.weights;
            for (int first = 0; first < args.dst.features; first += FEATURES)
                weights = convolve_places(&args, x, y, first, weights);
        }
        // The last places may have run on into the margin.
        memset(features_at(args.dst, args.columns, y), 0,
               sizeof(int16_t[PLACES_AT_ONCE]) * args.dst.features);
    }
}
