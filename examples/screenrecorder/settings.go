package main

import (
	"errors"
	"fmt"
	"image"
	"io"
	"maps"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/gofilter/gofilter/examples/screenrecorder/internal/x11"
	"github.com/gofilter/gofilter/pipeline"
)

const usage = `Usage: screenrecorder [OPTIONS] OUTPUT

Records an X11 screen. Ctrl-C stops, SIGUSR1 pauses and resumes, and SIGUSR2 saves a --replay.

`

type settings struct {
	screen x11.Config
	// audio has no Format if there is to be no sound.
	audio            pipeline.Input
	fps              int
	duration, replay time.Duration

	output, codec      string
	overwrite          bool
	tenBit, fullChroma bool
	options            pipeline.Options
}

func parse(arguments []string, help io.Writer) (s settings, err error) {
	flags := pflag.NewFlagSet("screenrecorder", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.Usage = func() { fmt.Fprint(help, usage, flags.FlagUsages()) }
	flags.StringVar(&s.screen.Display, "display", os.Getenv("DISPLAY"), "the X11 screen's `name`")
	flags.Func("region", "the part to record, as `WxH+X+Y`", s.setRegion)
	flags.IntVar(&s.fps, "fps", 30, "the most frames a second")
	flags.BoolVar(&s.screen.Cursor, "cursor", true, "show the mouse cursor; --cursor=false hides it")
	flags.BoolVar(&s.screen.NoDamage, "every-frame", false, "capture even when XDamage reports no drawing")
	flags.Func("audio", "record sound from `DRIVER:DEVICE`, such as pulse:default or alsa:hw:0", s.setAudio)
	flags.DurationVarP(&s.duration, "duration", "t", 0, "stop at this `length`, such as 90s")
	flags.DurationVar(&s.replay, "replay", 0, "write nothing until SIGUSR2, and then the last `length`, such as 30s")
	flags.BoolVar(&s.tenBit, "10bit", false, "use 10 bits a sample")
	flags.BoolVar(&s.fullChroma, "444", false, "keep colour at full resolution, for sharp text")
	flags.StringVar(&s.codec, "codec", "h264", "h264, hevc or av1, on NVENC if there is one; or an encoder's `name`")
	preset := flags.String("preset", "veryfast", "the encoder's `speed`, from ultrafast to veryslow")
	options := flags.StringToStringP("option", "o", nil, "`name=value` for the encoder or the container, such as crf=18")
	flags.BoolVarP(&s.overwrite, "overwrite", "y", false, "replace OUTPUT if it exists")
	if err := flags.Parse(arguments); err != nil {
		return s, err
	}
	s.output, s.options = flags.Arg(0), pipeline.Options{}
	if *preset != "" {
		s.options["preset"] = *preset
	}
	maps.Copy(s.options, *options)

	const maxFPS = 1000
	switch {
	case flags.NArg() != 1 || s.output == "":
		return s, errors.New("name one output, such as screen.mp4; --help says more")
	case s.fps < 1 || s.fps > maxFPS:
		return s, fmt.Errorf("--fps must be from 1 to %d", maxFPS)
	case s.duration < 0 || s.replay < 0:
		return s, errors.New("--duration and --replay cannot be negative")
	}
	return s, nil
}

var regionForm = regexp.MustCompile(`^([1-9]\d{0,4})x([1-9]\d{0,4})(?:\+(\d{1,5})\+(\d{1,5}))?$`)

func (s *settings) setRegion(text string) error {
	match := regionForm.FindStringSubmatch(text)
	if match == nil {
		return errors.New("a region is written like 1280x720+100+50")
	}
	number := func(group int) int {
		n, _ := strconv.Atoi(match[group]) // a missing offset is 0
		return n
	}
	s.screen.Region = image.Rect(0, 0, number(1), number(2)).Add(image.Pt(number(3), number(4)))
	return nil
}

func (s *settings) setAudio(text string) error {
	driver, device, _ := strings.Cut(text, ":")
	if driver == "" || device == "" {
		return errors.New("sound is named like pulse:default or alsa:hw:0")
	}
	// Realtime paces a generated sound, such as lavfi:sine. A device has its own pace.
	s.audio = pipeline.Input{Format: driver, URL: device, Realtime: true}
	return nil
}

// filters withholds unchanged pictures, but lets one through when motion has stopped, for the encoder
// to refresh, and one each second, so that players and a crash see time pass.
func (s *settings) filters() string {
	pixels := "nv12"
	switch {
	case s.tenBit && s.fullChroma:
		pixels = "yuv444p10"
	case s.tenBit:
		pixels = "p010"
	case s.fullChroma:
		pixels = "yuv444p"
	}
	return "band_hash=drop=1:settle=0.25:keepalive=1,colorconv=format=" + pixels
}
