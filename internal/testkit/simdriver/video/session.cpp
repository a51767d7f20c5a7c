// NVENC: opening, describing and configuring a session.
#include "video/session.h"

#include <algorithm>

#include "video/presets.h"

using namespace sim;

Handles<Session, NV_ENC_ERR_INVALID_ENCODERDEVICE> sim::sessions;

namespace {

constexpr int MAX_SESSIONS = 8;
const GUID codec_guids[] = {NV_ENC_CODEC_H264_GUID, NV_ENC_CODEC_HEVC_GUID, AV1_GUID};

NVENCSTATUS nvEncOpenEncodeSessionEx(NV_ENC_OPEN_ENCODE_SESSION_EX_PARAMS *request, Handle *handle) {
    return nvenc_call(__func__, [&] {
        require(card() != Card::WITHOUT_NVENC, NV_ENC_ERR_UNSUPPORTED_DEVICE);
        require(contexts.find(request->device), NV_ENC_ERR_INVALID_DEVICE,
                "the device is not a CUDA context");
        // One that was leaked ends with its context.
        auto is_open = [](const auto &entry) { return contexts.find(entry.second->context); };
        require(std::count_if(sessions.begin(), sessions.end(), is_open) < MAX_SESSIONS,
                NV_ENC_ERR_INCOMPATIBLE_CLIENT_KEY);
        Session session;
        session.context = request->device;
        *handle = sessions.add(std::move(session));
    });
}

NVENCSTATUS nvEncDestroyEncoder(Handle handle) {
    return session_call(__func__, handle, [&](Session &session) {
        session.inputs.clear();
        session.outputs.clear();
        sessions.remove(handle);
    });
}

NVENCSTATUS nvEncGetEncodeGUIDCount(Handle handle, uint32_t *count) {
    return session_call(__func__, handle, [&](Session &) { *count = std::size(codec_guids); });
}

NVENCSTATUS nvEncGetEncodeGUIDs(Handle handle, GUID *guids, uint32_t capacity, uint32_t *count) {
    return session_call(__func__, handle, [&](Session &) {
        *count = std::min<uint32_t>(capacity, std::size(codec_guids));
        std::copy_n(codec_guids, *count, guids);
    });
}

NVENCSTATUS nvEncGetEncodeCaps(Handle handle, GUID codec, NV_ENC_CAPS_PARAM *query, int *value) {
    return session_call(__func__, handle,
                        [&](Session &) { *value = capability(codec_of(codec), query->capsToQuery); });
}

NVENCSTATUS nvEncGetEncodePresetConfigEx(Handle handle, GUID codec, GUID preset, NV_ENC_TUNING_INFO tuning,
                                         NV_ENC_PRESET_CONFIG *result) {
    return session_call(__func__, handle,
                        [&](Session &) { apply_preset(result->presetCfg, codec_of(codec), preset, tuning); });
}

NVENCSTATUS nvEncInitializeEncoder(Handle handle, NV_ENC_INITIALIZE_PARAMS *settings) {
    return session_call(__func__, handle, [&](Session &session) { session.configured.emplace(*settings); });
}

NVENCSTATUS nvEncReconfigureEncoder(Handle handle, NV_ENC_RECONFIGURE_PARAMS *request) {
    return session_call(__func__, handle, [&](Session &session) {
        session.encoder().reconfigure(*request);
        count(RECONFIGURATIONS);
    });
}

NVENCSTATUS nvEncSetIOCudaStreams(Handle handle, void *input_stream, void *) {
    return session_call(__func__, handle,
                        [&](Session &session) { session.stream = static_cast<Handle *>(input_stream); });
}

NVENCSTATUS nvEncGetSequenceParams(Handle handle, NV_ENC_SEQUENCE_PARAM_PAYLOAD *payload) {
    return session_call(__func__, handle, [&](Session &session) {
        Bytes sets = encode_parameter_sets(session.encoder().settings.sequence);
        require(sets.size() <= payload->inBufferSize, NV_ENC_ERR_NOT_ENOUGH_BUFFER);
        std::copy(sets.begin(), sets.end(), static_cast<uint8_t *>(payload->spsppsBuffer));
        *payload->outSPSPPSPayloadSize = sets.size();
    });
}

const char *nvEncGetLastErrorString(Handle) {
    return "refused by the simulated encoder";
}

} // namespace

// libav needs the driver's version to be at least that of its headers.
extern "C" NVENCSTATUS NvEncodeAPIGetMaxSupportedVersion(uint32_t *version) {
    return nvenc_call(__func__, [&] { *version = (card() == Card::OLD_DRIVER ? 9 : 13) << 4; });
}

extern "C" NVENCSTATUS NvEncodeAPICreateInstance(NV_ENCODE_API_FUNCTION_LIST *functions) {
    return nvenc_call(__func__, [&list = *functions] {
        INSTALL(list, nvEncOpenEncodeSessionEx);
        INSTALL(list, nvEncDestroyEncoder);
        INSTALL(list, nvEncGetEncodeGUIDCount);
        INSTALL(list, nvEncGetEncodeGUIDs);
        INSTALL(list, nvEncGetEncodeCaps);
        INSTALL(list, nvEncGetEncodePresetConfigEx);
        INSTALL(list, nvEncInitializeEncoder);
        INSTALL(list, nvEncReconfigureEncoder);
        INSTALL(list, nvEncSetIOCudaStreams);
        INSTALL(list, nvEncGetSequenceParams);
        INSTALL(list, nvEncGetLastErrorString);
        install_buffer_functions(list);
    });
}
