#include "jobs.h"

void gf_convert(int tier, ConvertArgs args, int from, int to) {
    const Rows *rows = gf_rows(tier);
    for (int y = from; y < to; y++)
        rows->convert(&args, y);
}
