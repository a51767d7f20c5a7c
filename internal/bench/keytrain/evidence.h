#pragma once

#include "screen/screen.h"

// What the kernel knows of a block before its network runs.
typedef struct {
    Evidence evidence;
    float signs[9][3];
    float luma[4];
    Color color;
    ScreenCell cell;
} BlockFacts;

// Each array has an entry for each block, row by row. It writes all the verdicts, and the facts whose place
// is not negative.
void collect_facts(const void *screen_args, float *verdicts, const int32_t *places, BlockFacts *facts);
