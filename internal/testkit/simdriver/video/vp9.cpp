#include "video/vp9.h"

#include <algorithm>
#include <cstring>
#include <dlfcn.h>

#include "core/call.h"

namespace sim {
namespace {

// The first fields of AVPacket and AVFrame, which are the same in every version of libav.
struct Packet {
    void *buffer;
    int64_t pts, dts;
    uint8_t *data;
};

struct Frame {
    uint8_t *data[8];
    int linesize[8];
    uint8_t **extended_data;
    int width, height;
};

template <class Result = int, class... Arguments> Result libav(const char *name, Arguments... arguments) {
    void *function = dlsym(RTLD_DEFAULT, name);
    require(function, NOT_SUPPORTED, "VP9 needs libavcodec in the process");
    return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

template <class T> std::shared_ptr<T> owned(T *object, const char *free_function) {
    return {object, [free_function](T *dying) { libav<void>(free_function, &dying); }};
}

void copy_samples(const Frame &frame, const Sampling &sampling, const Picture &picture) {
    for (int i = 0; i < 3; i++) {
        int shift = sampling.shift(i);
        int width = (std::min(frame.width, sampling.width) + shift) >> shift;
        int height = (std::min(frame.height, sampling.height) + shift) >> shift;
        for (int y = 0; y < height; y++) {
            const uint8_t *from = frame.data[i] + y * frame.linesize[i];
            uint8_t *to = picture[i].start + y * picture[i].pitch;
            for (int x = 0; x < width; x++) {
                uint32_t sample = sampling.depth == 8 ? from[x] : from[2 * x] | from[2 * x + 1] << 8;
                store_sample(to + x * picture[i].step, sampling.depth, sample);
            }
        }
    }
}

} // namespace

VP9Decoder::VP9Decoder() {
    constexpr int64_t SILENCE = 64;
    void *codec = libav<void *>("avcodec_find_decoder_by_name", "vp9");
    context = owned(libav<void *>("avcodec_alloc_context3", codec), "avcodec_free_context");
    libav("av_opt_set_int", context.get(), "log_level_offset", SILENCE, 0);
    require(libav("avcodec_open2", context.get(), codec, nullptr) == 0, NOT_SUPPORTED);
}

VP9Decoder::Result VP9Decoder::decode(const uint8_t *data, size_t size, const Sampling &sampling,
                                      const Picture &picture) {
    auto packet = owned(libav<Packet *>("av_packet_alloc"), "av_packet_free");
    require(libav("av_new_packet", packet.get(), static_cast<int>(size)) == 0, OUT_OF_MEMORY);
    memcpy(packet->data, data, size);
    // A decoder that has never had a keyframe predicts from whatever its memory holds, and says nothing.
    if (libav("avcodec_send_packet", context.get(), packet.get()) < 0)
        return has_references ? Result::REFUSED : Result::SHOWN;
    has_references = true;
    auto frame = owned(libav<Frame *>("av_frame_alloc"), "av_frame_free");
    if (libav("avcodec_receive_frame", context.get(), frame.get()) < 0)
        return Result::HIDDEN;
    copy_samples(*frame, sampling, picture);
    return Result::SHOWN;
}

} // namespace sim
