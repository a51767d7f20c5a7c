#pragma once

#include "core/handles.h"
#include "cuda/stream.h"

namespace sim {

constexpr uint64_t DEVICE_MEMORY = uint64_t{8} << 30;
constexpr int TEXTURE_ALIGNMENT = 512;
constexpr int TEXTURE_PITCH_ALIGNMENT = 32;
constexpr int MAX_BLOCK_THREADS = 1024;

struct Context {
    // Without CU_CTX_SCHED_BLOCKING_SYNC, a thread that waits for the GPU keeps a core busy.
    bool sleeps = false;
    std::shared_ptr<Stream> default_stream = std::make_shared<Stream>();
    Handles<Stream> streams;
    // Once a kernel has faulted, every call in its context fails with this, as on hardware.
    Status fault = SUCCESS;

    void check_health() const {
        require(fault == SUCCESS, fault);
    }
};

extern Handles<Context, INVALID_CONTEXT> contexts;

// Called before each wait that follows the context's flags. SIMDRIVER_NO_SPINNING makes a busy one a misuse.
void check_wait(const Context &context);

void require_device(int device);
Context &current_context();

template <class Body> int cuda_call(const char *name, Body body) {
    return call(name, UNKNOWN, body);
}

template <class Body> int context_call(const char *name, Body body) {
    return cuda_call(name, [&] {
        Context &context = current_context();
        context.check_health();
        body(context);
        context.check_health();
    });
}

} // namespace sim
