#include "lanes/portable.h"

#define RUN_JOB gf_run_portable
#include "tier.h"

_Alignas(CACHE_LINE) uint64_t gf_digest_keys[DIGEST_CHUNK / PAIR_BYTES];

int gf_init(void) {
    for (uint64_t i = 0; i < DIGEST_CHUNK / PAIR_BYTES; i++)
        gf_digest_keys[i] = MIX(i + 1);
#if defined(__aarch64__)
    return TIER_NEON;
#elif defined(EMULATE_AVX512)
    return TIER_AVX512;
#elif defined(__x86_64__)
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq"))
        return TIER_AVX512;
    return __builtin_cpu_supports("avx2") ? TIER_AVX2 : TIER_PORTABLE;
#else
    return TIER_PORTABLE;
#endif
}

void gf_run(int tier, int job, const void *args, int from, int to) {
    static RunJob *const tiers[] = {
        [TIER_PORTABLE] = gf_run_portable,
#if defined(__aarch64__)
        [TIER_NEON] = gf_run_neon,
#elif defined(__x86_64__)
        [TIER_AVX2] = gf_run_avx2,
        [TIER_AVX512] = gf_run_avx512,
#endif
    };
    tiers[tier](job, args, from, to);
}
