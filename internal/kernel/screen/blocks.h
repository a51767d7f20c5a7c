// How greenscreen's threads reach the samples and the cells of a block. Neighbouring samples move in one
// access wherever the plane allows it.
#pragma once

#include "../shape/gpu/samples.h"
#include "screen.h"

// Whether `count` samples from a multiple of that on are one access.
DEVICE bool is_aligned(const Plane &plane, const Layout &layout, int count) {
    return (uint32_t(plane.address | plane.stride) & ((count << (layout.depth > 8)) - 1)) == 0;
}

DEVICE void load_two(int samples[2], const Plane &plane, const Layout &layout, Index2 at) {
    if (layout.depth == 8) {
        uint32_t both = load<uint16_t>(byte_address(plane, at.x, at.y));
        samples[0] = both & 0xFF, samples[1] = both >> 8;
    } else {
        uint32_t both = load<uint32_t>(byte_address(plane, 2 * at.x, at.y));
        samples[0] = (both & 0xFFFF) >> layout.padding, samples[1] = both >> 16 >> layout.padding;
    }
}

DEVICE void load_four(int samples[4], const Plane &plane, const Layout &layout, Index2 at) {
    if (layout.depth == 8) {
        uint32_t word = load<uint32_t>(byte_address(plane, at.x, at.y));
        EACH (i, 0, 4)
            samples[i] = permute_bytes(word, 0, 0x4440 + i);
    } else {
        Words2 words = load<Words2>(byte_address(plane, 2 * at.x, at.y));
        EACH (i, 0, 4)
            samples[i] = permute_bytes(words[i / 2], 0, i % 2 ? 0x4432 : 0x4410) >> layout.padding;
    }
}

DEVICE void store_two(const Plane &plane, const Layout &layout, Index2 at, const int samples[2]) {
    if (layout.depth == 8)
        store<uint16_t>(byte_address(plane, at.x, at.y), samples[0] | samples[1] << 8);
    else
        store<uint32_t>(byte_address(plane, 2 * at.x, at.y),
                        (uint32_t(samples[0]) | uint32_t(samples[1]) << 16) << layout.padding);
}

// Whether each row of a block within the picture is a pair of samples that one access moves.
DEVICE bool has_pairs(const Plane &plane, const Image &image, Index2 block) {
    const Layout &layout = image.layout;
    return layout.chroma_shift_x && is_aligned(plane, layout, 2) && 2 * block.x + 1 < image.width &&
           pixel_of(layout, block, 2).y < image.height;
}

// A plane's samples for the four pixels of a block. The picture repeats its outermost ones.
DEVICE void gather_pixels(int samples[4], const Plane &plane, const Image &image, Index2 block) {
    EACH (i, 0, 4)
        samples[i] =
            load_sample(plane, image.layout, nearest_in(pixels_of(image), pixel_of(image.layout, block, i)));
}

DEVICE void load_pixels(int samples[4], const Plane &plane, const Image &image, Index2 block) {
    if (!has_pairs(plane, image, block))
        return gather_pixels(samples, plane, image, block);
    EACH (row, 0, 2)
        load_two(samples + 2 * row, plane, image.layout, pixel_of(image.layout, block, 2 * row));
}

DEVICE void store_pixels(const Plane &plane, const Image &image, Index2 block, const int samples[4]) {
    if (!has_pairs(plane, image, block))
        return for_each_pixel(image, block,
                              [&](Index2 at, int i) { store_sample(plane, image.layout, at, samples[i]); });
    store_two(plane, image.layout, pixel_of(image.layout, block, 0), samples);
    if (image.layout.chroma_shift_y)
        store_two(plane, image.layout, pixel_of(image.layout, block, 2), samples + 2);
}

// The sums of the luma of two blocks side by side, and their chroma with that of the next.
struct BlockPair {
    int luma[2];
    Chroma chroma[3];
};

DEVICE bool is_whole_pair(const Image &image, int x) {
    const Layout &layout = image.layout;
    return layout.chroma_shift_x && x >= 0 && 2 * x + 4 < image.width && is_aligned(image.y, layout, 4) &&
           is_aligned(image.u, layout, 2 << layout.interleaved) &&
           (layout.interleaved || is_aligned(image.v, layout, 2));
}

