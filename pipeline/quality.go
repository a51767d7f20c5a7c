package pipeline

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/gofilter/gofilter/internal/av"
)

// speed is one step from fast to thorough, as each encoder names it.
type speed struct{ x264, nvenc, svtAV1, aom string }

// speeds has the preferred translation of each of NVENC's presets before any other.
var speeds = []speed{
	{"superfast", "p1", "12", "8"}, {"ultrafast", "p1", "13", "8"}, {"veryfast", "p2", "11", "7"},
	{"fast", "p3", "9", "5"}, {"faster", "p3", "10", "6"}, {"medium", "p4", "8", "4"}, {"slow", "p5", "6", "3"},
	{"slower", "p6", "5", "2"}, {"veryslow", "p7", "4", "1"}, {"placebo", "p7", "2", "0"},
}

// isTranslated reports whether translateOptions makes an option of another encoder work for this one.
func isTranslated(codec av.Codec, option string) bool {
	switch option {
	case "q":
		return true
	case "crf":
		return codec.IsNVENC()
	case "cq":
		return codec.Takes("crf")
	default:
		return option == "preset" && codec.Name() == "libaom-av1"
	}
}

// translateOptions rewrites -q, -crf, -cq, -preset and -tune in the terms of an encoder. automatic
// tells that the user named only the codec.
func translateOptions(codec av.Codec, options av.Options, automatic bool) error {
	if text, given := options["crf"]; given {
		const worst = 63 // libx264 would silently clamp anything higher
		if quality, err := strconv.ParseFloat(text, 64); err != nil || quality < 0 || quality > worst {
			return refuse(options, "crf", fmt.Sprintf("it must be a number from 0 to %d", worst))
		}
	}
	if codec.IsNVENC() {
		return translateForNVENC(codec, options, automatic)
	}
	if err := translateScale(options); err != nil {
		return err
	}
	return translateForSoftware(codec, options)
}

func refuse(options av.Options, name, reason string) error {
	return &av.OptionError{Name: name, Value: options[name], Err: errors.New(reason)}
}

func number(options av.Options, name string) (float64, error) {
	value, err := strconv.ParseFloat(options[name], 64)
	if err != nil {
		return 0, refuse(options, name, "it must be a number")
	}
	return value, nil
}

// translateScale turns -q, which belongs to FFmpeg's command, into libav's options.
func translateScale(options av.Options) error {
	const lambdaPerStep = 118
	if _, given := options["q"]; !given {
		return nil
	}
	steps, err := number(options, "q")
	if err != nil {
		return err
	}
	options["flags"] += "+qscale"
	options["global_quality"] = strconv.Itoa(int(steps * lambdaPerStep))
	return nil
}

func translateForSoftware(codec av.Codec, options av.Options) error {
	if quality, given := options["cq"]; given {
		options["crf"] = quality
	}
	if tune := options["tune"]; tune == "ll" || tune == "ull" {
		options["tune"] = "zerolatency"
	}
	name := codec.Name()
	if name == "libx265" {
		// x265 writes its settings to standard error unless told not to.
		options["x265-params"] = "log-level=error:" + options["x265-params"]
	}
	preset, given := options["preset"]
	if _, err := strconv.Atoi(preset); !given || err == nil {
		return nil
	}
	step := slices.IndexFunc(speeds, func(s speed) bool { return s.x264 == preset || s.nvenc == preset })
	switch {
	case !slices.Contains([]string{"libx264", "libx264rgb", "libx265", "libsvtav1", "libaom-av1"}, name):
	case step < 0:
		return refuse(options, "preset",
			"the presets are ultrafast, superfast, veryfast, faster, fast, medium, slow, slower, veryslow, placebo and p1 to p7")
	case name == "libsvtav1":
		options["preset"] = speeds[step].svtAV1
	case name == "libaom-av1":
		options["cpu-used"] = speeds[step].aom
	default:
		options["preset"] = speeds[step].x264
	}
	return nil
}
