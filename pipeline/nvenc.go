package pipeline

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
)

// nvencPixels are the formats that NVENC takes in every version of libav. It keeps 10 bits of yuv444p16.
var nvencPixels = []frame.PixelFormat{frame.NV12, frame.YUV420P, frame.P010, frame.YUV444P, frame.YUV444P16}

// speed is one step from fast to thorough, as each encoder names it.
type speed struct{ x264, nvenc, svtAV1 string }

// speeds has the preferred translation of each of NVENC's presets before any other.
var speeds = []speed{
	{"superfast", "p1", "12"}, {"ultrafast", "p1", "13"}, {"veryfast", "p2", "11"}, {"fast", "p3", "9"},
	{"faster", "p3", "10"}, {"medium", "p4", "8"}, {"slow", "p5", "6"}, {"slower", "p6", "5"},
	{"veryslow", "p7", "4"}, {"placebo", "p7", "2"},
}

// defaultQuality holds the software encoders' own -crf. NVENC's default is a low, fixed bit rate.
var defaultQuality = map[string]string{"h264": "23", "hevc": "28", "av1": "35"}

// isTranslated reports whether translateQuality makes an option of another encoder work for this one.
func isTranslated(codec av.Codec, option string) bool {
	return codec.IsNVENC() && option == "crf" || option == "cq" && codec.Takes("crf") ||
		option == "preset" && codec.Name() == "libaom-av1"
}

// translateQuality rewrites -crf, -cq, -preset and -tune in the terms of an encoder. automatic tells
// that the user named only the codec.
func translateQuality(codec av.Codec, options av.Options, automatic bool) error {
	if codec.IsNVENC() {
		return translateForNVENC(codec, options, automatic)
	}
	if quality, given := options["cq"]; given && codec.Takes("crf") {
		options["crf"] = quality
	}
	preset := options["preset"]
	step := slices.IndexFunc(speeds, func(s speed) bool { return s.x264 == preset || s.nvenc == preset })
	switch name := codec.Name(); {
	case step < 0:
	case name == "libsvtav1":
		options["preset"] = speeds[step].svtAV1
	case name == "libaom-av1":
		const fastest = 8
		options["cpu-used"] = strconv.Itoa(max(fastest-step, 0))
	case name == "libx264" || name == "libx265":
		options["preset"] = speeds[step].x264
	}
	if tune := options["tune"]; automatic && (tune == "ll" || tune == "ull") {
		options["tune"] = "zerolatency"
	}
	return nil
}

func translateForNVENC(codec av.Codec, options av.Options, automatic bool) error {
	if step := slices.IndexFunc(speeds, func(s speed) bool { return s.x264 == options["preset"] }); step >= 0 {
		options["preset"] = speeds[step].nvenc
	}
	if options["tune"] == "zerolatency" {
		options["tune"], options["zerolatency"], options["delay"], options["bf"] = "ull", "1", "0", "0"
	}
	given := func(name string) bool { return options[name] != "" }
	if automatic && !slices.ContainsFunc([]string{"crf", "cq", "qp", "q", "b", "rc"}, given) {
		options["crf"] = defaultQuality[codec.ID().String()]
	}
	if !given("crf") {
		return nil
	}
	const worst = 63
	quality, err := strconv.ParseFloat(options["crf"], 64)
	switch {
	case err != nil || quality < 0 || quality > worst:
		return &av.OptionError{Name: "crf", Value: options["crf"], Err: fmt.Errorf("it is not a number from 0 to %d", worst)}
	case quality == 0:
		options["tune"] = "lossless" // to NVENC, a cq of 0 means none
	default:
		options["rc"], options["cq"], options["b"] = "vbr", options["crf"], "0"
	}
	return nil
}

// nvencFailure says why NVENC did not open. libav's own error code blames the wrong thing.
func nvencFailure(codec av.Codec, device *hwctx.Device, err error) error {
	mentions := func(text string) bool { return strings.Contains(err.Error(), text) }
	switch {
	case mentions("libcuda"):
		return errors.New("the NVIDIA driver (libcuda.so.1) is not installed")
	case mentions("libnvidia-encode"):
		return errors.New("the NVIDIA driver's encoding library (libnvidia-encode.so.1) is not installed; " +
			"in a container, add video to NVIDIA_DRIVER_CAPABILITIES")
	case mentions("unsupported device") && device.HasCUDA():
		return fmt.Errorf("%s has no NVENC engine", device.Name())
	case mentions("unsupported device"):
		return errors.New("the GPU has no NVENC engine")
	default:
		return fmt.Errorf("%s does not open (%w)", codec.Name(), err)
	}
}
