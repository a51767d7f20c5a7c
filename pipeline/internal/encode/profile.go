package encode

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// profile is all that is known of one encoder beyond what libav says. The zero profile suits most.
type profile struct {
	name string
	// standsFor is the codec for which it is chosen unasked, if any.
	standsFor string
	// hardware is nil for software.
	hardware *hardware

	// pixels and channels replace the lists that libav gives.
	pixels   []frame.PixelFormat
	channels []frame.ChannelLayout
	// usualPixel narrows the formats to choose from unasked.
	usualPixel func(frame.PixelFormat) bool

	// readsTimestamps says that it works with frames at any spacing. The others take one tick for one frame in
	// their rate control and their decoding times, and so see the frames' numbers. With wholeTimeBase, they
	// are told that those count whole fractions of a second.
	readsTimestamps, wholeTimeBase bool
	// holdsFrames says that no setting makes it give each packet at once, and slow that only realTime lets it keep up.
	holdsFrames, slow bool
	// closesGOP says that no picture before a forced keyframe is coded after it.
	closesGOP bool
	// changesBitRate says that it follows a new one as it runs. With noMaxRate it takes a limit only in place of
	// an aim, and with needsMinRate it holds a rate only with that too.
	changesBitRate, noMaxRate, needsMinRate bool

	// translate rewrites the user's options in its terms. automatic tells that the user named only the codec.
	// translated lists those that it takes only that way.
	translate  func(t tuning, automatic bool) error
	translated []string
	// preset returns the option that sets a speed.
	preset func(speed) (name, value string)
	// realTime chooses a fast preset, and lowDelay makes each picture's packet come out before the next goes in.
	// manualKeyframes stops those that it was not asked for. regions lets it code a still picture finer, if it can.
	realTime, lowDelay, manualKeyframes, regions tweak
	// lossless is nil for one that cannot be.
	lossless tweak
	// pass is for one that keeps its own log of a pass, at a path.
	pass func(t tuning, number int, path string)
	// retry changes the options with which it has not opened, and reports whether to try again. given are the user's.
	retry func(options, given av.Options) bool
	// complete comes after all other tuning.
	complete      func(t tuning, format frame.Format, rate frame.Rational)
	hdrParameters hdrParameters
	// writesGamma says that it writes each picture's primaries and transfer function as PNG's chunks, and
	// writesProfile that it writes its ICC profile.
	writesGamma, writesProfile bool
	// endAnimation is for one that gives a whole animation as one packet, and does not know how long that lasts.
	endAnimation func(packet []byte, length time.Duration)
	// blockSamples has the least and the most of an audio encoder that would gather seconds of sound for a packet.
	blockSamples [2]int
}

// hardware is what the encoders of one kind of engine share.
type hardware struct {
	name string
	// memory is where it takes its pictures.
	memory frame.Memory
	// explain says why an encoder did not open.
	explain func(av.Codec, *hwctx.Device, error) error
}

const endlessGOP = "1073741824"

// profiles has the encoders that stand for one codec in the order of preference.
var profiles = []profile{
	nvencProfile("h264", profile{pixels: nvencPixels, complete: completeH264NVENC}),
	nvencProfile("hevc", profile{pixels: nvencPixels, complete: completeNVENC}),
	nvencProfile("av1", profile{pixels: nvencPixels420, complete: completeNVENC}), // libav lists 4:4:4 too, which no card encodes
	vaapiProfile("h264", vaapiPixels, 1),
	vaapiProfile("hevc", deepVAAPIPixels, 1),
	vaapiProfile("av1", deepVAAPIPixels, 4),
	vaapiProfile("vp9", deepVAAPIPixels, 4),
	vaapiProfile("vp8", vaapiPixels, 2),
	vaapiProfile("mpeg2", vaapiPixels, 0),
	vaapiProfile("mjpeg", vaapiPixels, 0),
	x264Profile("libx264", "h264"),
	x264Profile("libx264rgb", ""),
	{name: "libopenh264", standsFor: "h264"},
	{
		name: "libx265", standsFor: "hevc", translate: translateForX265, translated: []string{"sc_threshold"},
		closesGOP: true, preset: x264Preset, pass: x265Pass, lossless: parameters("lossless=1"),
		realTime: offers("preset", "veryfast"), lowDelay: x265LowDelay, regions: x265Regions,
		manualKeyframes: parameters("keyint=-1:scenecut=0:open-gop=0"),
		hdrParameters:   hdrParameters{display: "master-display", light: "max-cll"},
	},
	{name: "libkvazaar", standsFor: "hevc"},
	{
		name: "libsvtav1", standsFor: "av1", holdsFrames: true, noMaxRate: true,
		preset:   func(s speed) (string, string) { return "preset", s.svtAV1 },
		lowDelay: parameters("pred-struct=1:lookahead=0"), manualKeyframes: offers(),
		hdrParameters: hdrParameters{display: "mastering-display", light: "content-light", inNits: true},
	},
	vpxProfile(profile{
		name: "libaom-av1", standsFor: "av1", slow: true, translated: []string{"preset"},
		preset: func(s speed) (string, string) { return "cpu-used", s.aom },
	}),
	{name: "librav1e", standsFor: "av1", holdsFrames: true},
	vpxProfile(profile{name: "libvpx"}),
	// Newer versions of libav list more formats with alpha, and refuse them as experimental.
	vpxProfile(profile{name: "libvpx-vp9", usualPixel: func(p frame.PixelFormat) bool { return !p.HasAlpha() || p == frame.YUVA420P }}),
	{name: "mjpeg", writesProfile: true, usualPixel: lavfi.IsFullRange},
	{name: "mpeg2video", lowDelay: mpeg2LowDelay},
	{name: "libwebp_anim", readsTimestamps: true, endAnimation: endAnimatedWebP},
	{name: "png", writesGamma: true, writesProfile: true},
	{name: "apng", writesGamma: true, writesProfile: true},
	// It does not declare its layouts, and refuses "5.1(side)".
	{name: "libopus", channels: []frame.ChannelLayout{"mono", "stereo", "3.0", "quad", "5.0", "5.1", "6.1", "7.1"}},
	{name: "wavpack", blockSamples: [2]int{128, 131072}},
}

