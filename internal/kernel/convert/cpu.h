// RGB to YUV on the CPU: the point shape with no stage, where the override does not serve.
#pragma once

#include "../shape/cpu/point.h"
#include "override.h"

FUNCTION void run_convert(const ConvertArgs *args, int from, int to) {
    PointArgs point = {.src = args->dst, .dst = args->dst, .rgb = args->weights};
    point.src.y = args->src;
    for (int x = convert_packed(args, from, to), y = from; y < to; y++)
        point_row(&point, x, y);
}
