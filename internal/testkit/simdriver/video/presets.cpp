#include "video/presets.h"

namespace sim {

int capability(Codec codec, NV_ENC_CAPS which) {
    switch (which) {
    case NV_ENC_CAPS_WIDTH_MIN:
        return MIN_ENCODED_WIDTH;
    case NV_ENC_CAPS_HEIGHT_MIN:
        return MIN_ENCODED_HEIGHT;
    case NV_ENC_CAPS_WIDTH_MAX:
    case NV_ENC_CAPS_HEIGHT_MAX:
        return max_coded_size(codec);
    case NV_ENC_CAPS_NUM_MAX_BFRAMES:
        return MAX_B_FRAMES;
    case NV_ENC_CAPS_SUPPORT_BFRAME_REF_MODE:
        return NV_ENC_BFRAME_REF_MODE_MIDDLE;
    case NV_ENC_CAPS_SUPPORT_10BIT_ENCODE:
        return codec != Codec::H264;
    case NV_ENC_CAPS_SUPPORT_LOSSLESS_ENCODE:
    case NV_ENC_CAPS_SUPPORT_YUV444_ENCODE:
        return codec != Codec::AV1;
    case NV_ENC_CAPS_SUPPORT_CABAC:
    case NV_ENC_CAPS_SUPPORT_DYN_BITRATE_CHANGE:
    case NV_ENC_CAPS_SUPPORT_LOOKAHEAD:
    case NV_ENC_CAPS_SUPPORT_MULTIPLE_REF_FRAMES:
    case NV_ENC_CAPS_SUPPORT_TEMPORAL_AQ:
        return 1;
    default:
        return 0;
    }
}

void apply_preset(NV_ENC_CONFIG &config, Codec codec, const GUID &preset, NV_ENC_TUNING_INFO tuning) {
    constexpr uint32_t GOP = 250, B_FRAMES = 3, LOOKAHEAD = 16, UNSPECIFIED_VIDEO_FORMAT = 5;
    bool low_latency =
        tuning == NV_ENC_TUNING_INFO_LOW_LATENCY || tuning == NV_ENC_TUNING_INFO_ULTRA_LOW_LATENCY;
    bool reorders = !low_latency && !(preset == NV_ENC_PRESET_P1_GUID || preset == NV_ENC_PRESET_P2_GUID);
    config.gopLength = low_latency ? NVENC_INFINITE_GOPLENGTH : GOP;
    config.frameIntervalP = reorders ? B_FRAMES + 1 : 1;
    config.rcParams.rateControlMode = low_latency ? NV_ENC_PARAMS_RC_CBR : NV_ENC_PARAMS_RC_VBR;
    if (!low_latency && (preset == NV_ENC_PRESET_P6_GUID || preset == NV_ENC_PRESET_P7_GUID)) {
        config.rcParams.enableLookahead = true;
        config.rcParams.lookaheadDepth = LOOKAHEAD;
    }
    auto complete = [&](auto &own, auto &tags) {
        own.useBFramesAsRef = reorders ? NV_ENC_BFRAME_REF_MODE_MIDDLE : NV_ENC_BFRAME_REF_MODE_DISABLED;
        tags.videoFormat = UNSPECIFIED_VIDEO_FORMAT;
    };
    NV_ENC_CODEC_CONFIG &own = config.encodeCodecConfig;
    if (codec == Codec::H264)
        complete(own.h264Config, own.h264Config.h264VUIParameters);
    else if (codec == Codec::HEVC)
        complete(own.hevcConfig, own.hevcConfig.hevcVUIParameters);
}

} // namespace sim
