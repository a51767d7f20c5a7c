#include "video/encoder.h"

#include <utility>

#include "video/pcm.h"

namespace sim {

std::vector<Group> Encoder::submit(const Submission &picture) {
    ahead.push_back(picture);
    if (std::exchange(idr_due, false))
        ahead.back().flags |= NV_ENC_PIC_FLAG_FORCEIDR;
    std::vector<Group> groups;
    if (ahead.size() > settings.lookahead)
        advance(groups);
    return groups;
}

std::vector<Group> Encoder::flush() {
    std::vector<Group> groups;
    while (!ahead.empty())
        advance(groups);
    close_group(groups, NV_ENC_PIC_TYPE_P);
    return groups;
}

void Encoder::reconfigure(const NV_ENC_RECONFIGURE_PARAMS &request) {
    settings.change(request.reInitEncodeParams);
    idr_due |= request.forceIDR;
}

// Takes one picture out of the look-ahead. GOPs are closed, so an IDR ends the group before it.
void Encoder::advance(std::vector<Group> &groups) {
    Submission picture = ahead.front();
    ahead.pop_front();
    bool idr = picture.flags & NV_ENC_PIC_FLAG_FORCEIDR ||
               shown_since_idr + open_group.size() == settings.idr_period;
    if (idr) {
        close_group(groups, NV_ENC_PIC_TYPE_P);
        idr_count++;
        shown_since_idr = references_since_idr = 0;
    }
    open_group.push_back(picture);
    if (idr || open_group.size() > settings.sequence.b_frames)
        close_group(groups, idr ? NV_ENC_PIC_TYPE_IDR : NV_ENC_PIC_TYPE_P);
}

void Encoder::close_group(std::vector<Group> &groups, NV_ENC_PIC_TYPE anchor) {
    if (open_group.empty())
        return;
    Group group{settings, {}};
    auto code = [&](uint32_t index, NV_ENC_PIC_TYPE type, bool reference) {
        group.pictures.push_back(
            {open_group[index], {type, reference, idr_count, shown_since_idr + index, references_since_idr}});
        references_since_idr += reference;
    };
    uint32_t b_frames = open_group.size() - 1, middle = b_frames / 2;
    bool pyramid = b_frames > 1 && settings.sequence.b_references == NV_ENC_BFRAME_REF_MODE_MIDDLE;
    code(b_frames, anchor, true);
    if (pyramid)
        code(middle, NV_ENC_PIC_TYPE_B, true);
    for (uint32_t index = 0; index < b_frames; index++) {
        if (!pyramid || index != middle)
            code(index, NV_ENC_PIC_TYPE_B, false);
    }
    shown_since_idr += open_group.size();
    open_group.clear();
    groups.push_back(std::move(group));
}

Bytes encode_parameter_sets(const Sequence &sequence) {
    Bytes stream;
    if (sequence.codec == Codec::H264)
        write_h264_parameter_sets(stream, sequence);
    else if (sequence.codec == Codec::HEVC)
        write_hevc_parameter_sets(stream, sequence);
    else
        write_av1_sequence_header(stream, sequence);
    return stream;
}

Bytes encode_picture(const Settings &settings, const PicturePlan &plan, const Picture &picture) {
    Codec codec = settings.sequence.codec;
    bool idr = plan.position.idr();
    Bytes stream;
    if ((idr && settings.parameter_sets_in_stream) || plan.source.flags & NV_ENC_PIC_FLAG_OUTPUT_SPSPPS)
        stream = encode_parameter_sets(settings.sequence);
    if (codec == Codec::AV1) {
        write_av1_note(stream, settings.describe());
        return stream;
    }
    if (idr)
        (codec == Codec::H264 ? write_h264_note : write_hevc_note)(stream, settings.describe());
    BitWriter slice;
    (codec == Codec::H264 ? write_h264_slice_header : write_hevc_slice_header)(slice, plan.position);
    write_blocks(slice, codec, plan.position.type, settings.sequence.sampling, picture);
    slice.finish(stream);
    return stream;
}

} // namespace sim
