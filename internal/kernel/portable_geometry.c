// The row operations of scaling, placing and recolouring in plain C.
#include "rows.h"

INLINE int get_visible_sample(const uint8_t *row, int x, int bytes, const Layout *layout) {
    return get_sample(row, x, bytes) >> layout->padding & max_sample(layout->depth);
}

// Doing a stretch of each row in turn lets the compiler use whatever vectors the target has.
INLINE void weigh_rows(int16_t *dst, const ScaleArgs *args, int y, int bytes) {
    enum { STRETCH = 256 };
    int count = args->src.width * args->components, first = first_input(&args->down, y);
    for (int left = 0; left < count; left += STRETCH) {
        int sums[STRETCH] = {0}, length = min_int(STRETCH, count - left);
        for (int tap = 0; tap < args->down.taps; tap++) {
            const uint8_t *row = byte_at(args->src.plane, left * bytes, first + tap);
            int16_t coefficient = *coefficients_from(&args->down, y, tap);
            for (int x = 0; x < length; x++)
                sums[x] += coefficient * (int16_t)get_visible_sample(row, x, bytes, &args->layout);
        }
        for (int x = 0; x < length; x++)
            dst[left + x] = shift_rounding(sums[x], first_pass_shift(args->layout.depth));
    }
}

void gf_weigh_rows(int16_t *dst, const ScaleArgs *args, int y) {
    if (args->layout.depth == 8)
        weigh_rows(dst, args, y, 1);
    else
        weigh_rows(dst, args, y, 2);
}

void gf_weigh_columns(uint8_t *dst, const int16_t *src, Filter filter, Layout layout) {
    for (int x = 0; x < filter.outputs; x++) {
        const int16_t *window = src + first_input(&filter, x);
        int sum = 0;
        for (int tap = 0; tap < filter.taps; tap += TAP_GROUP) {
            const int16_t *coefficients = coefficients_from(&filter, x, tap);
#pragma GCC unroll 1 // GCC vectorises this loop only if it has not unrolled it first.
            for (int i = 0; i < TAP_GROUP; i++)
                sum += coefficients[i] * window[tap + i];
        }
        put_sample(dst, x, sample_bytes(layout.depth), scaled_sample(sum, layout.depth) << layout.padding);
    }
}

// Copies pixels that lie `step` bytes apart into a row.
INLINE void gather(uint8_t *dst, const uint8_t *src, ptrdiff_t step, int count, int pixel_bytes) {
    for (int x = 0; x < count; x++)
        memcpy(dst + x * pixel_bytes, src + x * step, pixel_bytes);
}

void gf_mirror(uint8_t *dst, const uint8_t *src, int count, int pixel_bytes) {
    WITH_PIXEL_BYTES(pixel_bytes, gather, dst, src + (count - 1) * pixel_bytes, -pixel_bytes, count);
}

void gf_transpose_pixels(Raster dst, Plane src, int pixel_bytes) {
    for (int y = 0; y < dst.height; y++)
        WITH_PIXEL_BYTES(pixel_bytes, gather, byte_at(dst.plane, 0, y), byte_at(src, y * pixel_bytes, 0),
                         src.stride, dst.width);
}

void gf_combine(uint8_t *dst, const uint8_t *const src[3], int count, Combination how, Layout from,
                Layout to) {
    int bytes = sample_bytes(from.depth);
    for (int x = 0; x < count; x++) {
        int sample = combined_sample(&how, get_visible_sample(src[0], x, bytes, &from),
                                     get_visible_sample(src[1], x, bytes, &from),
                                     get_visible_sample(src[2], x, bytes, &from), to.depth);
        put_sample(dst, x, sample_bytes(to.depth), sample << to.padding);
    }
}
