package encode

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// ErrFellBack says that the hardware has given way to software, which needs a plan of its own.
var ErrFellBack = errors.New("fell back to a software encoder")

// candidate is an encoder that this build of libav has.
type candidate struct {
	codec av.Codec
	profile
}

// Name returns libav's name for the encoder.
func (c candidate) Name() string { return c.name }

// Takes reports whether an option works for the encoder, as it is or once it is translated.
func (c candidate) Takes(option string) bool {
	return c.codec.Takes(option) || option == "q" || option == "cq" && c.codec.Takes("crf") || slices.Contains(c.translated, option)
}

func (e *Encoder) choose() error {
	id, kind := av.FindCodecID(e.Codec), e.track.Kind
	if e.Codec == "" {
		if id = e.Format.DefaultCodec(kind, e.URL); id == av.NoCodec {
			return stage.Invalid("its format (%s) has no place for %v", e.Format.Name(), kind)
		}
	}
	family := keepIf(profiles, func(p profile) bool {
		return p.standsFor == id.String() && (p.hardware != videoEngine || e.Device.Kind() == hwctx.VAAPI)
	})
	if kind == av.VideoStream && len(family) > 0 {
		return e.chooseAmong(family)
	}
	named := profileOf(e.Codec)
	codec, found := av.FindEncoder(named.name)
	if !found {
		codec, found = id.Encoder()
	}
	switch {
	case !found && id != av.NoCodec:
		return stage.Invalid("this build of FFmpeg has no encoder for %v; choose another with %s", id, stage.CodecSetting(e.Wording, kind))
	case !found:
		return stage.Invalid("this build of FFmpeg has no encoder %q", named.name)
	case codec.Kind() != kind:
		return stage.Invalid("%s does not encode %v; name an encoder for one kind of stream with %s",
			codec.Name(), kind, e.Say("Video.Codec or Audio.Codec", "-c:v or -c:a"))
	}
	if named.name != codec.Name() {
		named = profileOf(codec.Name())
	}
	e.candidate = candidate{codec, named}
	return e.openHardware()
}

func (e *Encoder) openHardware() (err error) {
	switch e.hardware {
	case nvenc:
		err = e.Device.Fallback()
	case videoEngine:
		e.vaapi.device, err = e.VAAPI()
	}
	if err != nil {
		return e.demandFailed(err)
	}
	return nil
}

// chooseAmong takes the first hardware that can be used, with the first software as its spare.
func (e *Encoder) chooseAmong(family []profile) error {
	var hard, soft *candidate
	for _, p := range family {
		codec, found := av.FindEncoder(p.name)
		switch {
		case p.hardware == nil && found && (soft == nil || e.LowDelay && soft.holdsFrames && !p.holdsFrames):
			soft = &candidate{codec, p}
		case p.hardware == nil || hard != nil:
		case e.Device.Kind() == hwctx.CPU:
			e.Fallback = errors.New("the device is the CPU")
		case IsNoGPU(e.Device.Fallback()):
			e.Fallback = errNoGPU
		case e.Device.Memory() != p.hardware.memory:
			e.Fallback = cmp.Or(e.Fallback, e.Device.Fallback())
		case !found:
			e.Fallback = fmt.Errorf("this build of FFmpeg has no %s", p.name)
		default:
			hard, e.Fallback = &candidate{codec, p}, nil
		}
	}
	if hard != nil && soft != nil {
		e.Fallback = e.objection(*hard, *soft)
	}
	switch {
	case hard != nil && e.Fallback == nil:
		e.candidate, e.spare = *hard, soft
	case soft != nil:
		e.candidate = *soft
	default:
		return fmt.Errorf("this build of FFmpeg has no software encoder for %s, and %s cannot be used: %w",
			family[0].standsFor, family[0].hardware.name, cmp.Or(e.Fallback, errors.New("the device is "+e.Device.Name())))
	}
	return e.openHardware()
}

