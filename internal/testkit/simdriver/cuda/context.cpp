#include "cuda/context.h"

#include <ffnvcodec/dynlink_cuda.h>
#include <vector>

#include "cuda/memory.h"

using namespace sim;

Handles<Context, INVALID_CONTEXT> sim::contexts;

namespace {

thread_local std::vector<Handle> context_stack;

struct {
    Handle handle;
    unsigned flags;
    int users;
} primary;

Handle create_context(unsigned flags) {
    Context context;
    context.sleeps = flags & CU_CTX_SCHED_BLOCKING_SYNC;
    return contexts.add(std::move(context));
}

void destroy_context(Handle handle) {
    finish_context(contexts[handle]);
    reclaim_memory(contexts[handle]);
    contexts.remove(handle);
    if (!context_stack.empty() && context_stack.back() == handle)
        context_stack.pop_back();
}

} // namespace

Context &sim::current_context() {
    require(!context_stack.empty(), INVALID_CONTEXT, "this thread has no current context");
    return contexts[context_stack.back()];
}

void sim::check_wait(const Context &context) {
    require(context.sleeps || setting("SIMDRIVER_NO_SPINNING").empty(), UNKNOWN,
            "the wait keeps a core busy");
}

ENTRY_POINT cuCtxCreate_v2(Handle *context, unsigned flags, int device) {
    return cuda_call(__func__, [&] {
        require_device(device);
        *context = create_context(flags);
        context_stack.push_back(*context);
    });
}

ENTRY_POINT cuCtxDestroy_v2(Handle context) {
    return cuda_call(__func__, [&] { destroy_context(context); });
}

ENTRY_POINT cuCtxPushCurrent_v2(Handle context) {
    return cuda_call(__func__, [&] {
        contexts.share(context);
        context_stack.push_back(context);
    });
}

ENTRY_POINT cuCtxPopCurrent_v2(Handle *context) {
    return cuda_call(__func__, [&] {
        require(!context_stack.empty(), INVALID_CONTEXT, "this thread has no context to pop");
        if (context)
            *context = context_stack.back();
        context_stack.pop_back();
    });
}

ENTRY_POINT cuCtxGetCurrent(Handle *context) {
    return cuda_call(__func__, [&] { *context = context_stack.empty() ? nullptr : context_stack.back(); });
}

ENTRY_POINT cuCtxGetDevice(int *device) {
    return context_call(__func__, [&](Context &) { *device = 0; });
}

ENTRY_POINT cuDevicePrimaryCtxRetain(Handle *context, int device) {
    return cuda_call(__func__, [&] {
        require_device(device);
        if (primary.users++ == 0)
            primary.handle = create_context(primary.flags);
        *context = primary.handle;
    });
}

ENTRY_POINT cuDevicePrimaryCtxRelease(int device) {
    return cuda_call(__func__, [&] {
        require_device(device);
        require(primary.users > 0, INVALID_CONTEXT, "the primary context is not retained");
        if (--primary.users == 0)
            destroy_context(primary.handle);
    });
}

ENTRY_POINT cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *active) {
    return cuda_call(__func__, [&] {
        require_device(device);
        *flags = primary.flags;
        *active = primary.users > 0;
    });
}

ENTRY_POINT cuDevicePrimaryCtxSetFlags(int device, unsigned flags) {
    return cuda_call(__func__, [&] {
        require_device(device);
        require(primary.users == 0, PRIMARY_CONTEXT_ACTIVE);
        primary.flags = flags;
    });
}
