#include "video/encoder.h"

#include <cstring>
#include <numeric>

#include "core/call.h"
#include "video/pcm.h"

namespace sim {
namespace {

constexpr uint32_t CHROMA_444 = 3;

// Version 12.2 of the interface moved the depth into a word that older headers reserve.
int depth_of(const NV_ENC_CONFIG_HEVC &config) {
    uint32_t newer_depth;
    auto *after_references = reinterpret_cast<const uint8_t *>(&config.numRefL1) + sizeof config.numRefL1;
    memcpy(&newer_depth, after_references + 2 * sizeof(uint32_t), sizeof newer_depth);
    return newer_depth ? newer_depth : 8 + config.pixelBitDepthMinus8;
}

Ratio sample_aspect_of(const NV_ENC_INITIALIZE_PARAMS &settings) {
    uint64_t width = uint64_t{settings.darWidth} * settings.encodeHeight;
    uint64_t height = uint64_t{settings.darHeight} * settings.encodeWidth;
    if (width == 0 || height == 0)
        return {1, 1};
    uint64_t divisor = std::gcd(width, height);
    while (std::max(width, height) / divisor > UINT16_MAX)
        divisor *= 2;
    return {static_cast<uint32_t>(width / divisor), static_cast<uint32_t>(height / divisor)};
}

void check_size(Codec codec, const Sampling &sampling) {
    require(sampling.width >= MIN_ENCODED_WIDTH && sampling.height >= MIN_ENCODED_HEIGHT &&
                std::max(sampling.width, sampling.height) <= max_coded_size(codec),
            NV_ENC_ERR_INVALID_PARAM);
    require(!sampling.subsampled || (sampling.width % 2 == 0 && sampling.height % 2 == 0),
            NV_ENC_ERR_INVALID_PARAM, "4:2:0 needs an even size");
}

} // namespace

Codec codec_of(const GUID &guid) {
    if (memcmp(&guid, &NV_ENC_CODEC_H264_GUID, sizeof guid) == 0)
        return Codec::H264;
    require(memcmp(&guid, &NV_ENC_CODEC_HEVC_GUID, sizeof guid) == 0, NV_ENC_ERR_UNSUPPORTED_PARAM);
    return Codec::HEVC;
}

Encoder::Encoder(const NV_ENC_INITIALIZE_PARAMS &settings) {
    require(settings.encodeConfig, NV_ENC_ERR_INVALID_PTR, "the configuration is missing");
    sequence.codec = codec_of(settings.encodeGUID);
    sequence.sample_aspect = sample_aspect_of(settings);
    sequence.frame_rate = {settings.frameRateNum, settings.frameRateDen};
    auto take = [&](const auto &config, const auto &tags, int depth) {
        sequence.sampling = {static_cast<int>(settings.encodeWidth), static_cast<int>(settings.encodeHeight),
                             depth, config.chromaFormatIDC != CHROMA_444};
        sequence.tags = tags;
        idr_period = config.idrPeriod ? config.idrPeriod : settings.encodeConfig->gopLength;
        parameter_sets_in_stream = !config.disableSPSPPS;
    };
    const auto &configs = settings.encodeConfig->encodeCodecConfig;
    if (sequence.codec == Codec::H264)
        take(configs.h264Config, configs.h264Config.h264VUIParameters, 8);
    else
        take(configs.hevcConfig, configs.hevcConfig.hevcVUIParameters, depth_of(configs.hevcConfig));
    check_size(sequence.codec, sequence.sampling);
}

// libav passes a configuration only with a new bit rate, and then always asks for an IDR.
void Encoder::reconfigure(const NV_ENC_INITIALIZE_PARAMS &settings) {
    sequence.sample_aspect = sample_aspect_of(settings);
    idr_due |= settings.encodeConfig != nullptr;
}

PicturePlan Encoder::plan_picture(uint32_t flags) {
    position.frames_since_idr++;
    if (idr_due || flags & NV_ENC_PIC_FLAG_FORCEIDR || position.frames_since_idr == idr_period)
        position = {position.idr_count + 1, 0};
    idr_due = false;
    return {sequence, position,
            (position.idr() && parameter_sets_in_stream) || flags & NV_ENC_PIC_FLAG_OUTPUT_SPSPPS};
}

Bytes encode_parameter_sets(const Sequence &sequence) {
    Bytes stream;
    (sequence.codec == Codec::H264 ? write_h264_parameter_sets : write_hevc_parameter_sets)(stream, sequence);
    return stream;
}

Bytes encode_picture(const PicturePlan &plan, const Picture &picture) {
    Codec codec = plan.sequence.codec;
    Bytes stream = plan.with_parameter_sets ? encode_parameter_sets(plan.sequence) : Bytes{};
    BitWriter slice;
    (codec == Codec::H264 ? write_h264_slice_header : write_hevc_slice_header)(slice, plan.position);
    write_blocks(slice, codec, plan.position.idr(), plan.sequence.sampling, picture);
    slice.finish(stream);
    return stream;
}

} // namespace sim
