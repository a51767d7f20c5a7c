package wiring

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/syntax"
)

var croppedSize, uncroppedSize = regexp.MustCompile(`\bc([wh])\b`), regexp.MustCompile(`\b(i|in_)[wh]\b`)

// plainQuickSyncVPP does the steps of vpp_qsv in its order.
func plainQuickSyncVPP(f syntax.Filter) ([]syntax.Filter, error) {
	isOn := func(key string) bool {
		value, _ := take(&f, key)
		return !slices.Contains([]string{"", "0", "false"}, value.Text)
	}
	for _, key := range []string{"denoise", "detail"} {
		if isOn(key) {
			return nil, f.Name.At.Errorf("vpp_qsv: %s has no counterpart; use %s", key, map[string]string{"denoise": "hqdn3d", "detail": "unsharp"}[key])
		}
	}
	fields, _ := take(&f, "rate")
	start := follower("null", f)
	start.Inputs, f.Inputs = f.Inputs, nil
	if isOn("deinterlace") {
		start.Name.Text = "bwdif"
		give(&start, "mode", "send_frame", f.Name.At)
	}
	rate, crop, tones, turn := follower("fps", f), follower("crop", f), follower("tonemapx", f), follower("transpose", f)
	if move(&f, "framerate", &rate, "fps", "%s"); start.Arguments != nil && (rate.Arguments != nil || fields.Text == "field" || fields.Text == "1") {
		start.Arguments[0].Value.Text = "send_field"
	}
	for _, key := range []string{"w", "h", "x", "y"} {
		move(&f, "c"+key, &crop, key, "%s")
	}
	if isOn("tonemap") {
		give(&tones, "format", "nv12", f.Name.At)
	}
	amplifies := isOn("procamp")
	controls := takeProcAmp(&f, "brightness", "saturation", "contrast", "hue")
	chain := append([]syntax.Filter{start}, withOptions(rate, crop, tones)...)
	if amplifies {
		chain = append(chain, controls...)
	}
	if direction, found := take(&f, "transpose"); found && direction.Text != "-1" {
		give(&turn, "dir", strings.Replace(direction.Text, "_hflip", "_flip", 1), direction.At)
	}
	move(&f, "scale_mode", &f, "mode", "%s")
	move(&f, "width", &f, "w", "%s")
	if move(&f, "height", &f, "h", "%s"); has(f, "w") && !has(f, "h") {
		give(&f, "h", "-1", f.Name.At)
	}
	for i, argument := range f.Arguments {
		if crop.Arguments != nil && uncroppedSize.MatchString(argument.Value.Text) {
			return nil, argument.Value.At.Errorf("vpp_qsv: after a crop, write the size in numbers or by cw and ch")
		}
		f.Arguments[i].Value.Text = croppedSize.ReplaceAllString(argument.Value.Text, "i$1")
	}
	scaled, err := quickSyncMethods.plainColorScale(f)
	if chain = append(chain, scaled...); err != nil || turn.Arguments == nil {
		return chain, err
	}
	turned, err := plainTranspose(turn)
	return append(chain, turned...), err
}
