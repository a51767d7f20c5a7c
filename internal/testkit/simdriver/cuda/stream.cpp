#include "cuda/stream.h"
#include "core/counters.h"

#include <ffnvcodec/dynlink_cuda.h>

#include "cuda/context.h"

namespace sim {

// Real queues are bounded too, and each pending upload holds a copy of its source.
constexpr size_t MAX_PENDING_WORK = 256;
// CU_STREAM_LEGACY and CU_STREAM_PER_THREAD are 1 and 2.
constexpr uintptr_t LAST_BUILT_IN_STREAM = 2;

void Stream::run_next() {
    Work work = std::move(pending.front());
    pending.pop_front();
    work();
}

void Stream::finish() {
    while (!pending.empty())
        run_next();
}

const std::shared_ptr<Stream> &find_stream(Context &context, Handle stream) {
    if (reinterpret_cast<uintptr_t>(stream) <= LAST_BUILT_IN_STREAM)
        return context.default_stream;
    return context.streams.share(stream);
}

static void finish_work_ordered_before(Context &context, const Stream &stream) {
    if (&stream != context.default_stream.get()) {
        if (stream.blocking)
            context.default_stream->finish();
        return;
    }
    for (const auto &[handle, other] : context.streams) {
        if (other->blocking)
            other->finish();
    }
}

void enqueue(Context &context, Handle handle, Work work) {
    Stream &stream = *find_stream(context, handle);
    finish_work_ordered_before(context, stream);
    if (stream.pending.size() == MAX_PENDING_WORK)
        stream.run_next();
    stream.pending.push_back(std::move(work));
}

void finish_stream(Context &context, Handle handle) {
    count(QUEUE_WAITS);
    Stream &stream = *find_stream(context, handle);
    finish_work_ordered_before(context, stream);
    stream.finish();
}

void finish_context(Context &context) {
    context.default_stream->finish();
    for (const auto &[handle, stream] : context.streams)
        stream->finish();
}

void finish_all_streams() {
    for (const auto &[handle, context] : contexts)
        finish_context(*context);
}

ENTRY_POINT cuStreamCreate(Handle *stream, unsigned flags) {
    return context_call(__func__, [&](Context &context) {
        *stream = context.streams.add({!(flags & CU_STREAM_NON_BLOCKING), {}});
    });
}

ENTRY_POINT cuStreamDestroy_v2(Handle stream) {
    return context_call(__func__, [&](Context &context) {
        finish_stream(context, stream);
        context.streams.remove(stream);
    });
}

ENTRY_POINT cuStreamQuery(Handle stream) {
    return context_call(__func__, [&](Context &context) {
        require(find_stream(context, stream)->pending.empty(), NOT_READY);
    });
}

ENTRY_POINT cuStreamSynchronize(Handle stream) {
    return context_call(__func__, [&](Context &context) {
        check_wait(context);
        finish_stream(context, stream);
    });
}

} // namespace sim
