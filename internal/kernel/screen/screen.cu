// greenscreen. The threads of a CUDA block judge the blocks of a tile, finish those that are clear or solid,
// and then share out the doubtful ones, so that no lane idles while the network runs.
#include "../shape/gpu/separable.h"
#include "blocks.h"
#include "matte.h"

enum {
    PITCH = SCREEN_TILE_WIDTH + 2 * SCREEN_REACH,
    ROWS = SCREEN_TILE_HEIGHT + 2 * SCREEN_REACH,
    THREADS = WARP_SIZE * SCREEN_WARPS,
};

static_assert(PITCH == 2 * WARP_SIZE && ROWS % SCREEN_WARPS == 0, "a thread walks down two columns");

struct Tile {
    int luma[ROWS * PITCH], along[ROWS * PITCH], across[ROWS * PITCH], verdict[ROWS * PITCH];
    uint16_t doubtful[SCREEN_TILE_WIDTH * SCREEN_TILE_HEIGHT];
    int doubtful_in_warp[SCREEN_WARPS];
};

DEVICE FixedTone tone_of(const BlockPair &pair, int i, int depth, const ScreenParams &p) {
    Chroma own = pair.chroma[i], next = p.chroma_lead ? pair.chroma[i + 1] : own;
    int values[3] = {pair.luma[i], centred_sum(own.u, next.u), centred_sum(own.v, next.v)};
    EACH (plane, 0, 3)
        values[plane] = fine_code(values[plane], depth);
    if (!p.hdr.curve)
        return sdr_tone(values[0], values[1], values[2], &p);
    hdr_tone(values, &p);
    return {values[0], values[1], values[2]};
}

// `origin` is the block at the start of the tile's margin.
DEVICE void judge_tile(Tile &tile, const Image &src, Index2 origin, const ScreenParams &p) {
    constexpr int EACH_WARP = ROWS / SCREEN_WARPS;
    int column = 2 * thread_index().x, x = origin.x + column, first_row = EACH_WARP * thread_index().y;
    bool whole = is_whole_pair(src, x);
    int upper[2][GATES], lower[2][GATES];
#pragma nounroll
    for (int row = first_row; row < first_row + EACH_WARP; row++) {
        Index2 block = {x, origin.y + row};
        GridPlace down = place_in_grid(block.y, p.grid.cell_height, p.grid.rows);
        if (row == first_row || down.phase == 0)
            EACH (i, 0, 2) {
                GridPlace across = place_in_grid(x + i, p.grid.cell_width, p.grid.columns);
                load_gate_row(upper[i], p.grid, across, down.first);
                load_gate_row(lower[i], p.grid, across, down.second);
            }
        BlockPair pair = whole ? load_whole_pair(src, block) : gather_pair(src, block);
        EACH (i, 0, 2) {
            FixedTone tone = tone_of(pair, i, src.layout.depth, p);
            int gates[GATES];
            EACH (g, 0, GATES)
                gates[g] =
                    interpolate_gate(upper[i][g], lower[i][g], gate_share(down.phase, p.grid.cell_height));
            int at = row * PITCH + column + i;
            tile.luma[at] = tone.luma, tile.along[at] = tone.along, tile.across[at] = tone.across;
            tile.verdict[at] = block_verdict(tone, gates, true, &p);
        }
    }
}

DEVICE int step_to(int place) {
    return (place / 3 - 1) * PITCH + place % 3 - 1;
}

DEVICE float load_tone(const int *shared, int at) {
    return float(shared[at]) * (1.0f / (1 << TONE_BITS));
}

DEVICE void load_around(float values[9], const int *shared, int at) {
    EACH (i, 0, 9)
        values[i] = load_tone(shared, at + step_to(i));
}

DEVICE int verdict_sum(const Tile &tile, int at) {
    auto column = [&](int x) {
        return sum_three_verdicts(tile.verdict[x - PITCH], tile.verdict[x], tile.verdict[x + PITCH]);
    };
    return sum_three_verdicts(column(at - 1), column(at), column(at + 1));
}

struct Samples {
    int luma[4], alpha[4];
    Chroma chroma;
};

DEVICE Samples samples_of(const KeyedBlock &block, const ScreenParams &p) {
    Samples samples;
    EACH (i, 0, 4)
        samples.luma[i] = code_sample(block.luma[i], &p), samples.alpha[i] = alpha_sample(block.alpha[i], &p);
    samples.chroma = {code_sample(block.color.u, &p), code_sample(block.color.v, &p)};
    return samples;
}

