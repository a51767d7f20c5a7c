// Moving samples into another layout.
#pragma once

#include "../shape/image.h"

typedef struct {
    Image src, dst;
} RepackArgs;
