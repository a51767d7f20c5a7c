// Makes a kernel that was compiled for the host launchable by the simulated driver.
#pragma once

#include "kernel_abi.h"

namespace sim {

// Where the PTX has a parameter.
template <size_t OFFSET, size_t SIZE> struct At {
    static constexpr size_t offset = OFFSET, size = SIZE;
};

template <class T> struct Argument {
    static const T &read(const void *bytes) {
        return *static_cast<const T *>(bytes);
    }
};

// Accesses through a plain pointer cannot be checked one by one; the guard page catches overruns.
template <class T> struct Argument<T *> {
    static T *read(const void *bytes) {
        uint64_t address = *static_cast<const uint64_t *>(bytes);
        return address ? reinterpret_cast<T *>(backing(address)) : nullptr;
    }
};

template <class... Places, class... Types>
void call_kernel(void (*kernel)(Types...), [[maybe_unused]] const uint8_t *parameters) {
    static_assert(sizeof...(Places) == sizeof...(Types) && ((Places::size == sizeof(Types)) && ...),
                  "the PTX's parameters differ from the source's; regenerate it");
    kernel(Argument<Types>::read(parameters + Places::offset)...);
}

template <auto kernel, class... Places> void run_on_host(const uint8_t *parameters) {
    call_kernel<Places...>(kernel, parameters);
}

} // namespace sim
