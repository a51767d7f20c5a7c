package cli

import (
	"slices"
	"strings"
)

// This file has the options of FFmpeg's command that do nothing here, and those that gofilter lacks.

// foreign is some of those, by their usages with commas between them, and why.
type foreign struct{ usages, reason string }

// harmlessOptions change nothing that a job writes.
var harmlessOptions = []foreign{
	{"thread_queue_size N,max_muxing_queue_size N,muxing_queue_data_threshold N,shortest_buf_duration N,filter_buffered_frames N",
		"Queues size themselves"},
	{"hwaccel_flags FLAGS,extra_hw_frames N", "Decoded frames may be kept in any number, and software decodes what hardware cannot"},
	{"readrate_catchup SPEED", "An input that is behind is read at full speed"},
	{"reinit_filter N", "Filters [go on through a change](graphs.md#changes-in-mid-stream) of format"},
	{"auto_conversion_filters", "Conversions are always inserted, and `--explain` shows them"},
	{"copytb MODE", "A copy keeps its exact timestamps in any case"},
	{"force_fps", "A frame rate is never changed to suit the encoder"},
	{"find_stream_info,guess_layout_max N", "Streams are always described as fully as they can be"},
	{"ignore_unknown", "Streams of an unknown kind are left out by default"},
	{"report,dump,hex,debug_ts,qphist,vstats_version N,print_graphs,print_graphs_format FORMAT",
		"`-v verbose` and `--explain` take the place of FFmpeg's debugging output"},
}

// missingOptions are refused. Some share their names with libav's options, and would otherwise be taken for those.
var missingOptions = []foreign{
	{"apad", "Write `-af apad`"},
	{"map_channel", "FFmpeg 7 has removed it. Use the filter `pan` or `channelmap`"},
	{"pre,vpre,apre,spre,fpre", "Write the preset's options in the command"},
	{"intra_matrix,inter_matrix,chroma_intra_matrix,rc_override", "These tables serve MPEG-2 and its relatives. x264 has `cqm` and `zones` in `-x264-params`"},
	{"mastering_display,content_light", "Give the values to the encoder, as in `-x265-params max-cll=400,100`"},
	{"frame_drop_threshold,dts_error_threshold,drop_changed", "No frame is dropped for its timestamp or its format. The filters `fps` and `select` drop them"},
	{"fix_sub_duration_heartbeat", "A subtitle is never split at a keyframe"},
	{"stream_group,recast_media", "IAMF's groups cannot be written, and a stream cannot change its kind"},
	{"vstats,vstats_file,stats_enc_pre,stats_enc_post,stats_mux_pre,stats_enc_pre_fmt,stats_enc_post_fmt,stats_mux_pre_fmt",
		"`-f framecrc` lists each packet's times and size"},
	{"print_graphs_file", "`--explain=json` prints the plan"},
}

func (c *command) harmless() (table optionTable) {
	for _, row := range harmlessOptions {
		for usage := range strings.SplitSeq(row.usages, ",") {
			o := option{usage: usage, perStream: true}
			o.set = func(string) error {
				c.notef("-%s is not needed. %s", o.name(), plain(row.reason))
				return nil
			}
			table = append(table, o)
		}
	}
	return append(table, option{usage: "hide_banner", value: switches(&c.hidesBanner)})
}

// whyMissing is empty for a name that is not among the missingOptions.
func whyMissing(name string) string {
	for _, row := range missingOptions {
		if slices.Contains(strings.Split(row.usages, ","), name) {
			return row.reason
		}
	}
	return ""
}
