// The hash and the conversion to 4:2:0 with one read of the source. Whole tiles cover the picture, and
// none lies in two bands.
#include "../convert/gpu.h"
#include "../shape/gpu/reduce.h"
#include "hash.h"

template <int MODE>
DEVICE uint64_t hash_tile(const HashArgs &args, const PixelTile &tile, int x, int row_in_band) {
    uint64_t sum = 0;
    EACH (row, 0, CONVERT_TILE_ROWS) {
        uint32_t first = args.base + (row_in_band + row) * uint32_t(args.bands.row_bytes / 4) + x;
        EACH (i, 0, CONVERT_TILE_PIXELS)
            sum += hash_term(first + i, tile.pixels[row][i], MODE, &args);
    }
    return sum;
}

template <class Sample>
DEVICE void hash_convert_tile(const ConvertArgs &convert, const Region &region, const HashArgs &hash) {
    Index2 corner = tile_corner(region, CONVERT_TILE_PIXELS / 2, CONVERT_TILE_ROWS / 2);
    uint32_t x = 2 * corner.x, y = 2 * corner.y, band = y / hash.bands.band_rows,
             row_in_band = y % hash.bands.band_rows;
    uint64_t sum = 0;
    if (corner.x < region.right && corner.y < region.bottom) {
        PixelTile tile = read_tile<LINEAR>(convert, x, y);
        write_tile<Sample, 1>(convert, corner, tile);
        sum = hash.mode == HASH_COLOR ? hash_tile<HASH_COLOR>(hash, tile, x, row_in_band)
                                      : hash_tile<HASH_WORDS>(hash, tile, x, row_in_band);
    }
    sum = sum_over_warp(sum);
    if (thread_index().x == 0 && corner.y < region.bottom)
        atomic_add(hash.bands.sums + band * sizeof sum, sum);
}

KERNEL hash_convert_8(ConvertArgs convert, Region region, HashArgs hash) {
    hash_convert_tile<uint8_t>(convert, region, hash);
}

KERNEL hash_convert_16(ConvertArgs convert, Region region, HashArgs hash) {
    hash_convert_tile<uint16_t>(convert, region, hash);
}
