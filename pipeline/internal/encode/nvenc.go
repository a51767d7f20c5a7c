package encode

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/device/cuda"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// NVENC takes each picture's layout from its own pool, so the one that it is opened with only describes them.
var nvenc = &hardware{name: "NVENC", memory: frame.CUDA, explain: nvencFailure}

// These are the formats that NVENC takes in every version of libav. It keeps 10 bits of yuv444p16.
var (
	nvencPixels420 = []frame.PixelFormat{frame.NV12, frame.YUV420P, frame.P010}
	nvencPixels    = append(slices.Clip(nvencPixels420), frame.YUV444P, frame.YUV444P16)
)

// nvencProfile completes the profile of NVENC for a codec. libav has no way to ask it for regions.
func nvencProfile(codec string, p profile) profile {
	p.name, p.standsFor, p.hardware, p.changesBitRate = codec+"_nvenc", codec, nvenc, true
	p.wholeTimeBase = true // libav 5.1 multiplies its decoding delay by the numerator, and it takes its rate from elsewhere
	p.translate, p.translated = translateForNVENC, []string{"crf", "sc_threshold"}
	p.realTime, p.lowDelay = offers("tune", "ull"), nvencLowDelay
	p.manualKeyframes = offers("g", endlessGOP, "keyint_min", endlessGOP, "no-scenecut", "1")
	return p
}

// errNoGPU is a few words in place of the advice about drivers.
var errNoGPU = errors.New("no NVIDIA GPU was found")

// IsNoGPU reports whether a device's Fallback says that the machine has no GPU to miss.
func IsNoGPU(fallback error) bool {
	return errors.Is(fallback, cuda.ErrNoDriver) || errors.Is(fallback, cuda.ErrNoDevice)
}

// nvencFailure says why NVENC did not open. libav's own error code blames the wrong thing.
func nvencFailure(codec av.Codec, device *hwctx.Device, err error) error {
	switch cause := av.NVENCFailureOf(err); {
	case cause == av.NVENCNoDriver:
		return errors.New("the NVIDIA driver (libcuda.so.1) is not installed")
	case cause == av.NVENCNoLibrary:
		return errors.New("the NVIDIA driver's encoding library (libnvidia-encode.so.1) is not installed; " +
			"in a container, add video to NVIDIA_DRIVER_CAPABILITIES")
	case cause == av.NVENCNoEngine && device.HasCUDA():
		return fmt.Errorf("%s has no NVENC engine", device.Name())
	case cause == av.NVENCNoEngine:
		return errors.New("the GPU has no NVENC engine")
	case cause == av.NVENCOldDriver:
		return fmt.Errorf("the NVIDIA driver is too old for this FFmpeg's NVENC (%w)", err)
	case cause == av.NVENCNoSession:
		return fmt.Errorf("the GPU has no room for another NVENC session: its limit is reached, or its memory is full (%w)", err)
	default:
		return fmt.Errorf("%s does not open (%w)", codec.Name(), err)
	}
}

// qualityScale is the scale of NVENC's constant quality for one codec.
type qualityScale struct {
	// usual is the software encoder's own -crf. NVENC's default is a low, fixed bit rate.
	usual, worst float64
	// bitsPerPixel is more than grainy footage takes at the usual quality, and doubles with every so many steps.
	bitsPerPixel, stepsToDouble float64
}

var qualityScales = map[string]qualityScale{
	"h264": {usual: 23, worst: 51, bitsPerPixel: 0.4, stepsToDouble: 6},
	"hevc": {usual: 28, worst: 51, bitsPerPixel: 0.2, stepsToDouble: 6},
	"av1":  {usual: 35, worst: 63, bitsPerPixel: 0.2, stepsToDouble: 8},
}

func translateForNVENC(t tuning, automatic bool) error {
	options := t.options
	if step := slices.IndexFunc(speeds, func(s speed) bool { return s.x264 == options["preset"] }); step >= 0 {
		options["preset"] = speeds[step].nvenc
	}
	if options["tune"] == "zerolatency" {
		options["tune"], options["zerolatency"], options["delay"], options["bf"] = "ull", "1", "0", "0"
	}
	if threshold, err := number(options, "sc_threshold"); err == nil && threshold == 0 {
		t.offer("no-scenecut", "1")
	}
	if options["profile"] == "high444" {
		delete(options, "profile") // x264 takes it as a ceiling, and libav chooses NVENC's 4:4:4 by the pixels
	}
	if quality, err := number(options, "cq"); automatic && err == nil && quality == 0 {
		options["crf"] = "0" // as in software
	}
	if err := translateQuantizer(options, automatic); err != nil {
		return err
	}
	scale := qualityScales[t.standsFor]
	given := func(name string) bool { return options[name] != "" }
	if automatic && !slices.ContainsFunc([]string{"crf", "cq", "qp", "b", "rc"}, given) {
		options["crf"] = fmt.Sprint(scale.usual)
	}
	switch quality, _ := strconv.ParseFloat(options["crf"], 64); { // the caller has checked it
	case !given("crf"):
	case quality == 0:
		options["tune"] = "lossless" // to NVENC, a cq of 0 means none
	default:
		options["rc"], options["cq"], options["b"] = "vbr", fmt.Sprint(min(quality, scale.worst)), "0"
	}
	return nil
}

