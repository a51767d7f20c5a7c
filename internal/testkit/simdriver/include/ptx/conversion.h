// The forms of cvt.
#pragma once

#include "ptx/types.h"

namespace ptx {

// Integers are extended as their source's type says, or cut short. Floats round to the nearest even.
template <class To, class From> INSTRUCTION To cvt(From a) {
    return To(a);
}

// An integer saturates. A NaN gives zero, except that with 64 bits on either side it gives the top bit.
template <class To, class From> INSTRUCTION To from_whole(From whole) {
    if constexpr (is_float<To>) {
        return whole;
    } else {
        constexpr To TOP_BIT = To(u64{1} << (width<To> - 1));
        constexpr To LEAST = is_signed<To> ? TOP_BIT : 0, MOST = To(~LEAST);
        if (whole != whole)
            return width<To> == 64 || width<From> == 64 ? TOP_BIT : 0;
        // Where a float cannot hold MOST, it rounds up to the first value that is out of range.
        return whole <= From(LEAST) ? LEAST : whole >= From(MOST) ? MOST : To(whole);
    }
}

template <class To, class From> INSTRUCTION To cvt_rni(From a) {
    return from_whole<To>(__builtin_elementwise_rint(a));
}

template <class To, class From> INSTRUCTION To cvt_rzi(From a) {
    return from_whole<To>(__builtin_elementwise_trunc(a));
}

template <class To, class From> INSTRUCTION To cvt_rmi(From a) {
    return from_whole<To>(__builtin_elementwise_floor(a));
}

template <class To, class From> INSTRUCTION To cvt_rpi(From a) {
    return from_whole<To>(__builtin_elementwise_ceil(a));
}

// A NaN gives +0.
template <class To, class From> INSTRUCTION To cvt_sat(From a) {
    return a > 1 ? 1 : a > 0 ? a : 0;
}

} // namespace ptx
