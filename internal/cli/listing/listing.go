// Package listing answers FFmpeg's questions about what it can do, such as -codecs and -h muxer=mp4. Programs parse
// the answers, so they have the layout of the linked libav's own ffmpeg, and name only what gofilter can run.
package listing

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// Listing is one of FFmpeg's options that prints and exits.
type Listing struct {
	// Name has no dash.
	Name, Help string
	// TakesValue says that a value may follow. Print gets "" if none does.
	TakesValue bool
	Print      func(w io.Writer, value string) error
}

// All returns the listings, in the order for help.
func All() []Listing {
	return []Listing{
		plain("formats", "List the muxers and demuxers", formatList{muxers: true, demuxers: true}.write),
		plain("muxers", "List the muxers", formatList{muxers: true}.write),
		plain("demuxers", "List the demuxers", formatList{demuxers: true}.write),
		plain("devices", "List the kinds of input and output device", formatList{muxers: true, demuxers: true, onlyDevices: true}.write),
		plain("codecs", "List the codecs, and what reads and writes each", writeCodecs),
		plain("encoders", "List the encoders", encoding.writeList),
		plain("decoders", "List the decoders", decoding.writeList),
		plain("filters", "List the filters", writeFilters),
		plain("bsfs", "List the bitstream filters", writeBitstreamFilters),
		plain("pix_fmts", "List the pixel formats", writePixelFormats),
		plain("protocols", "List the protocols", writeProtocols),
		plain("hwaccels", "List the accelerators", writeAccelerators),
		plain("layouts", "List the audio channels and their layouts", writeLayouts),
		plain("sample_fmts", "List the audio sample formats", writeSampleFormats),
		plain("dispositions", "List the dispositions of streams", writeDispositions),
		plain("colors", "List the names of colours", writeColors),
		plain("buildconf", "Show how FFmpeg's libraries were configured", writeConfiguration),
		plain("L", "Show the licences", writeLicense),
		{"sources", "List what an input device can open, or what all can", true, sources.print},
		{"sinks", "List what an output device can open, or what all can", true, sinks.print},
	}
}

// A page collects text, so that only its last write can fail.
type page struct{ strings.Builder }

func (p *page) line(format string, arguments ...any) { fmt.Fprintf(p, format+"\n", arguments...) }

func (p *page) lines(indent string, lines ...string) {
	for _, line := range lines {
		p.line("%s%s", indent, line)
	}
}

func (p *page) sendTo(w io.Writer) error {
	_, err := io.WriteString(w, p.String())
	return err
}

func plain(name, help string, write func(*page)) Listing {
	return Listing{Name: name, Help: help, Print: func(w io.Writer, _ string) error {
		var p page
		write(&p)
		return p.sendTo(w)
	}}
}

// pick is for the columns of flags.
func pick(isSet bool, set, unset string) string {
	if isSet {
		return set
	}
	return unset
}

func flag(isSet bool, letter string) string { return pick(isSet, letter, ".") }

// topics has, for each kind, the function that describes the part of a name and reports whether there is one.
var topics = map[string]func(p *page, name string) bool{
	"encoder": encoding.describe, "decoder": decoding.describe, "muxer": describeMuxer, "demuxer": describeDemuxer,
	"filter": describeFilter, "bsf": describeBitstreamFilter, "protocol": describeProtocol,
}

// Topic answers -h kind=name.
func Topic(w io.Writer, kind, name string) error {
	describe, found := topics[kind]
	if !found {
		return fmt.Errorf("there is no help on %q; the kinds are %s", kind, strings.Join(slices.Sorted(maps.Keys(topics)), ", "))
	}
	var p page
	if !describe(&p, name) {
		return fmt.Errorf("there is no %s %q; -%[1]ss lists them", kind, name)
	}
	return p.sendTo(w)
}
