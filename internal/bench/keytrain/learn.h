#pragma once

#include "screen/screen.h"

// These are Go's example and kernel.Network.
typedef struct {
    float clues[CLUES], details[DETAILS][4], truth[4];
} Example;

typedef struct {
    float first[(CLUES + 1) * FIRST_UNITS];
    float second[(FIRST_UNITS + 1) * SECOND_UNITS];
    float last[(SECOND_UNITS + 1) * OUTPUTS];
} Layers;

// Runs a weighted sum of networks on the examples, adds the slope of their error to each network's slopes,
// and returns the sum of their absolute errors.
float learn(const Layers *networks, const float *shares, int network_count, const Example *examples,
            int count, Layers *slopes);
