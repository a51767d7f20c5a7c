// Unsharp masking on a GPU. Each thread sums four columns, and a warp shares those sums to sum them across.
#include "../shape/gpu/quads.h"
#include "unsharp.h"

template <class Sample> DEVICE void sharpen(const UnsharpArgs &args) {
    // Each sample of a quad has a row of its own, so that a warp's accesses meet in no bank.
    SHARED uint32_t columns[UNSHARP_WARPS][QUAD][WARP_SIZE];
    auto &shared = columns[thread_index().y];
    int components = args.components, margin = unsharp_margin(args.across.radius, components),
        place = thread_index().x * QUAD;
    Index2 at = {block_index().x * (UNSHARP_WARP_SAMPLES - 2 * margin) - margin + place,
                 block_index().y * UNSHARP_WARPS + thread_index().y};
    uint32_t sums[QUAD];
    Quad centre;
    auto sum_down = [&](auto load_at) {
        auto row = [&](int offset) {
            return load_at({at.x, clamp_int(at.y + offset, 0, args.src.height - 1)});
        };
        int radius = args.down.radius;
        centre = row(0);
        EACH (i, 0, QUAD)
            sums[i] = centre.samples[i] * args.down.weights[radius];
#pragma nounroll
        for (int tap = 0; tap < radius; tap++) {
            Quad above = row(tap - radius), below = row(radius - tap);
            EACH (i, 0, QUAD)
                sums[i] += (above.samples[i] + below.samples[i]) * args.down.weights[tap];
        }
    };
    if (is_whole_quad<Sample>(args.src.plane, at.x, args.src.width))
        sum_down([&](Index2 from) { return load_whole_quad<Sample>(args.src.plane, args.layout, from); });
    else
        sum_down([&](Index2 from) {
            return gather_quad<Sample>(args.src.plane, args.layout, from, args.src.width, components);
        });
    EACH (i, 0, QUAD)
        shared[i][thread_index().x] = sums[i] >> dropped_bits(&args), sums[i] = 0;
    barrier();
    if (place < margin || place >= UNSHARP_WARP_SAMPLES - margin || at.x >= args.src.width ||
        at.y >= args.src.height)
        return;
    // The four columns under a tap slide along, and take in one for each component.
    uint32_t next = place - args.across.radius * components, under[QUAD] = {};
    auto slide = [&] {
        EACH (i, 1, QUAD)
            under[i - 1] = under[i];
        under[QUAD - 1] = shared[next % QUAD][next / QUAD];
        next++;
    };
    slide(), slide();
    if (components == 1)
        slide();
#pragma nounroll
    for (int tap = 0; tap <= 2 * args.across.radius; tap++) {
        slide();
        if (components == 2)
            slide();
        EACH (i, 0, QUAD)
            sums[i] += under[i] * args.across.weights[tap];
    }
    EACH (i, 0, QUAD)
        centre.samples[i] =
            sharpened(centre.samples[i], sums[i], mean_shift(&args), args.amount, args.layout.depth);
    store_quad<Sample>(args.dst, args.layout, at, args.src.width, centre);
}

KERNEL unsharp_8(UnsharpArgs args) {
    sharpen<uint8_t>(args);
}

KERNEL unsharp_16(UnsharpArgs args) {
    sharpen<uint16_t>(args);
}
