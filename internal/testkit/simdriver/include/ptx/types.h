// PTX's fundamental types, under its names.
#pragma once

#include <stdint.h>

#define INSTRUCTION inline __attribute__((always_inline))

namespace ptx {

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;
using s8 = int8_t;
using s16 = int16_t;
using s32 = int32_t;
using s64 = int64_t;
using b8 = u8;
using b16 = u16;
using b32 = u32;
using b64 = u64;
using f32 = float;
using f64 = double;
using pred = bool;

template <class T> constexpr u32 width = 8 * sizeof(T);
template <class T> constexpr bool is_float = __is_floating_point(T);
template <class T> constexpr bool is_signed = T(-1) < T(0);

// These are only declared, to give each integer type the one of twice its width.
u32 doubled(u16);
s32 doubled(s16);
u64 doubled(u32);
s64 doubled(s32);
unsigned __int128 doubled(u64);
__int128 doubled(s64);
template <class T> using Doubled = decltype(doubled(T{}));

// What a register holds until it is written.
template <class T> constexpr T garbage = T(0xDEADBEEFDEADBEEF);

} // namespace ptx
