// Crops, pads, mirrors and transposes one plane. The runs here hold whole pixels.
#include "../shape/gpu/runs.h"
#include "place.h"

DEVICE int mirrored(int at, int size, int mirror) {
    return mirror ? size - 1 - at : at;
}

DEVICE Region window_of(const PlaceArgs &args) {
    return {args.x, args.y, args.x + args.src.width, args.y + args.src.height};
}

// The address of the source of a pixel in the window.
DEVICE DeviceAddress source_of(const PlaceArgs &args, Index2 at, int pixel_bytes) {
    return byte_address(args.src.plane, mirrored(at.x - args.x, args.src.width, args.mirror_x) * pixel_bytes,
                        mirrored(at.y - args.y, args.src.height, args.mirror_y));
}

DEVICE void store_pixel(const PlaceArgs &args, Index2 at, uint32_t pixel) {
    store_bytes(byte_address(args.dst.plane, at.x * args.pixel_bytes, at.y), pixel, args.pixel_bytes);
}

KERNEL place_scalar(PlaceArgs args, Region region) {
    Index2 at = tile_corner(region, 1, 1);
    if (!contains(region, at))
        return;
    bool inside = contains(window_of(args), at);
    store_pixel(args, at,
                inside ? load_bytes(source_of(args, at, args.pixel_bytes), args.pixel_bytes) : args.fill);
}

template <class Pixel> DEVICE void place_tile(const PlaceArgs &args, const Region &region) {
    constexpr int BYTES = sizeof(Pixel), COUNT = sizeof(Words4) / BYTES;
    Index2 at = tile_corner(region, COUNT, 1), last = {at.x + COUNT - 1, at.y};
    if (!contains(region, at))
        return;
    Run<Pixel, COUNT> result;
    if (contains(window_of(args), at) && contains(window_of(args), last)) {
        DeviceAddress address = source_of(args, args.mirror_x ? last : at, BYTES);
        result = address % sizeof(Words4) == 0 ? load_run<Pixel, COUNT>(address)
                                               : load_run<Pixel, COUNT, UNALIGNED>(address);
        if (args.mirror_x) {
            Run<Pixel, COUNT> forward = result;
            EACH (i, 0, COUNT)
                result.set(i, forward.get(COUNT - 1 - i));
        }
    } else {
        EACH (i, 0, COUNT) {
            Index2 pixel = {at.x + i, at.y};
            result.set(i, contains(window_of(args), pixel) ? load<Pixel>(source_of(args, pixel, BYTES))
                                                           : args.fill);
        }
    }
    store_run(args.dst.plane, at.x, at.y, result);
}

KERNEL place_1(PlaceArgs args, Region region) {
    place_tile<uint8_t>(args, region);
}

KERNEL place_2(PlaceArgs args, Region region) {
    place_tile<uint16_t>(args, region);
}

KERNEL place_4(PlaceArgs args, Region region) {
    place_tile<uint32_t>(args, region);
}

KERNEL transpose_scalar(PlaceArgs args, Region region) {
    Index2 at = tile_corner(region, 1, 1);
    if (!contains(region, at))
        return;
    DeviceAddress source =
        byte_address(args.src.plane, at.y * args.pixel_bytes, mirrored(at.x, args.dst.width, args.mirror_x));
    store_pixel(args, {at.x, mirrored(at.y, args.dst.height, args.mirror_y)},
                load_bytes(source, args.pixel_bytes));
}

template <class Pixel> DEVICE void transpose_tile(const PlaceArgs &args, const Region &region) {
    constexpr int SIDE = TRANSPOSE_TILE_PIXELS;
    Index2 at = tile_corner(region, SIDE, SIDE);
    if (!contains(region, at))
        return;
    Run<Pixel, SIDE> columns[SIDE];
    EACH (x, 0, SIDE)
        columns[x] =
            load_run<Pixel, SIDE>(args.src.plane, at.y, mirrored(at.x + x, args.dst.width, args.mirror_x));
    EACH (y, 0, SIDE) {
        Run<Pixel, SIDE> row;
        EACH (x, 0, SIDE)
            row.set(x, columns[x].get(y));
        store_run(args.dst.plane, at.x, mirrored(at.y + y, args.dst.height, args.mirror_y), row);
    }
}

KERNEL transpose_1(PlaceArgs args, Region region) {
    transpose_tile<uint8_t>(args, region);
}

KERNEL transpose_2(PlaceArgs args, Region region) {
    transpose_tile<uint16_t>(args, region);
}

KERNEL transpose_4(PlaceArgs args, Region region) {
    transpose_tile<uint32_t>(args, region);
}