DEVICE Samples clear_samples(Index2 block, const ScreenParams &p) {
    float cell[CELL_FIELDS];
    KeyedBlock keyed;
    load_cell<SUBJECT_CODES, CELL_FIELDS>(cell, p.grid, block);
    key_clear(&keyed, cell, &p);
    return samples_of(keyed, p);
}

DEVICE KeyedBlock load_block(const Image &src, Index2 block, const ScreenParams &p) {
    KeyedBlock seen = {};
    seen.color = color_of(load_chroma(src, block), p);
    int lumas[4];
    load_pixels(lumas, src.y, src, block);
    EACH (i, 0, 4)
        seen.luma[i] = float(lumas[i]) * p.to_code;
    return seen;
}

DEVICE Samples solid_samples(const Image &src, Index2 block, const ScreenParams &p) {
    float cell[CELL_FIELDS];
    KeyedBlock keyed = load_block(src, block, p);
    load_cell<RIM, CELL_FIELDS>(cell, p.grid, block);
    key_solid(&keyed, cell, &p);
    return samples_of(keyed, p);
}

DEVICE Samples doubtful_samples(const Tile &tile, int at, const Image &src, Index2 block,
                                const ScreenParams &p) {
    float cell[CELL_FIELDS];
    Surroundings around;
    KeyedBlock keyed = load_block(src, block, p);
    load_cell<0, CELL_FIELDS>(cell, p.grid, block);
    load_around(around.luma, tile.luma, at);
    load_around(around.along, tile.along, at);
    load_around(around.across, tile.across, at);
    EACH (i, 0, 8) {
        around.outer_luma[i] = load_tone(tile.luma, at + 2 * step_to(outer_place(i)));
        around.outer_along[i] = load_tone(tile.along, at + 2 * step_to(outer_place(i)));
    }
    int sum = verdict_sum(tile, at);
    Unmixing unmixings[2] = {};
    if (sum > CLEAR_SUM) {
        Evidence evidence;
        luma_detail(around.detail, keyed.luma, &p);
        gather_evidence(&evidence, &around, cell, &src.layout, &p);
        estimate(keyed.alpha, unmixings, &evidence, p.network);
    }
    key_doubtful(&keyed, unmixings, mean_verdict(sum), around.luma, cell, &p);
    return samples_of(keyed, p);
}

DEVICE void store_keyed(const ScreenArgs &args, Index2 block, Samples keyed) {
    const Image &src = args.src, &dst = args.dst;
    int limits[4];
    EACH (i, 0, 4)
        limits[i] = contains(args.screen.keep, block) ? keyed.alpha[i] : 0;
    if (src.layout.alpha && contains(args.screen.keep, block)) {
        Image planar = src;
        planar.layout = dst.layout;
        load_pixels(limits, src.a, planar, block);
    }
    EACH (i, 0, 4)
        keyed.alpha[i] = min_int(keyed.alpha[i], limits[i]);
    store_pixels(dst.y, dst, block, keyed.luma);
    store_pixels(dst.a, dst, block, keyed.alpha);
    store_chroma(dst, block, keyed.chroma);
}

DEVICE void blend_keyed(const ScreenArgs &args, Index2 on_top, Index2 block, const Samples &keyed) {
    const Image &dst = args.dst;
    Region pixels = block_pixels(args.src, on_top);
    int width = pixels.right - pixels.left, height = pixels.bottom - pixels.top, depth = dst.layout.depth;
    int lumas[4], sum = 0;
    load_pixels(lumas, dst.y, dst, block);
    EACH (i, 0, 4) {
        int alpha = (i & 1) < width && i >> 1 < height ? keyed.alpha[i] : 0;
        lumas[i] = blend_sample(lumas[i], keyed.luma[i], alpha, depth);
        sum += alpha;
    }
    store_pixels(dst.y, dst, block, lumas);
    int mean = sum >> (width - 1) >> (height - 1);
    Chroma under = load_chroma(dst, block);
    store_chroma(dst, block,
                 {blend_sample(under.u, keyed.chroma.u, mean, depth),
                  blend_sample(under.v, keyed.chroma.v, mean, depth)});
}

DEVICE void finish(const ScreenArgs &args, const ScreenTarget &target, Index2 block, const Samples &keyed) {
    if (target.blends)
        blend_keyed(args, block, {block.x + target.x, block.y + target.y}, keyed);
    else
        store_keyed(args, block, keyed);
}

enum { ROWS_OF_WARP = SCREEN_TILE_HEIGHT / SCREEN_WARPS, BLOCKS_OF_THREAD = 2 * ROWS_OF_WARP };

