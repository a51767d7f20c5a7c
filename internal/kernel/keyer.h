// A Keyer walks down a tile of an image's chroma and gives one row of alpha at a time, computing each
// distance once.
#pragma once

#include "rows.h"

typedef struct {
    const Rows *rows;
    const Image *src;
    const KeyParams *key;
    int x, count;
    int y; // The next row to give.
    // The sums of three neighbouring distances, for the last three rows read. The rows are a little
    // longer than a tile so that they do not compete for the same sets of the cache.
    _Alignas(64) float sums[3][TILE + 48];
} Keyer;

// Positions are in chroma samples, and count is at most TILE.
void gf_start_keyer(Keyer *keyer, const Rows *rows, const Image *src, const KeyParams *key, int x, int y,
                    int count);

// Gives the next row's alpha, one for each chroma sample.
void gf_key_row(Keyer *keyer, uint8_t *alpha);

// Gives each of `width` luma pixels the alpha of its chroma sample.
void gf_spread_alpha(const Rows *rows, uint8_t *dst, const uint8_t *alpha, int width, const Layout *layout);
