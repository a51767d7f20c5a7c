package av

/*
#include "av.h"
#include <libavcodec/bsf.h>
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"
)

// BitstreamFilter rewrites packets without decoding them. It is for one goroutine.
type BitstreamFilter struct{ c *C.AVBSFContext }

// NewBitstreamFilter opens a filter such as "h264_mp4toannexb", and returns what describes its result.
func NewBitstreamFilter(name string, options Options, in *Parameters) (*BitstreamFilter, *Parameters, error) {
	kind := C.av_bsf_get_by_name(cString(name))
	if kind == nil {
		return nil, nil, fmt.Errorf("this build of FFmpeg has no bitstream filter %s", name)
	}
	var c *C.AVBSFContext
	if err := check(C.av_bsf_alloc(kind, &c)); err != nil {
		return nil, nil, err
	}
	return start(c, options, in)
}

// Filter opens a chain such as "dump_extra,noise=1" for the stream's packets, and describes the stream anew.
func (s MuxStream) Filter(chain string) (*BitstreamFilter, error) {
	in, err := s.Parameters()
	if err != nil {
		return nil, err
	}
	f, out, err := startChain(chain, in)
	if err != nil {
		return nil, err
	}
	defer s.SetTag(Tag(out.c.codec_tag))
	return f, s.SetParameters(out)
}

// CheckBitstreamFilters refuses a chain that names a filter or an option that libav lacks.
func CheckBitstreamFilters(chain string) error {
	c, err := parseChain(chain)
	C.av_bsf_free(&c)
	return err
}

func parseChain(chain string) (c *C.AVBSFContext, err error) {
	if err := Explain(func() error { return check(C.av_bsf_list_parse_str(cString(chain), &c)) }); err != nil {
		return nil, fmt.Errorf("%s: %w", chain, err)
	}
	return c, nil
}

func startChain(chain string, in *Parameters) (*BitstreamFilter, *Parameters, error) {
	c, err := parseChain(chain)
	if err != nil {
		return nil, nil, err
	}
	return start(c, nil, in)
}

func start(c *C.AVBSFContext, options Options, in *Parameters) (*BitstreamFilter, *Parameters, error) {
	defer runtime.KeepAlive(in)
	f := &BitstreamFilter{c}
	c.time_base_in = in.TimeBase.c()
	err := check(C.avcodec_parameters_copy(c.par_in, in.c))
	if err == nil {
		err = options.set(unsafe.Pointer(c))
	}
	if err == nil {
		err = Explain(func() error { return check(C.av_bsf_init(c)) })
	}
	var out *Parameters
	if err == nil {
		out, err = newParameters(c.par_out, in.TimeBase, in.FrameRate)
	}
	if err != nil {
		f.Close()
		return nil, nil, err
	}
	return f, out, nil
}

// Pass empties a packet into the filter, or with the zero Packet ends its stream, and lends give each result.
func (f *BitstreamFilter) Pass(packet Packet, timeBase Rational, give func(Packet, Rational) error) error {
	if packet.c != nil {
		packet.SetTimes(packet.Times().Rescale(timeBase, rationalOf(f.c.time_base_in)))
	}
	err := Explain(func() error { return check(C.av_bsf_send_packet(f.c, packet.c)) })
	for err == nil {
		var result Packet
		err = Explain(func() (err error) {
			result, err = fillPacket(func(c *C.AVPacket) C.int { return C.av_bsf_receive_packet(f.c, c) })
			return err
		})
		if errors.Is(err, ErrAgain) || errors.Is(err, ErrEOF) {
			return nil
		}
		if err == nil {
			err = give(result, rationalOf(f.c.time_base_out))
			result.Free()
		}
	}
	return err
}

// Apply rewrites a packet in place, with a filter that gives one for one.
func (f *BitstreamFilter) Apply(packet Packet) error {
	return Explain(func() error {
		if err := check(C.av_bsf_send_packet(f.c, packet.c)); err != nil {
			return err
		}
		return check(C.av_bsf_receive_packet(f.c, packet.c))
	})
}

// Close frees the filter. It does nothing to nil.
func (f *BitstreamFilter) Close() {
	if f != nil {
		c := f.c
		C.av_bsf_free(&c)
	}
}
