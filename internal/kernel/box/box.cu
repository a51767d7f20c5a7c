// Copies a plane and draws a box on it. A thread has 16 bytes of a row.
#include "../shape/gpu/runs.h"
#include "box.h"

// An index that is not constant would move the arguments to local memory.
DEVICE BoxTint tint_for(const BoxArgs &args, int covered) {
    BoxTint tint = args.tints[0];
    EACH (i, 1, BOX_MOST_COVERED) {
        BoxTint other = args.tints[i];
        tint = {covered > i ? other.gain : tint.gain, covered > i ? other.even : tint.even,
                covered > i ? other.odd : tint.odd};
    }
    return tint;
}

template <int SAMPLE_BYTES> DEVICE void draw_tile(const BoxArgs &args, const Region &region) {
    int bytes = box_pixel_bytes(&args), count = sizeof(Words4) / SAMPLE_BYTES >> args.layout.interleaved;
    Index2 at = tile_corner(region, count, 1);
    if (!contains(region, at))
        return;
    DeviceAddress src = byte_address(args.src, at.x * bytes, at.y);
    DeviceAddress dst = byte_address(args.dst.plane, at.x * bytes, at.y);
    if ((src | dst) % sizeof(Words4) == 0 && at.x + count <= box_run_end(&args, at.x)) {
        Words4 words = load<Words4>(src);
        if (int covered = box_covered(&args, at.x, at.y)) {
            BoxTint tint = tint_for(args, covered);
            EACH (i, 0, 4)
                words[i] = box_tint(words[i], tint, &args.layout, SAMPLE_BYTES);
        }
        return store(dst, words);
    }
#pragma nounroll
    for (int x = at.x; x < min_int(at.x + count, region.right); x++, src += bytes, dst += bytes) {
        uint32_t pixel = load_bytes(src, bytes);
        if (int covered = box_covered(&args, x, at.y))
            pixel = box_tint(pixel, tint_for(args, covered), &args.layout, SAMPLE_BYTES);
        store_bytes(dst, pixel, bytes);
    }
}

KERNEL box_8(BoxArgs args, Region region) {
    draw_tile<1>(args, region);
}

KERNEL box_16(BoxArgs args, Region region) {
    draw_tile<2>(args, region);
}
