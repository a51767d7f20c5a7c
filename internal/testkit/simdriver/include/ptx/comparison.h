// Comparison and selection. With a NaN the plain comparisons are false, and those that end in u are true.
#pragma once

#include "ptx/types.h"

namespace ptx {

template <class T> INSTRUCTION pred setp_eq(T a, T b) {
    return a == b;
}

template <class T> INSTRUCTION pred setp_ne(T a, T b) {
    return is_float<T> ? a < b || a > b : a != b;
}

template <class T> INSTRUCTION pred setp_lt(T a, T b) {
    return a < b;
}

template <class T> INSTRUCTION pred setp_le(T a, T b) {
    return a <= b;
}

template <class T> INSTRUCTION pred setp_gt(T a, T b) {
    return a > b;
}

template <class T> INSTRUCTION pred setp_ge(T a, T b) {
    return a >= b;
}

template <class T> INSTRUCTION pred setp_equ(T a, T b) {
    return !setp_ne(a, b);
}

template <class T> INSTRUCTION pred setp_neu(T a, T b) {
    return a != b;
}

template <class T> INSTRUCTION pred setp_ltu(T a, T b) {
    return !(a >= b);
}

template <class T> INSTRUCTION pred setp_leu(T a, T b) {
    return !(a > b);
}

template <class T> INSTRUCTION pred setp_gtu(T a, T b) {
    return !(a <= b);
}

template <class T> INSTRUCTION pred setp_geu(T a, T b) {
    return !(a < b);
}

template <class T> INSTRUCTION pred setp_num(T a, T b) {
    return !__builtin_isunordered(a, b);
}

template <class T> INSTRUCTION pred setp_nan(T a, T b) {
    return __builtin_isunordered(a, b);
}

template <class T> INSTRUCTION T selp(T a, T b, pred first) {
    return first ? a : b;
}

} // namespace ptx
