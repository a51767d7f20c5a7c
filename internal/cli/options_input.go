package cli

import (
	"cmp"
	"errors"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/catalog"
	"github.com/gofilter/gofilter/pipeline"
)

// inputOptions collects the options that stand before one -i.
type inputOptions struct {
	pipeline.Input
	fileOptions
	// stream takes the value of an option for some streams, and then joins PerStream.
	stream  pipeline.InputStreamSettings
	fromEnd time.Duration
	// displays is by stream specifier.
	displays map[string]*display
}

func (c *command) newInput(url string) *inputOptions {
	in := &inputOptions{Input: pipeline.Input{URL: url, Options: pipeline.Options{}}, displays: map[string]*display{}}
	in.fileOptions = fileOptions{command: c, libav: in.Options}
	return in
}

func (in *inputOptions) options() optionTable {
	stream := &in.stream
	return append(optionTable{
		{usage: "f FORMAT", value: text(&in.Format),
			help: "Use this demuxer or device, such as `rawvideo`, `lavfi`, `concat` or `x11grab`"},
		{usage: "s SIZE", perStream: true, value: in.forwards("video_size", checkSize),
			help: "Give the size of raw video or of a capture, as libav's `-video_size` does. Its `-framerate` gives the rate"},
		{usage: "pix_fmt FORMAT", perStream: true, value: in.forwards("pixel_format", pixelName),
			help: "Give the pixel format of raw video or of a capture"},
		{usage: "ar RATE", perStream: true, value: in.forwards("sample_rate", sampleRateInHertz),
			help: "Give the sample rate of raw audio or of a capture"},
		{usage: "ac N", perStream: true, value: into(&in.Channels, atLeast(0)),
			help: "Give the channels of raw audio or of a capture"},
		{usage: "r RATE", perStream: true, value: calls(in.setRate),
			help: "Play the video at this rate, whatever its timestamps say. A copy follows it only if it has none, as bare H.264"},
		{usage: "ss TIME", value: into(&in.span.start, parseOffset),
			help: "Start at this time, exact to the frame and the sample. A copied stream starts at the keyframe before it. A negative time delays the input"},
		{usage: "sseof -TIME", value: into(&in.fromEnd, parseTimeFromEnd),
			help: "Start so long before the end"},
		{usage: "seek_timestamp 1", value: oneOf(&in.StartFrom, map[string]pipeline.Origin{"0": pipeline.FromBeginning, "1": pipeline.FromZero}),
			help: "Take `-ss` for a timestamp of the file, and not a time from its beginning"},
		{usage: "noaccurate_seek", value: switches(&in.NoAccurateSeek),
			help: "Keep the frames between `-ss` and the keyframe before it"},
		{usage: "t TIME", value: into(&in.span.length, parseSpan), help: "Stop after so long. It overrules `-to`"},
		{usage: "to TIME", value: into(&in.span.end, parseSpan), help: "Stop at this time"},
		{usage: "itsoffset TIME", value: into(&in.Offset, parseOffset),
			help: "Delay the input, or with a minus sign bring it forward"},
		{usage: "itsscale FACTOR", perStream: true, value: into(&stream.TimeScale, parseFactor),
			help: "Multiply the timestamps and the durations"},
		{usage: "isync INPUT", value: calls(in.setLeader),
			help: "Keep the distance from another input, whose timestamps are of the same clock"},
		{usage: "loop 1", value: oneOf(&in.Loop, map[string]bool{"0": false, "1": true, "false": false, "true": true}),
			help: "Loop an image or an image sequence. A single image is decoded only once"},
		{usage: "stream_loop N", value: into(&in.Repeat, atLeast(pipeline.Forever)),
			help: "Play N more times, or with -1 for ever"},
		{usage: "re", value: switches(&in.Realtime),
			help: "Read no faster than the input plays. The job is then [live](#files)"},
		{usage: "readrate SPEED", value: calls(in.setReadRate),
			help: "Read at most so many times as fast as it plays. 1 is `-re`, and 0 is no limit"},
		{usage: "readrate_initial_burst TIME", value: into(&in.ReadBurst, parseTime),
			help: "Read so much at once before that limit starts"},
		{usage: "c DECODER", aliases: codecAliases, perStream: true, value: text(&stream.Decoder),
			help: "Use this decoder. A name such as `h264_cuvid` selects that codec, and uses NVDEC if possible"},
		{usage: "tag TAG", aliases: tagAliases, perStream: true, value: text(&stream.Tag),
			help: "Overrule the container's name for the codec"},
		{usage: "bsf FILTERS", aliases: bsfAliases, perStream: true, value: text(&stream.BitstreamFilters),
			help: "Rewrite the packets with bitstream filters, before anything else"},
		{usage: "vn", value: in.disables("v"), help: "Hide its video from the job"},
		{usage: "an", value: in.disables("a"), help: "Hide its audio"},
		{usage: "sn", value: in.disables("s"), help: "Hide its subtitles"},
		{usage: "dn", value: in.disables("d"), help: "Hide its data"},
		{usage: "discard WHAT", perStream: true, value: oneOf(stream, discards),
			help: "With `nokey`, read only keyframes. `all` hides the streams"},
		{usage: "apply_cropping MODE", perStream: true, value: in.forwardsEach("apply_cropping"),
			help: "Say whose [crop](time-and-tags.md#a-containers-crop) to apply: `all`, `codec`, `container` or `none`. The default is `all`"},
		{usage: "noautorotate", perStream: true, takesDigit: true, value: in.eitherSwitch(&in.NoAutorotate, &stream.NoAutorotate),
			help: "Keep pictures as they are stored, with their display matrix"},
		{usage: "display_rotation DEGREES", perStream: true, value: in.changesDisplay((*display).rotate),
			help: "Replace the display matrix with a turn, counter-clockwise. A copy keeps it, and any other output is turned by it"},
		{usage: "display_hflip", perStream: true, value: in.changesDisplay((*display).flipHorizontally),
			help: "Swap left and right after that turn"},
		{usage: "display_vflip", perStream: true, value: in.changesDisplay((*display).flipVertically),
			help: "Swap top and bottom after that turn"},
		{usage: "top 1", perStream: true, value: calls(in.setFieldOrder, "0", "1"),
			help: "Flag the frames as interlaced with the top field first, or with 0 the bottom"},
		{usage: "canvas_size SIZE", perStream: true, value: intoSize(&stream.CanvasWidth, &stream.CanvasHeight),
			help: "Set the size of the pictures that bitmap [subtitles](#subtitles) are drawn on"},
		{usage: "fix_sub_duration", perStream: true, value: switches(&stream.FixDuration),
			help: "End each converted subtitle when the next starts"},
		{usage: "dump_attachment FILE", perStream: true, value: calls(in.extract),
			help: "Save attachments, such as fonts. An empty name stands for each one's own, and the job needs no output"},
	}, in.hardwareOptions()...)
}

