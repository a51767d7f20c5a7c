// The reduce shape: a sum of 64-bit terms for each band of a plane. Sums do not care which lane a term is in.
#pragma once

#include "row.h"

enum { PAIR_BYTES = 8, PAIR_LANES = sizeof(U64) / PAIR_BYTES };

// The pairs of 32-bit words in up to a vector's bytes, padded with zeros.
INLINE U64 load_word_pairs(const void *src, int size) {
    U64 pairs = {0};
    memcpy(&pairs, src, size);
    return pairs;
}

INLINE uint64_t sum_of_lanes(U64 terms, int count) {
    uint64_t lanes[PAIR_LANES], sum = 0;
    memcpy(lanes, &terms, sizeof terms);
    for (int i = 0; i < count; i++)
        sum += lanes[i];
    return sum;
}

// Gives the sum of a row whose first word has that index within its band.
typedef uint64_t SumRow(const uint8_t *row, uint32_t index, const void *args);

INLINE void reduce_band(const Bands *bands, int band, SumRow *sum_row, const void *args) {
    uint32_t row_words = shift_rounding_up(bands->row_bytes, 2);
    uint64_t sum = 0;
    for (int top = band_top(bands, band), y = top; y < band_bottom(bands, band); y++)
        sum += sum_row(byte_at(bands->src, 0, y), (y - top) * row_words, args);
    ((uint64_t *)(uintptr_t)bands->sums)[band] += sum;
}
