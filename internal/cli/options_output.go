package cli

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/pipeline"
)

// outputOptions collects the options that stand before one output.
type outputOptions struct {
	pipeline.Output
	fileOptions
	// stream takes the value of an option for some streams, and then joins PerStream.
	stream pipeline.StreamSettings
	// programTags is by the index of the program.
	programTags map[int]map[string]string
	muxDelay    string
	isExact     bool
}

func (c *command) newOutput(url string) *outputOptions {
	out := &outputOptions{programTags: map[int]map[string]string{}, Output: pipeline.Output{
		URL: url, Options: pipeline.Options{}, Overwrite: c.overwrite, CopyUnknown: c.copiesUnknown, Video: pipeline.Video{Timing: c.timing},
		Metadata: map[string]string{}, StreamMetadata: map[string]map[string]string{}, ChapterMetadata: map[int]map[string]string{},
	}}
	out.fileOptions = fileOptions{command: c, libav: out.Options}
	return out
}

// timings holds the values of -fps_mode, and the numbers that its old name -vsync took.
var timings = map[string]pipeline.Timing{
	"auto": pipeline.AutoTiming, "cfr": pipeline.ConstantTiming, "vfr": pipeline.VariableTiming, "passthrough": pipeline.VariableTiming,
	"drop": pipeline.RenumberedTiming,
	"-1":   pipeline.AutoTiming, "0": pipeline.VariableTiming, "1": pipeline.ConstantTiming, "2": pipeline.VariableTiming,
}

var usualCodecs = []string{
	pipeline.Copy, "h264", "hevc", "av1", "vp9", "prores", "h264_nvenc", "hevc_nvenc", "av1_nvenc", "libx264", "libx265",
	"aac", "flac", "libopus", "mp3", "pcm_s16le", "ass", "mov_text", "srt", "webvtt",
}

func (out *outputOptions) options() optionTable {
	return slices.Concat(out.fileTable(), out.streamTable(), out.videoTable(), out.audioTable(), out.tagTable())
}

func (out *outputOptions) fileTable() optionTable {
	return optionTable{
		{usage: "f FORMAT", value: text(&out.Format),
			help: "Use this muxer, whatever the file's extension says"},
		{usage: "map STREAM", value: calls(out.addMap),
			help: "Add streams, as in `0`, `0:a`, `1:v:0`, `v:0` or `[label]`. `0:s?` is optional, and `-0:a:1` removes a stream that was added earlier"},
		{usage: "vn", value: switches(&out.Video.Disabled), help: "Leave out video"},
		{usage: "an", value: switches(&out.Audio.Disabled), help: "Leave out audio"},
		{usage: "sn", value: switches(&out.NoSubtitles), help: "Leave out subtitles"},
		{usage: "dn", value: switches(&out.NoData), help: "Leave out data"},
		{usage: "ss TIME", value: into(&out.span.start, parseTime), help: "Discard what the filters give before this time"},
		{usage: "t TIME", value: into(&out.span.length, parseSpan), help: "Stop after so long. It overrules `-to`"},
		{usage: "to TIME", value: into(&out.span.end, parseSpan), help: "Stop at this time"},
		{usage: "shortest", value: switches(&out.Shortest),
			help: "End the file with its shortest video or audio stream"},
		{usage: "fs BYTES", value: into(&out.MaxBytes, parseSizeLimit),
			help: "End the file at this size, such as `10M`. Its last packet and its index come on top"},
		{usage: "target TYPE", value: calls(checkTarget, targetNames()...),
			help: "Set what a disc or a tape needs. TYPE is `pal-`, `ntsc-` or `film-`, and then `vcd`, `svcd`, `dvd`, `dv` or `dv50`. Other options overrule it"},
		{usage: "muxdelay SECONDS", value: into(&out.muxDelay, microseconds),
			help: "Set the longest delay between storing and decoding, as in MPEG-TS. The default is 0.7"},
		{usage: "muxpreload SECONDS", value: out.forwards("preload", microseconds),
			help: "Set that delay at the start of MPEG-PS"},
		{usage: "bitexact", value: switches(&out.isExact),
			help: "Write nothing that depends on libav's version or on chance"},
	}
}

