package main

import (
	"errors"
	"fmt"
	"image"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/gofilter/gofilter/pipeline"
)

const usage = `Usage: screenrecorder [OPTIONS] OUTPUT

Records a Wayland or an X11 desktop. The key p or SIGUSR1 pauses and resumes, r or SIGUSR2 saves a --replay,
and q or Ctrl-C stops.

`

// PipeWire too speaks the protocol of PulseAudio.
const (
	desktopSound = "pulse:@DEFAULT_MONITOR@"
	microphone   = "pulse:default"
)

type settings struct {
	screen           screenSettings
	camera           cameraSettings
	sounds           []pipeline.Input
	globalKeys       bool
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
	s.screen.method = captureAuto
	flags.Func("capture", "the `method`: x11, portal, or by default auto", s.setMethod)
	flags.StringVar(&s.screen.display, "display", os.Getenv("DISPLAY"), "the X11 screen's `name`")
	flags.BoolVar(&s.screen.window, "window", false, "record one window, which you choose in the portal's dialog")
	flags.Func("region", "the part to record, as `WxH+X+Y`", s.setRegion)
	flags.IntVar(&s.fps, "fps", 30, "the most frames a second")
	flags.BoolVar(&s.screen.cursor, "cursor", true, "show the mouse cursor; --cursor=false hides it")
	flags.BoolVar(&s.screen.everyFrame, "every-frame", false, "capture even when no damage is reported")
	withDesktop := flags.Bool("desktop-sound", false, "record what is playing")
	withMicrophone := flags.Bool("microphone", false, "record the default microphone")
	flags.Func("audio", "record sound from `DRIVER:DEVICE`, such as alsa:hw:0; all sounds are mixed", s.addSound)
	flags.Func("camera", "lay a keyed camera in a corner: /dev/video0, or `DRIVER:DEVICE`", s.setCamera)
	flags.StringVar((*string)(&s.camera.corner), "camera-corner", "bottom-right", "the `corner`: top-left, top-right, bottom-left or bottom-right")
	flags.Float64Var(&s.camera.size, "camera-size", 0.3, "the `share` of the screen's width and height that the camera may take")
	flags.StringVar(&s.camera.key, "camera-key", "auto", "the `colour` behind you, auto to find it, or none to key nothing")
	cameraOptions := flags.StringToString("camera-option", nil, "`name=value` for the camera, such as video_size=1280x720")
	flags.BoolVar(&s.globalKeys, "global-keys", false, "ask the desktop portal for keys that work in every window")
	flags.DurationVarP(&s.duration, "duration", "t", 0, "stop at this `length`, such as 90s")
	flags.DurationVar(&s.replay, "replay", 0, "write nothing until r or SIGUSR2, and then the last `length`, such as 30s")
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
	s.screen.namesDisplay, s.camera.device.Options = flags.Changed("display"), pipeline.Options(*cameraOptions)
	if *withDesktop {
		err = s.addSound(desktopSound)
	}
	if *withMicrophone {
		err = errors.Join(err, s.addSound(microphone))
	}
	return s, errors.Join(err, s.check(flags))
}

func (s *settings) check(flags *pflag.FlagSet) error {
	const maxFPS = 1000
	switch {
	case flags.NArg() != 1 || s.output == "":
		return errors.New("name one output, such as screen.mp4; --help says more")
	case s.fps < 1 || s.fps > maxFPS:
		return fmt.Errorf("--fps must be from 1 to %d", maxFPS)
	case s.duration < 0 || s.replay < 0:
		return errors.New("--duration and --replay cannot be negative")
	case s.screen.window && s.screen.method == captureX11:
		return errors.New("--window needs the portal; with --capture x11, use --region")
	case s.screen.namesDisplay && (s.screen.window || s.screen.method == capturePortal):
		return errors.New("--display names an X11 screen, but with --window or --capture portal you choose in the desktop's dialog")
	case positions[s.camera.corner] == "":
		return errors.New("--camera-corner must be top-left, top-right, bottom-left or bottom-right")
	case !(s.camera.size > 0 && s.camera.size <= 1):
		return errors.New("--camera-size must be above 0 and at most 1")
	case s.camera.device.URL == "" && slices.ContainsFunc([]string{"camera-corner", "camera-size", "camera-key", "camera-option"}, flags.Changed):
		return errors.New("the camera's options need --camera")
	}
	return nil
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
	s.screen.region = image.Rect(0, 0, number(1), number(2)).Add(image.Pt(number(3), number(4)))
	return nil
}

func (s *settings) setMethod(text string) error {
	if s.screen.method = captureMethod(text); !slices.Contains([]captureMethod{captureAuto, captureX11, capturePortal}, s.screen.method) {
		return errors.New("the methods are auto, x11 and portal")
	}
	return nil
}

// deviceOf reads DRIVER:DEVICE. Realtime paces a generated input, such as lavfi:sine. A device has its own pace.
func deviceOf(text string) (input pipeline.Input, ok bool) {
	driver, device, _ := strings.Cut(text, ":")
	return pipeline.Input{Format: driver, URL: device, Realtime: true}, driver != "" && device != ""
}

// addSound takes a device only once, since it would be twice as loud.
func (s *settings) addSound(text string) error {
	device, ok := deviceOf(text)
	if !ok {
		return errors.New("sound is named like pulse:default or alsa:hw:0")
	}
	if !slices.ContainsFunc(s.sounds, func(in pipeline.Input) bool { return in.Format == device.Format && in.URL == device.URL }) {
		s.sounds = append(s.sounds, device)
	}
	return nil
}

func (s *settings) setCamera(text string) error {
	if strings.HasPrefix(text, "/dev/") {
		text = "v4l2:" + text
	}
	device, ok := deviceOf(text)
	if !ok {
		return errors.New("a camera is named like /dev/video0 or v4l2:/dev/video0")
	}
	s.camera.device = device
	return nil
}
