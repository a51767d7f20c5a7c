#pragma once

#include "screen/screen.h"

typedef struct {
    int32_t x, y;
    Evidence evidence;
} DoubtfulBlock;

// There is room for every block. It returns the number that are in doubt.
int collect_evidence(const void *screen_args, DoubtfulBlock *found);
