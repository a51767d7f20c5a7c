// Packed RGB to YUV.
#include "converting.h"

KERNEL convert_narrow(ConvertLaunchArgs args, Region region) {
    Index2 block = tile_corner(region, 1, 1);
    if (!contains(region, block))
        return;
    const Image &dst = args.dst;
    int shift = dst.layout.chroma_shift_x;
    Region whole_block = {block.x << shift, block.y << shift, (block.x + 1) << shift, (block.y + 1) << shift};
    Rgb sum = {};
    for_each_in(whole_block, [&](Index2 wanted) {
        Index2 at = nearest_in(pixels_of(dst), wanted);
        DeviceAddress address = byte_address(args.src, at.x * args.pixel_bytes, at.y);
        Rgb rgb = unpack(args, args.texture ? fetch_pixel(args, at.x, at.y)
                                            : load_bytes(address, args.pixel_bytes) << args.lift);
        store_sample(dst.y, dst.layout, at, luma(args, rgb));
        sum = sum + rgb;
    });
    store_chroma(dst, block, chroma(args, sum, 2 * shift));
}

template <Source SOURCE, class Sample, int SHIFT>
DEVICE void convert_tile(const ConvertLaunchArgs &args, const Region &region) {
    Index2 corner = tile_corner(region, CONVERT_TILE_PIXELS >> SHIFT, CONVERT_TILE_ROWS >> SHIFT);
    if (contains(region, corner))
        write_tile<Sample, SHIFT>(args, corner,
                                  read_tile<SOURCE>(args, corner.x << SHIFT, corner.y << SHIFT));
}

#define CONVERT_KERNEL(name, ...)                                                                            \
    KERNEL name(ConvertLaunchArgs args, Region region) {                                                     \
        convert_tile<__VA_ARGS__>(args, region);                                                             \
    }

CONVERT_KERNEL(convert_420_8, LINEAR, uint8_t, 1)
CONVERT_KERNEL(convert_420_16, LINEAR, uint16_t, 1)
CONVERT_KERNEL(convert_444_8, LINEAR, uint8_t, 0)
CONVERT_KERNEL(convert_444_16, LINEAR, uint16_t, 0)
CONVERT_KERNEL(convert_texture_420_8, TEXTURE, uint8_t, 1)
CONVERT_KERNEL(convert_texture_420_16, TEXTURE, uint16_t, 1)
CONVERT_KERNEL(convert_texture_444_8, TEXTURE, uint8_t, 0)
CONVERT_KERNEL(convert_texture_444_16, TEXTURE, uint16_t, 0)
