// What translated kernels are made of. It is OpenCL C 1.2, and needs no extension.
#pragma OPENCL FP_CONTRACT OFF

#define INLINE static inline __attribute__((always_inline))

// PTX may read memory as any type, whichever wrote it.
#define ALIASING(type)                                                                                       \
    typedef type __attribute__((may_alias)) any_##type;                                                      \
    typedef type##2 __attribute__((may_alias)) any_##type##2;                                                \
    typedef type##4 __attribute__((may_alias)) any_##type##4;
ALIASING(char)
ALIASING(uchar)
ALIASING(short)
ALIASING(ushort)
ALIASING(int)
ALIASING(uint)
ALIASING(long)
ALIASING(ulong)
ALIASING(float)

// Hides from AMD's compiler that the parameters are those that it has loaded before.
INLINE __constant uchar *afresh(__constant uchar *parameters) {
#ifdef __AMDGCN__
    __asm__ volatile("" : "+s"(parameters));
#endif
    return parameters;
}

// Tests define this, to stand for a device that is less exact.
#ifndef ESTIMATE
#define ESTIMATE(x) (x)
#endif

// A device's own division and root may be a few units in the last place off. fma is exact, so a step of
// Newton's method leaves two candidates, and their remainders tell which is nearer.
INLINE float quotient(float a, float b) {
    float reciprocal = ESTIMATE(1 / b), rough = a * reciprocal;
    float near = fma(fma(-b, rough, a), reciprocal, rough), remainder = fma(-b, near, a);
    float other = as_float(as_int(near) + ((as_int(remainder) ^ as_int(a)) < 0 ? -1 : 1));
    return !isnormal(rough) ? rough : fabs(fma(-b, other, a)) < fabs(remainder) ? other : near;
}

// The square is from 2^-100 to 2^100. It is scaled so that no remainder is subnormal.
INLINE float square_root(float square) {
    float x = square * 0x1p24f, reciprocal = ESTIMATE(rsqrt(x)), rough = x * reciprocal;
    float near = fma(fma(-rough, rough, x), 0.5f * reciprocal, rough);
    float below = as_float(as_int(near) - 1), above = as_float(as_int(near) + 1);
    return (fma(-above, near, x) > 0 ? above : fma(-below, near, x) <= 0 ? below : near) * 0x1p-12f;
}

INLINE uint pick_byte(ulong bytes, uint selector, int place) {
    return (uint)(bytes >> 8 * (selector >> 4 * place & 7) & 0xFF) << 8 * place;
}

INLINE uint permute_bytes(uint low, uint high, uint selector) {
    ulong bytes = (ulong)high << 32 | low;
    return pick_byte(bytes, selector, 0) | pick_byte(bytes, selector, 1) | pick_byte(bytes, selector, 2) |
           pick_byte(bytes, selector, 3);
}

// Atomics of 64 bits are an extension. Whoever makes the low word wrap round adds the carry.
INLINE void add_to_total(ulong address, ulong value) {
    volatile __global uint *words = (volatile __global uint *)address;
    uint low = (uint)value, before = atomic_add(words, low);
    atomic_add(words + 1, (uint)(value >> 32) + (before + low < before));
}
