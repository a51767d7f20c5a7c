// The alpha of keyed blocks, for the key and for the key fused with the overlay.
#pragma once

#include "../shape/gpu/runs.h"
#include "key.h"

#ifdef NO_OVERRIDES
constexpr uint32_t FLOAT_OF_2_23 = 0;
#else
// A sample in the low bits of this word is the float 2^23 + sample, which spares a slow conversion.
constexpr uint32_t FLOAT_OF_2_23 = 0x4B000000;
#endif

// This overrides key_distance. With 8 bits no step rounds, so fusing them changes nothing.
template <class Sample> DEVICE float distance_of_floats(const KeyParams &key, uint32_t u, uint32_t v) {
    if (!FLOAT_OF_2_23)
        return key_distance(u, v, &key);
    float du = __builtin_bit_cast(float, u) - (0x1p23f + key.u);
    float dv = __builtin_bit_cast(float, v) - (0x1p23f + key.v);
    if (sizeof(Sample) == 1)
        return sqrt_f32(__builtin_fmaf(du, du, __builtin_fmaf(dv, dv, NEARLY_ZERO)));
    return sqrt_f32(du * du + dv * dv + NEARLY_ZERO);
}

DEVICE uint32_t block_alpha(const Image &image, const KeyParams &key, Index2 block) {
    Region blocks = blocks_of(image);
    float sum = 0;
#pragma nounroll
    for (int y = max_int(block.y - 1, 0); y < min_int(block.y + 2, blocks.bottom); y++) {
        float row_sum = 0;
#pragma nounroll
        for (int x = max_int(block.x - 1, 0); x < min_int(block.x + 2, blocks.right); x++) {
            Chroma chroma = load_chroma(image, {x, y});
            row_sum += key_distance(chroma.u, chroma.v, &key);
        }
        sum += row_sum;
    }
    int taps = taps_inside(block.x, blocks.right) * taps_inside(block.y, blocks.bottom);
    return key_alpha(sum, taps, &key, image.layout.depth);
}

// The chroma of a tile and of the ring of blocks around it. Neighbouring threads each compute the
// distances on their shared border, which is cheaper than waiting for one another.
template <class Sample, int ROWS> struct KeyWindow {
    const Image &image;
    Index2 corner;
    // Row 0 lies above the tile. Blocks outside the image repeat its edge, and count for nothing.
    TileRow<Sample> pairs[ROWS + 2];
    Chroma before[ROWS + 2], after[ROWS + 2];

    // pairs_in gives the tile's chroma in a row of the image, as it is stored.
    template <class PairsIn>
    METHOD KeyWindow(const Image &image, Index2 corner, PairsIn pairs_in) : image(image), corner(corner) {
        Region blocks = blocks_of(image);
        EACH (row, 0, ROWS + 2) {
            int y = clamp_int(corner.y + row - 1, 0, blocks.bottom - 1);
            pairs[row] = pairs_in(y);
            before[row] = load_neighbour(max_int(corner.x - 1, 0), y);
            after[row] = load_neighbour(min_int(corner.x + TILE_BLOCKS, blocks.right - 1), y);
        }
        UNROLL
        for (TileRow<Sample> &row : pairs)
            row.realign(image.layout.padding, 0);
    }

    METHOD Chroma load_neighbour(int x, int y) const {
        ChromaColumn column = chroma_column<Sample>(image, x, 1);
        DeviceAddress u = byte_address(column.first, 0, y), v = byte_address(column.second, 0, y);
        int padding = sizeof(Sample) == 1 ? 0 : image.layout.padding;
        return {load<Sample>(u) >> padding, load<Sample>(v) >> padding};
    }

    struct RowSums {
        float of[TILE_BLOCKS];
    };

    METHOD RowSums sum_across(const KeyParams &key, int row) const {
        Region blocks = blocks_of(image);
        float distances[TILE_BLOCKS + 2];
        auto distance = [&](Chroma of) {
            return distance_of_floats<Sample>(key, FLOAT_OF_2_23 | of.u, FLOAT_OF_2_23 | of.v);
        };
        float first = distance(before[row]), last = distance(after[row]);
        distances[0] = corner.x > 0 ? first : 0;
        distances[TILE_BLOCKS + 1] = corner.x + TILE_BLOCKS < blocks.right ? last : 0;
        EACH (i, 0, TILE_BLOCKS)
            distances[i + 1] = distance_of_floats<Sample>(key, pairs[row].get(2 * i, FLOAT_OF_2_23),
                                                          pairs[row].get(2 * i + 1, FLOAT_OF_2_23));
        RowSums sums;
        EACH (i, 0, TILE_BLOCKS)
            sums.of[i] = sum_of_three(distances[i], distances[i + 1], distances[i + 2]);
        return sums;
    }

    // Calls use(row, alphas) for each of the tile's rows in turn.
    template <class Use> METHOD void for_each_row(const KeyParams &key, Use use) const {
        Region blocks = blocks_of(image);
        int depth = sizeof(Sample) == 1 ? 8 : image.layout.depth;
        RowSums above = sum_across(key, 0), middle = sum_across(key, 1);
        EACH (row, 0, ROWS) {
            RowSums below = sum_across(key, row + 2);
            int y = corner.y + row, rows = taps_inside(y, blocks.bottom);
            // Multiplying by 0 or 1 is exact, so these fused operations round as plain sums do.
            float has_above = y > 0, has_below = y + 1 < blocks.bottom;
            uint32_t alphas[TILE_BLOCKS];
            EACH (i, 0, TILE_BLOCKS) {
                float sum = __builtin_fmaf(above.of[i], has_above, middle.of[i]);
                sum = __builtin_fmaf(below.of[i], has_below, sum);
                int columns = i == 0 || i == TILE_BLOCKS - 1 ? taps_inside(corner.x + i, blocks.right) : 3;
                alphas[i] = key_alpha(sum, rows * columns, &key, depth);
            }
            use(row, alphas);
            above = middle;
            middle = below;
        }
    }
};
