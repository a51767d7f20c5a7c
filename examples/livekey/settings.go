package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/pipeline"
)

const usage = `Usage: livekey [OPTIONS] CAMERA BACKGROUND [DESTINATION]

Keys a camera or a looping clip over a picture or a clip, and streams it to an rtmp://, rtmps:// or
srt:// address. With no DESTINATION it takes that of $LIVEKEY_DESTINATION, which ps does not show.

`

type settings struct {
	camera, background pipeline.Input
	// sound replaces the camera's, unless its URL is empty.
	sound                       pipeline.Input
	destination                 string
	key                         []graph.Option
	height, frameRate, kilobits int
}

func parse(arguments []string, help io.Writer) (s settings, err error) {
	flags := pflag.NewFlagSet("livekey", pflag.ContinueOnError)
	flags.Usage = func() { fmt.Fprint(help, usage, flags.FlagUsages()) }
	flags.IntVar(&s.height, "height", 720, "the picture's height in `pixels`")
	flags.IntVar(&s.frameRate, "rate", 30, "`frames` a second")
	flags.IntVar(&s.kilobits, "bitrate", 3000, "the video's bit rate, in `kbit/s`")
	flags.FuncP("key", "k", "`name=value` for the keyer; see gofilter help "+keyer, s.addKeyOption)
	flags.Func("sound", "take the sound from `format:device`, such as pulse:default or alsa:hw:1", s.setSound)
	options := flags.StringToStringP("input-option", "i", nil, "`name=value` for the camera, such as video_size=1280x720")
	if err := flags.Parse(arguments); err != nil {
		return s, err
	}
	// A camera ignores Repeat and Realtime, and a picture simply stays.
	s.camera = pipeline.Input{URL: flags.Arg(0), Options: *options, Repeat: pipeline.Forever, Realtime: true}
	s.background = pipeline.Input{URL: flags.Arg(1), Repeat: pipeline.Forever, Realtime: true}
	s.destination = cmp.Or(flags.Arg(2), os.Getenv("LIVEKEY_DESTINATION"))
	switch {
	case flags.NArg() < 2 || flags.NArg() > 3 || s.destination == "":
		return s, errors.New("give a camera or clip, a background and a destination; --help says more")
	case s.height <= 0 || s.height%2 != 0:
		return s, errors.New("--height must be even and above zero")
	case s.frameRate <= 0 || s.kilobits <= 0:
		return s, errors.New("--rate and --bitrate must be above zero")
	}
	return s, nil
}

func (s *settings) addKeyOption(text string) error {
	name, value, found := strings.Cut(text, "=")
	if !found {
		return errors.New("write name=value")
	}
	s.key = append(s.key, graph.Option{Name: name, Value: value})
	return nil
}

func (s *settings) setSound(text string) error {
	format, device, _ := strings.Cut(text, ":")
	if format == "" || device == "" {
		return errors.New("write format:device, such as pulse:default")
	}
	s.sound = pipeline.Input{Format: format, URL: device, Realtime: true}
	return nil
}
