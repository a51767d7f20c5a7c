package pipeline

import (
	"slices"
	"strconv"
)

// completeNVENC settles what libav's versions, or the driver's presets, would each settle in their own way.
func (t tuning) completeNVENC() {
	// The low-latency presets have one keyframe in all, and the others up to three B-frames.
	const usualGOP, presetBFrames = "250", 3
	t.offer("g", usualGOP)
	if t.is("h264_nvenc") {
		t.offer("profile", "high")
	}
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
}

// stopLookingAhead avoids the presets that look ahead. libav takes an rc-lookahead of 0 for the preset's own.
func (t tuning) stopLookingAhead() {
	if !slices.Contains([]string{"p6", "p7", "hq"}, t.options["preset"]) {
		return
	}
	if t.offer("tune", "ll"); t.options["tune"] != "ll" && t.options["tune"] != "ull" {
		t.options["preset"] = "p5"
	}
}
