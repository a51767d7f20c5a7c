// Streams are as lazy as CUDA allows: work runs only when something waits for it.
#pragma once

#include <deque>
#include <functional>

#include "core/handles.h"

namespace sim {

struct Context;
using Work = std::function<void()>;

struct Stream {
    // A blocking stream is ordered with its context's default stream.
    bool blocking = true;
    std::deque<Work> pending;

    void run_next();
    void finish();
};

// A null handle is the context's default stream.
const std::shared_ptr<Stream> &find_stream(Context &context, Handle stream);
void enqueue(Context &context, Handle stream, Work work);
void finish_stream(Context &context, Handle stream);
void finish_context(Context &context);
void finish_all_streams();

} // namespace sim
