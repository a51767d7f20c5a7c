package main

import (
	"errors"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/pipeline"
)

// inputFlags collects the options that stand before one -i.
type inputFlags struct {
	pipeline.Input
	span     span
	channels int
}

func (in *inputFlags) flags() *pflag.FlagSet {
	flags := newFlagSet()
	flags.StringVar(&in.Format, "f", "", "read it as this `FORMAT`, such as rawvideo, lavfi or x11grab")
	flags.Func("s", "`SIZE` of raw video or of a capture", func(text string) error {
		in.Options["video_size"] = text
		_, _, err := parseSize(text)
		return err
	})
	flags.Func("pix_fmt", "pixel `FORMAT` of raw video or of a capture", func(text string) error {
		pixel, err := frame.ParsePixelFormat(text)
		in.Options["pixel_format"] = string(pixel)
		return err
	})
	parsed(flags, &in.FrameRate, "r", "play it at this `RATE`, whatever its timestamps say", parseRate)
	flags.Func("ar", "sample `RATE` of raw audio or of a capture", func(text string) error {
		rate, err := parseSampleRate(text)
		in.Options["sample_rate"] = strconv.Itoa(rate)
		return err
	})
	parsed(flags, &in.channels, "ac", "raw audio or a capture has `N` channels", atLeast(1))
	in.span.declare(flags)
	choice(flags, &in.Loop, "loop", "with `1`, show a picture or a sequence over and over", map[string]bool{"0": false, "1": true})
	parsed(flags, &in.Repeat, "stream_loop", "play it `N` more times, or with -1 for ever", atLeast(pipeline.Forever))
	flags.BoolVar(&in.Realtime, "re", false, "read it no faster than it plays")
	flags.StringVar(&in.VideoDecoder, "c:v", "", "decode its video with this `DECODER`")
	choice(flags, &in.NoNVDEC, "hwaccel", "with `none`, do not use NVDEC",
		map[string]bool{"none": true, "auto": false, "cuda": false, "cuvid": false, "nvdec": false})
	flags.Func("hwaccel_output_format", "", func(text string) error {
		// The planner gives each filter its frames where and as it takes them, which covers every answer.
		if _, err := frame.ParsePixelFormat(text); err != nil && text != "cuda" {
			return errors.New("it must be cuda or a pixel format")
		}
		return nil
	})
	toggle(flags, &in.NoAutorotate, true, "noautorotate", "do not turn pictures upright")
	toggle(flags, &in.NoAutorotate, false, "autorotate", "")
	return flags
}

func parseInput(g group) (pipeline.Input, error) {
	in := &inputFlags{Input: pipeline.Input{URL: g.url, Options: pipeline.Options{}}}
	err := parseGroup(in.flags(), g.options, func(o option) error {
		if (&outputFlags{}).flags().Lookup(o.name) != nil || isStreamMetadata(o.name) {
			return usage("-%s is an option for an output, but stands before -i %s; move it after the last input", o.name, g.url)
		}
		addLibavOption(in.Options, o)
		return nil
	})
	if err != nil {
		return in.Input, err
	}
	switch count := strconv.Itoa(in.channels); {
	case in.channels == 0:
	case in.Format == "alsa" || in.Format == "pulse":
		in.Options["channels"] = count
	default:
		in.Options["ch_layout"] = count + "c"
	}
	in.Start, in.Duration, err = in.span.resolve()
	return in.Input, err
}