func (in *inputOptions) hardwareOptions() optionTable {
	return optionTable{
		{usage: "hwaccel NAME", perStream: true, value: calls(in.setAccelerator, "auto", "cuda", "cuvid", "none", "nvdec", "qsv", "vaapi"),
			help: "With `none`, decode in software, and with `vaapi` or `qsv`, by [VAAPI](intel-and-amd.md) where it can. `auto`, `cuda`, `cuvid` and `nvdec` all select the default behaviour"},
		{usage: "hwaccel_device GPU", perStream: true, value: calls(in.gpus.choose),
			help: "Use the GPU of this number, name or render node, if it is there"},
		{usage: "gpu N", perStream: true, value: calls(in.gpus.choose), help: "Do the same, in the words of a `_cuvid` decoder"},
		{usage: "hwaccel_output_format FORMAT", perStream: true, value: calls(checkHardwareFormat),
			help: "Change nothing, since the planner moves frames to where each filter runs"},
		{usage: "resize SIZE", perStream: true, value: in.forwardsEach("resize"),
			help: "With a `_cuvid` decoder, scale the pictures"},
		{usage: "crop TOPxBOTTOMxLEFTxRIGHT", perStream: true, value: in.forwardsEach("crop"),
			help: "With a `_cuvid` decoder, cut off these margins first"},
		{usage: "deint MODE", perStream: true, value: in.forwardsEach("deint", "adaptive", "bob", "weave"),
			help: "With a `_cuvid` decoder and `bob` or `adaptive`, deinterlace an interlaced stream with [bwdif](filters/bwdif.md)"},
		{usage: "drop_second_field 1", perStream: true, value: in.forwardsEach("drop_second_field"),
			help: "Have `-deint` keep the frame rate, which it otherwise doubles"},
	}
}

