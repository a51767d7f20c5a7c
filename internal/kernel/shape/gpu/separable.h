// The separable shape on the GPU. A thread does one sample.
#pragma once

#include "samples.h"

// fold(so_far, sample, tap) takes in each tap, from -radius to radius, and finish makes a sample of the
// result.
template <class Folded, class Fold, class Finish>
DEVICE void walk_line_pass(const LinePass &pass, const Region &region, Folded folded, Fold fold,
                           Finish finish) {
    Index2 at = tile_corner(region, 1, 1);
    if (!contains(region, at))
        return;
    Layout layout = {};
    layout.depth = pass.depth;
    for (int tap = -pass.radius; tap <= pass.radius; tap++) {
        Index2 near = nearest_in(region, pass.vertical ? Index2{at.x, at.y + tap} : Index2{at.x + tap, at.y});
        folded = fold(folded, load_sample(pass.src, layout, near), tap);
    }
    store_sample(pass.dst, layout, at, finish(folded));
}
