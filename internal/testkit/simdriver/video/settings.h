// What a client has asked of NVENC, checked as a driver checks it.
#pragma once

#include <string>

#include "video/headers.h"

namespace sim {

constexpr int MIN_ENCODED_WIDTH = 145, MIN_ENCODED_HEIGHT = 49;
constexpr int MAX_B_FRAMES = 4;

// Headers before version 12 of the interface do not know AV1.
constexpr GUID AV1_GUID{0x0a352289, 0x0aa7, 0x4759, {0x86, 0x2d, 0x5d, 0x15, 0xcd, 0x16, 0xd2, 0x54}};

bool operator==(const GUID &a, const GUID &b);
Codec codec_of(const GUID &guid);

struct Settings {
    explicit Settings(const NV_ENC_INITIALIZE_PARAMS &request);

    // libav passes a configuration only if it has a new bit rate.
    void change(const NV_ENC_INITIALIZE_PARAMS &request);
    // NAME=VALUE pairs. The stream carries them, since rate control has no other effect here.
    std::string describe() const;

    Sequence sequence{};
    uint32_t idr_period, lookahead;
    bool parameter_sets_in_stream, high_tier = false;
    NV_ENC_RC_PARAMS rate_control;
};

} // namespace sim
