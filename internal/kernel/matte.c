#include "jobs.h"
#include "screen_tile.h"

static void fold_down(const Rows *rows, const MatteArgs *args, int y) {
    const uint8_t *taps[2 * MAX_MATTE_RADIUS + 1];
    for (int tap = 0; tap <= 2 * args->radius; tap++)
        taps[tap] = byte_at(args->src, 0, clamp_int(y + tap - args->radius, 0, args->height - 1));
    rows->screen->fold_taps(byte_at(args->dst, 0, y), taps, args->width, args);
}

static void fold_across(const Rows *rows, const MatteArgs *args, int y) {
    int bytes = sample_bytes(args->depth), radius = args->radius;
    const uint8_t *src = byte_at(args->src, 0, y), *taps[2 * MAX_MATTE_RADIUS + 1];
    Scratch padded;
    for (int tap = 0; tap <= 2 * radius; tap++)
        taps[tap] = padded.bytes + tap * bytes;
    for (int x = 0; x < args->width; x += TILE) {
        int count = min_int(TILE, args->width - x);
        memcpy(padded.bytes + radius * bytes, src + x * bytes, (size_t)count * bytes);
        for (int i = 0; i < radius; i++) {
            put_sample(padded.bytes, i, bytes, get_sample(src, max_int(x - radius + i, 0), bytes));
            put_sample(padded.bytes, radius + count + i, bytes,
                       get_sample(src, min_int(x + count + i, args->width - 1), bytes));
        }
        rows->screen->fold_taps(byte_at(args->dst, x * bytes, y), taps, count, args);
    }
}

void gf_matte(int tier, MatteArgs args, int from, int to) {
    for (int y = from; y < to; y++)
        (args.vertical ? fold_down : fold_across)(gf_rows(tier), &args, y);
}
