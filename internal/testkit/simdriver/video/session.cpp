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
    return nvenc_call(__func__, [&] {
        sessions[handle].inputs.clear();
        sessions[handle].outputs.clear();
        sessions.remove(handle);
    });
}

void nvEncGetEncodeGUIDCount(Session &, uint32_t *count) {
    *count = std::size(codec_guids);
}

void nvEncGetEncodeGUIDs(Session &, GUID *guids, uint32_t capacity, uint32_t *count) {
    *count = std::min<uint32_t>(capacity, std::size(codec_guids));
    std::copy_n(codec_guids, *count, guids);
}

void nvEncGetEncodeCaps(Session &, GUID codec, NV_ENC_CAPS_PARAM *query, int *value) {
    *value = capability(codec_of(codec), query->capsToQuery);
}

void nvEncGetEncodePresetConfigEx(Session &, GUID codec, GUID preset, NV_ENC_TUNING_INFO tuning,
                                  NV_ENC_PRESET_CONFIG *result) {
    apply_preset(result->presetCfg, codec_of(codec), preset, tuning);
}

void nvEncInitializeEncoder(Session &session, NV_ENC_INITIALIZE_PARAMS *settings) {
    session.configured.emplace(*settings);
}

void nvEncReconfigureEncoder(Session &session, NV_ENC_RECONFIGURE_PARAMS *request) {
    session.encoder().reconfigure(*request);
    count(RECONFIGURATIONS);
}

void nvEncSetIOCudaStreams(Session &session, void *input_stream, void *) {
    session.stream = static_cast<Handle *>(input_stream);
}

void nvEncGetSequenceParams(Session &session, NV_ENC_SEQUENCE_PARAM_PAYLOAD *payload) {
    Bytes sets = encode_parameter_sets(session.encoder().settings.sequence);
    require(sets.size() <= payload->inBufferSize, NV_ENC_ERR_NOT_ENOUGH_BUFFER);
    std::copy(sets.begin(), sets.end(), static_cast<uint8_t *>(payload->spsppsBuffer));
    *payload->outSPSPPSPayloadSize = sets.size();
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
        list.nvEncOpenEncodeSessionEx = nvEncOpenEncodeSessionEx;
        list.nvEncDestroyEncoder = nvEncDestroyEncoder;
        INSTALL(list, nvEncGetEncodeGUIDCount);
        INSTALL(list, nvEncGetEncodeGUIDs);
        INSTALL(list, nvEncGetEncodeCaps);
        INSTALL(list, nvEncGetEncodePresetConfigEx);
        INSTALL(list, nvEncInitializeEncoder);
        INSTALL(list, nvEncReconfigureEncoder);
        INSTALL(list, nvEncSetIOCudaStreams);
        INSTALL(list, nvEncGetSequenceParams);
        list.nvEncGetLastErrorString = nvEncGetLastErrorString;
        install_buffer_functions(list);
    });
}