// translateQuantizer keeps global_quality from NVENC, which some versions of libav give to it as the QP and
// others refuse. The software encoders ignore -q, so it counts only where the user has named NVENC.
func translateQuantizer(options av.Options, automatic bool) error {
	for _, name := range []string{"q", "global_quality"} {
		if _, given := options[name]; !given {
			continue
		}
		quantizer, err := number(options, name)
		if err != nil {
			return err
		}
		if delete(options, name); !automatic && options["qp"] == "" {
			options["qp"] = fmt.Sprint(math.Round(quantizer))
		}
	}
	return nil
}

// raiseCeiling gives constant quality room for the bits that it needs. With no -maxrate the driver stays
// within the lowest level that holds the picture, and a finer quality then changes nothing.
func (t tuning) raiseCeiling(format frame.Format, rate frame.Rational) {
	// The limits of levels 4.1 and 5.1 in the Main tier, and just under that of level 5.2 in the High one.
	const minRate, maxInMainTier, maxRate = 20e6, 40e6, 230e6
	quality, _ := strconv.ParseFloat(t.options["cq"], 64)
	if quality <= 0 || t.options["maxrate"] != "" || t.options["level"] != "" && t.options["level"] != "auto" {
		return
	}
	scale := qualityScales[t.standsFor]
	pixelsPerSecond := float64(format.Width*format.Height) * rate.Float()
	ceiling := pixelsPerSecond * scale.bitsPerPixel * math.Exp2((scale.usual-quality)/scale.stepsToDouble)
	t.offer("maxrate", strconv.Itoa(int(min(max(ceiling, minRate), maxRate))))
	if ceiling > maxInMainTier {
		t.offer("tier", "1") // more players take the High tier than take level 6
	}
}

func completeH264NVENC(t tuning, format frame.Format, rate frame.Rational) {
	t.offer("profile", "high")
	completeNVENC(t, format, rate)
}

// completeNVENC settles what libav's versions, or the driver's presets, would each settle in their own way.
func completeNVENC(t tuning, format frame.Format, rate frame.Rational) {
	// The low-latency presets have one keyframe in all, and the others up to three B-frames.
	const usualGOP, presetBFrames = "250", 3
	t.offer("g", usualGOP)
	// The driver refuses a GOP that does not exceed its B-frames by two. To libav, 0 is keyframes only.
	length, err := strconv.Atoi(t.options["g"])
	if err == nil && length < presetBFrames+2 || t.options["profile"] == "baseline" {
		t.offer("bf", "0")
	}
	if length == 1 {
		t.options["g"] = "0"
	}
	if t.options["bf"] == "0" {
		t.offer("b_ref_mode", "disabled")
	}
	t.raiseCeiling(format, rate)
}

// nvencLowDelay also avoids the presets that look ahead. libav takes an rc-lookahead of 0 for the preset's own.
func nvencLowDelay(t tuning) {
	t.offer("delay", "0", "bf", "0", "zerolatency", "1")
	if !slices.Contains([]string{"p6", "p7"}, t.options["preset"]) {
		return
	}
	if t.offer("tune", "ll"); t.options["tune"] != "ll" && t.options["tune"] != "ull" {
		t.options["preset"] = "p5"
	}
}

// maxKeptPools bounds the memory that a stream whose format keeps changing leaves behind.
const maxKeptPools = 4

// surfaces lets NVENC see only memory that lives as long as it does, since libav remembers each
// picture by its address even after that is freed. It keeps the first few pools open, and copies pictures
// from any other. It also copies an application's own memory: NVENC finds every plane from the first, and
// holds more pictures than an application's ring of buffers may have.
type surfaces struct {
	pools  []av.Buffer
	copier *ops.Repack
}

// adopt borrows a frame, and returns a reference to it or to a copy.
func (s *surfaces) adopt(device *hwctx.Device, f *frame.Frame) (_ *frame.Frame, err error) {
	switch pool := stage.AVFrame(f).HardwareFrames(); {
	case stage.AVFrame(f).IsOutsideCUDAPool():
	case slices.ContainsFunc(s.pools, pool.Is):
		return f.Ref(), nil
	case len(s.pools) < maxKeptPools:
		s.pools = append(s.pools, pool.Ref())
		return f.Ref(), nil
	}
	if s.copier == nil {
		if s.copier, err = ops.NewRepack(device, f.Format(), f.Format()); err != nil {
			return nil, err
		}
	}
	return s.copier.Apply(f)
}

// close comes after the encoder's.
func (s *surfaces) close() {
	for _, pool := range s.pools {
		pool.Unref()
	}
	if s.copier != nil {
		s.copier.Close()
	}
	*s = surfaces{}
}
