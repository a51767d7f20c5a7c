package mux

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/nal"
)

// Apple's players take HEVC in MP4 only under the tag hvc1, which says that all parameter sets are in the header.
var (
	hvc1            = av.TagOf("hvc1")
	dolbyVisionTags = []av.Tag{av.TagOf("dvh1"), av.TagOf("dvhe")}
)

// storesMP4 also looks through the formats that stand in front of another.
func (c *container) storesMP4() bool {
	format := c.format
	switch format.Name() {
	case "dash":
		return true
	case "hls":
		return slices.Contains([]string{"fmp4", "1"}, c.formatOptions["hls_segment_type"])
	case "segment", streamSegment, "fifo":
		var found bool
		if format, found = av.FindOutputFormat(c.formatOptions["segment_format"]+c.formatOptions["fifo_format"], c.config.URL); !found {
			return false
		}
	}
	return slices.Contains([]string{"mp4", "mov", "ismv"}, format.Name())
}

// getsNewTag reports whether a stream is HEVC whose tag, if it is copied, is left to tagHEVC.
func getsNewTag(stream av.MuxStream) bool {
	return stream.Codec().String() == "hevc" && !slices.Contains(dolbyVisionTags, stream.Tag())
}

// tagHEVC chooses hvc1 for a stream that has no tag yet, if its header has the parameter sets.
func (c *container) tagHEVC(stream *containerStream) {
	if stream.Codec().String() != "hevc" || stream.Tag() != 0 && stream.Tag() != hvc1 || !c.storesMP4() {
		return
	}
	const arrayCountAt, arraysNeeded = 22, 3
	header := stream.Header()
	if nal.HasStartCode(header) {
		if stream.UseHEVCRecord() != nil {
			return // the muxer will say what is wrong, if it cannot do without
		}
		stream.parameterSets = &parameterSets{inHeader: slices.Collect(nal.Units(header))}
	} else if len(header) <= arrayCountAt || header[arrayCountAt] < arraysNeeded {
		return
	}
	stream.SetTag(hvc1)
}

// parameterSets are those of a stream that comes in Annex B. Newer versions of libav would remove all that
// are in its packets, even new ones that the following pictures need, so it gets packets that it leaves alone.
type parameterSets struct {
	inHeader [][]byte
	changed  bool
}

// rewriteHEVC returns a packet in MP4's form. It has no parameter sets, unless they have changed.
func (c *container) rewriteHEVC(sets *parameterSets, packet av.Packet) (av.Packet, error) {
	const vps, pps = 32, 34
	isSet := func(unit []byte) bool { return unit[0]>>1 >= vps && unit[0]>>1 <= pps }
	isNew := func(unit []byte) bool {
		return isSet(unit) && !slices.ContainsFunc(sets.inHeader, func(set []byte) bool { return bytes.Equal(set, unit) })
	}
	units := slices.Collect(nal.Units(packet.Data()))
	if !sets.changed && slices.ContainsFunc(units, isNew) {
		sets.changed = true
		c.group.Warnf("the parameter sets of the HEVC in %s change, which some players cannot follow under the tag hvc1; %s is the tag for that",
			Name(c.config.Format, c.config.URL), c.group.Say(`"hev1" as the stream's Tag`, "-tag:v hev1"))
	}
	data := make([]byte, 0, packet.Size()+len(units))
	for _, unit := range units {
		if sets.changed || !isSet(unit) {
			data = append(binary.BigEndian.AppendUint32(data, uint32(len(unit))), unit...)
		}
	}
	return packet.WithData(data)
}
