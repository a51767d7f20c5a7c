#include <algorithm>
#include <ffnvcodec/nvEncodeAPI.h>

#include "rules.h"

#define NVENC(function, ...) EXPECT(api.function(__VA_ARGS__) == NV_ENC_SUCCESS)

namespace {

constexpr int SIDE = 256;
constexpr size_t FRAME_SIZE = SIDE * SIDE * 3 / 2;

NV_ENCODE_API_FUNCTION_LIST api;

NVENCSTATUS open_session(Handle *session) {
    CALL("NvEncodeAPICreateInstance", &api);
    NV_ENC_OPEN_ENCODE_SESSION_EX_PARAMS request{};
    request.device = context;
    return api.nvEncOpenEncodeSessionEx(&request, session);
}

// An H.264 session with one mapped frame and one output buffer.
struct Encoder {
    Handle session;
    NV_ENC_CONFIG config{};
    NV_ENC_INITIALIZE_PARAMS settings{};
    NV_ENC_PIC_PARAMS picture{};
    NV_ENC_LOCK_BITSTREAM packet{};
    uint64_t frame = allocate(FRAME_SIZE);

    Encoder() {
        EXPECT(open_session(&session) == NV_ENC_SUCCESS);
        settings.encodeGUID = NV_ENC_CODEC_H264_GUID;
        settings.encodeWidth = settings.encodeHeight = SIDE;
        settings.encodeConfig = &config;
        config.gopLength = NVENC_INFINITE_GOPLENGTH;
        NVENC(nvEncInitializeEncoder, session, &settings);
        NV_ENC_MAP_INPUT_RESOURCE mapping{};
        EXPECT(register_frame(frame, &mapping.registeredResource) == NV_ENC_SUCCESS);
        NVENC(nvEncMapInputResource, session, &mapping);
        picture.inputBuffer = mapping.mappedResource;
        NV_ENC_CREATE_BITSTREAM_BUFFER output{};
        NVENC(nvEncCreateBitstreamBuffer, session, &output);
        picture.outputBitstream = packet.outputBitstream = output.bitstreamBuffer;
    }

    NVENCSTATUS register_frame(uint64_t address, Handle *registered) const {
        NV_ENC_REGISTER_RESOURCE request{};
        request.resourceToRegister = reinterpret_cast<void *>(address);
        request.bufferFormat = NV_ENC_BUFFER_FORMAT_NV12;
        request.width = request.height = request.pitch = SIDE;
        NVENCSTATUS status = api.nvEncRegisterResource(session, &request);
        *registered = request.registeredResource;
        return status;
    }

    bool encodes_idr() {
        NVENC(nvEncEncodePicture, session, &picture);
        NVENC(nvEncLockBitstream, session, &packet);
        return packet.pictureType == NV_ENC_PIC_TYPE_IDR;
    }
};

} // namespace

RULE(the_encoder_reads_its_input_late) {
    Encoder encoder;
    fill(encoder.frame, 0x11, FRAME_SIZE);
    NVENC(nvEncEncodePicture, encoder.session, &encoder.picture);
    fill(encoder.frame, 0x22, FRAME_SIZE);
    NVENC(nvEncLockBitstream, encoder.session, &encoder.packet);
    auto *bytes = static_cast<const uint8_t *>(encoder.packet.bitstreamBufferPtr);
    EXPECT(std::count(bytes, bytes + encoder.packet.bitstreamSizeInBytes, 0x22) >= long{FRAME_SIZE});
}

RULE(a_frame_stays_mapped_until_its_packet_is_read) {
    Encoder encoder;
    NVENC(nvEncEncodePicture, encoder.session, &encoder.picture);
    NVENC(nvEncUnmapInputResource, encoder.session, encoder.picture.inputBuffer);
    EXPECT(api.nvEncLockBitstream(encoder.session, &encoder.packet) == NV_ENC_ERR_RESOURCE_NOT_MAPPED);
}

RULE(all_planes_of_a_frame_share_one_allocation) {
    Handle registered;
    EXPECT(Encoder().register_frame(allocate(SIDE * SIDE), &registered) ==
           NV_ENC_ERR_RESOURCE_REGISTER_FAILED);
}

RULE(a_new_bit_rate_forces_an_idr) {
    Encoder encoder;
    EXPECT(encoder.encodes_idr() && !encoder.encodes_idr());
    NV_ENC_RECONFIGURE_PARAMS change{};
    change.reInitEncodeParams = encoder.settings;
    change.resetEncoder = change.forceIDR = true;
    encoder.config.rcParams.averageBitRate = 1000000;
    NVENC(nvEncReconfigureEncoder, encoder.session, &change);
    EXPECT(encoder.encodes_idr() && !encoder.encodes_idr());
}

RULE(registered_memory_must_not_be_freed) {
    Encoder encoder;
    uint64_t other = allocate(FRAME_SIZE);
    NV_ENC_MAP_INPUT_RESOURCE mapping{};
    EXPECT(encoder.register_frame(other, &mapping.registeredResource) == NV_ENC_SUCCESS);
    NVENC(nvEncMapInputResource, encoder.session, &mapping);
    CALL("cuMemFree_v2", encoder.frame);
    EXPECT(api.nvEncMapInputResource(encoder.session, &mapping) == NV_ENC_ERR_MAP_FAILED);
}

RULE(a_qp_is_checked) {
    Encoder encoder;
    encoder.config.rcParams.constQP.qpInterP = 51;
    NVENC(nvEncInitializeEncoder, encoder.session, &encoder.settings);
    encoder.config.rcParams.constQP.qpInterP = 52;
    EXPECT(api.nvEncInitializeEncoder(encoder.session, &encoder.settings) == NV_ENC_ERR_INVALID_PARAM);
}

RULE(a_picture_in_the_lookahead_has_no_packet) {
    Encoder encoder;
    encoder.config.rcParams.enableLookahead = true;
    encoder.config.rcParams.lookaheadDepth = 1;
    NVENC(nvEncInitializeEncoder, encoder.session, &encoder.settings);
    EXPECT(api.nvEncEncodePicture(encoder.session, &encoder.picture) == NV_ENC_ERR_NEED_MORE_INPUT);
    EXPECT(api.nvEncLockBitstream(encoder.session, &encoder.packet) == NV_ENC_ERR_INVALID_CALL);
    encoder.picture.encodePicFlags = NV_ENC_PIC_FLAG_EOS;
    EXPECT(encoder.encodes_idr());
}

RULE(eight_sessions_can_be_open) {
    Handle session;
    for (int i = 0; i < 8; i++)
        EXPECT(open_session(&session) == NV_ENC_SUCCESS);
    EXPECT(open_session(&session) == NV_ENC_ERR_INCOMPATIBLE_CLIENT_KEY);
}
