// EXPORT_KERNEL(entry) makes a host-compiled kernel launchable by the simulated driver.
#pragma once

#include "kernel_abi.h"

namespace sim {

template <class T> struct Parameter {
    static const T &read(const void *bytes) {
        return *static_cast<const T *>(bytes);
    }
};

// Accesses through a plain pointer cannot be checked one by one; the guard page catches overruns.
template <class T> struct Parameter<T *> {
    static T *read(const void *bytes) {
        uint64_t address = *static_cast<const uint64_t *>(bytes);
        return address ? reinterpret_cast<T *>(backing(address)) : nullptr;
    }
};

template <auto kernel> struct Exported;

template <class... Types, void (*kernel)(Types...)> struct Exported<kernel> {
    // The extra element keeps the array legal for a kernel with no parameters.
    static constexpr size_t sizes[] = {sizeof(Types)..., 0};

    struct Call {
        explicit Call(const Types &...values) {
            kernel(values...);
        }
    };

    static void run_thread([[maybe_unused]] void *const *parameters) {
        // Braces, unlike a function call, evaluate their elements in order.
        Call{Parameter<Types>::read(*parameters++)...};
    }

    static constexpr HostKernel description{sizeof...(Types), sizes, run_thread};
};

} // namespace sim

#define EXPORT_KERNEL(entry)                                                                                 \
    extern "C" const sim::HostKernel simulated_##entry = sim::Exported<entry>::description;
