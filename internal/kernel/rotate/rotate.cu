// Turns one plane. The names of the kernels have the bytes of a pixel.
#include "../shape/gpu/runs.h"
#include "rotate.h"

template <class Load>
DEVICE RotateTaps taps_at(const RotateArgs &args, const Plane &plane, Spot spot, int bytes, Load load) {
    RotateTaps taps;
    EACH (i, 0, 4) {
        Index2 at = nearest_in({0, 0, args.src.width, args.src.height},
                               {(spot.x >> SPOT_BITS) + (i & 1), (spot.y >> SPOT_BITS) + i / 2});
        taps.at[i] = load(byte_address(plane, at.x * bytes, at.y));
    }
    return taps;
}

// It has no branch for the fill, so that the loads of a thread's pixels overlap.
template <class Load>
DEVICE uint32_t turned(const RotateArgs &args, Index2 at, bool weighs, int bytes, Load load) {
    Spot spot = rotate_spot(&args, at.x, at.y),
         biased = {spot.x + rotate_bias(&args), spot.y + rotate_bias(&args)};
    RotateTaps pixels = taps_at(args, args.src.plane, biased, bytes, load), alphas = pixels;
    if (weighs && bytes < 4)
        alphas = taps_at(args, args.alpha, biased, bytes, load);
    uint32_t pixel = rotate_pixel(&args, pixels, alphas, weighs, biased.x, biased.y, bytes);
    return rotate_or_fill(&args, pixel, spot.x, spot.y);
}

KERNEL rotate_scalar(RotateArgs args, Region region) {
    Index2 at = tile_corner(region, 1, 1);
    if (!contains(region, at))
        return;
    int bytes = args.pixel_bytes;
    uint32_t pixel = turned(args, at, args.alpha.address, bytes,
                            [&](DeviceAddress address) { return load_bytes(address, bytes); });
    store_bytes(byte_address(args.dst.plane, at.x * bytes, at.y), pixel, bytes);
}

// A thread writes four bytes.
template <class Pixel, bool WEIGHS> DEVICE void turn_word(const RotateArgs &args, const Region &region) {
    constexpr int COUNT = 4 / sizeof(Pixel), ACROSS = WARP_SIZE / ROTATE_WARP_ROWS;
    Index2 thread = thread_index(), block = block_index();
    Index2 at = {(block.x * ACROSS + thread.x % ACROSS) * COUNT,
                 (block.y * block_size().y + thread.y) * ROTATE_WARP_ROWS + thread.x / ACROSS};
    if (!contains(region, at))
        return;
    Run<Pixel, COUNT> run;
    EACH (i, 0, COUNT)
        run.set(i, turned(args, {at.x + i, at.y}, WEIGHS, sizeof(Pixel),
                          [](DeviceAddress address) { return load<Pixel>(address); }));
    store_run(args.dst.plane, at.x, at.y, run);
}

#define ROTATE_KERNELS(bytes, Pixel)                                                                         \
    KERNEL rotate_##bytes(RotateArgs args, Region region) {                                                  \
        turn_word<Pixel, false>(args, region);                                                               \
    }                                                                                                        \
    KERNEL rotate_weighing_##bytes(RotateArgs args, Region region) {                                         \
        turn_word<Pixel, true>(args, region);                                                                \
    }

ROTATE_KERNELS(1, uint8_t)
ROTATE_KERNELS(2, uint16_t)
ROTATE_KERNELS(4, uint32_t)
