// The hashes on the CPU.
#pragma once

#include "../shape/cpu/reduce.h"
#include "hash.h"
#include "override.h"

extern uint64_t gf_digest_keys[DIGEST_CHUNK / PAIR_BYTES];

// The last word is padded with zeros.
INLINE uint64_t hash_words(const uint8_t *src, int size, uint32_t index, HashArgs args, int mode) {
    static const uint64_t even_numbers[] = {0, 2, 4, 6, 8, 10, 12, 14};
    U64 indices = load_word_pairs(even_numbers, sizeof indices) + index, sums = {0};
    for (; size >= (int)sizeof sums; src += sizeof sums, size -= sizeof sums, indices += 2 * PAIR_LANES) {
        U64 pairs = load_word_pairs(src, sizeof pairs);
        sums += hash_term(indices, pairs, mode, &args) + hash_term(indices + 1, pairs >> 32, mode, &args);
    }
    uint64_t sum = sum_of_lanes(sums, PAIR_LANES);
    if (size == 0)
        return sum;
    int words = shift_rounding_up(size, 2);
    U64 pairs = load_word_pairs(src, size);
    return sum + sum_of_lanes(hash_term(indices, pairs, mode, &args), (words + 1) / 2) +
           sum_of_lanes(hash_term(indices + 1, pairs >> 32, mode, &args), words / 2);
}

INLINE uint64_t hash_row(const uint8_t *row, uint32_t index, const HashArgs *args, int mode) {
    int size = args->bands.row_bytes;
#ifdef OVERRIDES
    int count = size / 4, head = min_int(-index % LANES, count), end = count - (count - head) % LANES;
    if ((uint64_t)index + count <= COLOR_INDEX_LIMIT) {
        uint64_t sum = mode == HASH_COLOR
                           ? hash_color_runs(row + 4 * head, end - head, index + head, args->color_shift)
                           : hash_whole_vectors(row + 4 * head, end - head, index + head, args->mask);
        return sum + hash_words(row, 4 * head, index, *args, mode) +
               hash_words(row + 4 * end, size - 4 * end, index + end, *args, mode);
    }
#endif
    return hash_words(row, size, index, *args, mode);
}

FUNCTION uint64_t hash_exact_row(const uint8_t *row, uint32_t index, const void *context) {
    const HashArgs *args = context;
    index += args->base;
    if (args->mode != HASH_COLOR)
        return hash_row(row, index, args, HASH_WORDS);
    // One lane spends much of its time on shifts, and a constant one is cheaper.
    HashArgs low = {.bands = args->bands}, high = {.bands = args->bands, .color_shift = 8};
    return LANES > 1           ? hash_row(row, index, args, HASH_COLOR)
           : args->color_shift ? hash_row(row, index, &high, HASH_COLOR)
                               : hash_row(row, index, &low, HASH_COLOR);
}

INLINE uint64_t digest_chunk(const uint8_t *chunk, int size, uint32_t mask) {
    const uint8_t *keys = (const uint8_t *)gf_digest_keys;
    U64 sums = {0};
    int at = 0;
    for (; at <= size - (int)sizeof sums; at += sizeof sums) {
        // With a whole cache line to each load, the hardware's own prefetching is a fifth faster.
        // With less, the usual distance is a tenth slower on Zen 3.
        if (LANES > 1 && sizeof sums < CACHE_LINE)
            prefetch(chunk + at, PREFETCH_DISTANCE / 2);
        sums += digest_term(load_word_pairs(chunk + at, sizeof sums), load_word_pairs(keys + at, sizeof sums),
                            mask);
    }
    uint64_t sum = sum_of_lanes(sums, PAIR_LANES);
    if (at == size)
        return sum;
    U64 last =
        digest_term(load_word_pairs(chunk + at, size - at), load_word_pairs(keys + at, sizeof sums), mask);
    return sum + sum_of_lanes(last, shift_rounding_up(size - at, 3));
}

// Chunks share their keys, so each is mixed with its place: content that moves changes the digest.
FUNCTION uint64_t digest_row(const uint8_t *row, uint32_t index, const void *context) {
    const HashArgs *args = context;
    uint64_t sum = 0;
    for (int at = 0, size = args->bands.row_bytes; at < size; at += DIGEST_CHUNK) {
        uint64_t place = args->base + index + at / 4;
        uint64_t chunk = digest_chunk(row + at, min_int(DIGEST_CHUNK, size - at), args->mask) + MIX(place);
        sum += MIX(chunk);
    }
    return sum;
}

FUNCTION void run_hash(const HashArgs *args, int from, int to) {
    for (int band = from; band < to; band++)
        reduce_band(&args->bands, band, args->mode == HASH_DIGEST ? digest_row : hash_exact_row, args);
}
