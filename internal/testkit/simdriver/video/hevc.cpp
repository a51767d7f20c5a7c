#include "video/headers.h"
#include "video/pcm.h"

namespace sim {
namespace {

constexpr int TRAILING_SLICE = 1, IDR_SLICE = 19, PREFIX_SEI = 39;
constexpr int VIDEO_PARAMETER_SET = 32, SEQUENCE_PARAMETER_SET = 33, PICTURE_PARAMETER_SET = 34;
constexpr int MAIN = 1, MAIN_10 = 2, RANGE_EXTENSIONS = 4, LEVEL_6_2 = 186;
constexpr int I_SLICE = 2;
constexpr int ORDER_BITS = 8;
constexpr int LOG2_BLOCK_SIZE = 4;
static_assert(1 << LOG2_BLOCK_SIZE == BLOCK_SIZE);

void write_unit_header(BitWriter &unit, int type) {
    unit.put(7, type);
    unit.put(6, 0); // nuh_layer_id
    unit.put(3, 1); // nuh_temporal_id_plus1
}

void write_profile(BitWriter &unit, const Sampling &sampling) {
    int profile = !sampling.subsampled ? RANGE_EXTENSIONS : sampling.depth > 8 ? MAIN_10 : MAIN;
    unit.put(8, profile);
    unit.put(32, 0x80000000u >> profile); // compatible with itself
    unit.put(4, 0b1001);                  // progressive, and frames only
    unit.put(32, 0);                      // 44 bits of further constraints
    unit.put(12, 0);
    unit.put(8, LEVEL_6_2);
}

void write_buffering(BitWriter &unit, const Sequence &sequence) {
    unit.flag(true);                       // sub_layer_ordering_info_present_flag
    unit.golomb(sequence.reordered() + 1); // max_dec_pic_buffering_minus1
    unit.golomb(sequence.reordered());     // max_num_reorder_pics
    unit.golomb(0);                        // max_latency_increase_plus1
}

void write_video_parameter_set(Bytes &stream, const Sequence &sequence) {
    BitWriter unit;
    write_unit_header(unit, VIDEO_PARAMETER_SET);
    unit.put(4, 0);       // vps_video_parameter_set_id
    unit.put(2, 0b11);    // the base layer is here
    unit.put(9, 0);       // one layer, one sub-layer
    unit.flag(true);      // vps_temporal_id_nesting_flag
    unit.put(16, 0xffff); // reserved
    write_profile(unit, sequence.sampling);
    write_buffering(unit, sequence);
    unit.put(6, 0); // vps_max_layer_id
    unit.golomb(0); // vps_num_layer_sets_minus1
    unit.put(2, 0); // no timing, no extension
    unit.finish(stream);
}

// Every coding tree unit is one PCM block.
void write_coding_tools(BitWriter &unit, int depth) {
    unit.golomb(LOG2_BLOCK_SIZE - 3); // log2_min_luma_coding_block_size_minus3
    unit.golomb(0);                   // log2_diff_max_min_luma_coding_block_size
    unit.golomb(0);                   // log2_min_luma_transform_block_size_minus2
    unit.golomb(LOG2_BLOCK_SIZE - 2); // log2_diff_max_min_luma_transform_block_size
    unit.golomb(0);                   // max_transform_hierarchy_depth_inter
    unit.golomb(0);                   // max_transform_hierarchy_depth_intra
    unit.put(3, 0);                   // no scaling lists, asymmetric partitions or adaptive offsets
    unit.flag(true);                  // pcm_enabled_flag
    unit.put(4, depth - 1);           // luma
    unit.put(4, depth - 1);           // chroma
    unit.golomb(LOG2_BLOCK_SIZE - 3); // log2_min_pcm_luma_coding_block_size_minus3
    unit.golomb(0);                   // log2_diff_max_min_pcm_luma_coding_block_size
    unit.flag(true);                  // pcm_loop_filter_disabled_flag
    unit.golomb(0);                   // num_short_term_ref_pic_sets
    unit.put(3, 0);                   // no long-term references, temporal prediction or strong smoothing
}

void write_usability(BitWriter &unit, const Sequence &sequence) {
    write_aspect_and_colour(unit, sequence);
    unit.put(4, 0);  // no neutral chroma, fields, field information or display window
    unit.flag(true); // vui_timing_info_present_flag
    unit.put(32, sequence.frame_rate.denominator);
    unit.put(32, sequence.frame_rate.numerator);
    unit.put(3, 0); // no proportional order, HRD parameters or bitstream restriction
}

void write_sequence_parameter_set(Bytes &stream, const Sequence &sequence) {
    const Sampling &sampling = sequence.sampling;
    BitWriter unit;
    write_unit_header(unit, SEQUENCE_PARAMETER_SET);
    unit.put(7, 0);  // sps_video_parameter_set_id, one sub-layer
    unit.flag(true); // sps_temporal_id_nesting_flag
    write_profile(unit, sampling);
    unit.golomb(0);                           // sps_seq_parameter_set_id
    unit.golomb(sampling.subsampled ? 1 : 3); // chroma_format_idc
    if (!sampling.subsampled)
        unit.flag(false); // separate_colour_plane_flag
    unit.golomb(blocks_across(sampling.width) * BLOCK_SIZE);
    unit.golomb(blocks_across(sampling.height) * BLOCK_SIZE);
    write_cropping(unit, sampling);
    unit.golomb(sampling.depth - 8); // luma
    unit.golomb(sampling.depth - 8); // chroma
    unit.golomb(ORDER_BITS - 4);
    write_buffering(unit, sequence);
    write_coding_tools(unit, sampling.depth);
    unit.flag(true); // vui_parameters_present_flag
    write_usability(unit, sequence);
    unit.flag(false); // sps_extension_present_flag
    unit.finish(stream);
}

void write_picture_parameter_set(Bytes &stream) {
    BitWriter unit;
    write_unit_header(unit, PICTURE_PARAMETER_SET);
    unit.golomb(0);   // pps_pic_parameter_set_id
    unit.golomb(0);   // pps_seq_parameter_set_id
    unit.put(7, 0);   // nothing optional in slice headers, no sign hiding
    unit.golomb(0);   // num_ref_idx_l0_default_active_minus1
    unit.golomb(0);   // num_ref_idx_l1_default_active_minus1
    unit.golomb(0);   // init_qp_minus26, on which the first state of each CABAC context depends
    unit.put(3, 0);   // no constrained intra prediction, transform skip or QP changes
    unit.golomb(0);   // pps_cb_qp_offset
    unit.golomb(0);   // pps_cr_qp_offset
    unit.put(7, 0);   // no slice offsets, weights, bypass, tiles, wavefronts or filtering across slices
    unit.flag(true);  // deblocking_filter_control_present_flag
    unit.flag(false); // deblocking_filter_override_enabled_flag
    unit.flag(true);  // pps_deblocking_filter_disabled_flag
    unit.put(2, 0);   // no scaling lists or list modification
    unit.golomb(0);   // log2_parallel_merge_level_minus2
    unit.put(2, 0);   // no extensions
    unit.finish(stream);
}

} // namespace

void write_hevc_parameter_sets(Bytes &stream, const Sequence &sequence) {
    write_video_parameter_set(stream, sequence);
    write_sequence_parameter_set(stream, sequence);
    write_picture_parameter_set(stream);
}

void write_hevc_note(Bytes &stream, const std::string &text) {
    BitWriter unit;
    write_unit_header(unit, PREFIX_SEI);
    write_user_data(unit, text);
    unit.finish(stream);
}

void write_hevc_slice_header(BitWriter &slice, Position position) {
    write_unit_header(slice, position.idr() ? IDR_SLICE : TRAILING_SLICE);
    slice.flag(true); // first_slice_segment_in_pic_flag
    if (position.idr())
        slice.flag(false); // no_output_of_prior_pics_flag
    slice.golomb(0);       // slice_pic_parameter_set_id
    slice.golomb(I_SLICE);
    if (!position.idr()) {
        slice.put(ORDER_BITS, position.shown_since_idr % (1 << ORDER_BITS));
        slice.flag(false); // the set of references follows, and is empty
        slice.golomb(0);
        slice.golomb(0);
    }
    slice.golomb(0);  // slice_qp_delta
    slice.flag(true); // alignment_bit_equal_to_one
    slice.align();
}

} // namespace sim
