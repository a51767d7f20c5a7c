#include "jobs.h"

enum { PAIR_BYTES = 8 };

static _Alignas(64) uint64_t digest_keys[DIGEST_CHUNK / PAIR_BYTES];

void gf_init_digest(void) {
    for (int i = 0; i < DIGEST_CHUNK / PAIR_BYTES; i++)
        digest_keys[i] = mix(i + 1);
}

static uint64_t hash_row_words(const Rows *rows, const HashArgs *args, const uint8_t *row, uint32_t index) {
    int count = args->row_bytes / 4, rest = args->row_bytes % 4;
    uint64_t sum = rows->hash_words(row, count, index, args->mask);
    if (!rest)
        return sum;
    uint32_t last = 0;
    memcpy(&last, row + 4 * count, rest);
    return sum + hash_word(index + count, last & args->mask);
}

static uint64_t digest_chunk(const Rows *rows, const uint8_t *chunk, int size, uint32_t mask) {
    int count = size / PAIR_BYTES, rest = size % PAIR_BYTES;
    uint64_t sum = rows->digest(chunk, count, digest_keys, mask);
    if (!rest)
        return sum;
    uint8_t last[PAIR_BYTES] = {0};
    memcpy(last, chunk + PAIR_BYTES * count, rest);
    return sum + gf_portable.digest(last, 1, digest_keys + count, mask);
}

// Chunks share their keys, so each is mixed with its place: content that moves changes the digest.
static uint64_t digest_row(const Rows *rows, const HashArgs *args, const uint8_t *row, uint32_t index) {
    uint64_t sum = 0;
    for (int at = 0; at < args->row_bytes; at += DIGEST_CHUNK) {
        int size = min_int(DIGEST_CHUNK, args->row_bytes - at);
        sum += mix(digest_chunk(rows, row + at, size, args->mask) + mix(index + at / 4));
    }
    return sum;
}

static uint64_t hash_row(const Rows *rows, const HashArgs *args, const uint8_t *row, uint32_t index) {
    switch (args->mode) {
    case HASH_COLOUR:
        return rows->hash_colours(row, args->row_bytes / 4, index, args->colour_shift);
    case HASH_WORDS:
        return hash_row_words(rows, args, row, index);
    default:
        return digest_row(rows, args, row, index);
    }
}

void gf_hash(int tier, HashArgs args, int from, int to) {
    const Rows *rows = gf_rows(tier);
    uint64_t *sums = (uint64_t *)(uintptr_t)args.sums;
    uint32_t row_words = shift_rounding_up(args.row_bytes, 2);
    for (int band = from; band < to; band++) {
        int first = band * args.band_rows >> args.shift_y;
        int end = shift_rounding_up(min_int((band + 1) * args.band_rows, args.height), args.shift_y);
        uint64_t sum = 0;
        for (int y = first; y < end; y++)
            sum += hash_row(rows, &args, byte_at(args.src, 0, y), args.base + (y - first) * row_words);
        sums[band] += sum;
    }
}
