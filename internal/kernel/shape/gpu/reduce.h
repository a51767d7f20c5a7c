// The reduce shape on the GPU. A warp takes a segment of one row, a block of threads takes that segment of
// REDUCE_WARPS rows, and a row of the grid takes one band.
#pragma once

#include "runs.h"

// Thread blocks must be one warp wide.
DEVICE uint64_t sum_over_warp(uint64_t sum) {
    UNROLL
    for (int distance = WARP_SIZE / 2; distance > 0; distance /= 2) {
        int other = thread_index().x ^ distance;
        sum += uint64_t{shuffle(sum >> 32, other)} << 32 | shuffle(sum, other);
    }
    return sum;
}

constexpr int SEGMENT_VECTORS = WARP_SIZE * REDUCE_VECTORS;

struct Segment {
    DeviceAddress row;
    uint32_t first_index; // Of the row's first word.
    int number, count;    // Among the row's segments.
};

template <class Term> DEVICE uint64_t sum_vectors(Segment segment, int row_vectors, Term term) {
    int first = segment.number * SEGMENT_VECTORS + thread_index().x;
    Words4 vectors[REDUCE_VECTORS] = {};
    EACH (i, 0, REDUCE_VECTORS) {
        if (int at = first + i * WARP_SIZE; at < row_vectors)
            vectors[i] = load<Words4>(segment.row + uint32_t(at) * sizeof(Words4));
    }
    uint64_t sum = 0;
    EACH (i, 0, REDUCE_VECTORS) {
        if (int at = first + i * WARP_SIZE; at < row_vectors) {
            EACH (word, 0, 4)
                sum += term(segment.first_index + 4 * at + word, vectors[i][word]);
        }
    }
    return sum;
}

// The words that no whole, aligned vector holds.
template <class Term>
DEVICE uint64_t sum_rest(const Bands &bands, Segment segment, int first_word, Term term) {
    uint64_t sum = 0;
#pragma nounroll
    for (int at = first_word + segment.number * WARP_SIZE + thread_index().x; 4 * at < bands.row_bytes;
         at += segment.count * WARP_SIZE) {
        uint32_t word = load_bytes(segment.row + 4 * at, min_int(4, bands.row_bytes - 4 * at));
        sum += term(segment.first_index + at, word);
    }
    return sum;
}

DEVICE void add_to_band(DeviceAddress total, uint64_t sum) {
    SHARED uint64_t sums[REDUCE_WARPS][WARP_SIZE];
    Index2 thread = thread_index();
    sums[thread.y][thread.x] = sum;
    barrier();
    if (thread.y == 0) {
        EACH (warp, 1, REDUCE_WARPS)
            sum += sums[warp][thread.x];
        sums[0][thread.x] = sum;
    }
    barrier();
    if (thread.x > 0 || thread.y > 0)
        return;
    EACH (lane, 1, WARP_SIZE)
        sum += sums[0][lane];
    atomic_add(total, sum);
}

// term(index, word) is summed over a band, whose first word has the index `base`.
template <class Term> DEVICE void reduce_band(const Bands &bands, int segments, uint32_t base, Term term) {
    int band = block_index().y;
    int first = band_top(&bands, band), end = band_bottom(&bands, band);
    int row = uint32_t(block_index().x) / uint32_t(segments) * REDUCE_WARPS + thread_index().y;
    uint64_t sum = 0;
    if (first + row < end) {
        Segment segment = {byte_address(bands.src, 0, first + row),
                           base + uint32_t(row) * shift_rounding_up(bands.row_bytes, 2),
                           int(uint32_t(block_index().x) % uint32_t(segments)), segments};
        int vectors = segment.row % sizeof(Words4) == 0 ? bands.row_bytes / sizeof(Words4) : 0;
        sum = sum_vectors(segment, vectors, term) + sum_rest(bands, segment, 4 * vectors, term);
    }
    add_to_band(bands.sums + band * sizeof sum, sum);
}
