#include "jobs.h"

static Rows tables[TIER_COUNT];

int gf_init(void) {
    gf_init_digest();
    int best = TIER_PORTABLE;
    tables[TIER_PORTABLE] = tables[TIER_AVX2] = gf_portable;
#ifdef __x86_64__
    if (gf_add_avx2(&tables[TIER_AVX2]))
        best = TIER_AVX2;
#endif
    tables[TIER_AVX512] = tables[TIER_AVX2];
#ifdef __x86_64__
    if (best == TIER_AVX2 && gf_add_avx512(&tables[TIER_AVX512]))
        best = TIER_AVX512;
#endif
    return best;
}

const Rows *gf_rows(int tier) {
    return &tables[clamp_int(tier, TIER_PORTABLE, TIER_COUNT - 1)];
}
