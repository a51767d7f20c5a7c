// Transitions. A thread makes 16 bytes of a row.
#include "../lanes/share.h"
#include "../shape/gpu/ragged.h"
#include "transition.h"

template <class Sample>
DEVICE WideRun<Sample> load_spliced(const TransitionArgs &args, const Splice &splice, Index2 at) {
    const Region &window = splice.window;
    int width = args.dst.width, count = min_int(sizeof(Words4) / sizeof(Sample), width - at.x);
    auto splits = [&](int edge) { return edge > at.x && edge < at.x + count; };
    if (splits(window.left) || splits(window.right))
        return gather_run<Sample>(count, [&](int i) {
            int x = at.x + i;
            return contains(window, {x, at.y})
                       ? byte_address(args.first, (x + splice.first_x) * sizeof(Sample),
                                      at.y + splice.first_y)
                       : byte_address(args.second, (x + splice.second_x) * sizeof(Sample),
                                      at.y + splice.second_y);
        });
    bool inside = contains(window, at);
    Plane plane = {inside ? args.first.address : args.second.address,
                   inside ? args.first.stride : args.second.stride};
    return load_ragged<Sample>(plane, at.x + (inside ? splice.first_x : splice.second_x),
                               at.y + (inside ? splice.first_y : splice.second_y), width);
}

template <class Sample> DEVICE void transition_run(const TransitionArgs &args, const Region &region) {
    constexpr int COUNT = sizeof(Words4) / sizeof(Sample);
    Index2 at = tile_corner(region, COUNT, 1);
    if (!contains(region, at))
        return;
    WideRun<Sample> a = load_spliced<Sample>(args, args.splices[0], at), result = a;
    if (args.kind != MIX_NONE) {
        WideRun<Sample> b = load_spliced<Sample>(args, args.splices[1], at);
        a.keep(args.layout);
        b.keep(args.layout);
        if (sizeof(Sample) == 1 && args.kind == MIX_BYTES) {
            EACH (i, 0, COUNT)
                result.set(i, interpolate_by_share(a.get(i), b.get(i), args.share));
        } else { // A curve of zeros changes nothing.
            EACH (i, 0, COUNT)
                result.set(i, mix_samples(a.get(i), b.get(i), &args, true));
        }
        result.realign(0, args.layout.padding);
    }
    store_ragged<Sample>(args.dst, at.x, at.y, result);
}

KERNEL transition_8(TransitionArgs args, Region region) {
    transition_run<uint8_t>(args, region);
}

KERNEL transition_16(TransitionArgs args, Region region) {
    transition_run<uint16_t>(args, region);
}
