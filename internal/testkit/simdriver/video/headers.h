// Parameter sets and slice headers for streams of PCM blocks. Comments name the standards' fields.
#pragma once

#include <ffnvcodec/nvEncodeAPI.h>
#include <string>

#include "video/bits.h"
#include "video/picture.h"

namespace sim {

enum class H264Profile { NONE, BASELINE = 66, MAIN = 77, HIGH = 100, HIGH_444 = 244 };

struct Ratio {
    uint32_t numerator, denominator;
};

struct Sequence {
    Codec codec;
    Sampling sampling;
    Ratio sample_aspect, frame_rate;
    // NVENC uses this one type for both codecs.
    NV_ENC_CONFIG_H264_VUI_PARAMETERS tags;
    H264Profile profile;
    uint32_t b_frames;
    NV_ENC_BFRAME_REF_MODE b_references;

    // How many pictures can be decoded before one and shown after it.
    uint32_t reordered() const {
        return b_frames > 1 && b_references == NV_ENC_BFRAME_REF_MODE_MIDDLE ? 2 : b_frames > 0;
    }
};

struct Position {
    NV_ENC_PIC_TYPE type;
    bool reference;
    uint32_t idr_count, shown_since_idr, references_since_idr;

    bool idr() const {
        return type == NV_ENC_PIC_TYPE_IDR;
    }
};

void write_h264_parameter_sets(Bytes &stream, const Sequence &sequence);
void write_h264_slice_header(BitWriter &slice, Position position);
NV_ENC_PIC_TYPE read_h264_slice_type(const Bytes &slice);
void write_hevc_parameter_sets(Bytes &stream, const Sequence &sequence);
void write_hevc_slice_header(BitWriter &slice, Position position);

void write_av1_sequence_header(Bytes &stream, const Sequence &sequence);

// An SEI message, or AV1's private metadata, that holds text.
void write_av1_note(Bytes &stream, const std::string &text);
void write_h264_note(Bytes &stream, const std::string &text);
void write_hevc_note(Bytes &stream, const std::string &text);

// The parts that the two codecs write alike.
void write_user_data(BitWriter &unit, const std::string &text);
void write_cropping(BitWriter &unit, const Sampling &sampling);
void write_aspect_and_colour(BitWriter &unit, const Sequence &sequence);

} // namespace sim
