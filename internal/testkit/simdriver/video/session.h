// An NVENC session, and the buffers that pass through it.
#pragma once

#include <optional>

#include "cuda/context.h"
#include "video/encoder.h"

namespace sim {

// A frame to encode: a registered range of device memory, or a buffer of the encoder's own.
struct Input {
    NV_ENC_BUFFER_FORMAT format;
    Layout layout;
    uint64_t device_address;
    // The allocation that was registered. Another at the same address is not the same memory.
    uint64_t allocation;
    Bytes own_bytes;
    // Registered memory is usable while mapped, and an own buffer while not locked.
    bool usable;
};

// A group's pictures are all read when the first of their packets is collected.
struct Batch {
    Group group;
    std::vector<Bytes> packets;
};

// Buffers are filled in the order of their submission, with pictures in coding order.
struct Output {
    std::shared_ptr<Batch> batch;
    size_t index;
};

struct Session {
    Handle context;
    std::optional<Encoder> configured;
    // Points at the caller's stream handle, if it gave one.
    const Handle *stream = nullptr;
    Handles<Input, NV_ENC_ERR_INVALID_PTR> inputs;
    Handles<Output, NV_ENC_ERR_INVALID_PTR> outputs;
    std::deque<Handle> unfilled_outputs;

    Encoder &encoder() {
        require(configured.has_value(), NV_ENC_ERR_ENCODER_NOT_INITIALIZED, "the encoder is not initialised");
        return *configured;
    }
};

extern Handles<Session, NV_ENC_ERR_INVALID_ENCODERDEVICE> sessions;

// Failures of CUDA inside the encoder have no NVENC code of their own.
template <class Body> NVENCSTATUS nvenc_call(const char *name, Body body) {
    int code = call(name, NV_ENC_ERR_GENERIC, body);
    return code > NV_ENC_ERR_RESOURCE_NOT_MAPPED ? NV_ENC_ERR_GENERIC : static_cast<NVENCSTATUS>(code);
}

void install_buffer_functions(NV_ENCODE_API_FUNCTION_LIST &list);

} // namespace sim

// Offers a function that takes a Session as the entry point that takes the session's handle.
#define INSTALL(list, function)                                                                              \
    list.function = [](Handle handle, auto... arguments) {                                                   \
        return nvenc_call(#function, [&] { function(sessions[handle], arguments...); });                     \
    }
