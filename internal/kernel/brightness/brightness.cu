// Makes alpha of luma, grey or RGB. The names of the kernels have the bytes of a pixel and the bits of a
// result.
#include "../shape/gpu/runs.h"
#include "brightness.h"

KERNEL brightness_scalar(BrightnessArgs args, Region region) {
    Index2 at = tile_corner(region, 1, 1);
    if (!contains(region, at))
        return;
    I32 pixel = load_bytes(byte_address(args.src, at.x * args.pixel_bytes, at.y), args.pixel_bytes);
    I32 alpha = args.pixel_bytes == 4 ? brightness_of(pixel, &args, 4) : brightness_of(pixel, &args, 2);
    int bytes = args.depth > 8 ? 2 : 1;
    store_bytes(byte_address(args.dst.plane, at.x * bytes, at.y), alpha, bytes);
}

template <class Source, class Sample>
DEVICE void brightness_tile(const BrightnessArgs &args, const Region &region) {
    Index2 at = tile_corner(region, BRIGHTNESS_TILE_PIXELS, 1);
    if (!contains(region, at))
        return;
    auto pixels = load_run<Source, BRIGHTNESS_TILE_PIXELS>(args.src, at.x, at.y);
    Run<Sample, BRIGHTNESS_TILE_PIXELS> alpha;
    EACH (i, 0, BRIGHTNESS_TILE_PIXELS)
        alpha.set(i, brightness_of(pixels.get(i), &args, sizeof(Source)));
    store_run(args.dst.plane, at.x, at.y, alpha);
}

#define BRIGHTNESS_KERNELS(bytes, Source)                                                                    \
    KERNEL brightness_##bytes##_8(BrightnessArgs args, Region region) {                                      \
        brightness_tile<Source, uint8_t>(args, region);                                                      \
    }                                                                                                        \
    KERNEL brightness_##bytes##_16(BrightnessArgs args, Region region) {                                     \
        brightness_tile<Source, uint16_t>(args, region);                                                     \
    }

BRIGHTNESS_KERNELS(1, uint8_t)
BRIGHTNESS_KERNELS(2, uint16_t)
BRIGHTNESS_KERNELS(4, uint32_t)
