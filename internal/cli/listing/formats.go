package listing

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
)

type formatList struct{ muxers, demuxers, onlyDevices bool }

// formatRow joins the muxer and the demuxer of one name.
type formatRow struct {
	av.FormatInfo
	muxes, demuxes bool
}

func (l formatList) rows() map[string]formatRow {
	rows := map[string]formatRow{}
	if l.demuxers {
		for _, demuxer := range slices.Backward(av.ListDemuxers()) {
			rows[demuxer.Name] = formatRow{FormatInfo: demuxer, demuxes: true}
		}
	}
	if l.muxers {
		for _, muxer := range slices.Backward(av.ListMuxers()) {
			rows[muxer.Name] = formatRow{muxer, true, rows[muxer.Name].demuxes}
		}
	}
	maps.DeleteFunc(rows, func(_ string, row formatRow) bool { return l.onlyDevices && !row.IsDevice })
	return rows
}

func (l formatList) write(p *page) {
	marksDevices := ffmpeg7.isReached() && !l.onlyDevices
	if marksDevices {
		p.lines("", "Formats:", " D.. = Demuxing supported", " .E. = Muxing supported", " ..d = Is a device")
	} else {
		p.lines("", pick(l.onlyDevices, "Devices:", "File formats:"), " D. = Demuxing supported", " .E = Muxing supported")
	}
	p.lines(" ", pick(ffmpeg7.isReached(), "---", "--"))
	rows := l.rows()
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		row := rows[name]
		flags := pick(row.demuxes, "D", " ") + pick(row.muxes, "E", " ")
		if marksDevices {
			flags += pick(row.IsDevice, "d", " ")
		}
		p.line(" %s %-15s %s", flags, name, cmp.Or(row.Summary, " "))
	}
}

func isNamed(format av.FormatInfo, name string) bool {
	return strings.EqualFold(format.Name, name) || slices.Contains(strings.Split(format.Name, ","), strings.ToLower(name))
}

func describeMuxer(p *page, name string) bool {
	return describeFormat(p, "Muxer", av.ListMuxers(), name)
}

func describeDemuxer(p *page, name string) bool {
	return describeFormat(p, "Demuxer", av.ListDemuxers(), name)
}

func describeFormat(p *page, title string, formats []av.FormatInfo, name string) bool {
	i := slices.IndexFunc(formats, func(format av.FormatInfo) bool { return isNamed(format, name) })
	if i < 0 {
		return false
	}
	format := formats[i]
	codec := func(id av.CodecID) string { return pick(id != av.NoCodec, id.String(), "") }
	p.line("%s %s [%s]:", title, format.Name, format.Summary)
	for _, fact := range []struct{ label, value string }{
		{"Common extensions", format.Extensions}, {"Mime type", format.MIMEType}, {"Default video codec", codec(format.Video)},
		{"Default audio codec", codec(format.Audio)}, {"Default subtitle codec", codec(format.Subtitle)},
	} {
		if fact.value != "" {
			p.line("    %s: %s.", fact.label, fact.value)
		}
	}
	p.WriteString(format.Options.Help())
	return true
}

func writeProtocols(p *page) {
	reading, writing := av.ListProtocols()
	p.lines("", "Supported file protocols:", "Input:")
	p.lines("  ", reading...)
	p.line("Output:")
	p.lines("  ", writing...)
}

func describeProtocol(p *page, name string) bool {
	p.WriteString(av.ProtocolOptionTable(name).Help())
	return slices.Contains(slices.Concat(av.ListProtocols()), name)
}
