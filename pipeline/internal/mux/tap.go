package mux

import (
	"fmt"

	"github.com/gofilter/gofilter/internal/av"
)

// tap rewrites the packets of an output for the application. It does nothing without receive.
type tap struct {
	receive func([]*av.Parameters, Packet) error
	streams []*av.Parameters
	// filters has nil for a stream whose packets need no rewriting.
	filters []*av.BitstreamFilter
}

// start describes anew the streams whose packets are rewritten.
func (t *tap) start(streams []containerStream) error {
	for i := 0; t.receive != nil && i < len(streams); i++ {
		parameters, err := streams[i].Parameters()
		if err != nil {
			return err
		}
		var filter *av.BitstreamFilter
		if name := headerRepeater(parameters.Contents()); name != "" {
			if filter, parameters, err = av.NewBitstreamFilter(name, nil, parameters); err == nil {
				err = streams[i].SetParameters(parameters)
			}
		}
		if t.streams, t.filters = append(t.streams, parameters), append(t.filters, filter); err != nil {
			return err
		}
	}
	return nil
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

// pass rewrites a borrowed packet.
func (t *tap) pass(p Packet) error {
	if t.receive == nil {
		return nil
	}
	if filter := t.filters[p.Stream.Index()]; filter != nil {
		if err := filter.Apply(p.Data); err != nil {
			return fmt.Errorf("a packet of stream %d is damaged: %w", p.Stream.Index(), err)
		}
	}
	return t.receive(t.streams, p)
}
