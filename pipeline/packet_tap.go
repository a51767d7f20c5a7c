package pipeline

import (
	"bytes"
	"context"
	"fmt"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
)

// packetTap gives the packets of an output to the application, in a form that can be decoded from any keyframe.
type packetTap struct {
	ctx     context.Context
	receive func(context.Context, Packet) error
	streams []*Stream
	// filters has nil for a stream whose packets need no rewriting.
	filters []*av.BitstreamFilter
}

// add takes the next of the output's streams, and describes it anew if its packets are rewritten.
func (t *packetTap) add(stream av.MuxStream) error {
	parameters, err := stream.Parameters()
	if err != nil {
		return err
	}
	var filter *av.BitstreamFilter
	if name := headerRepeater(parameters.Contents()); name != "" {
		if filter, parameters, err = av.NewBitstreamFilter(name, nil, parameters); err != nil {
			return err
		}
	}
	t.streams, t.filters = append(t.streams, newStream(stream.Index(), parameters)), append(t.filters, filter)
	for _, s := range t.streams {
		s.all = t.streams
	}
	if filter == nil {
		return nil
	}
	return stream.SetParameters(parameters)
}

const headerDumper = "dump_extra"

// headerRepeater names the bitstream filter that puts a stream's header before each keyframe, if any.
func headerRepeater(contents av.Contents) string {
	const lengthPrefixed = 1 // the first byte of a header in MP4's form
	switch codec := contents.Codec.String(); {
	case len(contents.Header) == 0 || codec != "h264" && codec != "hevc" && codec != "mpeg4":
		return ""
	case codec != "mpeg4" && contents.Header[0] == lengthPrefixed:
		return codec + "_mp4toannexb"
	default:
		return headerDumper
	}
}

// pass rewrites a borrowed packet, and gives the application a copy.
func (t *packetTap) pass(p streamPacket) error {
	index := p.stream.Index()
	if filter := t.filters[index]; filter != nil {
		if err := filter.Apply(p.packet); err != nil {
			return fmt.Errorf("a packet of stream %d is damaged: %w", index, err)
		}
	}
	times := p.packet.Times()
	if times.PTS == av.NoTimestamp {
		times.PTS = times.DTS
	}
	if times.DTS == av.NoTimestamp {
		times.DTS = times.PTS
	}
	return fault.Foreign(t.receive(t.ctx, Packet{
		Stream: t.streams[index], Data: bytes.Clone(p.packet.Data()), Key: p.packet.IsKey(), side: p.packet.SideData(),
		PTS: toTime(times.PTS, p.timeBase), DTS: toTime(times.DTS, p.timeBase), Duration: toTime(times.Duration, p.timeBase),
	}))
}

func (t *packetTap) close() {
	for _, filter := range t.filters {
		filter.Close()
	}
}
