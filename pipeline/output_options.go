package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// This file shares out the Options of an Output, and accounts for those that nothing takes.

// seldomTaken are given to all sorts of output, and no one expects them to do anything where they are not taken.
var seldomTaken = []string{"threads", "flags", "strict", "preload", "gpu"}

// offerOptions gives each track the options that may be meant for it. Of two with one name, that
// with the longer specifier wins.
func (p *Pipeline) offerOptions(out *output) error {
	for _, key := range bySpecificity(av.Options(out.Options)) {
		name, specifier, _ := strings.Cut(key, ":")
		if key == "b" || key == "profile" && slices.ContainsFunc(out.tracks, func(t *track) bool { return t.Kind == av.VideoStream }) {
			specifier = "v" // as in FFmpeg
		}
		indices, err := out.writer.Match(specifier)
		if err != nil {
			return fmt.Errorf("%s: %w", p.env.Option(key), err)
		}
		// A script may set the bit rate of audio that one of its files happens not to have.
		out.taken[key] = slices.Contains(seldomTaken, name) || specifier != "" && len(indices) == 0 && isKnownOption(name)
		for _, index := range indices {
			out.tracks[index].options[name], out.tracks[index].keys[name] = out.Options[key], key
		}
	}
	return nil
}

func isKnownOption(name string) bool {
	return name == "q" || name == "cq" || av.IsOption(name) || isForConverter(name)
}

func isForConverter(option string) bool {
	return av.IsScalerOption(option) || av.IsResamplerOption(option)
}

// optionsFor returns those of a library behind a filter. A codec's or a format's of the same name is not meant for it.
func optionsFor(options av.Options, libraryTakes func(string) bool) (taken []graph.Option) {
	for _, name := range options.Names() {
		if libraryTakes(name) && !av.IsOption(name) {
			taken = append(taken, graph.Set(name, options[name]))
		}
	}
	return taken
}

func (out *output) scaleOptions() []graph.Option {
	options := optionsFor(av.Options(out.Options), av.IsScalerOption)
	for i := range options {
		if options[i].Name == "sws_flags" {
			options[i].Name = "flags"
		}
	}
	return options
}

func (t *track) takes(name string) bool {
	switch {
	case t.converter != nil:
		return t.converter.Encoder.Takes(name)
	case t.encoder != nil && t.encoder.Takes(name):
		return true
	case t.pick.graph == nil:
		return t.Kind == av.VideoStream && slices.Contains(copyLabels, name)
	case av.IsOption(name):
		return false
	}
	return t.Kind == av.VideoStream && av.IsScalerOption(name) || t.Kind == av.AudioStream && av.IsResamplerOption(name)
}

func (p *Pipeline) checkOptionsTaken(out *output) error {
	var takers []string
	if !out.givesOnlyToApplication() {
		takers = append(takers, "the format "+out.writer.Format.Name())
	}
	for _, t := range out.tracks {
		if t.encoder != nil && !slices.Contains(takers, t.encoder.Name()) {
			takers = append(takers, t.encoder.Name())
		}
		for name, key := range t.keys {
			out.taken[key] = out.taken[key] || t.takes(name)
		}
	}
	reason := "there is neither a file nor an encoder"
	if len(takers) > 0 {
		reason = "not " + strings.Join(takers, ", nor ")
	}
	for _, key := range av.Options(out.Options).Names() {
		switch name, _, _ := strings.Cut(key, ":"); {
		case out.taken[key] || out.writer.Takes(key):
		case isKnownOption(name) && p.job.AllowUnused:
			p.env.Warnf("%s has no effect on %s, because nothing takes it: %s", p.env.Option(key), out, reason)
		default:
			return stage.Invalid("nothing takes %s: %s", p.env.Option(key), reason)
		}
	}
	return nil
}

// checkSettingsUsed accounts for the settings that only a filtered stream can follow, where none is selected.
func (p *Pipeline) checkSettingsUsed(out *output) error {
	for _, s := range out.allSettings() {
		indices, _ := out.writer.Match(s.Specifier) // each track has tried it
		for _, kind := range []av.StreamKind{av.VideoStream, av.AudioStream} {
			var selected []*track
			for _, index := range indices {
				if t := out.tracks[index]; t.Kind == kind {
					selected = append(selected, t)
				}
			}
			if err := p.checkUsed(out, s, kind, selected); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Pipeline) checkUsed(out *output, given StreamSettings, kind av.StreamKind, selected []*track) error {
	s := given.forKind(kind)
	isForKind := given.Filter == "" || strings.HasPrefix(given.Specifier, kind.String()[:1])
	isFiltered := slices.ContainsFunc(selected, func(t *track) bool { return t.pick.graph != nil })
	switch {
	case len(selected) == 0 && s.Filter != "" && isForKind:
		p.env.Warnf("%s has no %s, so %s is not used", out, strings.TrimSuffix(kind.String()+" "+strings.TrimLeft(s.Specifier, "va:"), " "), p.filterSetting(kind))
	case s.Orientation != nil && *s.Orientation != frame.Orientation{} && kind == av.VideoStream && isFiltered:
		p.env.Warnf("the video of %s is encoded, so %s has no effect; the filter transpose turns it", out, p.env.Say("its Orientation", "its tag rotate"))
	case len(selected) > 0 && !isFiltered:
		return p.checkCopy(out, s, selected[0].pick.stream)
	}
	return nil
}

func (p *Pipeline) checkCopy(out *output, s StreamSettings, stream *av.Stream) error {
	switch kind, unmet := stream.Kind, unmetByCopy(s, stream); {
	case s.Video.controlsEncoder(), unmet != "" && !p.job.AllowUnused:
		return p.changedAndCopied(out, kind)
	case unmet != "":
		p.env.Warnf("the %v of %s is copied, so its %s cannot be changed; name an encoder with %s for that",
			kind, out, unmet, stage.CodecSetting(p.env.Wording, kind))
	}
	return nil
}

// unmetByCopy names something that the settings ask for and a stream does not have already.
func unmetByCopy(s StreamSettings, stream *av.Stream) string {
	video, audio := s.Video, s.Audio
	switch {
	case video.Width != 0 && (video.Width != stream.Width || video.Height != stream.Height):
		return "size"
	case video.Pixel != "" && string(video.Pixel) != stream.Pixel.String():
		return "pixel format"
	case video.FrameRate.Num != 0 && video.FrameRate.Float() != frame.Rational(stream.FrameRate).Float(),
		video.MaxFrameRate.Num != 0 && video.MaxFrameRate.Float() < frame.Rational(stream.FrameRate).Float():
		return "frame rate"
	case video.ForcedKeyframes != nil && !video.ForcedKeyframes.AtSource:
		return "keyframes"
	case audio.SampleRate != 0 && audio.SampleRate != stream.Sound.SampleRate:
		return "sample rate"
	case audio.Channels != 0 && audio.Channels != stream.Channels, audio.Layout != "" && string(audio.Layout) != stream.Sound.Channels:
		return "channels"
	case audio.Sample != "" && string(audio.Sample) != stream.Sound.SampleFormat:
		return "sample format"
	}
	return ""
}
