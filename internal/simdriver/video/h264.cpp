#include "video/headers.h"
#include "video/pcm.h"

namespace sim {
namespace {

constexpr int SLICE = 1, SEQUENCE_PARAMETER_SET = 7, PICTURE_PARAMETER_SET = 8;
constexpr int HIGH = 100, HIGH_444 = 244, LEVEL_5_2 = 52;
constexpr int ALL_P = 5, ALL_I = 7;
constexpr int FRAME_NUMBER_BITS = 8;

void write_unit_header(BitWriter &unit, int type) {
    unit.put(3, 3); // forbidden_zero_bit, nal_ref_idc
    unit.put(5, type);
}

void write_usability(BitWriter &unit, const Sequence &sequence) {
    write_aspect_and_colour(unit, sequence);
    unit.flag(true); // timing_info_present_flag; a frame lasts two ticks
    unit.put(32, sequence.frame_rate.denominator);
    unit.put(32, 2 * sequence.frame_rate.numerator);
    unit.flag(true);  // fixed_frame_rate_flag
    unit.put(3, 0);   // no HRD parameters of either kind, no pic_struct
    unit.flag(false); // bitstream_restriction_flag
}

void write_sequence_parameter_set(Bytes &stream, const Sequence &sequence) {
    const Sampling &sampling = sequence.sampling;
    BitWriter unit;
    write_unit_header(unit, SEQUENCE_PARAMETER_SET);
    unit.put(8, sampling.subsampled ? HIGH : HIGH_444);
    unit.put(8, 0); // constraint flags
    unit.put(8, LEVEL_5_2);
    unit.golomb(0);                           // seq_parameter_set_id
    unit.golomb(sampling.subsampled ? 1 : 3); // chroma_format_idc
    if (!sampling.subsampled)
        unit.flag(false);            // separate_colour_plane_flag
    unit.golomb(sampling.depth - 8); // luma
    unit.golomb(sampling.depth - 8); // chroma
    unit.put(2, 0);                  // no transform bypass, no scaling matrix
    unit.golomb(FRAME_NUMBER_BITS - 4);
    unit.golomb(2);   // pic_order_cnt_type: pictures are shown as decoded
    unit.golomb(1);   // max_num_ref_frames
    unit.flag(false); // gaps_in_frame_num_value_allowed_flag
    unit.golomb(blocks_across(sampling.width) - 1);
    unit.golomb(blocks_across(sampling.height) - 1);
    unit.flag(true); // frame_mbs_only_flag
    unit.flag(true); // direct_8x8_inference_flag
    write_cropping(unit, sampling);
    unit.flag(true); // vui_parameters_present_flag
    write_usability(unit, sequence);
    unit.finish(stream);
}

void write_picture_parameter_set(Bytes &stream) {
    BitWriter unit;
    write_unit_header(unit, PICTURE_PARAMETER_SET);
    unit.golomb(0);  // pic_parameter_set_id
    unit.golomb(0);  // seq_parameter_set_id
    unit.put(2, 0);  // CAVLC, no field order
    unit.golomb(0);  // num_slice_groups_minus1
    unit.golomb(0);  // num_ref_idx_l0_default_active_minus1
    unit.golomb(0);  // num_ref_idx_l1_default_active_minus1
    unit.put(3, 0);  // no weighted prediction
    unit.golomb(0);  // pic_init_qp_minus26
    unit.golomb(0);  // pic_init_qs_minus26
    unit.golomb(0);  // chroma_qp_index_offset
    unit.flag(true); // deblocking_filter_control_present_flag
    unit.put(2, 0);  // no constrained intra prediction, no redundant pictures
    unit.finish(stream);
}

} // namespace

void write_h264_parameter_sets(Bytes &stream, const Sequence &sequence) {
    write_sequence_parameter_set(stream, sequence);
    write_picture_parameter_set(stream);
}

// Pictures after an IDR are P slices, since libav's parser takes any I slice here for a key frame.
void write_h264_slice_header(BitWriter &slice, Position position) {
    write_unit_header(slice, position.idr() ? H264_IDR_SLICE : SLICE);
    slice.golomb(0); // first_mb_in_slice
    slice.golomb(position.idr() ? ALL_I : ALL_P);
    slice.golomb(0); // pic_parameter_set_id
    slice.put(FRAME_NUMBER_BITS, position.frames_since_idr % (1 << FRAME_NUMBER_BITS));
    if (position.idr()) {
        slice.golomb(position.idr_count % 2); // idr_pic_id
        slice.put(2, 0);                      // earlier pictures are shown; not a long-term reference
    } else {
        slice.put(3, 0); // the default count, order and marking of references
    }
    slice.golomb(0); // slice_qp_delta
    slice.golomb(1); // disable_deblocking_filter_idc
}

} // namespace sim
