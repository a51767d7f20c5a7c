// What a translated thread does outside its registers. Each access gives its line of the PTX, for messages.
#pragma once

#include "kernel_abi.h"
#include "ptx/types.h"

namespace ptx {

// Counting is slow, so it is compiled in only on request.
#ifdef PROFILE_KERNELS
constexpr bool PROFILING = true;
#else
constexpr bool PROFILING = false;
#endif

class Thread {
  public:
    INSTRUCTION Thread(const u8 *parameters, u64 parameter_bytes)
        : parameters(parameters), parameter_bytes(parameter_bytes), reached(sim::running.reached) {}

    INSTRUCTION void enter(int basic_block) const {
        reached[basic_block] = true;
        if constexpr (PROFILING)
            sim::profile_basic_block(basic_block);
    }

    template <class T, int COUNT> INSTRUCTION const T *load_param(u64 address, int line) const {
        constexpr u64 SIZE = COUNT * sizeof(T);
        if (address % SIZE != 0 || SIZE > parameter_bytes || address > parameter_bytes - SIZE)
            sim::fault_on_access(address, SIZE, "its parameters", line);
        return reinterpret_cast<const T *>(parameters + address);
    }

    template <class T, int COUNT> INSTRUCTION const T *load_global(u64 address, int line) const {
        return static_cast<const T *>(global<COUNT * sizeof(T), sim::Access::LOAD>(address, line));
    }

    template <class T, int COUNT> INSTRUCTION T *store_global(u64 address, int line) const {
        return static_cast<T *>(global<COUNT * sizeof(T), sim::Access::STORE>(address, line));
    }

    template <class T, int COUNT> INSTRUCTION const T *load_shared(u64 address, int line) const {
        return static_cast<const T *>(sim::shared_bytes<COUNT * sizeof(T), sim::Access::LOAD>(address, line));
    }

    template <class T, int COUNT> INSTRUCTION T *store_shared(u64 address, int line) const {
        return static_cast<T *>(sim::shared_bytes<COUNT * sizeof(T), sim::Access::STORE>(address, line));
    }

    // Threads run one at a time, so this is atomic.
    template <class T> INSTRUCTION T fetch_add(u64 address, T addend, int line) const {
        T *total = store_global<T, 1>(address, line), old = *total;
        *total += addend;
        return old;
    }

    INSTRUCTION sim::Texel fetch_texel(u64 texture, s32 x, s32 y, int line) const {
        sim::Texel texel = sim::read_texture(texture, x, y);
        if constexpr (PROFILING)
            sim::profile_access(sim::Access::LOAD, texel.address, line);
        return texel;
    }

  private:
    template <u64 SIZE, sim::Access ACCESS> static INSTRUCTION void *global(u64 address, int line) {
        if constexpr (PROFILING)
            sim::profile_access(ACCESS, address, line);
        return sim::global_bytes(address, SIZE, line);
    }

    const u8 *parameters;
    u64 parameter_bytes;
    bool *reached;
};

} // namespace ptx