func (out *outputOptions) streamTable() optionTable {
	stream := &out.stream
	return optionTable{
		{usage: "c CODEC", aliases: codecAliases, perStream: true, value: text(&stream.Codec, usualCodecs...),
			help: "Encode with this encoder or codec, or `copy`"},
		{usage: "filter GRAPH", aliases: "vf:v af:a", perStream: true, value: calls(out.setFilter),
			help: "Run a graph with one input and one output. A second for the same streams replaces the first, with a warning"},
		{usage: "filter_script FILE", perStream: true, value: out.script(calls(out.setFilter)),
			help: "Read that graph from a file"},
		{usage: "b RATE", aliases: "vb:v ab:a", perStream: true, value: calls(out.setBitRate),
			help: "Aim at this bit rate. With no specifier, it is for video"},
		{usage: "q N", aliases: "qscale aq:a", perStream: true, value: out.forwardsEach("q"),
			help: "Encode at a fixed quality, on the codec's own scale"},
		{usage: "profile NAME", perStream: true, value: out.forwardsEach("profile"),
			help: "Use this profile of the codec. With no specifier, it is for the video if there is any"},
		{usage: "bits_per_raw_sample N", perStream: true, value: out.forwardsEach("bits_per_raw_sample"),
			help: "Say how many bits of each sample are used"},
		{usage: "frames N", aliases: "vframes:v aframes:a dframes:d", perStream: true, value: into(&stream.Frames, atLeast[int64](1)),
			help: "End the file after N frames"},
		{usage: "tag TAG", aliases: tagAliases, perStream: true, value: text(&stream.Tag),
			help: "Set the four characters by which the container names the codec. [HEVC in MP4](time-and-tags.md#hevc-in-mp4) is `hvc1` by default"},
		{usage: "disposition FLAGS", perStream: true, value: text(&stream.Disposition, "0", "attached_pic", "default", "forced"),
			help: "Set the streams' roles, as in `default+forced` or `0`. With `+` or `-`, it changes those of the source"},
		{usage: "bsf FILTERS", aliases: bsfAliases, perStream: true, value: text(&stream.BitstreamFilters),
			help: "Rewrite the packets with bitstream filters, as in `h264_metadata=level=4.1,dump_extra`"},
		{usage: "streamid INDEX:ID", value: calls(out.setStreamID),
			help: "Give a stream its number in the container, such as a PID"},
		{usage: "time_base RATIO", perStream: true, value: into(&stream.TimeBase, parseRatio),
			help: "Propose a time base to the container"},
		{usage: "copyinkf", perStream: true, value: switches(&stream.CopyLeading),
			help: "Also copy the packets before the first keyframe"},
		{usage: "copypriorss 0", perStream: true, value: oneOf(&stream.SkipEarly, map[string]bool{"-1": false, "0": true, "1": false}),
			help: "Start a copy at the first keyframe after the input's `-ss`, and not the last before it"},
	}
}

