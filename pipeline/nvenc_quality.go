package pipeline

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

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

func translateForNVENC(codec av.Codec, options av.Options, automatic bool) error {
	if step := slices.IndexFunc(speeds, func(s speed) bool { return s.x264 == options["preset"] }); step >= 0 {
		options["preset"] = speeds[step].nvenc
	}
	if options["tune"] == "zerolatency" {
		options["tune"], options["zerolatency"], options["delay"], options["bf"] = "ull", "1", "0", "0"
	}
	if options["profile"] == "high444" {
		delete(options, "profile") // x264 takes it as a ceiling, and libav chooses NVENC's 4:4:4 by the pixels
	}
	if quality, err := number(options, "cq"); automatic && err == nil && quality == 0 {
		options["crf"] = "0" // as in software
	}
	if err := translateQuantiser(options, automatic); err != nil {
		return err
	}
	scale := qualityScales[codec.ID().String()]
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

// translateQuantiser keeps global_quality from NVENC, which some versions of libav give to it as the QP and
// others refuse. The software encoders ignore -q, so it counts only where the user has named NVENC.
func translateQuantiser(options av.Options, automatic bool) error {
	for _, name := range []string{"q", "global_quality"} {
		if _, given := options[name]; !given {
			continue
		}
		quantiser, err := number(options, name)
		if err != nil {
			return err
		}
		if delete(options, name); !automatic && options["qp"] == "" {
			options["qp"] = fmt.Sprint(math.Round(quantiser))
		}
	}
	return nil
}

// raiseCeiling gives constant quality room for the bits that it needs. With no -maxrate the driver stays
// within the lowest level that holds the picture, and a finer quality then changes nothing.
func (t tuning) raiseCeiling(format frame.Format, rate frame.Rational) {
	// The limits of levels 4.1 and 5.1 in the Main tier, and just under that of level 5.2 in the High one.
	const least, mostInMainTier, most = 20e6, 40e6, 230e6
	quality, _ := strconv.ParseFloat(t.options["cq"], 64)
	if quality <= 0 || t.options["maxrate"] != "" || t.options["level"] != "" && t.options["level"] != "auto" {
		return
	}
	scale := qualityScales[t.codec.ID().String()]
	pixelsPerSecond := float64(format.Width*format.Height) * rate.Float()
	ceiling := pixelsPerSecond * scale.bitsPerPixel * math.Exp2((scale.usual-quality)/scale.stepsToDouble)
	t.offer("maxrate", strconv.Itoa(int(min(max(ceiling, least), most))))
	if ceiling > mostInMainTier {
		t.offer("tier", "1") // more players take the High tier than take level 6
	}
}
