#include "video/headers.h"
#include "video/pcm.h"

namespace sim {
namespace {

constexpr int SLICE = 1, IDR_SLICE = 5, SEI = 6, SEQUENCE_PARAMETER_SET = 7, PICTURE_PARAMETER_SET = 8;
constexpr int LEVEL_5_2 = 52;
constexpr int ALL_P = 5, ALL_B = 6, ALL_I = 7;
constexpr int FRAME_NUMBER_BITS = 8, ORDER_BITS = 8;

void write_unit_header(BitWriter &unit, int type, bool reference = true) {
    unit.put(3, reference ? 3 : 0); // forbidden_zero_bit, nal_ref_idc
    unit.put(5, type);
}

void write_usability(BitWriter &unit, const Sequence &sequence) {
    write_aspect_and_colour(unit, sequence);
    unit.flag(true); // timing_info_present_flag; a frame lasts two ticks
    unit.put(32, sequence.frame_rate.denominator);
    unit.put(32, 2 * sequence.frame_rate.numerator);
    unit.flag(true);   // fixed_frame_rate_flag
    unit.put(3, 0);    // no HRD parameters of either kind, no pic_struct
    unit.put(2, 0b11); // bitstream_restriction_flag, and motion may cross the edges
    for (int limit = 0; limit < 4; limit++)
        unit.golomb(0);                    // on bytes, bits and the two lengths of motion vectors
    unit.golomb(sequence.reordered());     // max_num_reorder_frames
    unit.golomb(sequence.reordered() + 2); // max_dec_frame_buffering
}

void write_sequence_parameter_set(Bytes &stream, const Sequence &sequence) {
    const Sampling &sampling = sequence.sampling;
    BitWriter unit;
    write_unit_header(unit, SEQUENCE_PARAMETER_SET);
    unit.put(8, static_cast<uint32_t>(sequence.profile));
    unit.put(8, 0); // constraint flags
    unit.put(8, LEVEL_5_2);
    unit.golomb(0); // seq_parameter_set_id
    if (sequence.profile >= H264Profile::HIGH) {
        unit.golomb(sampling.subsampled ? 1 : 3); // chroma_format_idc
        if (!sampling.subsampled)
            unit.flag(false);            // separate_colour_plane_flag
        unit.golomb(sampling.depth - 8); // luma
        unit.golomb(sampling.depth - 8); // chroma
        unit.put(2, 0);                  // no transform bypass, no scaling matrix
    }
    unit.golomb(FRAME_NUMBER_BITS - 4);
    unit.golomb(0); // pic_order_cnt_type
    unit.golomb(ORDER_BITS - 4);
    unit.golomb(sequence.reordered() + 1); // max_num_ref_frames
    unit.flag(false);                      // gaps_in_frame_num_value_allowed_flag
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

void write_h264_note(Bytes &stream, const std::string &text) {
    BitWriter unit;
    write_unit_header(unit, SEI, false);
    write_user_data(unit, text);
    unit.finish(stream);
}

NV_ENC_PIC_TYPE read_h264_slice_type(const Bytes &slice) {
    if ((slice[0] & 31) == IDR_SLICE)
        return NV_ENC_PIC_TYPE_IDR;
    // A one for the first macroblock comes before the five bits of the type's code.
    return (slice[1] >> 2 & 31) == ALL_B + 1 ? NV_ENC_PIC_TYPE_B : NV_ENC_PIC_TYPE_P;
}

// Only an IDR has I slices, since libav's parser takes any I slice here for a key frame.
void write_h264_slice_header(BitWriter &slice, Position position) {
    bool is_b = position.type == NV_ENC_PIC_TYPE_B;
    write_unit_header(slice, position.idr() ? IDR_SLICE : SLICE, position.reference);
    slice.golomb(0); // first_mb_in_slice
    slice.golomb(position.idr() ? ALL_I : is_b ? ALL_B : ALL_P);
    slice.golomb(0); // pic_parameter_set_id
    slice.put(FRAME_NUMBER_BITS, position.references_since_idr % (1 << FRAME_NUMBER_BITS));
    if (position.idr())
        slice.golomb(position.idr_count % 2); // idr_pic_id
    slice.put(ORDER_BITS, 2 * position.shown_since_idr % (1 << ORDER_BITS));
    if (is_b)
        slice.put(4, 0b1000); // spatial direct prediction; the default count and order of both lists
    else
        slice.put(2, 0); // the same for one list; or earlier pictures are shown, and this is short-term
    if (position.reference && !position.idr())
        slice.flag(false); // adaptive_ref_pic_marking_mode_flag
    slice.golomb(0);       // slice_qp_delta
    slice.golomb(1);       // disable_deblocking_filter_idc
}

} // namespace sim
