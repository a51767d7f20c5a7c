// The forms of shfl.sync.
#pragma once

#include "kernel_abi.h"
#include "ptx/types.h"

namespace ptx {

inline u32 lane_id() {
    return sim::thread_number() % sim::WARP_SIZE;
}

// The operands of a shuffle. A lane whose source is beyond the bound of its segment keeps its own value.
struct Shuffle {
    int lane, operand, segment_mask, bound;

    Shuffle(u32 b, u32 c, u32 members)
        : lane(lane_id()), operand(b & 31), segment_mask(c >> 8 & 31), bound(in_segment(c & 31)) {
        if (members != ~0u)
            sim::fault_in_kernel("shuffles among part of a warp, which is not simulated");
    }

    int in_segment(int index) const {
        return (lane & segment_mask) | (index & ~segment_mask);
    }

    u32 take_up_to_bound(u32 value, int source) const {
        return sim::exchange_in_warp(value, source <= bound ? source : lane);
    }
};

template <class T> T shfl_sync_idx(T value, u32 b, u32 c, u32 members) {
    Shuffle s(b, c, members);
    return s.take_up_to_bound(value, s.in_segment(s.operand));
}

template <class T> T shfl_sync_down(T value, u32 b, u32 c, u32 members) {
    Shuffle s(b, c, members);
    return s.take_up_to_bound(value, s.lane + s.operand);
}

template <class T> T shfl_sync_bfly(T value, u32 b, u32 c, u32 members) {
    Shuffle s(b, c, members);
    return s.take_up_to_bound(value, s.lane ^ s.operand);
}

template <class T> T shfl_sync_up(T value, u32 b, u32 c, u32 members) {
    Shuffle s(b, c, members);
    return sim::exchange_in_warp(value, s.lane - s.operand >= s.bound ? s.lane - s.operand : s.lane);
}

} // namespace ptx
