// What every entry point of the three libraries shares: one lock, errors, and failure on demand.
#pragma once

#include <mutex>
#include <string>

#define ENTRY_POINT extern "C" __attribute__((visibility("default"))) int

namespace sim {

// CUDA's result codes, of which FFmpeg's headers declare only a few.
enum Status {
    SUCCESS = 0,
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    NOT_INITIALIZED = 3,
    NO_DEVICE = 100,
    INVALID_DEVICE = 101,
    INVALID_CONTEXT = 201,
    MAP_FAILED_ON_DEVICE = 205,
    INVALID_PTX = 218,
    UNSUPPORTED_PTX_VERSION = 222,
    INVALID_HANDLE = 400,
    NOT_FOUND = 500,
    NOT_READY = 600,
    ILLEGAL_ADDRESS = 700,
    PRIMARY_CONTEXT_ACTIVE = 708,
    MISALIGNED_ADDRESS = 716,
    LAUNCH_FAILED = 719,
    NOT_SUPPORTED = 801,
    UNKNOWN = 999,
};

// Thrown to end a call with a code. A misuse, which is the caller's bug, is also printed.
struct Failure {
    int code;
    const char *misuse = nullptr;
};

inline void require(bool condition, int code, const char *misuse = nullptr) {
    if (!condition)
        throw Failure{code, misuse};
}

void complain(const char *where, const char *what);

// An environment variable, or "". Settings are read at each use, so a test can change them.
std::string setting(const char *name);

enum class Card { ORDINARY, NONE, WITHOUT_NVENC, OLD_DRIVER };
Card card();

extern std::mutex driver_lock;

// SUCCESS, unless SIMDRIVER_FAIL picks this call: then default_code, unless it gives another.
int injected_failure(const char *name, int default_code);

// Such a call does its work even when it is made to fail, as one that reports an earlier error does.
// Whatever stays in the counters is then the caller's leak.
bool gives_back(const char *name);

template <class Body> int call(const char *name, int injected_code, Body body) {
    std::lock_guard<std::mutex> lock(driver_lock);
    int injected = injected_failure(name, injected_code);
    try {
        if (!injected || gives_back(name))
            body();
        return injected;
    } catch (const Failure &failure) {
        if (injected)
            return injected;
        if (failure.misuse)
            complain(name, failure.misuse);
        return failure.code;
    }
}

} // namespace sim