// The block's column is even.
DEVICE BlockPair load_whole_pair(const Image &image, Index2 block) {
    const Layout &layout = image.layout;
    BlockPair pair = {};
    int four[4], two[2];
    EACH (row, 0, 2) {
        int y = clamp_int(pixel_of(layout, block, 2 * row).y, 0, image.height - 1);
        load_four(four, image.y, layout, {2 * block.x, y});
        pair.luma[0] += four[0] + four[1], pair.luma[1] += four[2] + four[3];
    }
    int y = clamp_int(block.y, 0, chroma_height(&image) - 1);
    if (layout.interleaved) {
        load_four(four, image.u, layout, {2 * block.x, y});
        load_two(two, image.u, layout, {2 * block.x + 4, y});
        pair.chroma[0] = {four[0], four[1]}, pair.chroma[1] = {four[2], four[3]},
        pair.chroma[2] = {two[0], two[1]};
    } else {
        load_two(four, image.u, layout, {block.x, y});
        load_two(two, image.v, layout, {block.x, y});
        pair.chroma[0] = {four[0], two[0]}, pair.chroma[1] = {four[1], two[1]};
        pair.chroma[2] = {load_sample(image.u, layout, {block.x + 2, y}),
                          load_sample(image.v, layout, {block.x + 2, y})};
    }
    return pair;
}

DEVICE BlockPair gather_pair(const Image &image, Index2 block) {
    BlockPair pair;
    EACH (i, 0, 2) {
        int four[4];
        gather_pixels(four, image.y, image, {block.x + i, block.y});
        pair.luma[i] = four[0] + four[1] + four[2] + four[3];
    }
    EACH (i, 0, 3)
        pair.chroma[i] = load_chroma(image, nearest_in(blocks_of(image), {block.x + i, block.y}));
    return pair;
}

DEVICE Color color_of(Chroma chroma, const ScreenParams &p) {
    return {float(chroma.u) * p.to_code, float(chroma.v) * p.to_code};
}

DEVICE DeviceAddress cell_address(const CellGrid &grid, int column, int row) {
    return grid.address + uint32_t((row * grid.columns + column) * sizeof(ScreenCell));
}

DEVICE void load_gate_row(int gates[GATES], const CellGrid &grid, GridPlace across, int row) {
    constexpr int FIRST_WORD = (sizeof(ScreenCell) - sizeof(ScreenCell::gates)) / 4;
    uint32_t left[4], right[4];
    load_four_words(left, cell_address(grid, across.first, row), FIRST_WORD);
    load_four_words(right, cell_address(grid, across.second, row), FIRST_WORD);
    int share = gate_share(across.phase, grid.cell_width);
    EACH (g, 0, GATES)
        gates[g] =
            interpolate_gate(int16_t(left[g / 2] >> g % 2 * 16), int16_t(right[g / 2] >> g % 2 * 16), share);
}

// Interpolates the fields from FROM up to TO along a row of cells.
template <int FROM, int TO>
DEVICE void load_cell_row(float *cell, const CellGrid &grid, GridPlace across, int row) {
    DeviceAddress first = cell_address(grid, across.first, row),
                  second = cell_address(grid, across.second, row);
    EACH (four, FROM / 4, (TO + 3) / 4) {
        uint32_t left[4], right[4];
        load_four_words(left, first, 4 * four);
        load_four_words(right, second, 4 * four);
        EACH (i, max_int(FROM - 4 * four, 0), min_int(4, TO - 4 * four))
            cell[4 * four + i] = interpolate(floats_of(left[i]), floats_of(right[i]), across.share);
    }
}

template <int FROM, int TO> DEVICE void load_cell(float *cell, const CellGrid &grid, Index2 block) {
    GridPlace across = place_in_grid(block.x, grid.cell_width, grid.columns);
    GridPlace down = place_in_grid(block.y, grid.cell_height, grid.rows);
    float lower[CELL_FIELDS];
    load_cell_row<FROM, TO>(cell, grid, across, down.first);
    load_cell_row<FROM, TO>(lower, grid, across, down.second);
    EACH (field, FROM, TO)
        cell[field] = interpolate(cell[field], lower[field], down.share);
}
