// The driver as the rules see it, and a few conveniences.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <ffnvcodec/dynlink_cuda.h>
#include <map>
#include <string>

#include "core/call.h"

using namespace sim;
using Handle = void *;

// Passes the arguments as they are typed, so sizes and addresses must be 64 bits wide.
template <class... Arguments> int driver(const char *function, Arguments... arguments) {
    static void *library = dlopen("libcuda.so.1", RTLD_NOW);
    return reinterpret_cast<int (*)(Arguments...)>(dlsym(library, function))(arguments...);
}

inline void expect(bool holds, const char *condition, int line) {
    if (!holds) {
        fprintf(stderr, "line %d: expected %s\n", line, condition);
        exit(1);
    }
}

#define EXPECT(...) expect((__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define CALL(...) EXPECT(driver(__VA_ARGS__) == SUCCESS)

inline std::map<std::string, void (*)()> rules;

#define RULE(name)                                                                                           \
    static void name();                                                                                      \
    static const bool name##_listed = rules.emplace(#name, name).second;                                     \
    static void name()

constexpr Handle DEFAULT_STREAM = nullptr;

// Every rule starts with this context current, and the kernels loaded into it.
inline Handle context, module;
inline std::string module_text;

inline uint64_t allocate(size_t size) {
    uint64_t address;
    CALL("cuMemAlloc_v2", &address, size);
    return address;
}

inline void fill(uint64_t address, int byte, size_t size) {
    CALL("cuMemsetD8Async", address, byte, size, DEFAULT_STREAM);
}

inline int synchronize() {
    return driver("cuStreamSynchronize", DEFAULT_STREAM);
}

template <class T> T download(uint64_t address) {
    T value;
    CALL("cuMemcpyDtoH_v2", &value, address, sizeof value);
    return value;
}
