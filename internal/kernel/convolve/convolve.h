// A layer of a convolutional network, in 16-bit fixed point. convolve.go says what its arguments mean.
#pragma once

#include "../lanes/couples.h"

enum { FEATURES = 16, FEATURE_BITS = 10, FILTER_BITS = 10, PLACES_AT_ONCE = 4 };

typedef struct {
    uint64_t address;
    int32_t pitch, features;
} FeatureGrid;

typedef struct {
    FeatureGrid src, coarser, dst;
    uint64_t weights;
    int32_t columns, reach, step;
} ConvolveArgs;
