// Band hashes.
#include "../shape/gpu/reduce.h"
#include "hash.h"

template <int MODE> DEVICE void hash_band(const HashArgs &args, int segments) {
    reduce_band(args.bands, segments, args.base,
                [&](uint32_t index, uint32_t word) { return hash_term(index, word, MODE, &args); });
}

KERNEL hash_colors(HashArgs args, int segments) {
    hash_band<HASH_COLOR>(args, segments);
}

KERNEL hash_words(HashArgs args, int segments) {
    hash_band<HASH_WORDS>(args, segments);
}
