// Single samples of an image, and the place of a thread: what the scalar kernels are made of.
#pragma once

#include "../image.h"
#include "tiles.h"

// The first block of this thread's tile, in a grid that starts at the region's corner.
DEVICE Index2 tile_corner(const Region &region, int tile_width, int tile_height) {
    return {region.left + (block_index().x * block_size().x + thread_index().x) * tile_width,
            region.top + (block_index().y * block_size().y + thread_index().y) * tile_height};
}

DEVICE bool contains(const Region &region, Index2 at) {
    return at.x >= region.left && at.x < region.right && at.y >= region.top && at.y < region.bottom;
}

DEVICE Region pixels_of(const Image &image) {
    return {0, 0, image.width, image.height};
}

DEVICE Region blocks_of(const Image &image) {
    return {0, 0, chroma_width(&image), chroma_height(&image)};
}

// The pixels of a block, of which an odd edge has fewer.
DEVICE Region block_pixels(const Image &image, Index2 block) {
    int shift_x = image.layout.chroma_shift_x, shift_y = image.layout.chroma_shift_y;
    return {block.x << shift_x, block.y << shift_y, min_int((block.x + 1) << shift_x, image.width),
            min_int((block.y + 1) << shift_y, image.height)};
}

template <class Visit> DEVICE void for_each_in(const Region &region, Visit visit) {
#pragma nounroll
    for (int y = region.top; y < region.bottom; y++) {
#pragma nounroll
        for (int x = region.left; x < region.right; x++)
            visit(Index2{x, y});
    }
}

// Pixel i of a block's 2x2. A block with fewer has them twice.
DEVICE Index2 pixel_of(const Layout &layout, Index2 block, int i) {
    return {block.x * (1 << layout.chroma_shift_x) + (i & layout.chroma_shift_x),
            block.y * (1 << layout.chroma_shift_y) + (i >> 1 & layout.chroma_shift_y)};
}

// Visits the pixels that a block really has, with their places in its 2x2.
template <class Visit> DEVICE void for_each_pixel(const Image &image, Index2 block, Visit visit) {
    Region pixels = block_pixels(image, block);
    EACH (i, 0, 4) {
        if (Index2 at = {pixels.left + (i & 1), pixels.top + (i >> 1)}; contains(pixels, at))
            visit(at, i);
    }
}

DEVICE Index2 nearest_in(const Region &region, Index2 at) {
    return {clamp_int(at.x, region.left, region.right - 1), clamp_int(at.y, region.top, region.bottom - 1)};
}

// Strides on the GPU are positive and fit in 32 bits, which makes this one multiply-add.
DEVICE DeviceAddress byte_address(const Plane &plane, int byte, int y) {
    return plane.address + uint32_t(byte) + uint64_t{uint32_t(y)} * uint32_t(plane.stride);
}

// Little-endian, at any alignment.
DEVICE uint32_t load_bytes(DeviceAddress address, int count) {
    if (count == 4 && address % 4 == 0)
        return load<uint32_t>(address);
    uint32_t value = 0;
#pragma nounroll
    for (int i = 0; i < count; i++)
        value |= uint32_t{load<uint8_t>(address + i)} << 8 * i;
    return value;
}

DEVICE void store_bytes(DeviceAddress address, uint32_t value, int count) {
#pragma nounroll
    for (int i = 0; i < count; i++)
        store<uint8_t>(address + i, value >> 8 * i);
}

DEVICE int load_sample(const Plane &plane, const Layout &layout, Index2 at) {
    if (layout.depth == 8)
        return load<uint8_t>(byte_address(plane, at.x, at.y));
    DeviceAddress address = byte_address(plane, 2 * at.x, at.y);
    return (load<uint8_t>(address) | load<uint8_t>(address + 1) << 8) >> layout.padding;
}

DEVICE void store_sample(const Plane &plane, const Layout &layout, Index2 at, uint32_t sample) {
    if (layout.depth == 8)
        return store<uint8_t>(byte_address(plane, at.x, at.y), sample);
    DeviceAddress address = byte_address(plane, 2 * at.x, at.y);
    store<uint8_t>(address, sample << layout.padding);
    store<uint8_t>(address + 1, sample << layout.padding >> 8);
}

struct Chroma {
    int u, v;
};

DEVICE Chroma load_chroma(const Image &image, Index2 block) {
    const Layout &layout = image.layout;
    if (layout.interleaved)
        return {load_sample(image.u, layout, {2 * block.x, block.y}),
                load_sample(image.u, layout, {2 * block.x + 1, block.y})};
    return {load_sample(image.u, layout, block), load_sample(image.v, layout, block)};
}

DEVICE void store_chroma(const Image &image, Index2 block, Chroma chroma) {
    const Layout &layout = image.layout;
    if (layout.interleaved) {
        store_sample(image.u, layout, {2 * block.x, block.y}, chroma.u);
        store_sample(image.u, layout, {2 * block.x + 1, block.y}, chroma.v);
    } else {
        store_sample(image.u, layout, block, chroma.u);
        store_sample(image.v, layout, block, chroma.v);
    }
}
