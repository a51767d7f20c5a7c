// Copies a plane and blends through masks. A thread takes 16 bytes of a row through all the layers.
#include "../shape/gpu/ragged.h"
#include "mask.h"

template <class Sample> DEVICE void blend_masks_run(const BlendMasksArgs &args, const Region &region) {
    constexpr int COUNT = sizeof(Words4) / sizeof(Sample);
    Index2 at = tile_corner(region, COUNT, 1);
    if (!contains(region, at))
        return;
    WideRun<Sample> run = load_ragged<Sample>(args.src, at.x, at.y, args.dst.width);
    int count = contains(args.bounds, at) ? args.count : 0;
#pragma nounroll
    for (int index = 0; index < count; index++) {
        DeviceAddress layer = args.layers + index * sizeof(MaskLayer);
        Words4 edges = load<Words4>(layer);
        Region area = {int(edges.x), int(edges.y), int(edges.z), int(edges.w)};
        if (!contains(area, at))
            continue;
        Words4 rest = load<Words4>(layer + sizeof(Region));
        uint32_t offset = rest.x, stride = rest.y, colors = rest.z;
        auto mask =
            load_run<uint8_t, COUNT>({args.masks + offset, stride}, at.x - area.left, at.y - area.top);
        WideRun<Sample> under = run;
        under.keep(args.layout);
        EACH (i, 0, COUNT)
            run.set(i,
                    interpolate_by_share(under.get(i), i % 2 ? colors >> 16 : colors & 0xFFFF, mask.get(i)));
        run.realign(0, args.layout.padding);
    }
    store_ragged<Sample>(args.dst, at.x, at.y, run);
}

KERNEL blend_masks_8(BlendMasksArgs args, Region region) {
    blend_masks_run<uint8_t>(args, region);
}

KERNEL blend_masks_16(BlendMasksArgs args, Region region) {
    blend_masks_run<uint16_t>(args, region);
}