var discards = map[string]pipeline.InputStreamSettings{
	"none": {}, "default": {}, "nokey": {KeyframesOnly: true}, "all": {Disabled: true},
}

func (c *command) parseInput(g group) (pipeline.Input, error) {
	in := c.newInput(g.url)
	err := in.parse(in.options(), g.arguments, in.addOther, in.keepStream)
	if err == nil {
		in.Start, in.Duration, err = in.resolveSpan(g.url)
	}
	if in.Start < 0 {
		in.Offset, in.Start = in.Offset-in.Start, 0
	}
	if in.fromEnd > 0 && in.Start > 0 {
		c.warnf("-ss overrules -sseof for %s", g.url)
	} else if in.fromEnd > 0 {
		in.Start, in.StartFrom = in.fromEnd, pipeline.FromEnd
	}
	if filters := c.audioFilters(); len(filters) > 0 {
		in.PerStream = append(in.PerStream, pipeline.InputStreamSettings{Specifier: "a", Filters: filters})
	}
	in.MaxJump = c.maxJump
	return in.Input, err
}

func (in *inputOptions) addOther(a argument) error {
	// Raw audio and captures have a layout of their own, and the scaler's flags stand anywhere.
	if name := a.name; declared().output.has(name) && name != "ch_layout" && name != "sws_flags" && name != "bitexact" {
		return usage("%v is an option for an output, but stands before -i %s; move it after the last input", a, in.URL)
	}
	if a.name != "bitexact" { // decoders are exact anyway
		addLibavOption(in.Options, a)
	}
	return nil
}

func (in *inputOptions) keepStream() {
	if !reflect.ValueOf(in.stream).IsZero() {
		in.stream.Specifier = cmp.Or(in.stream.Specifier, in.specifier)
		in.PerStream, in.stream = append(in.PerStream, in.stream), pipeline.InputStreamSettings{}
	}
}

// audioFilters returns those that the global options put behind every decoder of audio.
func (c *command) audioFilters() (filters []graph.Filter) {
	if c.async > 0 {
		drift := cmp.Or(c.audioDrift, 100*time.Millisecond)
		filters = append(filters, graph.Use("aresample", graph.Set("async", c.async), graph.Set("min_hard_comp", drift), graph.Set("first_pts", 0)))
	}
	if c.volume != nil {
		filters = append(filters, graph.Use("volume", graph.Set("volume", float64(*c.volume)/256)))
	}
	return filters
}

func (in *inputOptions) disables(kind string) value {
	return calls(func(text string) (err error) {
		on, err := strconv.ParseBool(text)
		if on {
			in.stream = pipeline.InputStreamSettings{Specifier: kind, Disabled: true}
		}
		return err
	})
}

// eitherSwitch sets the file's own field unless a specifier is given, so that a later option can undo it.
func (in *inputOptions) eitherSwitch(ofFile, ofStream *bool) value {
	return calls(func(text string) error {
		if in.specifier == "" {
			return switches(ofFile).set(text)
		}
		return switches(ofStream).set(text)
	})
}

