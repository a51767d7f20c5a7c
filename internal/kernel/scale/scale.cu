// Scales one plane: down its columns into an intermediate plane, and then across the rows of that.
#include "../shape/gpu/runs.h"
#include "scale.h"

DEVICE int first_input(const Filter &filter, int output) {
    return load<uint32_t>(filter.firsts + sizeof(int32_t) * output);
}

DEVICE int coefficient_of(const Filter &filter, int output, int tap) {
    return int16_t(load<uint16_t>(coefficient_address(&filter, output, tap)));
}

KERNEL weigh_rows_scalar(ScaleArgs args, Region region) {
    Index2 at = tile_corner(region, 1, 1);
    if (!contains(region, at))
        return;
    int first = first_input(args.down, at.y), depth = args.layout.depth, sum = 0;
    for (int tap = 0; tap < args.down.taps; tap++) {
        int sample = load_sample(args.src.plane, args.layout, {at.x, first + tap}) & max_sample(depth);
        sum += coefficient_of(args.down, at.y, tap) * sample;
    }
    store<uint16_t>(byte_address(args.intermediate, 2 * at.x, at.y), intermediate_sample(sum, depth));
}

template <class Sample> DEVICE void weigh_rows(const ScaleArgs &args, const Region &region) {
    Index2 at = tile_corner(region, SCALE_TILE_SAMPLES, 1);
    if (!contains(region, at))
        return;
    int first = first_input(args.down, at.y), depth = args.layout.depth;
    int sums[SCALE_TILE_SAMPLES] = {};
#pragma unroll 4
    for (int tap = 0; tap < args.down.taps; tap++) {
        auto row = load_run<Sample, SCALE_TILE_SAMPLES>(args.src.plane, at.x, first + tap);
        row.keep(args.layout);
        int coefficient = coefficient_of(args.down, at.y, tap);
        EACH (i, 0, SCALE_TILE_SAMPLES)
            sums[i] += coefficient * row.get(i);
    }
    Run<uint16_t, SCALE_TILE_SAMPLES> result;
    EACH (i, 0, SCALE_TILE_SAMPLES)
        result.set(i, intermediate_sample(sums[i], depth));
    store_run(args.intermediate, at.x, at.y, result);
}

KERNEL weigh_rows_8(ScaleArgs args, Region region) {
    weigh_rows<uint8_t>(args, region);
}

KERNEL weigh_rows_16(ScaleArgs args, Region region) {
    weigh_rows<uint16_t>(args, region);
}

// A thread does one sample in each of several rows, which share their coefficients.
template <int COMPONENTS> DEVICE void weigh_columns(const ScaleArgs &args, const Region &region) {
    Index2 at = tile_corner(region, 1, SCALE_TILE_ROWS);
    if (!contains(region, at))
        return;
    int output = at.x / COMPONENTS, first = first_input(args.across, output) * COMPONENTS + at.x % COMPONENTS;
    int sums[SCALE_TILE_ROWS] = {};
#pragma nounroll
    for (int tap = 0; tap < args.across.taps; tap += TAP_GROUP) {
        auto coefficients = load_run<uint16_t, TAP_GROUP>(coefficient_address(&args.across, output, tap));
        EACH (row, 0, SCALE_TILE_ROWS) {
            DeviceAddress window = byte_address(args.intermediate, 2 * (first + tap * COMPONENTS),
                                                min_int(at.y + row, region.bottom - 1));
            EACH (i, 0, TAP_GROUP)
                sums[row] +=
                    int16_t(coefficients.get(i)) * int16_t(load<uint16_t>(window + 2 * i * COMPONENTS));
        }
    }
    EACH (row, 0, SCALE_TILE_ROWS)
        if (at.y + row < region.bottom)
            store_sample(args.dst.plane, args.layout, {at.x, at.y + row},
                         scaled_sample(sums[row], args.layout.depth));
}

KERNEL weigh_columns_1(ScaleArgs args, Region region) {
    weigh_columns<1>(args, region);
}

KERNEL weigh_columns_2(ScaleArgs args, Region region) {
    weigh_columns<2>(args, region);
}

KERNEL weigh_columns_4(ScaleArgs args, Region region) {
    weigh_columns<4>(args, region);
}
