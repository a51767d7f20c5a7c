package listing

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/catalog"
)

// usableFilters returns those of libavfilter's that a graph can have, and then the names that only gofilter has.
func usableFilters() (all []av.FilterInfo) {
	for _, kind := range av.Filters() {
		if isUsable(kind.Name()) {
			all = append(all, kind.Info())
		}
	}
	var ours []string
	for _, native := range filters.All() {
		ours = append(ours, native.Name)
	}
	for _, spelling := range catalog.HardwareFilters() {
		ours = append(ours, spelling.Name)
	}
	for _, name := range ours {
		if _, isLibavs := av.FindFilter(name); !isLibavs {
			if info, found := ownFilter(name); found {
				all = append(all, info)
			}
		}
	}
	return all
}

func isUsable(name string) bool {
	if _, found := catalog.FindHardwareFilter(name); found {
		return true
	}
	// The open ends of a graph stand for the buffers.
	isEnd := slices.Contains([]string{"buffer", "abuffer", "buffersink", "abuffersink"}, name)
	return !isEnd && !slices.Contains([]string{"amf", "cuda", "npp", "qsv"}, name[strings.LastIndexByte(name, '_')+1:])
}

// ownFilter describes a native filter or one of FFmpeg's for a GPU that stands for one, without its options.
func ownFilter(name string) (av.FilterInfo, bool) {
	spelling, found := catalog.FindHardwareFilter(name)
	if !found {
		return nativeFilter(name)
	}
	info, found := nativeFilter(spelling.RunsAs)
	if kind, isLibavs := av.FindFilter(spelling.RunsAs); !found && isLibavs {
		info, found = kind.Info(), true
	}
	info.Name, info.Summary, info.Options = name, spelling.Summary, av.OptionTable{}
	return info, found
}

func nativeFilter(name string) (av.FilterInfo, bool) {
	native, found := catalog.FindNative(filters.All(), name)
	if !found {
		return av.FilterInfo{}, false
	}
	traits := native.New().Traits()
	info := av.FilterInfo{Name: name, Summary: native.Summary, HasEnable: traits.Enable, SliceThreads: true}
	info.Outputs.Fixed = []av.PadInfo{{Name: "default", Kind: av.VideoStream}}
	for i := range traits.Inputs {
		info.Inputs.Fixed = append(info.Inputs.Fixed, av.PadInfo{Name: pick(i == 0, "default", fmt.Sprint("input", i)), Kind: av.VideoStream})
	}
	return info, true
}

func writeFilters(p *page) {
	marksCommands := !ffmpeg8.isReached()
	p.line("Filters:")
	p.lines("  ", "T.. = Timeline support", ".S. = Slice threading")
	if marksCommands {
		p.line("  ..C = Command support")
	}
	p.lines("  ", "A = Audio input/output", "V = Video input/output", "N = Dynamic number and/or type of input/output", "| = Source or sink filter")
	if !marksCommands {
		p.line("  ------")
	}
	for _, f := range usableFilters() {
		flags := flag(f.HasEnable, "T") + flag(f.SliceThreads, "S") + pick(marksCommands, flag(f.TakesCommands, "C"), "")
		p.line(" %s %-17s %-10s %s", flags, f.Name, padLetters(f.Inputs)+"->"+padLetters(f.Outputs), f.Summary)
	}
}

func padLetters(pads av.PadsInfo) (letters string) {
	if len(pads.Fixed) == 0 {
		return pick(pads.Dynamic, "N", "|")
	}
	for _, pad := range pads.Fixed {
		letters += letterOf(pad.Kind)
	}
	return letters
}
