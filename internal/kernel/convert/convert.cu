// Packed RGB to YUV with no stage after it, from memory or from a texture.
#include "gpu.h"

KERNEL convert_scalar(ConvertArgs args, Region region) {
    Index2 block = tile_corner(region, 1, 1);
    if (!contains(region, block))
        return;
    const Image &dst = args.dst;
    int shift = dst.layout.chroma_shift_x;
    Region whole_block = {block.x << shift, block.y << shift, (block.x + 1) << shift, (block.y + 1) << shift};
    Rgb sum = {};
    for_each_in(whole_block, [&](Index2 wanted) {
        Index2 at = nearest_in(pixels_of(dst), wanted);
        uint32_t pixel =
            args.texel_channels ? fetch_pixel(args, at.x, at.y) : load_rgb(args.src, args.weights, at);
        Rgb rgb = unpack_rgb(pixel, &args.weights);
        store_sample(dst.y, dst.layout, at, rgb_luma(rgb, &args.weights));
        sum = add_rgb(sum, rgb);
    });
    store_chroma(dst, block, rgb_chromas(sum, args.weights, 2 * shift, dst.layout.depth));
}

template <Source SOURCE, class Sample, int SHIFT>
DEVICE void convert_tile(const ConvertArgs &args, const Region &region) {
    Index2 corner = tile_corner(region, CONVERT_TILE_PIXELS >> SHIFT, CONVERT_TILE_ROWS >> SHIFT);
    if (contains(region, corner))
        write_tile<Sample, SHIFT>(args, corner,
                                  read_tile<SOURCE>(args, corner.x << SHIFT, corner.y << SHIFT));
}

#define CONVERT_KERNEL(name, ...)                                                                            \
    KERNEL name(ConvertArgs args, Region region) {                                                           \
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