func (out *outputOptions) videoTable() optionTable {
	video := &out.stream.Video
	return optionTable{
		{usage: "s SIZE", perStream: true, value: intoSize(&video.Width, &video.Height),
			help: "Scale after the filters"},
		{usage: "sws_flags FLAGS", value: out.forwardsEach("sws_flags", "area", "bicubic", "bilinear", "lanczos", "neighbor"),
			help: "Set the method of `-s`, and of each `scale` in `-vf` that names none"},
		{usage: "aspect RATIO", perStream: true, value: into(&video.Aspect, parseAspect),
			help: "Set the shape in which the picture is shown, such as `16:9`. A copy gets it in its container"},
		{usage: "pix_fmt FORMAT", perStream: true, value: into(&video.Pixel, parsePixel),
			help: "Convert to this pixel format after the filters"},
		{usage: "noautoscale", perStream: true, takesDigit: true, value: switches(&video.AnySize),
			help: "Let raw video and `image2pipe` follow a [change of size](graphs.md#changes-in-mid-stream). Other outputs keep their first"},
		{usage: "r RATE", perStream: true, value: into(&video.FrameRate, parseRate),
			help: "Duplicate and drop frames to get a constant frame rate"},
		{usage: "fpsmax RATE", perStream: true, value: into(&video.MaxFrameRate, parseRate),
			help: "Act as `-r` if the graph's rate is higher"},
		{usage: "fps_mode MODE", perStream: true, value: oneOf(&video.Timing, timings),
			help: "Say how frames are timed. `cfr` gives a constant rate: that of `-r`, or else the graph's. It is the default for Y4M, DV, MXF, GXF and SWF, " +
				"which have no timestamps. `vfr` and `passthrough` never duplicate a frame, and drop frames only to stay within `-r`. `drop` spaces all frames evenly"},
		{usage: "enc_time_base RATIO", perStream: true, value: into(&video.TimeBase, parseEncoderTimeBase),
			help: "Round the times of frames to this, or with `demux` or `filter` to the graph's. By default they stay exact, but `-frame_pts` and `-f framemd5` count frames"},
		{usage: "top 1", perStream: true, value: oneOf(&video.FieldOrder, fieldOrders),
			help: "Flag interlaced frames as top field first, or with 0 bottom first"},
		{usage: "force_key_frames WHEN", perStream: true, value: intoNew(&video.ForcedKeyframes, parseForcedKeyframes),
			help: "Add keyframes. WHEN is times with commas between them, among which may be `chapters` or `chapters-0.1`, or it is `source`, " +
				"`scd_metadata`, or an expression such as `expr:gte(t,n_forced*2)`"},
		{usage: "keyframe-interval TIME", perStream: true, value: into(&video.KeyframeInterval, parseLength),
			help: "Set the time between keyframes. `-g` counts frames instead"},
		{usage: "pass N", perStream: true, value: into(&video.Pass, atLeast(0)),
			help: "Write a log of the encoding with 1, spread the bits by it with 2, or do both with 3. NVENC keeps no log, so `h264`, `hevc` and `av1` then mean software"},
		{usage: "passlogfile PREFIX", perStream: true, value: text(&video.PassLog),
			help: "Name that log `PREFIX-N.log`, where N counts the job's streams. The default is `ffmpeg2pass`"},
		{usage: "psnr", value: calls(out.measurePSNR),
			help: "Have the encoder measure its PSNR, which `-v verbose` shows"},
		{usage: "low-latency", perStream: true, value: switches(&video.LowLatency),
			help: "Output each frame's packet before taking the next frame. It uses a fast preset unless you give `-preset`"},
		{usage: "refresh", perStream: true, value: switches(&video.Refresh),
			help: "Encode a picture at higher quality once it has stopped changing. It needs `settle` on [band_hash](filters/band_hash.md), and libx264 or libx265"},
		{usage: "gpu N", perStream: true, value: calls(out.setGPU),
			help: "Use the GPU of this number, if it is there"},
	}
}

func (out *outputOptions) audioTable() optionTable {
	audio := &out.stream.Audio
	return optionTable{
		{usage: "ar RATE", perStream: true, value: into(&audio.SampleRate, parseSampleRate), help: "Resample to this rate"},
		{usage: "ac N", perStream: true, value: into(&audio.Channels, atLeast(0)), help: "Mix to the usual layout of N channels"},
		{usage: "ch_layout LAYOUT", aliases: "channel_layout", perStream: true, value: text(&audio.Layout, "mono", "stereo", "5.1", "7.1"),
			help: "Mix to this layout. Before `-i`, it describes raw audio"},
		{usage: "sample_fmt FORMAT", perStream: true, value: text(&audio.Sample, "s16", "s16p", "s32", "s32p", "flt", "fltp"),
			help: "Convert to this sample format"},
	}
}

