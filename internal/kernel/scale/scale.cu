// Scales one plane. A CUDA block weighs the rows that a tile of the result needs into shared memory, and then
// the columns of that. Where one output spans more than fits there, the taps across take several rounds.
#include "../shape/gpu/runs.h"
#include "scale.h"

enum { ROWS = SCALE_TILE_ROWS, RUN = SCALE_TILE_SAMPLES };

struct alignas(16) Intermediate {
    int16_t rows[ROWS][WARP_SIZE * RUN];
};

DEVICE int first_input(const Filter &filter, int output) {
    return load<uint32_t>(filter.firsts + sizeof(int32_t) * output);
}

DEVICE int coefficient_of(const Filter &filter, int output, int tap) {
    return int16_t(load<uint16_t>(coefficient_address(&filter, output, tap)));
}

DEVICE int weigh_sample(const ScaleArgs &args, int x, int y, int first) {
    int depth = args.layout.depth, sum = 0;
#pragma nounroll
    for (int tap = 0; tap < args.down.taps; tap++) {
        int sample = load_sample(args.src.plane, args.layout, {x, first + tap}) & max_sample(depth);
        sum += coefficient_of(args.down, y, tap) * sample;
    }
    return intermediate_sample(sum, depth);
}

template <class Sample> DEVICE void weigh_run(int16_t *dst, const ScaleArgs &args, int x, int y, int first) {
    int sums[RUN] = {};
#pragma unroll 2
    for (int tap = 0; tap < args.down.taps; tap++) {
        auto row = load_run<Sample, RUN>(args.src.plane, x, first + tap);
        row.keep(args.layout);
        int coefficient = coefficient_of(args.down, y, tap);
        EACH (i, 0, RUN)
            sums[i] += coefficient * row.get(i);
    }
    Run<uint16_t, RUN> result;
    EACH (i, 0, RUN)
        result.set(i, intermediate_sample(sums[i], sizeof(Sample) == 1 ? 8 : args.layout.depth));
    EACH (i, 0, result.WORDS / 4) {
        const uint32_t *words = result.words + 4 * i;
        Words4 vector = {words[0], words[1], words[2], words[3]};
        __builtin_memcpy(__builtin_assume_aligned(dst + 8 * i, 16), &vector, sizeof vector);
    }
}

// A warp gives row y of the intermediate from sample `left`, a multiple of RUN, up to `right`.
template <class Sample>
DEVICE void weigh_rows(int16_t *dst, const ScaleArgs &args, int left, int right, int y) {
    const Plane &src = args.src.plane;
    int first = first_input(args.down, y), lane = thread_index().x;
    int in_runs = (src.address | src.stride) % sizeof(Words4) ? 0 : args.src.width * args.components & -RUN;
    if (int x = left + lane * RUN; x < min_int(right, in_runs))
        weigh_run<Sample>(dst + lane * RUN, args, x, y, first);
#pragma nounroll
    for (int x = max_int(left, in_runs) + lane; x < right; x += WARP_SIZE)
        dst[x - left] = weigh_sample(args, x, y, first);
}

// Adds the taps from `from` up to `to` of one output to its sum in each row. The first of them is at `place`.
DEVICE void weigh_columns(int sums[ROWS], const Intermediate &tile, const ScaleArgs &args, int output,
                          int place, int from, int to) {
#pragma nounroll
    for (int tap = from; tap < to; tap += TAP_GROUP) {
        auto coefficients = load_run<uint16_t, TAP_GROUP>(coefficient_address(&args.across, output, tap));
        EACH (i, 0, TAP_GROUP) {
            if (tap + i >= to)
                return;
            EACH (row, 0, ROWS)
                sums[row] += int16_t(coefficients.get(i)) * tile.rows[row][place];
            place += args.components;
        }
    }
}

template <class Sample>
DEVICE void store_column(const ScaleArgs &args, int x, int top, const int sums[ROWS]) {
    Layout layout = args.layout;
    if (sizeof(Sample) == 1)
        layout.depth = 8;
    EACH (row, 0, ROWS)
        if (top + row < args.dst.height)
            store_sample(args.dst.plane, layout, {x, top + row}, scaled_sample(sums[row], layout.depth));
}

template <class Sample> DEVICE void scale_tile(const ScaleArgs &args, Intermediate &tile) {
    const Filter &across = args.across;
    int shift = args.components / 2, warp = thread_index().y; // There are 1, 2 or 4 components.
    int left = block_index().x * args.tile_width, right = min_int(left + args.tile_width, args.dst.width);
    int top = block_index().y * ROWS, first = first_input(across, left),
        last = first_input(across, right - 1);
    int sums[ROWS] = {}; // With several rounds, a thread has only one sample of each row.
#pragma nounroll
    for (int from = 0; from < across.taps; from += args.tile_taps) {
        int to = min_int(from + args.tile_taps, across.taps), origin = (first + from) << shift & -RUN;
        if (from > 0)
            barrier();
        weigh_rows<Sample>(tile.rows[warp], args, origin, (last + to) << shift,
                           min_int(top + warp, args.dst.height - 1));
        barrier();
#pragma nounroll
        for (int x = (left << shift) + warp * WARP_SIZE + thread_index().x; x < right << shift;
             x += ROWS * WARP_SIZE) {
            int output = x >> shift, component = x & (args.components - 1);
            weigh_columns(sums, tile, args, output,
                          ((first_input(across, output) + from) << shift) + component - origin, from, to);
            if (to == across.taps) {
                store_column<Sample>(args, x, top, sums);
                EACH (row, 0, ROWS)
                    sums[row] = 0;
            }
        }
    }
}

KERNEL scale_8(ScaleArgs args) {
    SHARED Intermediate tile;
    scale_tile<uint8_t>(args, tile);
}

KERNEL scale_16(ScaleArgs args) {
    SHARED Intermediate tile;
    scale_tile<uint16_t>(args, tile);
}
