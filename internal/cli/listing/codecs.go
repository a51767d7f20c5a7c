package listing

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
)

// A direction is that of encoders or of decoders.
type direction struct {
	title   string
	encodes bool
}

var encoding, decoding = direction{"Encoder", true}, direction{"Decoder", false}

// codecs returns those that gofilter can use.
func (d direction) codecs() []av.CodecInfo {
	return slices.DeleteFunc(withCUVID(av.ListCodecs()), func(c av.CodecInfo) bool { return c.Encodes != d.encodes || needsOtherAccelerator(c.Name) })
}

func (d direction) byID() map[av.CodecID][]av.CodecInfo {
	byID := map[av.CodecID][]av.CodecInfo{}
	for _, codec := range d.codecs() {
		byID[codec.ID] = append(byID[codec.ID], codec)
	}
	return byID
}

// withCUVID adds the names of NVDEC's decoders that libav lacks, since gofilter takes them with any libav.
func withCUVID(codecs []av.CodecInfo) []av.CodecInfo {
	for _, codec := range []string{"av1", "h264", "hevc", "mjpeg", "mpeg1video", "mpeg2video", "mpeg4", "vc1", "vp8", "vp9"} {
		name := strings.TrimSuffix(codec, "video") + "_cuvid"
		if !slices.ContainsFunc(codecs, func(c av.CodecInfo) bool { return c.Name == name }) {
			codecs = append(codecs, av.CodecInfo{
				Name: name, Summary: "Nvidia CUVID " + strings.ToUpper(codec) + " decoder", ID: av.FindCodecID(codec), Kind: av.VideoStream,
				Can: av.CapDelay | av.CapAvoidProbing | av.CapHardware, Devices: []string{cuda},
			})
		}
	}
	return codecs
}

func sortedCodecIDs() []av.CodecIDInfo {
	return slices.SortedFunc(slices.Values(av.ListCodecIDs()), func(a, b av.CodecIDInfo) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
}

var kindLetters = map[av.StreamKind]string{
	av.VideoStream: "V", av.AudioStream: "A", av.SubtitleStream: "S", av.DataStream: "D", av.AttachmentStream: "T",
}

func letterOf(kind av.StreamKind) string { return cmp.Or(kindLetters[kind], "?") }

func writeCodecs(p *page) {
	p.line("Codecs:")
	p.lines(" ", "D..... = Decoding supported", ".E.... = Encoding supported", "..V... = Video codec", "..A... = Audio codec",
		"..S... = Subtitle codec", "..D... = Data codec", "..T... = Attachment codec", "...I.. = Intra frame-only codec",
		"....L. = Lossy compression", ".....S = Lossless compression", "-------")
	decoders, encoders := decoding.byID(), encoding.byID()
	for _, id := range sortedCodecIDs() {
		flags := flag(decoders[id.ID] != nil, "D") + flag(encoders[id.ID] != nil, "E") + letterOf(id.Kind) +
			flag(id.IntraOnly, "I") + flag(id.Lossy, "L") + flag(id.Lossless, "S")
		p.line(" %s %-20s %s%s%s", flags, id.Name, id.Summary, otherNames("decoders", id, decoders[id.ID]), otherNames("encoders", id, encoders[id.ID]))
	}
}

// otherNames lists the codecs, unless their name is that of what they code.
func otherNames(label string, id av.CodecIDInfo, codecs []av.CodecInfo) string {
	var names []string
	for _, codec := range codecs {
		names = append(names, codec.Name)
	}
	if !slices.ContainsFunc(names, func(name string) bool { return name != id.Name }) {
		return ""
	}
	return " (" + label + ": " + strings.Join(names, " ") + pick(ffmpeg61.isReached(), ")", " )")
}

func (d direction) writeList(p *page) {
	p.line("%ss:", d.title)
	p.lines(" ", "V..... = Video", "A..... = Audio", "S..... = Subtitle", ".F.... = Frame-level multithreading",
		"..S... = Slice-level multithreading", "...X.. = Codec is experimental", "....B. = Supports draw_horiz_band",
		".....D = Supports direct rendering method 1", "------")
	byID := d.byID()
	for _, id := range sortedCodecIDs() {
		for _, codec := range byID[id.ID] {
			can := codec.Can.Has
			flags := letterOf(id.Kind) + flag(can(av.CapFrameThreads), "F") + flag(can(av.CapSliceThreads), "S") +
				flag(can(av.CapExperimental), "X") + flag(can(av.CapHorizontalBands), "B") + flag(can(av.CapDirectRendering), "D")
			p.line(" %s %-20s %s%s", flags, codec.Name, codec.Summary, pick(codec.Name != id.Name, " (codec "+id.Name+")", ""))
		}
	}
}

func writeBitstreamFilters(p *page) {
	p.line("Bitstream filters:")
	for _, filter := range av.ListBitstreamFilters() {
		p.lines("", filter.Name)
	}
	p.line("")
}