func (in *inputOptions) setAccelerator(name string) error {
	type accelerator struct{ none, vaapi bool }
	var asked accelerator
	choices := map[string]accelerator{
		"none": {none: true}, "auto": {}, "cuda": {}, "cuvid": {}, "nvdec": {}, "vaapi": {vaapi: true}, "qsv": {vaapi: true},
	}
	if err := oneOf(&asked, choices).set(name); err != nil {
		return err
	}
	in.gpus.numbersAreNodes = in.gpus.numbersAreNodes || asked.vaapi
	return cmp.Or(in.eitherSwitch(&in.NoNVDEC, &in.stream.NoNVDEC).set(strconv.FormatBool(asked.none)),
		in.eitherSwitch(&in.VAAPI, &in.stream.VAAPI).set(strconv.FormatBool(asked.vaapi)))
}

func checkHardwareFormat(text string) error {
	if _, err := frame.ParsePixelFormat(text); err != nil && !catalog.NamesMemory(text) && text != "cuvid" {
		return errors.New("it must be cuda, vaapi, qsv or a pixel format")
	}
	return nil
}

func (in *inputOptions) setRate(text string) (err error) {
	switch {
	case strings.HasPrefix(in.specifier, "a"):
	case strings.Trim(in.specifier, "vV:0") != "":
		return errors.New("an input has one rate for all its video; open it twice for two")
	default:
		in.FrameRate, err = parseRate(text)
	}
	return err
}

func (in *inputOptions) setReadRate(text string) error {
	speed, err := strconv.ParseFloat(text, 64)
	if err != nil || !(speed >= 0) {
		return errors.New("it must be a number, 0 or more")
	}
	if in.Realtime, in.ReadRate = speed == 1, speed; in.Realtime {
		in.ReadRate = 0
	}
	return nil
}

func (in *inputOptions) setLeader(text string) error {
	index, err := atLeast(-1)(text)
	if in.SyncTo = nil; index >= 0 {
		in.SyncTo = &index
	}
	return err
}

func (in *inputOptions) setFieldOrder(text string) error {
	var order frame.FieldOrder
	err := oneOf(&order, fieldOrders).set(text)
	if mode := map[frame.FieldOrder]string{frame.TopFieldFirst: "tff", frame.BottomFieldFirst: "bff"}[order]; mode != "" {
		in.stream.Specifier = strings.TrimSuffix("v:"+strings.TrimLeft(in.specifier, "v:"), ":")
		in.stream.Filters = []graph.Filter{graph.Use("setfield", graph.Set("mode", mode))}
	}
	return err
}

func (in *inputOptions) extract(path string) error {
	in.stream.Extract, in.stream.ExtractTo, in.extracts = true, strings.TrimPrefix(path, "file:"), true
	return nil
}

// display is a turn counter-clockwise, and then flips.
type display struct {
	degrees                  float64
	horizontally, vertically bool
}

func (d *display) rotate(text string) error { return into(&d.degrees, parseNumber).set(text) }

func (d *display) flipHorizontally(text string) error { return switches(&d.horizontally).set(text) }

func (d *display) flipVertically(text string) error { return switches(&d.vertically).set(text) }

func (d display) orientation() *frame.Orientation {
	o := frame.Orientation{Mirrored: d.horizontally != d.vertically, Degrees: -int(math.Round(math.Mod(d.degrees, 360)))}
	if o.Mirrored { // it comes first there, which reverses the turn
		o.Degrees = -o.Degrees
	}
	if d.vertically {
		o.Degrees += 180
	}
	o.Degrees = (o.Degrees + 360) % 360
	return &o
}

func (in *inputOptions) changesDisplay(change func(*display, string) error) value {
	return calls(func(text string) error {
		d := cmp.Or(in.displays[in.specifier], &display{})
		err := change(d, text)
		in.displays[in.specifier], in.stream.Orientation = d, d.orientation()
		return err
	})
}
