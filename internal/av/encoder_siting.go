package av

// #include "media.h"
import "C"

import (
	"runtime"
	"slices"
	"strconv"
)

// tagSiting has NVENC's parameter sets say where the chroma samples lie. NVENC never does, so players
// would assume the left.
func (e *Encoder) tagSiting() error {
	codec, pixel := Codec{e.c.codec}, PixelFormat(e.c.pix_fmt)
	if pixel == PixelFormatCUDA {
		pixel = PixelFormat(e.c.sw_pix_fmt)
	}
	if !codec.IsNVENC() || !slices.Contains([]string{"h264", "hevc"}, codec.ID().String()) ||
		pixel.Descriptor().ChromaShiftY == 0 || e.c.chroma_sample_location <= C.AVCHROMA_LOC_LEFT {
		return nil
	}
	untagged, err := e.parameters()
	if err != nil {
		return err
	}
	location := strconv.Itoa(int(e.c.chroma_sample_location - C.AVCHROMA_LOC_LEFT))
	filter, tagged, err := NewBitstreamFilter(codec.ID().String()+"_metadata", Options{"chroma_sample_loc_type": location}, untagged)
	if err != nil {
		return err
	}
	if e.c.extradata_size == 0 {
		e.tagger = filter
		return nil
	}
	filter.Close()
	defer runtime.KeepAlive(tagged)
	e.c.extradata, tagged.c.extradata = tagged.c.extradata, e.c.extradata
	e.c.extradata_size, tagged.c.extradata_size = tagged.c.extradata_size, e.c.extradata_size
	return nil
}

func (e *Encoder) parameters() (*Parameters, error) {
	c := C.avcodec_parameters_alloc()
	if c == nil {
		return nil, ErrNoMemory
	}
	defer C.avcodec_parameters_free(&c)
	if err := check(C.avcodec_parameters_from_context(c, e.c)); err != nil {
		return nil, err
	}
	return newParameters(c, rationalOf(e.c.time_base), rationalOf(e.c.framerate))
}
