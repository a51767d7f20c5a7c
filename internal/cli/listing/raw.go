package listing

import (
	"cmp"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
)

func writePixelFormats(p *page) {
	p.lines("", "Pixel formats:", "I.... = Supported Input  format for conversion", ".O... = Supported Output format for conversion",
		"..H.. = Hardware accelerated format", "...P. = Paletted format", "....B = Bitstream format",
		"FLAGS NAME            NB_COMPONENTS BITS_PER_PIXEL BIT_DEPTHS", "-----")
	for _, f := range av.ListPixelFormats() {
		flags := flag(f.ScalerReads, "I") + flag(f.ScalerWrites, "O") + flag(f.Hardware, "H") + flag(f.Paletted, "P") + flag(f.Bitstream, "B")
		p.line("%s %-16s %7d %14d      %s", flags, f.Name, len(f.Depths), f.BitsPerPixel, cmp.Or(joined(f.Depths, "-"), "0"))
	}
}

func writeSampleFormats(p *page) {
	p.line("name   depth")
	for _, format := range av.ListSampleFormats() {
		p.line("%-6s %4d ", format.Name, format.Bits)
	}
}

func writeLayouts(p *page) {
	const row = "%-14s %s"
	p.line("Individual channels:\n"+row, "NAME", "DESCRIPTION")
	for _, channel := range av.ListChannels() {
		p.line(row, channel.Name, channel.Summary)
	}
	p.line("\nStandard channel layouts:\n"+row, "NAME", "DECOMPOSITION")
	for _, layout := range av.ListChannelLayouts() {
		p.line(row, layout.Name, strings.Join(layout.Channels, "+"))
	}
}

func writeDispositions(p *page) { p.lines("", av.ListDispositions()...) }

func writeColors(p *page) {
	p.line("%-32s #RRGGBB", "name")
	for _, name := range av.ColorNames() {
		if color, err := av.ParseColor(name); err == nil {
			p.line("%-32s #%02x%02x%02x", name, color.R, color.G, color.B)
		}
	}
}
