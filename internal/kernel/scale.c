#include "jobs.h"

// Scales a row of the intermediate. Pixels of several components are split in two until each part has one.
static void scale_across(const Rows *rows, const ScaleArgs *args, uint8_t *dst, const int16_t *src,
                         int components, int16_t *scratch) {
    if (components == 1) {
        rows->weigh_columns(dst, src, args->across, args->layout);
        return;
    }
    int half = components / 2, src_count = args->src.width * half, dst_count = args->dst.width * half;
    int16_t *even = scratch, *odd = even + src_count;
    int16_t *scaled_even = odd + src_count, *scaled_odd = scaled_even + dst_count;
    rows->deinterleave((uint8_t *)even, (uint8_t *)odd, (const uint8_t *)src, src_count, (Move){.bytes = 2});
    scale_across(rows, args, (uint8_t *)scaled_even, even, half, scaled_odd + dst_count);
    scale_across(rows, args, (uint8_t *)scaled_odd, odd, half, scaled_odd + dst_count);
    rows->interleave(dst, (uint8_t *)scaled_even, (uint8_t *)scaled_odd, dst_count,
                     (Move){.bytes = sample_bytes(args->layout.depth)});
}

void gf_scale(int tier, ScaleArgs args, int16_t *scratch, int from, int to) {
    const Rows *rows = gf_rows(tier);
    for (int y = from; y < to; y++) {
        rows->weigh_rows(scratch, &args, y);
        scale_across(rows, &args, byte_at(args.dst.plane, 0, y), scratch, args.components,
                     scratch + args.src.width * args.components);
    }
}
