package av

// #include "inventory.h"
import "C"

// PadInfo describes an input or an output of a filter.
type PadInfo struct {
	Name string
	Kind StreamKind
}

// PadsInfo describes one side of a filter.
type PadsInfo struct {
	Fixed []PadInfo
	// Dynamic says that options may add more.
	Dynamic bool
}

// FilterInfo describes a filter.
type FilterInfo struct {
	Name, Summary   string
	Inputs, Outputs PadsInfo
	// TakesCommands is false for every filter from FFmpeg 8 on, which does not tell.
	HasEnable, SliceThreads, TakesCommands bool
	Options                                OptionTable
}

// Info describes the filter.
func (k FilterKind) Info() FilterInfo {
	side := func(pads *C.AVFilterPad, isOutput, dynamic C.int) PadsInfo {
		info := PadsInfo{Dynamic: k.c.flags&dynamic != 0}
		for i := range C.int(C.avfilter_filter_pad_count(k.c, isOutput)) {
			info.Fixed = append(info.Fixed, PadInfo{C.GoString(C.avfilter_pad_get_name(pads, i)), StreamKind(C.avfilter_pad_get_type(pads, i))})
		}
		return info
	}
	return FilterInfo{
		Name: k.Name(), Summary: k.Summary(),
		Inputs: side(k.c.inputs, 0, C.AVFILTER_FLAG_DYNAMIC_INPUTS), Outputs: side(k.c.outputs, 1, C.AVFILTER_FLAG_DYNAMIC_OUTPUTS),
		HasEnable: k.HasEnable(), SliceThreads: k.c.flags&C.AVFILTER_FLAG_SLICE_THREADS != 0, TakesCommands: bool(C.gf_filter_takes_commands(k.c)),
		Options: OptionTable{k.c.priv_class, C.AV_OPT_FLAG_FILTERING_PARAM | C.AV_OPT_FLAG_VIDEO_PARAM | C.AV_OPT_FLAG_AUDIO_PARAM},
	}
}
