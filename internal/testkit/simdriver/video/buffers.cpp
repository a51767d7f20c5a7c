// NVENC: frames in, packets out.
#include "cuda/memory.h"
#include "video/session.h"

using namespace sim;

namespace {

constexpr size_t OWN_PITCH_ALIGNMENT = 256;

Layout layout_of(NV_ENC_BUFFER_FORMAT format, size_t pitch, size_t rows) {
    switch (format) {
    case NV_ENC_BUFFER_FORMAT_NV12:
        return {Packing::SEMI_PLANAR_420, 8, pitch, rows};
    case NV_ENC_BUFFER_FORMAT_YUV420_10BIT:
        return {Packing::SEMI_PLANAR_420, 10, pitch, rows};
    case NV_ENC_BUFFER_FORMAT_YV12:
        return {Packing::PLANAR_420_VU, 8, pitch, rows};
    case NV_ENC_BUFFER_FORMAT_YUV444:
        return {Packing::PLANAR_444, 8, pitch, rows};
    case NV_ENC_BUFFER_FORMAT_YUV444_10BIT:
        return {Packing::PLANAR_444, 10, pitch, rows};
    default:
        throw Failure{NV_ENC_ERR_UNSUPPORTED_PARAM, "only 4:2:0 and 4:4:4 YUV input is simulated"};
    }
}

void check_fit(const Layout &layout, const Sampling &sampling) {
    require(layout.depth == sampling.depth && (layout.packing != Packing::PLANAR_444) == sampling.subsampled,
            NV_ENC_ERR_INVALID_PARAM, "the frame's depth or subsampling is not the stream's");
    require(layout.pitch >= sampling.width * layout.sample_size() && layout.pitch % 4 == 0 &&
                layout.rows >= static_cast<size_t>(sampling.height),
            NV_ENC_ERR_INVALID_PARAM, "the frame is smaller than the stream, or its pitch is misaligned");
}

// Device memory is read as late as possible, so a frame overwritten too early spoils the output.
Picture read_input(Session &session, Input &input) {
    require(input.usable, NV_ENC_ERR_RESOURCE_NOT_MAPPED, "the frame is unmapped or locked");
    if (!input.device_address)
        return input.layout.planes(input.own_bytes.data());
    Context &context = contexts[session.context];
    finish_stream(context, session.stream ? *session.stream : nullptr);
    context.check_health();
    return input.layout.planes(device_bytes(context, input.device_address, input.layout.size()));
}

// A driver can give a freed address out again at any time, and a client that goes by the address then
// maps the old memory. So no registration may outlive its allocation, whichever is being mapped.
void check_registrations(const Session &session) {
    for (const auto &[handle, input] : session.inputs) {
        require(!input->device_address || allocation_serial(input->device_address) == input->allocation,
                NV_ENC_ERR_MAP_FAILED, "memory was freed while it was registered");
    }
}

void fill_outputs(Session &session, const std::vector<Group> &groups) {
    for (const Group &group : groups) {
        auto batch = std::make_shared<Batch>(Batch{group, {}});
        for (size_t index = 0; index < group.pictures.size(); index++) {
            session.outputs[session.unfilled_outputs.front()] = {batch, index};
            session.unfilled_outputs.pop_front();
        }
    }
}

void encode_batch(Session &session, Batch &batch) {
    while (batch.packets.size() < batch.group.pictures.size()) {
        const PicturePlan &plan = batch.group.pictures[batch.packets.size()];
        Picture picture = read_input(session, session.inputs[plan.source.input]);
        batch.packets.push_back(encode_picture(batch.group.settings, plan, picture));
    }
}

void nvEncCreateInputBuffer(Session &session, NV_ENC_CREATE_INPUT_BUFFER *request) {
    Layout layout = layout_of(request->bufferFmt, 0, request->height);
    layout.pitch = round_up(request->width * layout.sample_size(), OWN_PITCH_ALIGNMENT);
    request->inputBuffer = session.inputs.add({request->bufferFmt, layout, 0, 0, Bytes(layout.size()), true});
}

void nvEncLockInputBuffer(Session &session, NV_ENC_LOCK_INPUT_BUFFER *request) {
    Input &input = session.inputs[request->inputBuffer];
    input.usable = false;
    request->bufferDataPtr = input.own_bytes.data();
    request->pitch = input.layout.pitch;
}

void nvEncUnlockInputBuffer(Session &session, Handle buffer) {
    Input &input = session.inputs[buffer];
    input.usable = true;
    count(BYTES_UPLOADED, input.own_bytes.size());
}

void nvEncDestroyInputBuffer(Session &session, Handle buffer) {
    session.inputs.remove(buffer);
}

void nvEncRegisterResource(Session &session, NV_ENC_REGISTER_RESOURCE *request) {
    Layout layout = layout_of(request->bufferFormat, request->pitch, request->height);
    auto address = reinterpret_cast<uint64_t>(request->resourceToRegister);
    require(accessible(&contexts[session.context], address, layout.size()),
            NV_ENC_ERR_RESOURCE_REGISTER_FAILED,
            "the frame is not within one allocation of the session's context");
    request->registeredResource =
        session.inputs.add({request->bufferFormat, layout, address, allocation_serial(address), {}, false});
}

void nvEncMapInputResource(Session &session, NV_ENC_MAP_INPUT_RESOURCE *request) {
    check_registrations(session);
    Input &input = session.inputs[request->registeredResource];
    input.usable = true;
    request->mappedResource = request->registeredResource;
    request->mappedBufferFmt = input.format;
}

void nvEncUnmapInputResource(Session &session, Handle resource) {
    session.inputs[resource].usable = false;
}

void nvEncUnregisterResource(Session &session, Handle resource) {
    session.inputs.remove(resource);
}

void nvEncCreateBitstreamBuffer(Session &session, NV_ENC_CREATE_BITSTREAM_BUFFER *request) {
    request->bitstreamBuffer = session.outputs.add({});
}

void nvEncDestroyBitstreamBuffer(Session &session, Handle buffer) {
    session.outputs.remove(buffer);
}

void nvEncEncodePicture(Session &session, NV_ENC_PIC_PARAMS *request) {
    if (request->encodePicFlags & NV_ENC_PIC_FLAG_EOS) {
        if (session.configured)
            fill_outputs(session, session.encoder().flush());
        return;
    }
    Encoder &encoder = session.encoder();
    check_fit(session.inputs[request->inputBuffer].layout, encoder.settings.sequence.sampling);
    session.outputs[request->outputBitstream] = {};
    session.unfilled_outputs.push_back(request->outputBitstream);
    std::vector<Group> groups = encoder.submit(
        {request->inputBuffer, request->encodePicFlags, request->inputTimeStamp, request->inputDuration});
    require(!groups.empty(), NV_ENC_ERR_NEED_MORE_INPUT);
    fill_outputs(session, groups);
}

void nvEncLockBitstream(Session &session, NV_ENC_LOCK_BITSTREAM *request) {
    Output &output = session.outputs[request->outputBitstream];
    require(output.batch != nullptr, NV_ENC_ERR_INVALID_CALL,
            "this buffer has no picture, or one that waits for later pictures");
    encode_batch(session, *output.batch);
    const PicturePlan &plan = output.batch->group.pictures[output.index];
    Bytes &packet = output.batch->packets[output.index];
    request->bitstreamBufferPtr = packet.data();
    request->bitstreamSizeInBytes = packet.size();
    request->outputTimeStamp = plan.source.timestamp;
    request->outputDuration = plan.source.duration;
    request->pictureType = plan.position.type;
    request->frameAvgQP = 1;
    count(FRAMES_ENCODED);
}

void nvEncUnlockBitstream(Session &session, Handle buffer) {
    session.outputs[buffer] = {};
}

} // namespace

void sim::install_buffer_functions(NV_ENCODE_API_FUNCTION_LIST &list) {
    INSTALL(list, nvEncCreateInputBuffer);
    INSTALL(list, nvEncLockInputBuffer);
    INSTALL(list, nvEncUnlockInputBuffer);
    INSTALL(list, nvEncDestroyInputBuffer);
    INSTALL(list, nvEncRegisterResource);
    INSTALL(list, nvEncMapInputResource);
    INSTALL(list, nvEncUnmapInputResource);
    INSTALL(list, nvEncUnregisterResource);
    INSTALL(list, nvEncCreateBitstreamBuffer);
    INSTALL(list, nvEncDestroyBitstreamBuffer);
    INSTALL(list, nvEncEncodePicture);
    INSTALL(list, nvEncLockBitstream);
    INSTALL(list, nvEncUnlockBitstream);
}
