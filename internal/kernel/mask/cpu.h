// Blending through masks on the CPU.
#pragma once

#include "../shape/cpu/row.h"
#include "mask.h"

INLINE void blend_mask_row(uint8_t *row, const uint8_t *mask, int count, uint32_t colors, Layout layout,
                           ptrdiff_t ahead, int bytes) {
    int x = 0, even = colors & 0xFFFF, odd = colors >> 16;
#ifdef OVERRIDES
    for (Packed pairs = splat_words(even | odd << 8); bytes == 1 && x <= count - VECTOR_BYTES;
         x += VECTOR_BYTES) {
        prefetch(row + x, ahead);
        store_packed(row + x, interpolate_bytes(load_packed(row + x), pairs, load_ahead(mask + x)));
    }
#endif
    row += x * bytes;
    FILL_ROW(row, count - x, bytes, at,
             interpolate_by_share(visible(load_samples(row, at, bytes), &layout, bytes),
                                  even + (-((lane_numbers() + at.x) & 1) & (odd - even)),
                                  load_samples(mask + x, at, 1))
                 << layout.padding);
}

INLINE void blend_mask_layer(const BlendMasksArgs *args, MaskLayer layer, int from, int to, int bytes) {
    Region area = layer.area;
    Plane mask = {args->masks + layer.offset, layer.stride};
    for (int y = max_int(from, area.top); y < min_int(to, area.bottom); y++)
        blend_mask_row(byte_at(args->dst.plane, area.left * bytes, y), byte_at(mask, 0, y - area.top),
                       area.right - area.left, layer.colors, args->layout, 2 * args->dst.plane.stride, bytes);
}

FUNCTION void run_blend_masks(const BlendMasksArgs *args, int from, int to) {
    size_t row_bytes = (size_t)args->dst.width * sample_bytes(args->layout.depth);
    for (int y = from; y < to && args->src.address != args->dst.plane.address; y++)
        memcpy(byte_at(args->dst.plane, 0, y), byte_at(args->src, 0, y), row_bytes);
    const MaskLayer *layers = (const MaskLayer *)(uintptr_t)args->layers;
    for (int i = 0; i < args->count; i++)
        WITH_SAMPLE_BYTES(args->layout.depth, blend_mask_layer, args, layers[i], from, to);
}