func profileOf(name string) profile {
	if index := slices.IndexFunc(profiles, func(p profile) bool { return p.name == name }); index >= 0 {
		return profiles[index]
	}
	if strings.HasSuffix(name, quickSyncSuffix) {
		return quickSyncProfile(name)
	}
	return profile{name: name}
}

// NeedsCUDA reports whether an encoder of that name works only on one of NVIDIA's GPUs.
func NeedsCUDA(name string) bool { return profileOf(name).hardware == nvenc }

func x264Profile(name, standsFor string) profile {
	return profile{
		name: name, standsFor: standsFor, readsTimestamps: true, changesBitRate: true, closesGOP: true, preset: x264Preset,
		realTime: offers("preset", "veryfast"), manualKeyframes: offers("g", endlessGOP, "sc_threshold", "0"),
		lossless:      func(t tuning) { t.options["crf"], t.options["qp"] = "-1", "0" },
		hdrParameters: hdrParameters{display: "mastering-display", light: "cll"},
		pass:          func(t tuning, _ int, path string) { t.offer("stats", path) },
		lowDelay: func(t tuning) {
			if !strings.Contains(t.options["tune"], "zerolatency") {
				t.options["tune"] = strings.TrimPrefix(t.options["tune"]+",zerolatency", ",")
			}
		},
		// The fastest preset lacks adaptive quantisation. This is too weak to do anything but carry the offset of a refresh.
		regions: func(t tuning) {
			if t.options["preset"] == "ultrafast" {
				t.offer("aq-mode", "1", "aq-strength", "0.01")
			}
		},
	}
}

func x264Preset(s speed) (name, value string) { return "preset", s.x264 }

// vpxProfile completes that of an encoder with the options of libvpx.
func vpxProfile(p profile) profile {
	p.needsMinRate, p.lowDelay = true, offers("lag-in-frames", "0")
	p.realTime = offers("deadline", "realtime", "usage", "realtime", "cpu-used", "8")
	p.manualKeyframes = offers("g", endlessGOP, "keyint_min", endlessGOP, "no-scenecut", "1")
	return p
}

// translateForX265 also keeps it from writing its settings to standard error.
func translateForX265(t tuning, _ bool) error {
	if threshold, given := t.options["sc_threshold"]; given {
		t.offerParameters("scenecut=" + threshold)
	}
	t.options["x265-params"] = "log-level=error:" + t.options["x265-params"]
	return translateForSoftware(t)
}

func x265Pass(t tuning, number int, path string) {
	t.offerParameters(av.Options{"pass": strconv.Itoa(number), "stats": path}.String())
}

func x265LowDelay(t tuning) {
	text, _ := setting(t.options, "bf", "bframes")
	if frames, _ := strconv.Atoi(text); frames > 0 {
		t.offerParameters("frame-threads=1:bframes=" + text + ":rc-lookahead=" + strconv.Itoa(frames+1))
	} else {
		t.offerParameters("frame-threads=1:bframes=0:b-adapt=0:rc-lookahead=0:scenecut=0:cutree=0:open-gop=0")
	}
}

func x265Regions(t tuning) {
	if preset := t.options["preset"]; preset == "ultrafast" || preset == "superfast" {
		t.offerParameters("aq-mode=1:aq-strength=0.01")
	}
}

func mpeg2LowDelay(t tuning) {
	if frames, _ := heldFrames(t.options); frames == 0 {
		t.options["flags"] += "+low_delay"
	}
}
