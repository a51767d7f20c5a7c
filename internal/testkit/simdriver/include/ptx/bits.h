// Logic, shifts and bit fields.
#pragma once

#include "ptx/types.h"

namespace ptx {

template <class T> INSTRUCTION T bit_and(T a, T b) {
    return a & b;
}

template <class T> INSTRUCTION T bit_or(T a, T b) {
    return a | b;
}

template <class T> INSTRUCTION T bit_xor(T a, T b) {
    return a ^ b;
}

template <class T> INSTRUCTION T bit_not(T a) {
    return a ^ T(-1);
}

// An amount beyond the width shifts every bit out, where the host would wrap it.
template <class T> INSTRUCTION T shl(T a, u32 amount) {
    return amount < width<T> ? T(u64(a) << amount) : 0;
}

template <class T> INSTRUCTION T shr(T a, u32 amount) {
    return amount < width<T> ? a >> amount : a >> (width<T> - 1) >> 1;
}

// Only the low byte of a position or a length counts. A signed field is extended from its last bit, or from
// the sign of a if it ends beyond that.
template <class T> INSTRUCTION T bfe(T a, u32 position, u32 length) {
    u32 unused = width<T> - (u8(length) < width<T> ? u8(length) : width<T>);
    return shr<T>(shl<T>(shr<T>(a, u8(position)), unused), unused);
}

template <class T> INSTRUCTION T bfi(T field, T into, u32 position, u32 length) {
    T mask = shl<T>(~shl<T>(-1, u8(length)), u8(position));
    return (shl<T>(field, u8(position)) & mask) | (into & ~mask);
}

template <class T> INSTRUCTION u32 popc(T a) {
    return __builtin_popcountg(a);
}

template <class T> INSTRUCTION u32 clz(T a) {
    return __builtin_clzg(a, int(width<T>));
}

// Three bits of a nibble pick a byte of high:low. With the fourth, the byte's sign fills it.
INSTRUCTION u32 selected_byte(u32 low, u32 high, u32 nibble) {
    u32 byte = (nibble & 4 ? high : low) >> 8 * (nibble & 3) & 0xFF;
    return nibble & 8 ? (byte >> 7) * 0xFF : byte;
}

template <class T> INSTRUCTION T prmt(T low, T high, T selector) {
    return selected_byte(low, high, selector) | selected_byte(low, high, selector >> 4) << 8 |
           selected_byte(low, high, selector >> 8) << 16 | selected_byte(low, high, selector >> 12) << 24;
}

} // namespace ptx
