package encode

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

var (
	// parameterLists are the options that hold an encoder's own, as NAME=VALUE:NAME=VALUE.
	parameterLists = []string{"x264opts", "x264-params", "x265-params", "svtav1-params", "aom-params"}
	// delaySettings count frames that an encoder holds back.
	delaySettings = []string{"bf", "bframes", "rc-lookahead", "sync-lookahead", "lookahead", "la_depth", "lag-in-frames", "delay"}
)

// setting finds what the user has given under any of several names, also in an encoder's list of parameters.
func setting(options av.Options, names ...string) (value string, given bool) {
	for _, name := range names {
		if text, found := options[name]; found {
			value, given = text, true
		}
	}
	for _, list := range parameterLists {
		for pair := range strings.SplitSeq(options[list], ":") {
			if name, text, _ := strings.Cut(pair, "="); slices.Contains(names, strings.ReplaceAll(name, "_", "-")) {
				value, given = text, true
			}
		}
	}
	return value, given
}

// heldFrames returns how many frames the user's options make the encoder hold back, and which options those are.
func heldFrames(options av.Options) (frames int, culprits []string) {
	for _, name := range delaySettings {
		text, _ := setting(options, name)
		if count, _ := strconv.Atoi(text); count > 0 {
			frames, culprits = frames+count, append(culprits, name+"="+text)
		}
	}
	return frames, culprits
}

// tuning adds to an encoder's options, and leaves what the user has given.
type tuning struct {
	candidate
	options av.Options
}

func (t tuning) offer(pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		if _, given := t.options[pair[0]]; !given && t.codec.Takes(pair[0]) {
			t.options[pair[0]] = pair[1]
		}
	}
}

// offerParameters puts parameters before the user's in the encoder's list, where the last one counts.
func (t tuning) offerParameters(parameters string) {
	list := strings.TrimSuffix(strings.TrimPrefix(t.name, "lib"), "rgb") + "-params"
	t.options[list] = strings.TrimSuffix(parameters+":"+t.options[list], ":")
}

// A tweak tunes an encoder for one purpose.
type tweak func(tuning)

func offers(pairs ...string) tweak { return func(t tuning) { t.offer(pairs...) } }

func parameters(list string) tweak { return func(t tuning) { t.offerParameters(list) } }

// apply offers the pairs to an encoder that has no tweak of its own.
func (t tuning) apply(own tweak, pairs ...string) {
	if own == nil {
		own = offers(pairs...)
	}
	own(t)
}

// options returns the user's options in the terms of the encoder in use.
func (e *Encoder) options() (av.Options, error) {
	t := tuning{e.candidate, av.Options{}}
	maps.Copy(t.options, e.Options)
	if e.BitRate > 0 && !e.isAudio() {
		t.setBitRate(e.BitRate, e.LowLatency)
	}
	err := t.translateOptions(e.Codec != e.name)
	return e.codec.Taken(t.options), err
}

// setBitRate makes a rate both the aim and the limit, which is the form that encoders can change.
func (t tuning) setBitRate(bitsPerSecond int64, lowLatency bool) {
	rate, buffer := strconv.FormatInt(bitsPerSecond, 10), bitsPerSecond
	if t.options["b"] = rate; t.noMaxRate {
		return
	}
	if lowLatency {
		buffer /= 2
	}
	t.options["maxrate"] = rate
	t.offer("bufsize", strconv.FormatInt(buffer, 10))
	if _, byQuality := setting(t.options, "crf", "cq"); lowLatency && !byQuality && t.needsMinRate {
		t.offer("minrate", rate)
	}
}

// tune adds what the other settings call for to options that have been translated.
func (e *Encoder) tune(t tuning, format frame.Format) {
	if e.isAudio() {
		if limits := e.blockSamples; e.LowDelay && limits[1] > 0 {
			t.offer("frame_size", strconv.Itoa(min(max(format.SampleRate/2, limits[0]), limits[1])))
		}
		return
	}
	t.offer("forced-idr", "1")
	if e.Timecode != "" {
		t.offer("gop_timecode", e.Timecode)
	}
	t.offerStaticHDR(e.hdr)
	if e.LowLatency || e.LowDelay && e.slow || e.RealTime && e.hardware == nil {
		t.apply(e.realTime)
	}
	if e.LowDelay {
		t.apply(e.lowDelay, "thread_type", "slice")
	}
	e.tuneKeyframes(t)
	if e.refreshes() {
		e.regions(t)
	}
	if e.complete != nil {
		e.complete(t, format, e.rate)
	}
}

