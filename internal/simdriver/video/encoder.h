// A lossless encoder that takes NVENC's settings.
#pragma once

#include "video/headers.h"

namespace sim {

constexpr int MIN_ENCODED_WIDTH = 145, MIN_ENCODED_HEIGHT = 49;

constexpr int max_coded_size(Codec codec) {
    return codec == Codec::H264 ? 4096 : 8192;
}

Codec codec_of(const GUID &guid);

// All that is decided about a picture when it is submitted. Its samples are read later.
struct PicturePlan {
    Sequence sequence;
    Position position;
    bool with_parameter_sets;
};

class Encoder {
  public:
    explicit Encoder(const NV_ENC_INITIALIZE_PARAMS &settings);
    void reconfigure(const NV_ENC_INITIALIZE_PARAMS &settings);
    PicturePlan plan_picture(uint32_t flags);

    Sequence sequence;

  private:
    uint32_t idr_period;
    bool parameter_sets_in_stream;
    bool idr_due = true;
    Position position{};
};

Bytes encode_parameter_sets(const Sequence &sequence);
Bytes encode_picture(const PicturePlan &plan, const Picture &picture);

} // namespace sim
