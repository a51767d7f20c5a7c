// The kernel's own walk over a picture, which stops short of the network.
#include "evidence.h"

#include "lanes/portable.h"
#include "screen/cpu.h"

static void describe_block(BlockFacts *facts, ScreenTile *tile, const GateRows *gates, const BlockRows *rows,
                           int x) {
    KeyedBlock block;
    prepare_fields(&tile->cells, ALL_FIELDS, x, x + 1);
    load_fields(facts->cell.fields, &tile->cells, 0, CELL_FIELDS, x);
    WITH_LAYOUT(tile->layout, load_block, &block, tile, rows, x);
    memcpy(facts->luma, block.luma, sizeof block.luma);
    facts->color = block.color;
    examine(&facts->evidence, tile, rows, x, block.luma);
    I16 loaded[GATES];
    load_gates(loaded, gates, x + SCREEN_REACH, gate_share(gates->down.phase, tile->params.grid.cell_height));
    for (int i = 0; i < 9; i++) {
        Signs signs = signs_of(load_tone(rows->at[1 + i / 3], x + 1 + i % 3), loaded, &tile->params);
        const int parts[3] = {signs.luma, signs.chroma, signs.tint};
        for (int part = 0; part < 3; part++)
            facts->signs[i][part] = (float)parts[part] / WHOLE_VERDICT;
    }
}

void collect_facts(const void *screen_args, float *verdicts, const int32_t *places, BlockFacts *facts) {
    const ScreenArgs *args = screen_args;
    int width = chroma_width(&args->src);
    Screener s;
    start_screener(&s, &args->src, &args->screen);
    for (int left = 0; left < width; left += SCREEN_COLUMNS) {
        start_tile(&s, left, 0, min_int(SCREEN_COLUMNS, width - left));
        // The tile's own gates are some rows ahead.
        GateRows gates = s.tile.gates;
        for (int y = 0; y < chroma_height(&args->src); y++) {
            BlockRows rows = advance(&s);
            move_gates(&gates, &args->screen.grid, y);
            for (int x = 0, at = y * width + left; x < s.tile.count; x++, at++) {
                verdicts[at] = mean_verdicts(&s.tile, x);
                if (places[at] >= 0)
                    describe_block(facts + places[at], &s.tile, &gates, &rows, x);
            }
        }
    }
}