func (c *command) parseOutput(g group) (pipeline.Output, error) {
	out := c.newOutput(g.url)
	arguments := slices.Clone(g.arguments)
	for i, a := range arguments {
		if a.name == vsync {
			arguments[i].name = "fps_mode"
		}
	}
	err := out.parse(out.options(), append(targetArguments(arguments), arguments...), out.addOther, out.keepStream)
	if err == nil {
		out.Start, out.Duration, err = out.resolveSpan(g.url)
	}
	if _, given := out.Options["max_delay"]; out.muxDelay != "" && !given {
		out.Options["max_delay"] = out.muxDelay
	}
	if out.isExact {
		out.Options["fflags"] += "+bitexact"
		out.addCodecFlag("bitexact")
	}
	return out.Output, cmp.Or(err, out.tagPrograms())
}

func (out *outputOptions) addOther(a argument) error {
	// Some of libav's formats have options of these names.
	if declared().input.has(a.name) && !slices.Contains([]string{"loop", "crop", "resize"}, a.name) {
		return usage("%v is an option for an input, but stands before the output %s; move it before an -i", a, out.URL)
	}
	addLibavOption(out.Options, a)
	return nil
}

func (out *outputOptions) keepStream() {
	if !reflect.ValueOf(out.stream).IsZero() {
		out.stream.Specifier = cmp.Or(out.stream.Specifier, out.specifier)
		out.PerStream, out.stream = append(out.PerStream, out.stream), pipeline.StreamSettings{}
	}
}

func (out *outputOptions) addMap(name string) error {
	out.Streams = append(out.Streams, name)
	return nil
}

func (out *outputOptions) setFilter(graph string) error {
	for i, earlier := range out.PerStream {
		if earlier.Filter != "" && earlier.Specifier == out.specifier {
			out.warnf("the graph %s of %s is not used, because a later one replaces it; a comma would join them", earlier.Filter, out.URL)
			out.PerStream[i].Filter = ""
		}
	}
	out.stream.Filter = graph
	return nil
}

func (out *outputOptions) setBitRate(rate string) error {
	addLibavOption(out.Options, argument{name: "b", specifier: cmp.Or(out.specifier, "v"), value: rate})
	return nil
}

func (out *outputOptions) setStreamID(text string) error {
	index, id, _ := strings.Cut(text, ":")
	_, indexErr := atLeast(0)(index)
	number, err := strconv.ParseInt(id, 0, 32)
	if err != nil || indexErr != nil || number < 0 {
		return errors.New("it must have the form INDEX:ID, as 0:256 has")
	}
	out.stream = pipeline.StreamSettings{Specifier: index, ID: int(number)}
	return nil
}

func (out *outputOptions) setGPU(number string) error {
	return cmp.Or(out.gpus.choose(number), out.forwardsEach("gpu").set(number))
}

func (out *outputOptions) measurePSNR(text string) error {
	on, err := strconv.ParseBool(text)
	if on {
		out.addCodecFlag("psnr")
	}
	return err
}

// addCodecFlag also reaches the streams that have flags of their own.
func (out *outputOptions) addCodecFlag(flag string) {
	out.Options["flags"] += ""
	for key := range out.Options {
		if key == "flags" || strings.HasPrefix(key, "flags:") {
			out.Options[key] += "+" + flag
		}
	}
}

func parseForcedKeyframes(text string) (forced pipeline.ForcedKeyframes, err error) {
	if expression, found := strings.CutPrefix(text, "expr:"); found && expression != "" {
		return pipeline.ForcedKeyframes{Expression: expression}, nil
	}
	for item := range strings.SplitSeq(text, ",") {
		distance, isChapters := strings.CutPrefix(strings.TrimSpace(item), "chapters")
		at, err := parseOffset(cmp.Or(strings.TrimPrefix(distance, "+"), "0"))
		switch {
		case text == "source" || text == "source_no_drop":
			forced.AtSource = true
		case text == "scd_metadata":
			forced.AtScenes = true
		case err != nil:
			return forced, fmt.Errorf("%q is not a time; an expression has expr: before it", item)
		case isChapters:
			forced.AtChapters = append(forced.AtChapters, at)
		default:
			forced.At = append(forced.At, at)
		}
	}
	return forced, nil
}

func parseEncoderTimeBase(text string) (frame.Rational, error) {
	switch text {
	case "0":
		return frame.Rational{}, nil
	case "-1", "demux", "filter":
		return pipeline.GraphTimeBase, nil
	}
	return parseRatio(text)
}
