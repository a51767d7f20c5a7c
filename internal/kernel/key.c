#include "jobs.h"
#include "keyer.h"

static float *sums_of_row(Keyer *keyer, int y) {
    return keyer->sums[(y + 3) % 3];
}

// Taps outside the frame have distance 0, and are left out of the count that a sum is divided by.
static void read_row(Keyer *keyer, int y) {
    const Image *src = keyer->src;
    float *sums = sums_of_row(keyer, y);
    if (y < 0 || y >= chroma_height(src)) {
        memset(sums, 0, keyer->count * sizeof *sums);
        return;
    }
    int first = max_int(keyer->x - 1, 0);
    int count = min_int(keyer->x + keyer->count + 1, chroma_width(src)) - first;
    Scratch scratch;
    Chroma chroma = arrange_chroma(keyer->rows, chroma_at(src, first, y), count,
                                   sample_bytes(src->layout.depth), false, &scratch);

    enum { MARGIN = 16 };
    _Alignas(64) float buffer[MARGIN + TILE + 1];
    float *distances = buffer + MARGIN;
    distances[-1] = distances[keyer->count] = 0;
    keyer->rows->distances(distances + (first - keyer->x), chroma.u, chroma.v, count, keyer->key,
                           src->layout.depth);
    keyer->rows->sum_triples(sums, distances - 1, keyer->count);
}

void gf_start_keyer(Keyer *keyer, const Rows *rows, const Image *src, const KeyParams *key, int x, int y,
                    int count) {
    keyer->rows = rows;
    keyer->src = src;
    keyer->key = key;
    keyer->x = x;
    keyer->y = y;
    keyer->count = count;
    read_row(keyer, y - 1);
    read_row(keyer, y);
}

static int taps_around(int position, int size) {
    return 1 + (position > 0) + (position < size - 1);
}

void gf_key_row(Keyer *keyer, uint8_t *alpha) {
    const KeyParams *key = keyer->key;
    int y = keyer->y++, depth = keyer->src->layout.depth;
    read_row(keyer, y + 1);
    const float *sums[3] = {sums_of_row(keyer, y - 1), sums_of_row(keyer, y), sums_of_row(keyer, y + 1)};
    int taps_down = taps_around(y, chroma_height(keyer->src));
    keyer->rows->key_alpha(alpha, sums, keyer->count, key->scale[3 * taps_down], key, depth);

    // Either end of the tile may be the frame's edge, which has fewer taps.
    const int ends[2] = {0, keyer->count - 1};
    for (int i = 0; i < 2; i++) {
        int x = ends[i], taps = taps_down * taps_around(keyer->x + x, chroma_width(keyer->src));
        float sum = (sums[0][x] + sums[1][x]) + sums[2][x];
        put_sample(alpha, x, sample_bytes(depth), key_alpha(sum, key->scale[taps], key, depth));
    }
}

void gf_spread_alpha(const Rows *rows, uint8_t *dst, const uint8_t *alpha, int width, const Layout *layout) {
    int bytes = sample_bytes(layout->depth);
    if (!layout->chroma_shift_x) {
        memcpy(dst, alpha, (size_t)width * bytes);
        return;
    }
    rows->interleave(dst, alpha, alpha, width / 2, (Move){bytes, 0, 0});
    if (width % 2)
        put_sample(dst, width - 1, bytes, get_sample(alpha, width / 2, bytes));
}

static void write_alpha(const Rows *rows, const KeyArgs *args, const uint8_t *alpha, int chroma_x,
                        int chroma_y, int count) {
    const Image *src = &args->src;
    const Layout *layout = &src->layout;
    int x = chroma_x << layout->chroma_shift_x, offset = x * sample_bytes(layout->depth);
    int width = min_int(count << layout->chroma_shift_x, src->width - x);
    int end = min_int((chroma_y + 1) << layout->chroma_shift_y, src->height);
    for (int y = chroma_y << layout->chroma_shift_y; y < end; y++) {
        uint8_t *dst = byte_at(args->dst.a, offset, y);
        Scratch spread;
        gf_spread_alpha(rows, layout->alpha ? spread.bytes : dst, alpha, width, layout);
        if (layout->alpha)
            rows->minimum(dst, spread.bytes, byte_at(src->a, offset, y), width, layout->depth);
    }
}

void gf_key(int tier, KeyArgs args, int from, int to) {
    const Rows *rows = gf_rows(tier);
    const Image *src = &args.src;
    for (int x = 0; x < chroma_width(src); x += TILE) {
        int count = min_int(TILE, chroma_width(src) - x);
        Keyer keyer;
        gf_start_keyer(&keyer, rows, src, &args.key, x, from, count);
        for (int y = from; y < to; y++) {
            Scratch alpha;
            gf_key_row(&keyer, alpha.bytes);
            write_alpha(rows, &args, alpha.bytes, x, y, count);
            if (src->layout.interleaved)
                gf_move_chroma(rows, chroma_at(&args.dst, x, y), chroma_at(src, x, y), count,
                               sample_bytes(src->layout.depth));
        }
    }
}
