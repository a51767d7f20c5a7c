// Stores that go past the caches, for results too large to stay there. The processor then need not read the
// lines that they replace. Other tiers store as usual.
#pragma once

#include "vector.h"

// The address is a multiple of the vector's size.
INLINE void stream_packed(void *dst, Packed v) {
#if LANES == 16 && !defined(EMULATE_AVX512)
    _mm512_stream_si512(dst, (Native)v);
#elif LANES == 8
    _mm256_stream_si256(dst, (Native)v);
#else
    store_packed(dst, v);
#endif
}

// Other threads see such stores only after this.
INLINE void finish_streaming(void) {
#ifdef __x86_64__
    __builtin_ia32_sfence();
#endif
}
