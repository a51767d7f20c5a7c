// The alpha of keyed blocks, for the key and for the key fused with the overlay.
#pragma once

#include "runs.h"

// A sample in the low bits of this word is the float 2^23 + sample, which spares a slow conversion.
constexpr uint32_t FLOAT_OF_2_23 = 0x4B000000;

// square_root cannot take zero, so this stands in for it. Its root is lost when it is added to any
// other distance, and far too small to move alpha on its own.
constexpr float NEARLY_ZERO = 0x1p-100f;

// With 8 bits no step rounds, so fusing them changes nothing.
template <class Sample> DEVICE float key_distance(const KeyParams &key, uint32_t u_float, uint32_t v_float) {
    float du = __builtin_bit_cast(float, u_float) - (0x1p23f + key.u);
    float dv = __builtin_bit_cast(float, v_float) - (0x1p23f + key.v);
    if (sizeof(Sample) == 1)
        return square_root(__builtin_fmaf(du, du, __builtin_fmaf(dv, dv, NEARLY_ZERO)));
    return square_root(du * du + dv * dv + NEARLY_ZERO);
}

template <class Sample> DEVICE float key_distance(const KeyParams &key, Chroma chroma) {
    return key_distance<Sample>(key, FLOAT_OF_2_23 | chroma.u, FLOAT_OF_2_23 | chroma.v);
}

// key_alpha, with the conversion doing half of the clamping.
DEVICE uint32_t alpha_of(float distance_sum, int taps, const KeyParams &key, int depth) {
    uint32_t alpha = to_unsigned((distance_sum * key.scale[taps] - key.similarity) * key.gain);
    return __builtin_elementwise_min(alpha, uint32_t(max_sample(depth)));
}

// How many of position - 1, position and position + 1 lie from 0 to size.
DEVICE int taps_inside(int position, int size) {
    return 1 + (position > 0) + (position + 1 < size);
}

DEVICE uint32_t block_alpha(const Image &image, const KeyParams &key, Index2 block) {
    Region blocks = blocks_of(image);
    float sum = 0;
#pragma nounroll
    for (int y = max_int(block.y - 1, 0); y < min_int(block.y + 2, blocks.bottom); y++) {
        float row_sum = 0;
#pragma nounroll
        for (int x = max_int(block.x - 1, 0); x < min_int(block.x + 2, blocks.right); x++)
            row_sum += key_distance<uint16_t>(key, load_chroma(image, {x, y}));
        sum += row_sum;
    }
    int taps = taps_inside(block.x, blocks.right) * taps_inside(block.y, blocks.bottom);
    return alpha_of(sum, taps, key, image.layout.depth);
}

// The chroma of a tile and of the ring of blocks around it. Neighbouring threads each compute the
// distances on their shared border, which is cheaper than waiting for one another.
template <class Sample, int ROWS, Alignment ALIGNMENT> struct KeyWindow {
    const Image &image;
    Index2 corner;
    // Row 0 lies above the tile. Blocks outside the image repeat its edge, and count for nothing.
    TileRow<Sample> pairs[ROWS + 2];
    Chroma before[ROWS + 2], after[ROWS + 2];

    METHOD KeyWindow(const Image &image, Index2 corner) : image(image), corner(corner) {
        Region blocks = blocks_of(image);
        UNROLL
        for (int row = 0; row < ROWS + 2; row++) {
            int y = clamp_int(corner.y + row - 1, 0, blocks.bottom - 1);
            pairs[row] = load_pairs<Sample, ALIGNMENT>(image, {corner.x, y});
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
        return {uint32_t{load<Sample>(u)} >> padding, uint32_t{load<Sample>(v)} >> padding};
    }

    struct RowSums {
        float of[TILE_BLOCKS];
    };

    METHOD RowSums sum_across(const KeyParams &key, int row) const {
        Region blocks = blocks_of(image);
        float distances[TILE_BLOCKS + 2];
        float first = key_distance<Sample>(key, before[row]), last = key_distance<Sample>(key, after[row]);
        distances[0] = corner.x > 0 ? first : 0;
        distances[TILE_BLOCKS + 1] = corner.x + TILE_BLOCKS < blocks.right ? last : 0;
        UNROLL
        for (int i = 0; i < TILE_BLOCKS; i++)
            distances[i + 1] = key_distance<Sample>(key, pairs[row].get(2 * i, FLOAT_OF_2_23),
                                                    pairs[row].get(2 * i + 1, FLOAT_OF_2_23));
        RowSums sums;
        UNROLL
        for (int i = 0; i < TILE_BLOCKS; i++)
            sums.of[i] = (distances[i] + distances[i + 1]) + distances[i + 2];
        return sums;
    }

    // Calls use(row, alphas) for each of the tile's rows in turn.
    template <class Use> METHOD void for_each_row(const KeyParams &key, Use use) const {
        Region blocks = blocks_of(image);
        int depth = sizeof(Sample) == 1 ? 8 : image.layout.depth;
        RowSums above = sum_across(key, 0), middle = sum_across(key, 1);
        UNROLL
        for (int row = 0; row < ROWS; row++) {
            RowSums below = sum_across(key, row + 2);
            int y = corner.y + row, rows = taps_inside(y, blocks.bottom);
            // Multiplying by 0 or 1 is exact, so these fused operations round as plain sums do.
            float has_above = y > 0, has_below = y + 1 < blocks.bottom;
            uint32_t alphas[TILE_BLOCKS];
            UNROLL
            for (int i = 0; i < TILE_BLOCKS; i++) {
                float sum = __builtin_fmaf(above.of[i], has_above, middle.of[i]);
                sum = __builtin_fmaf(below.of[i], has_below, sum);
                int columns = i == 0 || i == TILE_BLOCKS - 1 ? taps_inside(corner.x + i, blocks.right) : 3;
                alphas[i] = alpha_of(sum, rows * columns, key, depth);
            }
            use(row, alphas);
            above = middle;
            middle = below;
        }
    }
};
