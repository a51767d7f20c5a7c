package av

// #include "media.h"
import "C"

import (
	"slices"
	"unsafe"
)

// Hints tell an encoder how to code one picture.
type Hints struct {
	// Key asks for a keyframe, and Reference for a picture that later ones are predicted from.
	Key, Reference bool
	// Region marks the whole picture as one of interest, with its quantiser lowered by Finer of H.264's 51 steps.
	Region bool
	Finer  int
}

func (h Hints) store(f *C.AVFrame) error {
	switch {
	case h.Key:
		f.pict_type = C.AV_PICTURE_TYPE_I
	case h.Reference:
		f.pict_type = C.AV_PICTURE_TYPE_P
	default:
		f.pict_type = C.AV_PICTURE_TYPE_NONE
	}
	if !h.Region {
		return nil
	}
	C.av_frame_remove_side_data(f, C.AV_FRAME_DATA_REGIONS_OF_INTEREST)
	side := C.av_frame_new_side_data(f, C.AV_FRAME_DATA_REGIONS_OF_INTEREST, C.sizeof_AVRegionOfInterest)
	if side == nil {
		return ErrNoMemory
	}
	const steps = 51
	*(*C.AVRegionOfInterest)(unsafe.Pointer(side.data)) = C.AVRegionOfInterest{
		self_size: C.sizeof_AVRegionOfInterest, right: f.width, bottom: f.height, qoffset: Rational{-h.Finer, steps}.c(),
	}
	return nil
}

// IsKey reports whether the picture was a keyframe of its source.
func (f Frame) IsKey() bool { return C.gf_frame_is_key(f.c) != 0 }

// SetKey changes what IsKey reports.
func (f Frame) SetKey(key bool) { C.gf_frame_set_key(f.c, C.bool(key)) }

// StartsScene reports whether the filter scdet has marked the picture.
func (f Frame) StartsScene() bool {
	return C.av_dict_get(f.c.metadata, cString("lavfi.scd.time"), nil, 0) != nil
}

// Rates are an encoder's average and greatest bits a second, and the bits in its buffer. Each may be 0.
type Rates struct{ Average, Most, Buffer int64 }

// Rates returns what the encoder was told.
func (e *Encoder) Rates() Rates {
	return Rates{int64(e.c.bit_rate), int64(e.c.rc_max_rate), int64(e.c.rc_buffer_size)}
}

// SetRates takes effect at the next frame, in the encoders that look again.
func (e *Encoder) SetRates(rates Rates) {
	e.c.bit_rate, e.c.rc_max_rate = C.int64_t(rates.Average), C.int64_t(rates.Most)
	e.c.rc_buffer_size, e.adjusted = C.int(min(rates.Buffer, C.INT_MAX)), true
}

// sendWithNewRates logs nothing: libx264 is told of the rates one by one, and warns that they disagree.
func (e *Encoder) sendWithNewRates(send func() error) (err error) {
	messages := capture(func() { err = send() }, true)
	e.adjusted, e.refusedRates = false, slices.ContainsFunc(messages, Message.isError)
	return explained(err, messages)
}

// RefusedRates reports whether the encoder has gone on at its old rates, of which libav only logs the failure.
func (e *Encoder) RefusedRates() bool { return e.refusedRates }
