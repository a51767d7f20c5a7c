package av

/*
#include "av.h"
#include <libavcodec/bsf.h>
*/
import "C"

import (
	"fmt"
	"runtime"
	"unsafe"
)

// BitstreamFilter rewrites packets, one for one, without decoding them. It is for one goroutine.
type BitstreamFilter struct{ c *C.AVBSFContext }

// NewBitstreamFilter opens a filter such as "h264_mp4toannexb", and returns what describes its result.
func NewBitstreamFilter(name string, options Options, in *Parameters) (*BitstreamFilter, *Parameters, error) {
	defer runtime.KeepAlive(in)
	cName, free := cString(name)
	defer free()
	kind := C.av_bsf_get_by_name(cName)
	if kind == nil {
		return nil, nil, fmt.Errorf("this build of FFmpeg has no bitstream filter %s", name)
	}
	var c *C.AVBSFContext
	if err := check(C.av_bsf_alloc(kind, &c)); err != nil {
		return nil, nil, err
	}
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

// Apply rewrites a packet in place.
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
