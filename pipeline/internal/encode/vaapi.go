package encode

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/device/vaapi"
)

var videoEngine = &hardware{name: "VAAPI", memory: frame.VAAPI, explain: vaapiFailure}

var (
	vaapiPixels     = []frame.PixelFormat{frame.NV12}
	deepVAAPIPixels = []frame.PixelFormat{frame.NV12, frame.P010}
)

// vaapiProfile returns the profile of VAAPI for a codec. One step of -crf is so many of the codec's quantiser.
func vaapiProfile(codec string, pixels []frame.PixelFormat, steps float64) profile {
	// Intel's driver has 16 bits for the length of a GOP.
	const longestGOP = "32767"
	p := profile{
		name: codec + "_vaapi", hardware: videoEngine, pixels: pixels, translated: []string{"preset"}, retry: withoutQVBR,
		realTime: offers(), lowDelay: offers("bf", "0", "async_depth", "1"), manualKeyframes: offers("g", longestGOP),
	}
	if steps > 0 {
		p.translated = append(p.translated, "crf", "cq")
	}
	scale, isChosenUnasked := qualityScales[codec]
	if isChosenUnasked {
		p.standsFor = codec
	}
	p.translate = func(t tuning, automatic bool) error {
		if isChosenUnasked && automatic && !t.namesRate() {
			t.options["crf"] = fmt.Sprint(scale.usual)
		}
		return translateForVAAPI(t, steps)
	}
	return p
}

func (t tuning) namesRate() bool {
	return slices.ContainsFunc([]string{"crf", "cq", "q", "qp", "global_quality", "b", "rc_mode"}, func(name string) bool { return t.options[name] != "" })
}

const quickSyncSuffix = "_qsv"

// quickSyncOptions tune Intel's own library, and have no counterpart in VAAPI.
var quickSyncOptions = []string{
	"look_ahead", "look_ahead_depth", "look_ahead_downsampling", "extbrc", "mbbrc", "rdo", "forced_idr", "adaptive_i", "adaptive_b",
	"b_strategy", "p_strategy", "low_delay_brc", "load_plugin", "scenario",
}

// quickSyncProfile returns that for a name such as h264_qsv. On Linux, Quick Sync is the engine that VAAPI drives.
func quickSyncProfile(name string) profile {
	p := profileOf(strings.TrimSuffix(name, quickSyncSuffix) + "_vaapi")
	if p.translated = slices.Concat(p.translated, quickSyncOptions); p.hardware != nil {
		forVAAPI := p.translate
		p.translate = func(t tuning, _ bool) error {
			translateQuickSync(t)
			return forVAAPI(t, false)
		}
	}
	return p
}

func translateQuickSync(t tuning) {
	if t.options["low_power"] == "auto" || t.options["low_power"] == "-1" {
		delete(t.options, "low_power")
	}
	// Quick Sync's 51 is level 5.1 of any codec. VAAPI takes the number that the codec's standard has for that.
	const lowest, highest = 10, 73
	level, err := strconv.Atoi(t.options["level"])
	switch codec := t.codec.ID().String(); {
	case err != nil || level < lowest || level > highest:
	case codec == "hevc":
		t.options["level"] = strconv.Itoa(3 * level)
	case codec == "av1":
		t.options["level"] = fmt.Sprintf("%d.%d", level/10, level%10)
	}
}

// NeedsVAAPI reports whether an encoder of that name works only on such a device.
func NeedsVAAPI(name string) bool { return profileOf(name).hardware == videoEngine }

func translateForVAAPI(t tuning, steps float64) error {
	options := t.options
	if options["profile"] == "baseline" {
		options["profile"] = "constrained_baseline"
	}
	if preset, given := options["preset"]; given {
		const fastest = 7
		level, err := strconv.Atoi(preset) // Quick Sync's numbers are VAAPI's
		if step := slices.IndexFunc(speeds, func(s speed) bool { return s.x264 == preset || s.nvenc == preset }); step >= 0 {
			level = speeds[step].vaapi
		} else if err != nil || level < 0 || level > fastest {
			return refuse(options, "preset", presetChoices)
		}
		if level > 0 {
			t.offer("compression_level", strconv.Itoa(level))
		}
	}
	// Versions of libav differ in the unit that they take with the flag qscale.
	if _, given := options["q"]; given {
		quantiser, err := number(options, "q")
		if err != nil {
			return err
		}
		t.offer("global_quality", fmt.Sprint(math.Round(quantiser)), "rc_mode", "CQP")
	}
	if quality, given := options["cq"]; given {
		options["crf"] = quality
	}
	if _, given := options["crf"]; given && steps > 0 {
		if err := translateCRF(t, steps); err != nil {
			return err
		}
	}
	// libav would pass over the limit.
	if options["global_quality"] != "" && options["maxrate"] != "" && options["b"]+options["qp"]+options["rc_mode"] == "" {
		t.offer("b", options["maxrate"], "rc_mode", "QVBR")
	}
	return nil
}

// translateCRF leaves a quality alone, for which libav takes the driver's ICQ if it has that, and otherwise a constant quantiser.
func translateCRF(t tuning, steps float64) error {
	quality, err := number(t.options, "crf")
	if err == nil && quality == 0 {
		err = refuse(t.options, "crf", "VAAPI cannot encode without loss")
	}
	t.options["global_quality"] = fmt.Sprint(math.Ceil(min(quality, cmp.Or(qualityScales[t.standsFor].worst, worstCRF)) * steps))
	delete(t.options, "b") // as x264 does
	return err
}

// withoutQVBR keeps to -maxrate on a driver that cannot also aim at a quality.
func withoutQVBR(options, given av.Options) bool {
	if options["rc_mode"] != "QVBR" || given["rc_mode"] != "" {
		return false
	}
	options["rc_mode"] = "VBR"
	return true
}

func vaapiFailure(codec av.Codec, _ *hwctx.Device, err error) error {
	return fmt.Errorf("the GPU or its driver does not encode this %v (%w)", codec.ID(), err)
}

// surfaceFeeder gives a VAAPI encoder its pictures.
type surfaceFeeder struct {
	device *hwctx.Device
	// upload is open for format, where the graph has another GPU and so leaves that to the encoder.
	upload *hwctx.Transfer
	format frame.Format
}

func (s *surfaceFeeder) describe(format frame.Format) (av.Buffer, error) {
	return av.NewVAAPIFrames(vaapi.Of(s.device).AV(), format.Width, format.Height, av.FindPixelFormat(string(format.Pixel)))
}

// adopt borrows a frame, and returns a surface.
func (s *surfaceFeeder) adopt(f *frame.Frame) (_ *frame.Frame, err error) {
	if f.Format().Memory == frame.VAAPI {
		return f.Ref(), nil
	}
	if !f.Format().SameSamples(s.format) {
		s.close()
		if s.upload, err = s.device.NewTransfer(f.Format()); err != nil {
			return nil, err
		}
		s.format = f.Format()
	}
	return s.upload.Apply(f)
}

func (s *surfaceFeeder) close() {
	if s.upload != nil {
		s.upload.Close()
	}
	s.upload, s.format = nil, frame.Format{}
}
