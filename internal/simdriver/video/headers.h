// Parameter sets and slice headers for streams of PCM blocks. Comments name the standards' fields.
#pragma once

#include <ffnvcodec/nvEncodeAPI.h>

#include "video/bits.h"
#include "video/picture.h"

namespace sim {

constexpr int H264_IDR_SLICE = 5;

struct Ratio {
    uint32_t numerator, denominator;
};

struct Sequence {
    Codec codec;
    Sampling sampling;
    Ratio sample_aspect, frame_rate;
    // NVENC uses this one type for both codecs.
    NV_ENC_CONFIG_H264_VUI_PARAMETERS tags;
};

struct Position {
    uint32_t idr_count, frames_since_idr;

    bool idr() const {
        return frames_since_idr == 0;
    }
};

void write_h264_parameter_sets(Bytes &stream, const Sequence &sequence);
void write_h264_slice_header(BitWriter &slice, Position position);
void write_hevc_parameter_sets(Bytes &stream, const Sequence &sequence);
void write_hevc_slice_header(BitWriter &slice, Position position);

// The parts that the two codecs write alike.
void write_cropping(BitWriter &unit, const Sampling &sampling);
void write_aspect_and_colour(BitWriter &unit, const Sequence &sequence);

} // namespace sim
