// Band hashes. A warp takes a segment of one row, a block of threads takes that segment of
// HASH_WARPS rows, and a row of the grid takes one band.
#include "hashing.h"

constexpr int SEGMENT_VECTORS = WARP_SIZE * HASH_VECTORS;

struct Segment {
    DeviceAddress row;
    uint32_t first_index; // Of the row's first word.
    int number, count;    // Among the row's segments.
};

template <int MODE> DEVICE uint64_t hash_vectors(const HashArgs &args, Segment segment, int row_vectors) {
    int first = segment.number * SEGMENT_VECTORS + thread_index().x;
    Words4 vectors[HASH_VECTORS] = {};
    UNROLL
    for (int i = 0; i < HASH_VECTORS; i++) {
        if (int at = first + i * WARP_SIZE; at < row_vectors)
            vectors[i] = load<Words4>(segment.row + uint32_t(at) * sizeof(Words4));
    }
    uint64_t sum = 0;
    UNROLL
    for (int i = 0; i < HASH_VECTORS; i++) {
        if (int at = first + i * WARP_SIZE; at < row_vectors) {
            UNROLL
            for (int word = 0; word < 4; word++)
                sum += hash_of<MODE>(args, segment.first_index + 4 * at + word, vectors[i][word]);
        }
    }
    return sum;
}

// The words that no whole, aligned vector holds.
template <int MODE> DEVICE uint64_t hash_rest(const HashArgs &args, Segment segment, int first_word) {
    uint64_t sum = 0;
#pragma nounroll
    for (int at = first_word + segment.number * WARP_SIZE + thread_index().x; 4 * at < args.row_bytes;
         at += segment.count * WARP_SIZE) {
        uint32_t word = load_bytes(segment.row + 4 * at, min_int(4, args.row_bytes - 4 * at));
        sum += hash_of<MODE>(args, segment.first_index + at, word);
    }
    return sum;
}

DEVICE void add_to_band(DeviceAddress total, uint64_t sum) {
    SHARED uint64_t sums[HASH_WARPS][WARP_SIZE];
    Index2 thread = thread_index();
    sums[thread.y][thread.x] = sum;
    barrier();
    if (thread.y > 0)
        return;
    UNROLL
    for (int warp = 1; warp < HASH_WARPS; warp++)
        sum += sums[warp][thread.x];
    sum = sum_over_warp(sum);
    if (thread.x == 0)
        atomic_add(total, sum);
}

template <int MODE> DEVICE void hash_band(const HashArgs &args, int segments) {
    int band = block_index().y;
    int first = band * args.band_rows >> args.shift_y;
    int end = shift_rounding_up(min_int((band + 1) * args.band_rows, args.height), args.shift_y);
    int row = uint32_t(block_index().x) / uint32_t(segments) * HASH_WARPS + thread_index().y;
    uint64_t sum = 0;
    if (first + row < end) {
        Segment segment = {byte_address(args.src, 0, first + row),
                           args.base + uint32_t(row) * shift_rounding_up(args.row_bytes, 2),
                           int(uint32_t(block_index().x) % uint32_t(segments)), segments};
        int vectors = segment.row % sizeof(Words4) == 0 ? args.row_bytes / sizeof(Words4) : 0;
        sum = hash_vectors<MODE>(args, segment, vectors) + hash_rest<MODE>(args, segment, 4 * vectors);
    }
    add_to_band(args.sums + band * sizeof sum, sum);
}

KERNEL hash_colours(HashArgs args, int segments) {
    hash_band<HASH_COLOUR>(args, segments);
}

KERNEL hash_words(HashArgs args, int segments) {
    hash_band<HASH_WORDS>(args, segments);
}
