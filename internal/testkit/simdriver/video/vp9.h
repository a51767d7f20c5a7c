// VP9 for the simulated NVDEC, decoded by the libavcodec that the client has loaded.
#pragma once

#include <memory>

#include "video/bits.h"
#include "video/picture.h"

namespace sim {

// As on hardware, the references belong to one decoder, and are lost with it.
class VP9Decoder {
  public:
    VP9Decoder();

    enum class Result { SHOWN, HIDDEN, REFUSED };
    // Writes the picture only if it is shown.
    Result decode(const uint8_t *data, size_t size, const Sampling &sampling, const Picture &picture);

  private:
    std::shared_ptr<void> context;
    bool has_references = false;
};

} // namespace sim
