#include "video/settings.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <sstream>

#include "core/call.h"

namespace sim {
namespace {

constexpr uint32_t CHROMA_444 = 3;
// The ceiling that a driver picks for variable bit rates, unless it is given one.
constexpr uint32_t DEFAULT_MAX_BIT_RATE = 20'000'000;

// NV_ENC_CONFIG_AV1, from version 12.2 of the interface, as far as it is read.
struct AV1Config {
    uint32_t level, tier, part_sizes[2];
    uint32_t : 4, disableSeqHdr : 1, : 2, chromaFormatIDC : 2;
    uint32_t idrPeriod, refresh_and_tiles[6];
    void *tile_sizes[2];
    uint32_t layers_and_colour[6];
    NV_ENC_BFRAME_REF_MODE useBFramesAsRef;
    void *film_grain;
    uint32_t reference_counts[2], outputBitDepth;
};

// Version 12.2 of the interface moved the depth into a word that older headers reserve.
int depth_of(const NV_ENC_CONFIG_HEVC &config) {
    uint32_t newer_depth;
    auto *after_references = reinterpret_cast<const uint8_t *>(&config.numRefL1) + sizeof config.numRefL1;
    memcpy(&newer_depth, after_references + 2 * sizeof(uint32_t), sizeof newer_depth);
    return newer_depth ? newer_depth : 8 + config.pixelBitDepthMinus8;
}

H264Profile profile_of(const GUID &guid, const Sampling &sampling) {
    if (!sampling.subsampled)
        return H264Profile::HIGH_444;
    if (guid == NV_ENC_H264_PROFILE_BASELINE_GUID)
        return H264Profile::BASELINE;
    return guid == NV_ENC_H264_PROFILE_MAIN_GUID ? H264Profile::MAIN : H264Profile::HIGH;
}

Ratio sample_aspect_of(const NV_ENC_INITIALIZE_PARAMS &request) {
    uint64_t width = uint64_t{request.darWidth} * request.encodeHeight;
    uint64_t height = uint64_t{request.darHeight} * request.encodeWidth;
    if (width == 0 || height == 0)
        return {1, 1};
    uint64_t divisor = std::gcd(width, height);
    while (std::max(width, height) / divisor > UINT16_MAX)
        divisor *= 2;
    return {static_cast<uint32_t>(width / divisor), static_cast<uint32_t>(height / divisor)};
}

void check_sampling(Codec codec, const Sampling &sampling) {
    require(sampling.width >= MIN_ENCODED_WIDTH && sampling.height >= MIN_ENCODED_HEIGHT &&
                std::max(sampling.width, sampling.height) <= max_coded_size(codec),
            NV_ENC_ERR_INVALID_PARAM);
    require(!sampling.subsampled || (sampling.width % 2 == 0 && sampling.height % 2 == 0),
            NV_ENC_ERR_INVALID_PARAM, "4:2:0 needs an even size");
    require(sampling.subsampled || codec != Codec::AV1, NV_ENC_ERR_UNSUPPORTED_PARAM, "AV1 is only 4:2:0");
}

void check_group(const NV_ENC_CONFIG &config, const Sequence &sequence) {
    require(config.frameIntervalP <= 0 || config.gopLength > static_cast<uint32_t>(config.frameIntervalP),
            NV_ENC_ERR_INVALID_PARAM, "the GOP must be longer than the B-frames and one more");
    require(sequence.b_frames <= MAX_B_FRAMES, NV_ENC_ERR_INVALID_PARAM, "there are too many B-frames");
    require(sequence.b_frames == 0 || sequence.profile != H264Profile::BASELINE, NV_ENC_ERR_INVALID_PARAM,
            "the Baseline profile has no B-frames");
}

NV_ENC_RC_PARAMS checked(NV_ENC_RC_PARAMS control, Codec codec) {
    uint32_t worst_qp = codec == Codec::AV1 ? 255 : 51, worst_quality = codec == Codec::AV1 ? 63 : 51;
    const NV_ENC_QP &qp = control.constQP;
    require(control.rateControlMode != NV_ENC_PARAMS_RC_CONSTQP ||
                std::max({qp.qpIntra, qp.qpInterP, qp.qpInterB}) <= worst_qp,
            NV_ENC_ERR_INVALID_PARAM, "the QP is out of range");
    require(control.targetQuality <= worst_quality, NV_ENC_ERR_INVALID_PARAM, "the quality is out of range");
    if (control.rateControlMode == NV_ENC_PARAMS_RC_VBR && control.maxBitRate == 0)
        control.maxBitRate = std::max(DEFAULT_MAX_BIT_RATE, control.averageBitRate);
    return control;
}

} // namespace

bool operator==(const GUID &a, const GUID &b) {
    return memcmp(&a, &b, sizeof a) == 0;
}

Codec codec_of(const GUID &guid) {
    if (guid == NV_ENC_CODEC_H264_GUID)
        return Codec::H264;
    if (guid == NV_ENC_CODEC_HEVC_GUID)
        return Codec::HEVC;
    require(guid == AV1_GUID, NV_ENC_ERR_UNSUPPORTED_PARAM);
    return Codec::AV1;
}

Settings::Settings(const NV_ENC_INITIALIZE_PARAMS &request) {
    require(request.encodeConfig, NV_ENC_ERR_INVALID_PTR, "the configuration is missing");
    const NV_ENC_CONFIG &config = *request.encodeConfig;
    sequence.codec = codec_of(request.encodeGUID);
    sequence.frame_rate = {request.frameRateNum, request.frameRateDen};
    sequence.b_frames = std::max(config.frameIntervalP - 1, 0);
    auto take = [&](const auto &own, int depth) {
        sequence.sampling = {static_cast<int>(request.encodeWidth), static_cast<int>(request.encodeHeight),
                             depth, own.chromaFormatIDC != CHROMA_444};
        sequence.b_references = own.useBFramesAsRef;
        idr_period = own.idrPeriod ? own.idrPeriod : config.gopLength;
    };
    if (sequence.codec == Codec::H264) {
        const auto &h264 = config.encodeCodecConfig.h264Config;
        take(h264, 8);
        sequence.tags = h264.h264VUIParameters;
        sequence.profile = profile_of(config.profileGUID, sequence.sampling);
        parameter_sets_in_stream = !h264.disableSPSPPS;
    } else if (sequence.codec == Codec::HEVC) {
        const auto &hevc = config.encodeCodecConfig.hevcConfig;
        take(hevc, depth_of(hevc));
        sequence.tags = hevc.hevcVUIParameters;
        high_tier = hevc.tier;
        parameter_sets_in_stream = !hevc.disableSPSPPS;
    } else {
        AV1Config av1;
        memcpy(&av1, &config.encodeCodecConfig, sizeof av1);
        take(av1, std::max(av1.outputBitDepth, 8u));
        high_tier = av1.tier;
        parameter_sets_in_stream = !av1.disableSeqHdr;
    }
    lookahead = config.rcParams.enableLookahead ? config.rcParams.lookaheadDepth : 0;
    check_sampling(sequence.codec, sequence.sampling);
    check_group(config, sequence);
    change(request);
}

void Settings::change(const NV_ENC_INITIALIZE_PARAMS &request) {
    if (request.encodeConfig)
        rate_control = checked(request.encodeConfig->rcParams, sequence.codec);
    sequence.sample_aspect = sample_aspect_of(request);
}

std::string Settings::describe() const {
    std::ostringstream text;
    text << "simulated NVENC: depth=" << sequence.sampling.depth << " gop=" << idr_period
         << " b_frames=" << sequence.b_frames << " b_ref_mode=" << sequence.b_references
         << " lookahead=" << lookahead << " high_tier=" << high_tier;
    if (rate_control.rateControlMode == NV_ENC_PARAMS_RC_CONSTQP)
        text << " qp=" << rate_control.constQP.qpInterP;
    else
        text << " cq=" << int{rate_control.targetQuality} << " bit_rate=" << rate_control.averageBitRate
             << " max_bit_rate=" << rate_control.maxBitRate;
    return text.str() + ";";
}

} // namespace sim
