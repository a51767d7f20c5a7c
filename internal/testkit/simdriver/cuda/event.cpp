#include <chrono>
#include <ffnvcodec/dynlink_cuda.h>
#include <optional>

#include "core/counters.h"
#include "cuda/context.h"

using namespace sim;

namespace {

using Clock = std::chrono::steady_clock;

// One recording of an event: a place in a stream.
struct Mark {
    std::shared_ptr<Stream> stream;
    std::optional<Clock::time_point> reached;

    void wait() const {
        while (!reached)
            stream->run_next();
    }
};

struct Event {
    bool timed, sleeps;
    std::shared_ptr<Mark> mark;
};

Handles<Event> events;

Clock::time_point time_of(const Event &event) {
    require(event.timed && event.mark, INVALID_HANDLE, "the event is untimed or was never recorded");
    require(event.mark->reached.has_value(), NOT_READY);
    return *event.mark->reached;
}

} // namespace

ENTRY_POINT cuEventCreate(Handle *event, unsigned flags) {
    return context_call(__func__, [&](Context &) {
        *event = events.add({!(flags & CU_EVENT_DISABLE_TIMING), (flags & CU_EVENT_BLOCKING_SYNC) != 0, {}});
    });
}

ENTRY_POINT cuEventDestroy_v2(Handle event) {
    return context_call(__func__, [&](Context &) { events.remove(event); });
}

ENTRY_POINT cuEventRecord(Handle event, Handle stream) {
    return context_call(__func__, [&](Context &context) {
        auto mark = std::make_shared<Mark>(Mark{find_stream(context, stream), {}});
        events[event].mark = mark;
        enqueue(context, stream, [mark] { mark->reached = Clock::now(); });
    });
}

ENTRY_POINT cuEventSynchronize(Handle event) {
    return context_call(__func__, [&](Context &context) {
        count(EVENT_WAITS);
        if (!events[event].sleeps)
            check_wait(context);
        if (auto mark = events[event].mark)
            mark->wait();
    });
}

ENTRY_POINT cuStreamWaitEvent(Handle stream, Handle event, unsigned) {
    return context_call(__func__, [&](Context &context) {
        if (auto mark = events[event].mark)
            enqueue(context, stream, [mark] { mark->wait(); });
    });
}

// This is the host's time for simulating the work, and says nothing about a GPU.
ENTRY_POINT cuEventElapsedTime(float *milliseconds, Handle start, Handle end) {
    return context_call(__func__, [&](Context &) {
        auto elapsed = time_of(events[end]) - time_of(events[start]);
        *milliseconds = std::chrono::duration<float, std::milli>(elapsed).count();
    });
}
