// Gathering pairs of neighbouring words from places that lie close together, by shuffles. It is for SIMD
// tiers.
#pragma once

#include "lanes.h"

// Where each lane's pair lies in a row of words.
typedef struct {
    int32_t starts[PIECES];
    Packed indices;
} Picks;

// There is a place for each lane. They never fall, and rise by at most 6 over any 4 neighbours.
INLINE Picks picks_at(const int32_t *places);
// It may read a vector's worth of words from each place on.
INLINE Packed pick_pairs(const int16_t *row, const Picks *picks);

#if LANES == 16
INLINE Picks picks_at(const int32_t *places) {
    I32 offsets = load_packed(places) - places[0];
    return (Picks){{places[0]}, (offsets | offsets << 16) + 0x10000};
}

INLINE Packed pick_pairs(const int16_t *row, const Picks *picks) {
    return ON_INTEGERS(permutexvar_epi16, picks->indices, load_packed(row + picks->starts[0]));
}
#else
INLINE Picks picks_at(const int32_t *places) {
    enum { BYTES_OF_A_LANE = 0x03020100 };
    I32 all = load_packed(places), offsets = all - shuffle_bytes(all, splat_i32(BYTES_OF_A_LANE));
    Picks picks = {.indices = offsets * 0x02020202 + BYTES_OF_A_LANE};
    EACH (i, 0, PIECES)
        picks.starts[i] = places[i * LANES / PIECES];
    return picks;
}

INLINE Packed pick_pairs(const int16_t *row, const Picks *picks) {
    const void *pieces[PIECES];
    EACH (i, 0, PIECES)
        pieces[i] = row + picks->starts[i];
    return shuffle_bytes(load_pieces(pieces), picks->indices);
}
#endif
