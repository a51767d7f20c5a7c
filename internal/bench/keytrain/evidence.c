// The kernel's own walk over a picture, which stops short of the network.
#include "evidence.h"

#include "lanes/portable.h"
#include "screen/cpu.h"

int collect_evidence(const void *screen_args, DoubtfulBlock *found) {
    const ScreenArgs *args = screen_args;
    int width = chroma_width(&args->src), count = 0;
    Screener s;
    start_screener(&s, &args->src, &args->screen);
    for (int left = 0; left < width; left += SCREEN_COLUMNS) {
        start_tile(&s, left, 0, min_int(SCREEN_COLUMNS, width - left));
        for (int y = 0; y < chroma_height(&args->src); y++) {
            BlockRows rows = advance(&s);
            for (int x = 0; x < s.tile.count; x++) {
                float verdict = mean_verdict(&s.tile, x);
                if (are_clear(verdict) || are_solid(verdict))
                    continue;
                KeyedBlock block;
                prepare_fields(&s.tile.cells, ALL_FIELDS, x, x + 1);
                WITH_LAYOUT(s.tile.layout, load_block, &block, &s.tile, &rows, x);
                found[count] = (DoubtfulBlock){.x = left + x, .y = y};
                examine(&found[count++].evidence, &s.tile, &rows, x, block.luma);
            }
        }
    }
    return count;
}
