// What Go calls. A job does its units from `from` up to, but not including, `to`.
#pragma once

#include "kernels.h"
#include "shape/gpu/tiles.h"

// clang-format off
#define FOR_EACH_JOB(X) \
    X(blur) X(unsharp) \
    X(transition) X(blend_masks) X(reduce_mask) \
    X(box) X(brightness) X(rotate) \
    X(convert) X(point) X(repack) X(scale) X(place) X(transpose) X(hash) X(key) X(overlay) X(key_overlay) \
    X(opacity) \
    X(coverage) X(patches) X(convolve) X(screen) X(screen_overlay) X(matte) X(deinterlace) X(weigh) X(unweigh)
// clang-format on

#define JOB_KIND(name) JOB_##name,
enum { FOR_EACH_JOB(JOB_KIND) };

enum { TIER_PORTABLE, TIER_NEON, TIER_AVX2, TIER_AVX512 };

typedef void RunJob(int job, const void *args, int from, int to);
RunJob gf_run_portable, gf_run_avx2, gf_run_avx512, gf_run_neon;

// Returns the best tier of this CPU. It must be called once, before all else.
int gf_init(void);
// The CPU must have the tier.
void gf_run(int tier, int job, const void *args, int from, int to);
