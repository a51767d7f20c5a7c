package av

/*
#include <libavutil/mastering_display_metadata.h>

#include "media.h"
*/
import "C"

import "unsafe"

// EncodersReadStaticHDR tells that encoders write EncoderConfig.HDR into their streams. Older ones must be
// given it in their own parameters.
const EncodersReadStaticHDR = C.GF_ENCODERS_READ_SIDE_DATA != 0

// StaticHDR is HDR10's metadata, in libav's own form. Either part may be nil.
type StaticHDR struct{ Display, Light []byte }

// IsZero reports whether both parts are missing.
func (h StaticHDR) IsZero() bool { return h.Display == nil && h.Light == nil }

// Or takes the parts that h lacks from other.
func (h StaticHDR) Or(other StaticHDR) StaticHDR {
	if h.Display == nil {
		h.Display = other.Display
	}
	if h.Light == nil {
		h.Light = other.Light
	}
	return h
}

// MasteringDisplay is that of SMPTE ST 2086: chromaticities as x and y, and luminance in nits.
type MasteringDisplay struct {
	Red, Green, Blue, White [2]float64
	Max, Min                float64
}

// MasteringDisplay returns what is known of it, and whether that is both its colours and its luminance.
func (h StaticHDR) MasteringDisplay() (display MasteringDisplay, complete bool) {
	if len(h.Display) < C.sizeof_AVMasteringDisplayMetadata {
		return display, false
	}
	c := (*C.AVMasteringDisplayMetadata)(unsafe.Pointer(&h.Display[0]))
	value := func(r C.AVRational) float64 { return float64(r.num) / float64(max(r.den, 1)) }
	point := func(xy [2]C.AVRational) [2]float64 { return [2]float64{value(xy[0]), value(xy[1])} }
	if c.has_primaries != 0 {
		display.Red, display.Green, display.Blue = point(c.display_primaries[0]), point(c.display_primaries[1]), point(c.display_primaries[2])
		display.White = point(c.white_point)
	}
	if c.has_luminance != 0 {
		display.Max, display.Min = value(c.max_luminance), value(c.min_luminance)
	}
	return display, c.has_primaries != 0 && c.has_luminance != 0
}

// LightLevels is what the metadata says of a stream's light, in nits. What it does not say is 0.
type LightLevels struct {
	// MaxCLL is the brightest pixel of the stream, and MaxFALL its brightest frame.
	MaxCLL, MaxFALL float64
	// MasteringPeak is the most that the mastering display could show.
	MasteringPeak float64
}

// LightLevels reads both parts.
func (h StaticHDR) LightLevels() (levels LightLevels) {
	if len(h.Light) >= C.sizeof_AVContentLightMetadata {
		c := (*C.AVContentLightMetadata)(unsafe.Pointer(&h.Light[0]))
		levels.MaxCLL, levels.MaxFALL = float64(c.MaxCLL), float64(c.MaxFALL)
	}
	display, _ := h.MasteringDisplay()
	levels.MasteringPeak = display.Max
	return levels
}

// StaticHDR returns what the container says.
func (s *Stream) StaticHDR() StaticHDR {
	return StaticHDR{s.sideData[C.AV_PKT_DATA_MASTERING_DISPLAY_METADATA], s.sideData[C.AV_PKT_DATA_CONTENT_LIGHT_LEVEL]}
}

// StaticHDR returns a copy.
func (f Frame) StaticHDR() StaticHDR {
	return StaticHDR{f.sideData(C.AV_FRAME_DATA_MASTERING_DISPLAY_METADATA), f.sideData(C.AV_FRAME_DATA_CONTENT_LIGHT_LEVEL)}
}

// OfferStaticHDR gives the frame the parts that it lacks.
func (f Frame) OfferStaticHDR(h StaticHDR) {
	f.offerSideData(C.AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, h.Display)
	f.offerSideData(C.AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, h.Light)
}

// SetStaticHDR has the container record it.
func (s MuxStream) SetStaticHDR(h StaticHDR) error {
	if err := s.setSideData(C.AV_PKT_DATA_MASTERING_DISPLAY_METADATA, h.Display); err != nil {
		return err
	}
	return s.setSideData(C.AV_PKT_DATA_CONTENT_LIGHT_LEVEL, h.Light)
}

func (h StaticHDR) store(encoder *C.AVCodecContext) error {
	add := func(kind C.int, data []byte) error {
		return check(C.gf_encoder_add_side_data(encoder, kind, (*C.uint8_t)(unsafe.SliceData(data)), C.size_t(len(data))))
	}
	if err := add(C.AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, h.Display); err != nil {
		return err
	}
	return add(C.AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, h.Light)
}
