package listing

import (
	"cmp"
	"slices"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/catalog"
)

func describeFilter(p *page, name string) bool {
	info, options, found := findFilter(name)
	if !found {
		return false
	}
	p.line("Filter %s", name)
	if info.Summary != "" {
		p.lines("  ", info.Summary)
	}
	if info.SliceThreads {
		p.line("    slice threading supported")
	}
	writePads(p, "Inputs", "source", info.Inputs)
	writePads(p, "Outputs", "sink", info.Outputs)
	p.WriteString(info.Options.Help())
	writeOwnOptions(p, options)
	if info.HasEnable {
		p.line("This filter has support for timeline through the 'enable' option.")
	}
	return true
}

// findFilter also returns the options that info.Options lacks.
func findFilter(name string) (info av.FilterInfo, options []filter.Option, found bool) {
	if spelling, isHardware := catalog.FindHardwareFilter(name); isHardware {
		info, found = ownFilter(name)
		return info, hardwareOptions(spelling), found
	}
	options = nativeOptions(name)
	kind, isLibavs := av.FindFilter(name)
	if !isLibavs {
		info, found = nativeFilter(name)
		return info, options, found
	}
	for _, theirs := range kind.Options() {
		options = slices.DeleteFunc(options, func(ours filter.Option) bool { return ours.Name == theirs.Name })
	}
	return kind.Info(), options, isUsable(name)
}

func nativeOptions(name string) []filter.Option {
	if native, found := catalog.FindNative(filters.All(), name); found {
		return native.New().Options()
	}
	return nil
}

func hardwareOptions(spelling catalog.HardwareFilter) (options []filter.Option) {
	plain := nativeOptions(spelling.RunsAs)
	if spelling.Options == nil {
		return plain
	}
	for _, name := range spelling.Options {
		option := filter.Option{Name: name, Help: "As in FFmpeg's " + spelling.Name + "."}
		// The choices may differ from those of the plain filter, and are left out.
		if i := slices.IndexFunc(plain, func(o filter.Option) bool { return o.Name == name }); i >= 0 {
			option.Help, option.Default = plain[i].Help, plain[i].Default
		}
		options = append(options, option)
	}
	return options
}

func writePads(p *page, title, without string, pads av.PadsInfo) {
	p.line("    %s:", title)
	for i, pad := range pads.Fixed {
		p.line("       #%d: %s (%v)", i, pad.Name, pad.Kind)
	}
	if pads.Dynamic {
		p.line("        dynamic (depending on the options)")
	} else if len(pads.Fixed) == 0 {
		p.line("        none (%s filter)", without)
	}
}

// writeOwnOptions has the columns of libav's tables of options.
func writeOwnOptions(p *page, options []filter.Option) {
	if len(options) == 0 {
		return
	}
	const flags = "..FV......."
	p.line("gofilter AVOptions:")
	for _, option := range options {
		kind := cmp.Or(pick(option.Whole, "<int>", ""), pick(option.Min < option.Max, "<double>", "<string>"))
		for _, name := range append([]string{option.Name}, option.Aliases...) {
			p.line("   %-17s %-12s %s %s%s", name, kind, flags, option.Help, pick(option.Default != "", " (default "+option.Default+")", ""))
		}
		for _, choice := range option.Choices {
			p.line("     %-28s %s", choice, flags)
		}
	}
	p.line("")
}
