// The hash and the conversion to 4:2:0 with one read of the source. Whole tiles cover the picture, and
// none lies in two bands.
#include "converting.h"
#include "hashing.h"

template <int MODE>
DEVICE uint64_t hash_tile(const HashArgs &args, const PixelTile &tile, int x, int row_in_band) {
    uint64_t sum = 0;
    UNROLL
    for (int row = 0; row < CONVERT_TILE_ROWS; row++) {
        uint32_t first = args.base + (row_in_band + row) * uint32_t(args.row_bytes / 4) + x;
        UNROLL
        for (int i = 0; i < CONVERT_TILE_PIXELS; i++)
            sum += hash_of<MODE>(args, first + i, tile.pixels[row][i]);
    }
    return sum;
}

template <class Sample>
DEVICE void hash_convert_tile(const ConvertLaunchArgs &convert, const Region &region, const HashArgs &hash) {
    Index2 corner = tile_corner(region, CONVERT_TILE_PIXELS / 2, CONVERT_TILE_ROWS / 2);
    if (corner.y >= region.bottom)
        return;
    uint32_t x = 2 * corner.x, y = 2 * corner.y, band = y / hash.band_rows, row_in_band = y % hash.band_rows;
    uint64_t sum = 0;
    if (corner.x < region.right) {
        PixelTile tile = read_tile<LINEAR>(convert, x, y);
        write_tile<Sample, 1>(convert, corner, tile);
        sum = hash.mode == HASH_COLOUR ? hash_tile<HASH_COLOUR>(hash, tile, x, row_in_band)
                                       : hash_tile<HASH_WORDS>(hash, tile, x, row_in_band);
    }
    sum = sum_over_warp(sum);
    if (thread_index().x == 0)
        atomic_add(hash.sums + band * sizeof sum, sum);
}

KERNEL hash_convert_8(ConvertLaunchArgs convert, Region region, HashArgs hash) {
    hash_convert_tile<uint8_t>(convert, region, hash);
}

KERNEL hash_convert_16(ConvertLaunchArgs convert, Region region, HashArgs hash) {
    hash_convert_tile<uint16_t>(convert, region, hash);
}
