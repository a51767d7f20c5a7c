// Four neighbouring samples of a row, which a warp moves with coalesced accesses if the plane is aligned.
#pragma once

#include "runs.h"

enum { QUAD = 4 };

// Low-aligned samples.
struct Quad {
    int samples[QUAD];
};

// Whether the quad at x is one access in a row that ends at `right`.
template <class Sample> DEVICE bool is_whole_quad(const Plane &plane, int x, int right) {
    return x >= 0 && x + QUAD <= right && x % QUAD == 0 &&
           uint32_t(plane.address | plane.stride) % (QUAD * sizeof(Sample)) == 0;
}

template <class Sample> DEVICE Layout layout_of(Layout layout) {
    if (sizeof(Sample) == 1)
        layout.depth = 8, layout.padding = 0;
    __builtin_assume(sizeof(Sample) == 1 || layout.depth > 8);
    return layout;
}

template <class Sample> DEVICE Quad load_whole_quad(const Plane &plane, const Layout &layout, Index2 at) {
    auto run = load_run<Sample, QUAD>(plane, at.x, at.y);
    run.keep(layout);
    return {{run.get(0), run.get(1), run.get(2), run.get(3)}};
}

// Outside the row, each of 1 or 2 interleaved components repeats its nearest sample.
template <class Sample>
DEVICE Quad gather_quad(const Plane &plane, const Layout &layout, Index2 at, int right, int components) {
    Quad quad;
    EACH (i, 0, QUAD) {
        int component = i & (components - 1),
            x = clamp_int(at.x + i, component, right - components + component);
        quad.samples[i] = load_sample(plane, layout_of<Sample>(layout), {x, at.y}) & max_sample(layout.depth);
    }
    return quad;
}

template <class Sample>
DEVICE void store_quad(const Plane &plane, const Layout &layout, Index2 at, int right, const Quad &quad) {
    if (is_whole_quad<Sample>(plane, at.x, right)) {
        Run<Sample, QUAD> run;
        EACH (i, 0, QUAD)
            run.set(i, quad.samples[i]);
        run.realign(0, layout.padding);
        return store_run(plane, at.x, at.y, run);
    }
    EACH (i, 0, QUAD)
        if (at.x + i < right)
            store_sample(plane, layout_of<Sample>(layout), {at.x + i, at.y}, quad.samples[i]);
}
