// Integer and floating-point arithmetic. Integers wrap, and floats round to the nearest even.
#pragma once

#include "kernel_abi.h"
#include "ptx/types.h"

namespace ptx {

template <class T> INSTRUCTION T add(T a, T b) {
    return a + b;
}

template <class T> INSTRUCTION T sub(T a, T b) {
    return a - b;
}

template <class T> INSTRUCTION T mul(T a, T b) {
    return a * b;
}

template <class T> INSTRUCTION T mul_lo(T a, T b) {
    return a * b;
}

template <class T> INSTRUCTION T mad_lo(T a, T b, T c) {
    return a * b + c;
}

template <class T> INSTRUCTION Doubled<T> mul_wide(T a, T b) {
    return Doubled<T>(a) * b;
}

template <class T> INSTRUCTION Doubled<T> mad_wide(T a, T b, Doubled<T> c) {
    return mul_wide(a, b) + c;
}

template <class T> INSTRUCTION T mul_hi(T a, T b) {
    return mul_wide(a, b) >> width<T>;
}

template <class T> INSTRUCTION T neg(T a) {
    return -a;
}

template <class T> INSTRUCTION T abs(T a) {
    if constexpr (is_float<T>)
        return __builtin_elementwise_abs(a);
    else
        return a < 0 ? -a : a;
}

template <class T> INSTRUCTION T div(T a, T b) {
    if constexpr (!is_float<T>) {
        if (b == 0)
            sim::fault_in_kernel("divides an integer by zero, for which PTX specifies no result");
        // The host traps where the quotient overflows.
        if (is_signed<T> && b == T(-1))
            return -a;
    }
    return a / b;
}

template <class T> INSTRUCTION T rem(T a, T b) {
    return a - div(a, b) * b;
}

// A number wins against a NaN, and -0 is less than +0.
template <class T> INSTRUCTION T min(T a, T b) {
    if constexpr (is_float<T>) {
        if (__builtin_expect(!__builtin_islessgreater(a, b), false))
            return b != b || (a == b && __builtin_signbit(a)) ? a : b;
    }
    return a < b ? a : b;
}

template <class T> INSTRUCTION T max(T a, T b) {
    if constexpr (is_float<T>)
        return -min(-a, -b);
    else
        return a > b ? a : b;
}

template <class T> INSTRUCTION T fma(T a, T b, T c) {
    return __builtin_elementwise_fma(a, b, c);
}

template <class T> INSTRUCTION T sqrt(T a) {
    return __builtin_elementwise_sqrt(a);
}

template <class T> INSTRUCTION T rcp(T a) {
    return 1 / a;
}

// PTX gives only a bound on the error. This is the nearest float, which a card may miss in the last bits.
template <class T> INSTRUCTION T rsqrt_approx_ftz(T a) {
    T flushed = abs(a) < __FLT_MIN__ ? a * 0 : a;
    return 1 / sqrt<f64>(flushed);
}

} // namespace ptx