// objection says what the user has asked for that only the software encoder can give.
func (e *Encoder) objection(hard, soft candidate) error {
	for _, name := range e.Options.Names() {
		if !hard.Takes(name) && soft.Takes(name) {
			return fmt.Errorf("%s does not take %s", hard.name, e.Option(name))
		}
	}
	if e.Pass.Number != 0 {
		return fmt.Errorf("%s keeps no log of a pass", hard.name)
	}
	if e.Pixel != "" && len(equivalents(e.Pixel, hard.takenPixels())) == 0 {
		return fmt.Errorf("%s does not take %s", hard.name, e.Pixel)
	}
	return nil
}

// Open opens the encoder for what the plan will give it. After ErrFellBack, the caller starts again from Needs.
func (e *Encoder) Open(format frame.Format, rate frame.Rational) error {
	if err := e.checkSettings(); err != nil {
		return err
	}
	e.rate, e.track.Encoder = rate, e.name
	err := e.open(format)
	refusal, refusedOption := errors.AsType[*av.OptionError](err)
	switch {
	case err == nil:
		if e.isAudio() {
			e.track.FrameSamples = e.context.FrameSamples()
		}
		return nil
	case errors.As(err, new(*fs.PathError)):
		return err
	case e.spare != nil:
		e.Fallback = e.hardware.explain(e.codec, e.Device, err)
		e.candidate, e.spare = *e.spare, nil
		return ErrFellBack
	case refusedOption:
		return stage.Invalid("%s refuses %s %s: %w", e.name, e.Option(refusal.Name), refusal.Value, refusal.Err)
	case e.hardware != nil:
		return e.demandFailed(e.hardware.explain(e.codec, e.Device, err))
	default:
		return stage.Invalid("%s cannot encode %v with these settings: %w", e.name, format, err)
	}
}

// checkSettings refuses Options that contradict the other settings.
func (e *Encoder) checkSettings() error {
	switch _, culprits := heldFrames(e.Options); {
	case e.isAudio():
	case e.LowLatency && len(culprits) > 0:
		return stage.Invalid("LowLatency rules out %s, with which pictures are held back", strings.Join(culprits, " and "))
	case e.LowLatency && e.holdsFrames:
		return stage.Invalid("%s holds pictures back, which LowLatency rules out; libaom-av1 does not", e.name)
	case e.BitRate != 0:
		return e.CheckTakesBitRate()
	}
	return nil
}

func (e *Encoder) demandFailed(cause error) error {
	return fmt.Errorf("%s cannot be used: %w; %s %v would fall back to software", e.name, cause, e.Say("the Codec", "-c:v"), e.codec.ID())
}

// Announce logs the choices for the video of an output that a user would want to know of.
func (e *Encoder) Announce(output string) {
	if e.Fallback == nil || errors.Is(e.Fallback, errNoGPU) { // that is no news to the machine's owner
		e.Infof("encoding %s with %s", output, e.name)
	} else {
		e.Infof("encoding %s with %s, because %v", output, e.name, e.Fallback)
	}
	if e.Pixel != "" && len(equivalents(e.Pixel, e.takenPixels())) == 0 {
		e.Warnf("%s does not take %s, so %s is %s", e.name, e.Pixel, output, e.format.Pixel)
	}
	if e.Pass.Number != 0 && e.hardware == videoEngine {
		e.Warnf("%s keeps no log of a pass, so each is a whole encoding", e.name)
	} else if e.Pass.Number != 0 && e.hardware != nil {
		e.Warnf("%s keeps no log of a pass, so each is a whole encoding; it has %s instead", e.name, e.Option("multipass"))
	}
	if e.hidesHDR() {
		e.Warnf("%s is HDR and has no tag to say so; for players, write Matroska or MOV, or convert it with %s bt709", output, e.Option("color_trc"))
	}
	if e.Refresh && !e.refreshes() {
		e.Infof("%s cannot raise the quality of one picture, so a still one is only sent again", e.name)
	}
}
