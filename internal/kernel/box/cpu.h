// Boxes on the CPU.
#pragma once

#include "../shape/cpu/row.h"
#include "box.h"

INLINE void box_tint_run(uint8_t *dst, const uint8_t *src, int size, BoxTint tint, Layout layout, int bytes) {
    int at = 0;
    for (; at <= size - 4 * LANES; at += 4 * LANES) {
        prefetch_step(src, (Step){at, LANES}, 1, PREFETCH_DISTANCE);
        store_lanes(dst + at, (I32)box_tint((U32)load_lanes(src + at, 4), tint, &layout, bytes), 4);
    }
    if (at < size) {
        uint8_t rest[4 * LANES] = {0};
        memcpy(rest, src + at, size - at);
        store_lanes(rest, (I32)box_tint((U32)load_lanes(rest, 4), tint, &layout, bytes), 4);
        memcpy(dst + at, rest, size - at);
    }
}

FUNCTION void run_box(const BoxArgs *args, int from, int to) {
    int pixel_bytes = box_pixel_bytes(args);
    for (int y = from; y < to; y++) {
        for (int x = 0, end; x < args->dst.width; x = end) {
            end = box_run_end(args, x);
            const uint8_t *src = byte_at(args->src, x * pixel_bytes, y);
            uint8_t *dst = byte_at(args->dst.plane, x * pixel_bytes, y);
            int covered = box_covered(args, x, y), size = (end - x) * pixel_bytes;
            if (covered > 0)
                WITH_SAMPLE_BYTES(args->layout.depth, box_tint_run, dst, src, size, args->tints[covered - 1],
                                  args->layout);
            else if (dst != src)
                memcpy(dst, src, size);
        }
    }
}
