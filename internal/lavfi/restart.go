package lavfi

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// libavfilter sets a filter up for one format. To take another it must be opened again, which is right only
// for a filter that would not miss what it has counted or kept.

// restartTable has the traits that matter when a stream changes format. A filter may be in traitsTable too.
var restartTable = []traitsRow{
	{Restarts | SetsFormat, "crop format noformat pad rotate scale setdar setsar transpose zscale " +
		"colormatrix colorspace setparams setrange tonemap v360 aformat channelmap channelsplit pan"},
	{Restarts, "null split hflip vflip setfield addroi iccdetect iccgen qp alphaextract extractplanes premultiply unpremultiply " +
		"avgblur bilateral boxblur cas convolution dblur deband deblock dilation edgedetect erosion gblur median nlmeans sab smartblur sobel unsharp " +
		"chromahold chromashift colorbalance colorchannelmixer colorcontrast colorcorrect colorhold colorize colorlevels colortemperature curves " +
		"eq exposure hue huesaturation limiter lut lut1d lut3d lutrgb lutyuv monochrome negate pseudocolor rgbashift selectivecolor " +
		"shuffleplanes swapuv vibrance chromakey colorkey despill hsvhold hsvkey lumakey " +
		"delogo drawbox drawgrid fillborders geq lenscorrection overlay pixelize shear asplit"},
	{Restarts | ChannelNeutral, "anull afade atrim volume"},
	{Restarts | SetsFormat | ChannelNeutral, "aresample"},
	{ChannelNeutral, "aloop apad areverse aselect asetnsamples asetpts asettb"},
	{Restarts | Remembers, "ass bwdif drawtext fade hqdn3d showinfo subtitles vignette yadif " +
		"acompressor agate allpass bandpass bandreject bass biquad equalizer highpass highshelf lowpass lowshelf treble"},
}

// countingOptions gives the options with which a filter goes by its first frame, or by a count of frames or samples.
var countingOptions = map[string][]string{
	"afade":     {"start_sample", "ss", "nb_samples", "ns"},
	"aresample": {"first_pts"},
	"atrim":     {"duration", "durationi", "start_sample", "end_sample", "start_pts", "end_pts"},
	"drawtext":  {"textfile", "timecode"},
	"fade":      {"start_frame", "s"},
	"volume":    {"replaygain"},
}

var (
	// counters matches the variables and functions of expressions that count frames or keep a value.
	counters    = regexp.MustCompile(`\b(n|N|frame_num|nb_consumed_samples|startpts|startt|st|ld|rand|randomi?)\b`)
	frameNumber = regexp.MustCompile(`\bn\b`)
	timeName    = regexp.MustCompile(`\b(t|pos)\b`)
)

// counts reports whether the options make a filter depend on the frames that it has had.
func (f Filter) counts() bool {
	if f.Option(slices.Concat(countingOptions[f.Name], writtenFiles[f.Name])...) != "" ||
		strings.HasSuffix(f.Name, "fade") && f.Option("duration", "d") == "" {
		return true
	}
	return slices.ContainsFunc(f.Arguments, func(a Argument) bool {
		switch {
		case a.Key == "enable": // CountingFrom puts n right
			return counters.MatchString(frameNumber.ReplaceAllString(a.Value, ""))
		case f.IsPlainText(a.Key), strings.Contains(a.Key, "file"):
			return false
		default:
			return counters.MatchString(a.Value) || f.Has(Resizes) && timeName.MatchString(a.Value)
		}
	})
}

// CountsFramesIn reports whether the filter is a fade whose duration rounds to no tick of a time base. It then goes
// by the number of frames that it has had.
func (f Filter) CountsFramesIn(timeBase frame.Rational) bool {
	if f.Name != "fade" {
		return false
	}
	duration, ok := av.ParseDuration(f.Option("duration", "d"))
	return !ok || duration.Seconds() <= timeBase.Float()/2
}

// CountingFrom returns commands with "enable" rewritten for a filter that has been opened after so many frames.
func CountingFrom(frames int64, commands []Argument) []Argument {
	commands = slices.Clone(commands)
	for i, command := range commands {
		if command.Key == "enable" && frames > 0 {
			commands[i].Value = frameNumber.ReplaceAllString(command.Value, fmt.Sprintf("(n+%d)", frames))
		}
	}
	return commands
}
