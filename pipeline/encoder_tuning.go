package pipeline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

var (
	x264Encoders = []string{"libx264", "libx264rgb"}
	// lagEncoders share the options of libvpx.
	lagEncoders = []string{"libvpx", "libvpx-vp9", "libaom-av1"}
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
	codec   av.Codec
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
	list := strings.TrimPrefix(t.codec.Name(), "lib") + "-params"
	t.options[list] = strings.TrimSuffix(parameters+":"+t.options[list], ":")
}

func (t tuning) is(names ...string) bool { return slices.Contains(names, t.codec.Name()) }

// setBitRate makes a rate both the aim and the limit, which is the form that encoders can change.
func (t tuning) setBitRate(bitsPerSecond int64, lowLatency bool) {
	rate, buffer := strconv.FormatInt(bitsPerSecond, 10), bitsPerSecond
	if t.options["b"] = rate; t.is("libsvtav1") {
		return // it takes a limit only in place of an aim
	}
	if lowLatency {
		buffer /= 2
	}
	t.options["maxrate"] = rate
	t.offer("bufsize", strconv.FormatInt(buffer, 10))
	if _, byQuality := setting(t.options, "crf", "cq"); lowLatency && !byQuality && t.is(lagEncoders...) {
		t.offer("minrate", rate)
	}
}

// tune adds what the Output's Video and its liveness call for to options that have been translated.
func (e *encoder) tune(options av.Options, format frame.Format) {
	t, video := tuning{e.codec(), options}, e.track.output.Video
	t.offer("forced-idr", "1")
	if video.LowLatency || t.is("libaom-av1") && e.track.output.isPrompt() {
		t.hurry()
	}
	if e.track.output.isPrompt() {
		t.cutDelay()
	}
	if video.KeyframeInterval != 0 {
		t.leaveKeyframesToUs()
	}
	if e.refreshes() {
		t.allowRegions()
	}
	if t.codec.IsNVENC() {
		t.completeNVENC()
		t.raiseCeiling(format, e.rate)
	}
}

func (t tuning) hurry() {
	switch {
	case t.codec.IsNVENC():
		t.offer("tune", "ull")
	case t.is("libx265") || t.is(x264Encoders...):
		t.offer("preset", "veryfast")
	case t.is(lagEncoders...):
		t.offer("deadline", "realtime", "usage", "realtime", "cpu-used", "8")
	}
}

// shortenBlocks is for WavPack, which would gather up to 8 s of sound for one packet.
func (t tuning) shortenBlocks(format frame.Format) {
	const least, most = 128, 131072 // samples, as the encoder has them
	if t.is("wavpack") {
		t.offer("frame_size", strconv.Itoa(min(max(format.SampleRate/2, least), most)))
	}
}

// cutDelay makes each picture's packet come out before the next picture goes in.
func (t tuning) cutDelay() {
	switch {
	case t.codec.IsNVENC():
		t.offer("delay", "0", "bf", "0", "zerolatency", "1")
		t.stopLookingAhead()
	case t.is(x264Encoders...):
		if !strings.Contains(t.options["tune"], "zerolatency") {
			t.options["tune"] = strings.TrimPrefix(t.options["tune"]+",zerolatency", ",")
		}
	case t.is("libx265"):
		text, _ := setting(t.options, "bf", "bframes")
		if frames, _ := strconv.Atoi(text); frames > 0 {
			t.offerParameters("frame-threads=1:bframes=" + text + ":rc-lookahead=" + strconv.Itoa(frames+1))
		} else {
			t.offerParameters("frame-threads=1:bframes=0:b-adapt=0:rc-lookahead=0:scenecut=0:cutree=0:open-gop=0")
		}
	case t.is(lagEncoders...):
		t.offer("lag-in-frames", "0")
	case t.is("libsvtav1"):
		t.offerParameters("pred-struct=1:lookahead=0")
	case t.is("mpeg2video"):
		if frames, _ := heldFrames(t.options); frames == 0 {
			t.options["flags"] += "+low_delay"
		}
	default:
		t.offer("thread_type", "slice")
	}
}

// leaveKeyframesToUs stops the encoder from making keyframes that it was not asked for.
func (t tuning) leaveKeyframesToUs() {
	const endless, longestOfLibavcodec = "1073741824", "600"
	switch {
	case t.is(x264Encoders...):
		t.offer("g", endless, "sc_threshold", "0")
	case t.is("libx265"):
		t.offerParameters("keyint=-1:scenecut=0:open-gop=0")
	case t.codec.IsNVENC() || t.is(lagEncoders...):
		t.offer("g", endless, "keyint_min", endless, "no-scenecut", "1")
	case !t.is("libsvtav1"):
		t.offer("g", longestOfLibavcodec, "sc_threshold", endless)
	}
}

// refreshes reports whether still pictures can be coded finer. libav has no way to ask NVENC for that.
func (e *encoder) refreshes() bool {
	t := tuning{e.codec(), e.offered()}
	_, fixed := setting(t.options, "qp")
	mode, _ := setting(t.options, "aq-mode")
	return e.track.output.Video.Refresh && (t.is("libx265") || t.is(x264Encoders...)) &&
		!fixed && mode != "0" && t.options["crf"] != "0"
}

// allowRegions turns on adaptive quantisation in the presets that lack it, too weakly to do anything
// but carry the offset of a refresh.
func (t tuning) allowRegions() {
	switch preset := cmp.Or(t.options["preset"], "medium"); {
	case t.is("libx265") && (preset == "ultrafast" || preset == "superfast"):
		t.offerParameters("aq-mode=1:aq-strength=0.01")
	case preset == "ultrafast":
		t.offer("aq-mode", "1", "aq-strength", "0.01")
	}
}
