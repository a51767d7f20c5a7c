package listing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
)

const anyThreads = av.CapFrameThreads | av.CapSliceThreads | av.CapOtherThreads

var (
	capabilityWords = []struct {
		word  string
		can   av.Capabilities
		since release
	}{
		{word: "horizband", can: av.CapHorizontalBands}, {word: "dr1", can: av.CapDirectRendering}, {word: "delay", can: av.CapDelay},
		{word: "small", can: av.CapSmallLastFrame}, {word: "exp", can: av.CapExperimental}, {word: "chconf", can: av.CapChannelConfig},
		{word: "paramchange", can: av.CapParameterChange}, {word: "variable", can: av.CapVariableFrameSize}, {word: "threads", can: anyThreads},
		{word: "avoidprobe", can: av.CapAvoidProbing}, {word: "hardware", can: av.CapHardware}, {word: "hybrid", can: av.CapHybrid},
		{"reorderedopaque", av.CapReorderedOpaque, ffmpeg9}, {"flush", av.CapFlush, ffmpeg9}, {"reconframe", av.CapReconstruction, ffmpeg9},
	}
	threadingWords = map[av.Capabilities]string{
		av.CapFrameThreads | av.CapSliceThreads: "frame and slice", av.CapFrameThreads: "frame", av.CapSliceThreads: "slice", av.CapOtherThreads: "other",
	}
)

// describe takes the name of a codec, or else that of what some code.
func (d direction) describe(p *page, name string) bool {
	codecs := slices.DeleteFunc(d.codecs(), func(c av.CodecInfo) bool { return c.Name != name })
	if len(codecs) == 0 {
		codecs = d.byID()[av.FindCodecID(name)]
	}
	for _, codec := range codecs {
		p.line("%s %s [%s]:", d.title, codec.Name, codec.Summary)
		writeCapabilities(p, codec)
		writeSupport(p, codec)
		p.WriteString(codec.Options.Help())
	}
	return len(codecs) > 0
}

func writeCapabilities(p *page, codec av.CodecInfo) {
	words := pick(codec.Can == 0, "none", "")
	for _, capability := range capabilityWords {
		if codec.Can.Has(capability.can) && capability.since.isReached() {
			words += capability.word + " "
		}
	}
	p.line("    General capabilities: %s", words)
	if codec.Kind == av.VideoStream || codec.Kind == av.AudioStream {
		p.line("    Threading capabilities: %s", cmp.Or(threadingWords[codec.Can&anyThreads], "none"))
	}
	if devices := slices.DeleteFunc(codec.Devices, func(device string) bool { return !decodesAndEncodes(device) }); len(devices) > 0 {
		p.line("    Supported hardware devices: %s ", strings.Join(devices, " "))
	}
}

func writeSupport(p *page, codec av.CodecInfo) {
	var frameRates []string
	for _, rate := range codec.FrameRates {
		frameRates = append(frameRates, fmt.Sprintf("%d/%d", rate.Num, rate.Den))
	}
	writeSupported(p, "framerates", frameRates)
	writeSupported(p, "pixel formats", codec.Support.PixelFormats)
	writeSupported(p, "sample rates", codec.Support.SampleRates)
	writeSupported(p, "sample formats", codec.Support.SampleFormats)
	writeSupported(p, "channel layouts", codec.Support.Channels)
}

func writeSupported[T any](p *page, what string, values []T) {
	if len(values) > 0 {
		p.line("    Supported %s: %s", what, joined(values, " "))
	}
}

func joined[T any](values []T, separator string) string {
	words := make([]string, len(values))
	for i, value := range values {
		words[i] = fmt.Sprint(value)
	}
	return strings.Join(words, separator)
}

func describeBitstreamFilter(p *page, name string) bool {
	for _, filter := range av.ListBitstreamFilters() {
		if filter.Name == name {
			p.line("Bit stream filter %s", name)
			writeSupported(p, "codecs", filter.Codecs)
			p.WriteString(filter.Options.Help())
			return true
		}
	}
	return false
}
