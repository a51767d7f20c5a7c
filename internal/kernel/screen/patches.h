// The thumbnail on the CPU. It reads too few samples, too far apart, for vectors to help.
#pragma once

#include "../shape/cpu/layout.h"
#include "model.h"

// One of the two rows of blocks that a row of patches samples.
typedef struct {
    const uint8_t *upper, *lower;
    Chroma chroma;
} SampledRow;

FUNCTION SampledRow sampled_row(const PatchArgs *args, int patch, int side) {
    const Image *src = &args->src;
    int shift = src->layout.chroma_shift_y;
    int y = sampled_block(patch, side, args->patch_height, chroma_height(src));
    return (SampledRow){byte_at(src->y, 0, y << shift),
                        byte_at(src->y, 0, min_int((y << shift) + shift, src->height - 1)),
                        chroma_at(src, 0, y)};
}

INLINE void sample_patches(const PatchArgs *args, int row, int bytes) {
    const Image *src = &args->src;
    const Layout layout = src->layout;
    const SampledRow rows[2] = {sampled_row(args, row, 0), sampled_row(args, row, 1)};
    int shift = layout.chroma_shift_x, padding = bytes == 1 ? 0 : layout.padding;
    uint32_t(*patches)[2] = (uint32_t(*)[2])(uintptr_t)args->patches + (size_t)row * args->columns;
    for (int patch = 0; patch < args->columns; patch++) {
        Tally planes[3] = {empty_tally(), empty_tally(), empty_tally()};
        for (int side = 0; side < 2; side++) {
            int x = sampled_block(patch, side, args->patch_width, chroma_width(src));
            int columns[2] = {x << shift, min_int((x << shift) + shift, src->width - 1)};
            for (const SampledRow *r = rows; r < rows + 2; r++) {
                EACH (i, 0, 4)
                    tally_sample(planes,
                                 get_sample(i & 2 ? r->lower : r->upper, columns[i & 1], bytes) >> padding);
                tally_sample(planes + 1, get_sample(r->chroma.u, x << layout.interleaved, bytes) >> padding);
                tally_sample(planes + 2, get_sample(r->chroma.v, x << layout.interleaved, bytes) >> padding);
            }
        }
        uint32_t words[2];
        pack_patch(words, planes, layout.depth);
        memcpy(patches[patch], words, sizeof words);
    }
}

FUNCTION void run_patches(const PatchArgs *args, int from, int to) {
    for (int row = from; row < to; row++)
        WITH_SAMPLE_BYTES(args->src.layout.depth, sample_patches, args, row);
}
