// Alpha from brightness on the CPU.
#pragma once

#include "../shape/cpu/row.h"
#include "brightness.h"

INLINE void brightness_row(BrightnessArgs args, int y, int pixel_bytes, int bytes) {
    const uint8_t *src = byte_at(args.src, 0, y);
    FILL_ROW(byte_at(args.dst.plane, 0, y), args.dst.width, bytes, at,
             brightness_of(stream_samples(src, at, pixel_bytes), &args, pixel_bytes));
}

INLINE void brightness_row_from(const BrightnessArgs *args, int y, int pixel_bytes) {
    WITH_SAMPLE_BYTES(args->depth, brightness_row, *args, y, pixel_bytes);
}

FUNCTION void run_brightness(const BrightnessArgs *args, int from, int to) {
    for (int y = from; y < to; y++)
        WITH_PIXEL_BYTES(args->pixel_bytes, brightness_row_from, args, y);
}
