package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
)

// errFellBack says that NVENC has given way to software, which needs a plan of its own.
var errFellBack = errors.New("fell back to a software encoder")

// softwareEncoders lists, best first, what stands in for NVENC for each codec that it can encode.
var softwareEncoders = map[string][]string{
	"h264": {"libx264", "libopenh264"},
	"hevc": {"libx265", "libkvazaar"},
	"av1":  {"libsvtav1", "libaom-av1", "librav1e"},
}

// choose lists the encoders to try, in order.
func (e *encoder) choose(device *hwctx.Device) error {
	e.device = device
	out, kind := e.track.output, e.track.kind
	id := av.FindCodecID(e.requested)
	if e.requested == "" {
		if id = out.format.DefaultCodec(kind, out.URL); id == av.NoCodec {
			return invalid("its format (%s) has no place for %v", out.format.Name(), kind)
		}
	}
	if kind == av.VideoStream && softwareEncoders[id.String()] != nil {
		return e.chooseAmong(id.String())
	}
	codec, found := av.FindEncoder(e.requested)
	if !found {
		codec, found = id.Encoder()
	}
	switch {
	case !found && id != av.NoCodec:
		return invalid("this build of FFmpeg has no encoder for %v; choose another with -c:%.1v", id, kind)
	case !found:
		return invalid("this build of FFmpeg has no encoder %q", e.requested)
	case codec.Kind() != kind:
		return invalid("%s does not encode %v; name an encoder for one kind of stream with -c:v or -c:a", codec.Name(), kind)
	case codec.IsNVENC() && device.Fallback() != nil:
		return e.demandFailed(codec, device.Fallback())
	}
	e.candidates = []av.Codec{codec}
	return nil
}

func (e *encoder) chooseAmong(family string) error {
	nvenc, hasNVENC := av.FindEncoder(family + "_nvenc")
	switch {
	case e.device.Kind() == hwctx.CPU:
		e.fallback = errors.New("the device is the CPU")
	case !e.device.HasCUDA():
		e.fallback = cmp.Or(noCardReason(e.device.Fallback()), e.device.Fallback())
	case !hasNVENC:
		e.fallback = fmt.Errorf("this build of FFmpeg has no %s_nvenc", family)
	default:
		e.candidates = []av.Codec{nvenc}
	}
	software := softwareEncoders[family]
	if family == "av1" && e.track.output.isPrompt() {
		software = append([]string{"libaom-av1"}, software...) // the others hold pictures back
	}
	for _, name := range software {
		if codec, found := av.FindEncoder(name); found {
			e.candidates = append(e.candidates, codec)
			break
		}
	}
	if len(e.candidates) == 0 {
		return fmt.Errorf("this build of FFmpeg has no software encoder for %s, and NVENC cannot be used: %w", family, e.fallback)
	}
	if len(e.candidates) > 1 {
		if e.fallback = e.nvencObjection(); e.fallback != nil {
			e.candidates = e.candidates[1:]
		}
	}
	return nil
}

// nvencObjection says what the user has asked for that only the software encoder can give.
func (e *encoder) nvencObjection() error {
	nvenc, software := e.candidates[0], e.candidates[1]
	for _, name := range e.offered().Names() {
		if !encoderTakes(nvenc, name) && encoderTakes(software, name) {
			return fmt.Errorf("%s does not take -%s", nvenc.Name(), name)
		}
	}
	if pixel := e.track.output.Video.Pixel; pixel != "" && len(equivalents(pixel, nvencPixels(nvenc))) == 0 {
		return fmt.Errorf("%s does not take %s", nvenc.Name(), pixel)
	}
	return nil
}

func (e *encoder) codec() av.Codec { return e.candidates[0] }

func (e *encoder) takes(option string) bool { return encoderTakes(e.codec(), option) }

func (e *encoder) offered() av.Options {
	options := av.Options{}
	for name, option := range e.track.offered {
		options[name] = option.value
	}
	return options
}

// prepare opens the encoder for what the plan will give it. It may return errFellBack.
func (e *encoder) prepare(format frame.Format, graphRate frame.Rational) error {
	if err := e.checkSettings(); err != nil {
		return err
	}
	e.track.retimer, format.TimeBase, e.rate = newRetimer(e.track, format, graphRate)
	err := e.open(format)
	codec := e.codec()
	_, refusedOption := errors.AsType[*av.OptionError](err)
	switch {
	case err == nil:
		return nil
	case len(e.candidates) > 1:
		e.candidates, e.fallback = e.candidates[1:], nvencFailure(codec, e.device, err)
		return errFellBack
	case refusedOption:
		return invalid("%s refuses %w", codec.Name(), err)
	case codec.IsNVENC():
		return e.demandFailed(codec, nvencFailure(codec, e.device, err))
	default:
		return invalid("%s cannot encode %v with these settings: %w", codec.Name(), format, err)
	}
}

// checkSettings refuses Options that contradict the Output's Video.
func (e *encoder) checkSettings() error {
	video := e.track.output.Video
	_, culprits := heldFrames(e.offered())
	switch {
	case e.track.isAudio():
		return nil
	case video.LowLatency && len(culprits) > 0:
		return invalid("LowLatency rules out %s, with which pictures are held back", strings.Join(culprits, " and "))
	case video.LowLatency && slices.Contains([]string{"libsvtav1", "librav1e"}, e.codec().Name()):
		return invalid("%s holds pictures back, which LowLatency rules out; libaom-av1 does not", e.codec().Name())
	case video.BitRate != 0:
		return e.checkTakesBitRate()
	}
	return nil
}

func (e *encoder) demandFailed(nvenc av.Codec, cause error) error {
	return fmt.Errorf("%s cannot be used: %w; -c:v %v would fall back to software", nvenc.Name(), cause, nvenc.ID())
}

// options returns the user's options in the terms of the encoder in use.
func (e *encoder) options() (av.Options, error) {
	codec, options := e.codec(), e.offered()
	if e.bitRate > 0 {
		tuning{codec, options}.setBitRate(e.bitRate, e.track.output.Video.LowLatency)
	}
	err := translateOptions(codec, options, e.requested != codec.Name())
	maps.DeleteFunc(options, func(name, _ string) bool { return !codec.Takes(name) })
	return options, err
}

func encoderTakes(codec av.Codec, option string) bool {
	return codec.Takes(option) || isTranslated(codec, option)
}
