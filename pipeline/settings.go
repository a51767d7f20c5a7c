package pipeline

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/mux"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// This file finds the settings of one stream among those of its file.

// overrule returns base with each field that is not zero in other replaced by that.
func overrule[T StreamSettings | InputStreamSettings | Video | Audio](base, other T) T {
	to, from := reflect.ValueOf(&base).Elem(), reflect.ValueOf(other)
	for i := range from.NumField() {
		if !from.Field(i).IsZero() {
			to.Field(i).Set(from.Field(i))
		}
	}
	return base
}

func firstError[T StreamSettings | InputStreamSettings](list []T, check func(T) error) error {
	for _, settings := range list {
		if err := check(settings); err != nil {
			return err
		}
	}
	return nil
}

// allSettings returns them in the order in which they overrule each other.
func (out Output) allSettings() []StreamSettings {
	return append([]StreamSettings{{Video: out.Video, Audio: out.Audio}}, out.PerStream...)
}

func (out Output) hasSettings(with func(StreamSettings) bool) bool {
	return slices.ContainsFunc(out.allSettings(), with)
}

// forKind keeps what concerns a kind of stream, with its codec, its filter and its frames in the general fields.
func (s StreamSettings) forKind(kind av.StreamKind) StreamSettings {
	video, audio := s.Video, s.Audio
	s.Video, s.Audio = Video{}, Audio{}
	switch kind {
	case av.VideoStream:
		s.Codec, s.Filter, s.Frames = cmp.Or(s.Codec, video.Codec), cmp.Or(s.Filter, video.Filter), cmp.Or(s.Frames, video.Frames)
		s.Video = video
		s.Video.Codec, s.Video.Filter, s.Video.Frames = "", "", 0
	case av.AudioStream:
		s.Codec, s.Filter = cmp.Or(s.Codec, audio.Codec), cmp.Or(s.Filter, audio.Filter)
		s.Audio = audio
		s.Audio.Codec, s.Audio.Filter = "", ""
	default:
		s.Filter = ""
	}
	return s
}

// settingsOfLast returns those of the last of an output's streams, whose kinds are given.
func (out Output) settingsOfLast(kinds ...av.StreamKind) (settings StreamSettings, err error) {
	for _, s := range out.allSettings() {
		matches, err := mux.MatchesLast(kinds, s.Specifier)
		if err != nil {
			return settings, stage.Invalid("%w", err)
		}
		if s = s.forKind(kinds[len(kinds)-1]); matches {
			s.Video, s.Audio = overrule(settings.Video, s.Video), overrule(settings.Audio, s.Audio)
			settings = overrule(settings, s)
		}
	}
	return settings, nil
}

// usualSettings guesses those of a kind of stream before any are chosen: video usually comes first, and then audio.
func (out Output) usualSettings(kind av.StreamKind) StreamSettings {
	kinds := slices.Compact([]av.StreamKind{av.VideoStream, kind})
	settings, _ := out.settingsOfLast(kinds...) // a wrong specifier is reported with the streams
	return settings
}

// isOnlyForOthers reports whether the Specifier rules out video.
func (s StreamSettings) isOnlyForOthers() bool { return strings.IndexAny(s.Specifier, "asdt") == 0 }

// isForEncoder reports whether any of the settings has an effect only on packets.
func (s StreamSettings) isForEncoder() bool {
	return cmp.Or(s.Codec, s.Video.Codec, s.Audio.Codec, s.Tag, s.BitstreamFilters) != "" || s.Video.controlsEncoder() ||
		s.Video.ForcedKeyframes != nil || s.Video.Pass != 0
}

// controlsEncoder is for the settings with which an application steers a live encoder.
func (v Video) controlsEncoder() bool {
	return v.LowLatency || v.BitRate != 0 || v.KeyframeInterval != 0 || v.Refresh
}

// settleStreams applies the PerStream of an input that has been opened, and returns the streams that are left.
func (in *input) settleStreams(streams []*av.Stream) ([]*av.Stream, error) {
	whole := in.settings
	in.perStream = map[*av.Stream]InputStreamSettings{}
	for _, stream := range streams {
		settings := InputStreamSettings{NoNVDEC: whole.NoNVDEC, VAAPI: whole.VAAPI, NoAutorotate: whole.NoAutorotate}
		if stream.Kind == av.VideoStream {
			settings.Decoder = whole.VideoDecoder
		}
		in.perStream[stream] = settings
	}
	for _, s := range whole.PerStream {
		matches, err := in.demuxer.Match(s.Specifier)
		if err != nil {
			return nil, stage.Invalid("%w", err)
		}
		for _, stream := range matches {
			settings := overrule(in.perStream[stream], s)
			settings.Filters = slices.Concat(in.perStream[stream].Filters, s.Filters)
			in.perStream[stream] = settings
		}
	}
	for _, stream := range streams {
		if err := in.prepare(stream); err != nil {
			return nil, fmt.Errorf("stream %d: %w", stream.Index, err)
		}
	}
	return slices.DeleteFunc(slices.Clone(streams), func(s *av.Stream) bool { return in.perStream[s].Disabled }), nil
}
