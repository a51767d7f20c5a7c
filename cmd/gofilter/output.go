package main

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/pipeline"
)

// outputFlags collects the options that stand before one output.
type outputFlags struct {
	pipeline.Output
	span   span
	limits graph.Limits
}

// timings holds the values of -fps_mode, and the numbers that its old name -vsync took.
var timings = map[string]pipeline.Timing{
	"auto": pipeline.AutoTiming, "cfr": pipeline.ConstantTiming, "vfr": pipeline.VariableTiming,
	"passthrough": pipeline.VariableTiming,
	"-1":          pipeline.AutoTiming, "0": pipeline.VariableTiming, "1": pipeline.ConstantTiming, "2": pipeline.VariableTiming,
}

func (out *outputFlags) flags() *pflag.FlagSet {
	flags := newFlagSet()
	flags.StringVar(&out.Format, "f", "", "write it in this `FORMAT`, whatever its name says")
	flags.StringArrayVar(&out.Streams, "map", nil, "add a `STREAM`, such as 0:a or [label]")
	flags.Func("c", "set -c:v and -c:a to this `CODEC`", func(codec string) error {
		out.Video.Codec, out.Audio.Codec = codec, codec
		return nil
	})
	out.declareVideo(flags)
	out.declareAudio(flags)
	for _, name := range []string{"c:s", "c:d"} {
		choice(flags, new(bool), name, "", map[string]bool{pipeline.Copy: true}) // they are never encoded
	}
	flags.BoolVar(&out.NoSubtitles, "sn", false, "leave out subtitles")
	flags.BoolVar(&out.NoData, "dn", false, "leave out data streams")
	out.span.declare(flags)
	flags.BoolVar(&out.Shortest, "shortest", false, "stop when one stream ends")
	flags.Func("metadata", "set a tag, as `KEY=VALUE`; -metadata:s:a:0 sets one of a stream", func(tag string) error {
		return setTag(out.Metadata, tag)
	})
	firstOrNone := map[string]bool{"0": false, "-1": true}
	choice(flags, &out.NoInputMetadata, "map_metadata", "with `-1`, drop the inputs' tags", firstOrNone)
	choice(flags, &out.NoChapters, "map_chapters", "with `-1`, drop the inputs' chapters", firstOrNone)
	return flags
}

func (out *outputFlags) declareVideo(flags *pflag.FlagSet) {
	video := &out.Video
	flags.Func("vf", "filter the video with a `GRAPH` of one input and one output", once(&video.Filter))
	parsed(flags, &video.Filter, "filter_script:v", "read that graph from a `FILE`", out.readScript)
	flags.StringVar(&video.Codec, "c:v", "", "encode the video with this `CODEC` or encoder, or copy it")
	offer(flags, "c:v", pipeline.Copy, "h264", "hevc", "av1", "vp9", "prores", "h264_nvenc", "hevc_nvenc", "av1_nvenc", "libx264", "libx265")
	parsed(flags, &video.Pixel, "pix_fmt", "encode this pixel `FORMAT`", frame.ParsePixelFormat)
	flags.Func("s", "scale to this `SIZE`", func(text string) (err error) {
		video.Width, video.Height, err = parseSize(text)
		return err
	})
	parsed(flags, &video.FrameRate, "r", "repeat and drop frames to hold this `RATE`", parseRate)
	choice(flags, &video.Timing, "fps_mode", "time frames in this `MODE`: auto, cfr, vfr or passthrough", timings)
	parsed(flags, &video.Frames, "frames:v", "stop after `N` frames", atLeast[int64](1))
	flags.BoolVar(&video.LowLatency, "low-latency", false, "encode each picture before the next is taken")
	parsed(flags, &video.KeyframeInterval, "keyframe-interval", "put this much `TIME` between keyframes", parseLength)
	flags.BoolVar(&video.Refresh, "refresh", false, "encode a picture at higher quality once band_hash finds it settled")
	flags.BoolVar(&video.Disabled, "vn", false, "leave out video")
}

func (out *outputFlags) declareAudio(flags *pflag.FlagSet) {
	audio := &out.Audio
	flags.Func("af", "filter the audio with a `GRAPH` of one input and one output", once(&audio.Filter))
	parsed(flags, &audio.Filter, "filter_script:a", "read that graph from a `FILE`", out.readScript)
	flags.StringVar(&audio.Codec, "c:a", "", "encode the audio with this `CODEC` or encoder, or copy it")
	offer(flags, "c:a", pipeline.Copy, "aac", "flac", "libopus", "mp3", "pcm_s16le")
	parsed(flags, &audio.SampleRate, "ar", "resample to this `RATE`", parseSampleRate)
	parsed(flags, &audio.Channels, "ac", "mix to `N` channels", atLeast(1))
	flags.BoolVar(&audio.Disabled, "an", false, "leave out audio")
}

func (out *outputFlags) readScript(path string) (string, error) { return readScript(path, out.limits) }

// once refuses a second graph, where FFmpeg would drop the first.
func once(field *string) func(string) error {
	return func(text string) error {
		if *field != "" {
			return errors.New("it would replace the graph before it; join the two with a comma")
		}
		*field = text
		return nil
	}
}

const streamMetadata = "metadata:s"

func isStreamMetadata(name string) bool {
	return name == streamMetadata || strings.HasPrefix(name, streamMetadata+":")
}

func setTag(tags map[string]string, tag string) error {
	key, value, found := strings.Cut(tag, "=")
	if !found {
		return errors.New("it must have the form KEY=VALUE")
	}
	tags[key] = value
	return nil
}

func parseOutput(g group, limits graph.Limits) (pipeline.Output, error) {
	out := &outputFlags{limits: limits, Output: pipeline.Output{
		URL: g.url, Options: pipeline.Options{}, Metadata: map[string]string{}, StreamMetadata: map[string]map[string]string{},
	}}
	if err := parseGroup(out.flags(), g.options, out.addOther); err != nil {
		return out.Output, err
	}
	var err error
	out.Start, out.Duration, err = out.span.resolve()
	return out.Output, err
}

func (out *outputFlags) addOther(o option) error {
	switch {
	case isStreamMetadata(o.name) && strings.HasPrefix(o.value, "rotate="):
		return usage("-%s %s is not supported; pictures are turned upright, and the transpose filter turns them further", o.name, o.value)
	case isStreamMetadata(o.name):
		specifier := strings.TrimPrefix(o.name[len(streamMetadata):], ":")
		if out.StreamMetadata[specifier] == nil {
			out.StreamMetadata[specifier] = map[string]string{}
		}
		if err := setTag(out.StreamMetadata[specifier], o.value); err != nil {
			return usage("-%s %s: %w", o.name, o.value, err)
		}
	case o.name != "loop" && (&inputFlags{}).flags().Lookup(o.name) != nil: // GIF and WebP have a loop of their own
		return usage("-%s is an option for an input, but stands before the output %s; move it before an -i", o.name, out.URL)
	default:
		addLibavOption(out.Options, o)
	}
	return nil
}