// refreshes reports whether still pictures can be coded finer.
func (e *Encoder) refreshes() bool {
	_, fixed := setting(e.Options, "qp")
	mode, _ := setting(e.Options, "aq-mode")
	return e.Refresh && e.regions != nil && !fixed && mode != "0" && e.Options["crf"] != "0"
}

// speed is one step from fast to thorough, as each encoder names it.
type speed struct {
	x264, nvenc, svtAV1, aom string
	vaapi                    int
}

// speeds has the preferred translation of each of NVENC's presets before any other.
var speeds = []speed{
	{"superfast", "p1", "12", "8", 7}, {"ultrafast", "p1", "13", "8", 7}, {"veryfast", "p2", "11", "7", 7},
	{"fast", "p3", "9", "5", 5}, {"faster", "p3", "10", "6", 6}, {"medium", "p4", "8", "4", 4}, {"slow", "p5", "6", "3", 3},
	{"slower", "p6", "5", "2", 2}, {"veryslow", "p7", "4", "1", 1}, {"placebo", "p7", "2", "0", 1},
}

// oldPresets are those that NVENC had before p1 to p7, each with the preset and any tuning that it stands for.
var oldPresets = map[string][2]string{
	"default": {"p4"}, "hp": {"p1"}, "hq": {"p7"}, "bd": {"p5"},
	"ll": {"p4", "ll"}, "llhp": {"p1", "ll"}, "llhq": {"p7", "ll"}, "lossless": {"p4", "lossless"}, "losslesshp": {"p1", "lossless"},
}

const (
	worstCRF      = 63 // libx264 would silently clamp anything higher
	presetChoices = "the presets are ultrafast, superfast, veryfast, faster, fast, medium, slow, slower, veryslow, placebo and p1 to p7"
)

// translateOptions rewrites "q", "crf", "cq", "preset" and "tune" in the terms of the encoder.
func (t tuning) translateOptions(automatic bool) error {
	if text, given := t.options["crf"]; given {
		if quality, err := strconv.ParseFloat(text, 64); err != nil || quality < 0 || quality > worstCRF {
			return refuse(t.options, "crf", fmt.Sprintf("it must be a number from 0 to %d", worstCRF))
		}
	}
	if meant, isOld := oldPresets[t.options["preset"]]; isOld && t.standsFor != "" {
		if t.options["preset"] = meant[0]; t.options["tune"] == "" && meant[1] != "" {
			t.options["tune"] = meant[1]
		}
	}
	if t.translate != nil {
		return t.translate(t, automatic)
	}
	return translateForSoftware(t)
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

func translateForSoftware(t tuning) error {
	// "q" belongs to FFmpeg's command, and not to libav.
	if _, given := t.options["q"]; given {
		const lambdaPerStep = 118
		steps, err := number(t.options, "q")
		if err != nil {
			return err
		}
		t.options["flags"] += "+qscale"
		t.options["global_quality"] = strconv.Itoa(int(steps * lambdaPerStep))
	}
	if quality, given := t.options["cq"]; given {
		t.options["crf"] = quality
	}
	switch tune := t.options["tune"]; {
	case tune == "ll" || tune == "ull":
		t.options["tune"] = "zerolatency"
	case tune == "hq" || tune == "uhq":
		delete(t.options, "tune")
	case tune == "lossless" && t.lossless != nil:
		delete(t.options, "tune")
		t.lossless(t)
	case tune == "lossless":
		return refuse(t.options, "tune", "it cannot encode without loss")
	}
	preset, given := t.options["preset"]
	if _, err := strconv.Atoi(preset); !given || err == nil || t.preset == nil {
		return nil
	}
	step := slices.IndexFunc(speeds, func(s speed) bool { return s.x264 == preset || s.nvenc == preset })
	if step < 0 {
		return refuse(t.options, "preset", presetChoices)
	}
	name, value := t.preset(speeds[step])
	t.options[name] = value
	return nil
}