// The index in the tile of one of this thread's blocks. A warp's lanes take neighbours in a row.
DEVICE int own_block(int i) {
    int row = SCREEN_REACH + ROWS_OF_WARP * thread_index().y + (i >> 1);
    return row * PITCH + SCREEN_REACH + thread_index().x + (i & 1) * WARP_SIZE;
}

DEVICE Index2 block_at(Index2 origin, unsigned at) {
    return {origin.x + int(at % PITCH), origin.y + int(at / PITCH)};
}

// Lists the blocks that each thread has a bit for, and returns their number.
DEVICE int list_doubtful(Tile &tile, uint32_t bits, int count) {
    int lane = thread_index().x, end = count, total = 0;
    EACH (step, 0, 5) {
        int earlier = shuffle(end, max_int(lane - (1 << step), 0));
        end += lane >= 1 << step ? earlier : 0;
    }
    if (lane == WARP_SIZE - 1)
        tile.doubtful_in_warp[thread_index().y] = end;
    barrier();
    EACH (warp, 0, SCREEN_WARPS) {
        end += warp < thread_index().y ? tile.doubtful_in_warp[warp] : 0;
        total += tile.doubtful_in_warp[warp];
    }
#pragma nounroll
    for (int i = 0; bits >> i; i++)
        if (bits >> i & 1)
            tile.doubtful[--end] = own_block(i);
    barrier();
    return total;
}

// Keys a region of src's blocks.
KERNEL screen(ScreenArgs args, Region region, ScreenTarget target) {
    SHARED Tile tile;
    const ScreenParams &p = args.screen;
    Index2 origin = {(region.left & ~1) + block_index().x * SCREEN_TILE_WIDTH - SCREEN_REACH,
                     region.top + block_index().y * SCREEN_TILE_HEIGHT - SCREEN_REACH};
    // The last lanes have no second block in the tile, and their index leads to the margin.
    region.left = max_int(region.left, origin.x + SCREEN_REACH);
    region.right = min_int(region.right, origin.x + SCREEN_REACH + SCREEN_TILE_WIDTH);
    judge_tile(tile, args.src, origin, p);
    barrier();

    uint32_t doubtful = 0;
    int count = 0;
#pragma nounroll
    for (int i = 0; i < BLOCKS_OF_THREAD; i++) {
        Index2 block = block_at(origin, own_block(i));
        if (!contains(region, block))
            continue;
        int sum = verdict_sum(tile, own_block(i));
        bool clear = sum <= CLEAR_SUM && p.shadows == 0;
        if (clear && target.blends)
            continue;
        if (clear || sum >= SOLID_SUM)
            finish(args, target, block, clear ? clear_samples(block, p) : solid_samples(args.src, block, p));
        else
            doubtful |= 1 << i, count++;
    }

    count = list_doubtful(tile, doubtful, count);
#pragma nounroll
    for (int i = thread_index().y * WARP_SIZE + thread_index().x; i < count; i += THREADS) {
        Index2 block = block_at(origin, tile.doubtful[i]);
        finish(args, target, block, doubtful_samples(tile, tile.doubtful[i], args.src, block, p));
    }
}

KERNEL patches(PatchArgs args, Region region) {
    Index2 patch = tile_corner(region, 1, 1);
    if (!contains(region, patch))
        return;
    Region blocks = blocks_of(args.src);
    Tally planes[3] = {empty_tally(), empty_tally(), empty_tally()};
#pragma nounroll
    for (int i = 0; i < 4; i++) {
        Index2 block = {sampled_block(patch.x, i & 1, args.patch_width, blocks.right),
                        sampled_block(patch.y, i >> 1, args.patch_height, blocks.bottom)};
        int lumas[4];
        load_pixels(lumas, args.src.y, args.src, block);
        EACH (pixel, 0, 4)
            tally_sample(planes, lumas[pixel]);
        Chroma chroma = load_chroma(args.src, block);
        tally_sample(planes + 1, chroma.u);
        tally_sample(planes + 2, chroma.v);
    }
    uint32_t words[2];
    pack_patch(words, planes, args.src.layout.depth);
    store(args.patches + sizeof(Words2) * (patch.y * args.columns + patch.x), Words2{words[0], words[1]});
}

KERNEL matte(MatteArgs args, Region region) {
    walk_line_pass(
        args.pass, region, start_fold(args.operation),
        [&](float folded, int sample, int tap) {
            return fold_tap(folded, sample, tap, args.pass.radius, args.operation);
        },
        [&](float folded) { return finish_fold(folded, &args); });
}
