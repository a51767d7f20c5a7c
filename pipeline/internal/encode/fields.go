package encode

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

var (
	interlacedDCT    = regexp.MustCompile(`(^|\+)ildct\b`)
	interlacedMotion = regexp.MustCompile(`(^|\+)ilme\b`)
	// interlacingParameters are those of x264 and x265, and switchedOff are their ways to say no.
	interlacingParameters = []string{"interlaced", "interlace", "tff", "bff"}
	switchedOff           = []string{"0", "false", "no", "prog"}
	// These record a field order.
	fieldOrderFormats = []string{"matroska", "mov", "avi", "yuv4mpegpipe", "mxf", "mxf_d10", "mxf_opatom"}
)

// isInterlaced reports whether the output is meant to hold fields, and will say so.
func (e *Encoder) isInterlaced() bool {
	dct, motion := interlacedDCT.MatchString(e.Options["flags"]), interlacedMotion.MatchString(e.Options["flags"])
	parameter, given := setting(e.Options, interlacingParameters...)
	byParameter := given && !slices.Contains(switchedOff, strings.ToLower(parameter))
	_, hasOrder := e.askedOrder()
	switch e.codec.ID().String() {
	case "dvvideo":
		return true
	case "h264":
		return (dct || byParameter) && e.name != "libopenh264"
	case "hevc":
		return byParameter
	case "mpeg2video", "mpeg4":
		return dct || motion
	case "dnxhd":
		return dct
	case "prores":
		return dct || hasOrder
	default: // which leave it to the container, or the user to describe raw video
		isTold := slices.Contains(fieldOrderFormats, e.Format.Name()) || e.Format.Name() == "rawvideo"
		return (dct || motion || hasOrder) && isTold && !e.traits().isProgressive
	}
}

// askedOrder returns the order that the option field_order names, unless that is progressive.
func (e *Encoder) askedOrder() (av.FieldOrder, bool) {
	return av.FindFieldOrder(e.Options["field_order"])
}

// codeFields makes ProRes, whose frames say how they are coded, agree with a container that is given a field order.
func (e *Encoder) codeFields(options av.Options) {
	if _, hasOrder := e.askedOrder(); hasOrder && e.codec.ID().String() == "prores" {
		options["flags"] += "+ildct"
	}
}

// relabelFields gives a picture the FieldOrder of the Config, if it has fields or will be coded as if it had.
func (e *Encoder) relabelFields(f *frame.Frame) {
	if e.FieldOrder != frame.Progressive && (f.FieldOrder() != frame.Progressive || e.isInterlaced()) {
		f.SetFieldOrder(e.FieldOrder)
	}
}

// flagFields gives a progressive picture the order that was asked for, since either suits it.
func (e *Encoder) flagFields(f *frame.Frame) {
	if asked, hasOrder := e.askedOrder(); hasOrder && f.FieldOrder() == frame.Progressive && e.isInterlaced() {
		stage.AVFrame(f).SetFieldOrder(asked.OfPictures())
	}
}

// fieldOrderOf returns that of a stream that starts with a picture. The wrong one would make all motion judder.
func (e *Encoder) fieldOrderOf(first *frame.Frame) (av.FieldOrder, error) {
	own := stage.AVFrame(first).FieldOrder()
	asked, hasOrder := e.askedOrder()
	switch {
	case !hasOrder || own == av.Progressive && !e.isInterlaced():
		return own, nil
	case own == av.Progressive || own == asked.OfPictures():
		return asked, nil
	}
	has, wanted := "top", "bff"
	if own == av.BottomFirst {
		has, wanted = "bottom", "tff"
	}
	return own, stage.Invalid("field_order is %s, but the frames have their %s field first; end the graph with fieldorder=%s to "+
		"reorder the fields, or start it with setfield=%[3]s if the input's flags are wrong", e.Options["field_order"], has, wanted)
}
