package cli

import (
	"io"
	"log/slog"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/pipeline"
)

func mustParse(t *testing.T, line string) *command {
	t.Helper()
	words := strings.FieldsFunc(line, func(char rune) bool { return char == ' ' })
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], "\t", " ")
	}
	c, err := parseCommand(words)
	require.NoError(t, err, line)
	return c
}

func TestOptionsBelongToTheFileAfterThem(t *testing.T) {
	c := mustParse(t, "-f rawvideo -s hd720 -pix_fmt bgra -r 30000/1001 -ss 1:02.5 -to 65 -i - --device=cuda:1 "+
		"-loop 1 -framerate 30 -i b.png -c copy -vcodec hevc -map 0 -map -0:a -b:a 96k -t 200ms a.mkv -y "+
		"--vf scale=-2:720 -s 640x360 -ar 44.1k -loop 0 -metadata title=a=b -metadata:s:a:0 language=fin -v warning -- -b.gif")

	assert.Equal(t, hwctx.Config{Kind: hwctx.CUDA, Index: 1}, c.job.DeviceConfig)
	assert.Equal(t, slog.LevelWarn, c.level)
	assert.Equal(t, []pipeline.Input{
		{
			URL: "-", Format: "rawvideo", Options: pipeline.Options{"video_size": "hd720", "pixel_format": "bgra"},
			FrameRate: frame.Rational{Num: 30000, Den: 1001}, Start: 62500 * time.Millisecond, Duration: 2500 * time.Millisecond,
		},
		{URL: "b.png", Loop: true, Options: pipeline.Options{"framerate": "30"}},
	}, c.job.Inputs)
	a, b := c.job.Outputs[0], c.job.Outputs[1]
	assert.Equal(t, pipeline.Output{
		URL: "a.mkv", Overwrite: true, Options: pipeline.Options{"b:a": "96k"}, Streams: []string{"0", "-0:a"}, Duration: 200 * time.Millisecond,
		PerStream: []pipeline.StreamSettings{{Codec: "copy"}, {Specifier: "v", Codec: "hevc"}},
		Metadata:  map[string]string{}, StreamMetadata: map[string]map[string]string{}, ChapterMetadata: map[int]map[string]string{},
	}, a)
	assert.Equal(t, pipeline.Output{
		URL: "-b.gif", Overwrite: true, Options: pipeline.Options{"loop": "0"},
		PerStream: []pipeline.StreamSettings{
			{Specifier: "v", Filter: "scale=-2:720"}, {Video: pipeline.Video{Width: 640, Height: 360}}, {Audio: pipeline.Audio{SampleRate: 44100}},
		},
		Metadata: map[string]string{"title": "a=b"}, StreamMetadata: map[string]map[string]string{"a:0": {"language": "fin"}},
		ChapterMetadata: map[int]map[string]string{},
	}, b)
}

func TestSpellingsThatMeanTheSame(t *testing.T) {
	file := filepath.Join(t.TempDir(), "value.txt")
	writeFile(t, file, "k=v w\r\n")
	for one, other := range map[string]string{
		"-autorotate 0 -i a b":                   "-noautorotate -i a b",
		"-noautorotate -autorotate 1 -i a b":     "-i a b",
		"-noautorotate -autorotate -i a b":       "-i a b",
		"-i a -autoscale 0 b":                    "-i a -noautoscale b",
		"-i a -vcodec:1 x -vf y -vframes 2 b":    "-i a -c:v:1 x -filter:v y -frames:v 2 b",
		"-i a -b 1M -ab 1k b":                    "-i a -b:v 1M -b:a 1k b",
		"-i a -g:v:0 1 -g:v:1 2 -g 3 b":          "-i a -g 3 b",
		"-readrate 1 -i a b":                     "-re -i a b",
		"-i a -t 1 -to 5 b":                      "-i a -t 1 b",
		"-i a -ar 48k -ac 2.0 b":                 "-i a -ar 48000 -ac 2 b",
		"-i a b -threads 4 -thread_queue_size 9": "-i a b",
		"-vsync 1 -i a b":                        "-i a b -vsync cfr",
		"-i a -max_delay 5 -muxdelay 1 b":        "-i a -max_delay 5 b",
		"-i a -/metadata " + file + " b":         "-i a -metadata k=v\tw b",
		"-init_hw_device drm=d:/dev/dri/renderD129 -init_hw_device vaapi=v@d -filter_hw_device v -i a b": "-vaapi_device 1 -i a b",
		"-init_hw_device qsv=q:hw,child_device=/dev/dri/renderD130 -hwaccel qsv -i a b":                  "-hwaccel vaapi -hwaccel_device 2 -i a b",
		"-init_hw_device cuda=x:1 -i a b":          "-hwaccel_device 1 -i a b",
		"-gpu x -i a b -init_hw_device cuda=x:2,k": "-filter_hw_device 2 -i a b",
	} {
		assert.Equal(t, mustParse(t, other).job, mustParse(t, one).job, one)
	}
}

func TestVsyncIsForAllOutputsUnlessTheyHaveTheirOwn(t *testing.T) {
	outputs := mustParse(t, "-i a -vsync vfr b c -vsync cfr d").job.Outputs
	assert.Equal(t, []pipeline.StreamSettings{{Video: pipeline.Video{Timing: pipeline.VariableTiming}}}, outputs[0].PerStream)
	assert.Equal(t, pipeline.ConstantTiming, outputs[1].Video.Timing)
	assert.Empty(t, outputs[1].PerStream)
}

func TestOurOwnOptions(t *testing.T) {
	job := mustParse(t, "--limit frame-side=4096 --limit=frame-pixels=8M --limit graph-bytes=4KiB --limit filters=1 --limit filters=20 "+
		"-i a --low-latency --keyframe-interval 2.5 --refresh b --limit expression-depth=1k --limit buffered-bytes=8G").job
	assert.Equal(t, graph.Limits{
		FrameSide: 4096, FramePixels: 8 << 20, GraphBytes: 4096, Filters: 20, ExpressionDepth: 1024, BufferedBytes: 8 << 30,
	}, job.Limits)
	assert.Len(t, limitSetters, reflect.TypeFor[graph.Limits]().NumField())
	assert.Equal(t, []pipeline.StreamSettings{
		{Video: pipeline.Video{LowLatency: true}}, {Video: pipeline.Video{KeyframeInterval: 2500 * time.Millisecond}}, {Video: pipeline.Video{Refresh: true}},
	}, job.Outputs[0].PerStream)

	for options, want := range map[string]*graph.Confinement{
		"":          nil,
		"--confine": {Protocols: []string{"file", "pipe"}},
		"--allow-filters scale,crop --confine --allow-filters pad": {Filters: []string{"scale", "crop", "pad"}, Protocols: []string{"file", "pipe"}},
		"--confine --allow-protocols https,tls":                    {Protocols: []string{"https", "tls"}},
	} {
		assert.Equal(t, want, mustParse(t, options+" -i a b").job.Confinement, options)
	}
}

func TestSignedFlagsAddUp(t *testing.T) {
	c := mustParse(t, "-i a -movflags +faststart -movflags +write_colr -crf 1 -crf 2 b")
	assert.Equal(t, pipeline.Options{"movflags": "+faststart+write_colr", "crf": "2"}, c.job.Outputs[0].Options)
}

func TestLevels(t *testing.T) {
	for text, level := range map[string]slog.Level{
		"error": slog.LevelError, "16": slog.LevelError, "repeat+level+info": slog.LevelInfo, "verbose": slog.LevelDebug,
	} {
		assert.Equal(t, level, mustParse(t, "-i a b -loglevel "+text).level, text)
	}
	assert.Greater(t, mustParse(t, "-i a b -v quiet").level, slog.LevelError)
}

func TestWrongCommandLines(t *testing.T) {
	for line, message := range map[string]string{
		"-y":                                  "no output is named",
		"-i a -vpre x b":                      "FFmpeg's -vpre is not supported. Write the preset's options",
		"-i a -gpu list b":                    "gofilter doctor",
		"-i a -aspect 0 b":                    "not a ratio",
		"-sseof 1 -i a b":                     "must be negative",
		"-itsscale 0 -i a b":                  "must be from",
		"-r:v:1 5 -i a b":                     "one rate for all its video",
		"-i a -fs 0 b":                        "not a size in bytes",
		"-i a -force_key_frames gte(t,1) b":   "has expr: before it",
		"-i a -target dvd b":                  "pal-, ntsc- or film-",
		"-i a -timecode noon b":               "not a timecode",
		"-i a -program st=x b":                "none of title",
		"-i a -metadata:p:0 k=v b":            "-program adds one",
		"-i a -metadata:x k=v b":              "must be g, s, c:N or p:N",
		"-i a -attach /no/such/file b":        "no such file",
		"-i a b -filter_hw_device x":          `there is no GPU "x"`,
		"-i a b -init_hw_device vdpau":        "the types are cuda, vaapi",
		"a.mp4 b.mp4":                         "each input has -i before it",
		"version":                             `did you mean "-version"?`,
		"doctr":                               `did you mean "doctor"?`,
		"-i a b -an":                          "no file follows -an",
		"-i a -vf":                            "-vf needs a value",
		"-vf hflip -i a b":                    "-vf is an option for an output",
		"-i a -re b":                          "-re is an option for an input",
		"-i a -filter_complx x b":             `did you mean "filter_complex"?`,
		"-hwaccel vdpau -i a b":               "-hwaccel vdpau: it is not supported",
		"-i a -t soon b":                      "-t soon: it is not a time",
		"-i a -t 1,5 b":                       "-t 1,5: it is not a time",
		"-i a -ss -1 b":                       "-ss -1: it is not a time",
		"-i a -ss 5 -to 2 b":                  "must come after -ss",
		"-i a -r 0 b":                         "not a frame rate",
		"-i a -s big b":                       "not a size",
		"-i a -pix_fmt nope b":                "unknown pixel format",
		"-i a -frames:v 0 b":                  "1 or more",
		"-i a -metadata title b":              "KEY=VALUE",
		"-i a b --device cpu:1":               "the choices are auto, cpu, cuda[:N], opencl[:N] and vaapi[:NODE]",
		"-i a b --explain=yaml":               "the choices are dot, json, text",
		"-i a b -y -n":                        "cannot both be given",
		"-i a –vf hflip b":                    "typographic dash; type -vf",
		"-nostdin doctor":                     "a subcommand comes first",
		"-metadata:s:a:0 k=v -i a b":          "is an option for an output",
		"-stream_loop -2 -i a b":              "-1 or more",
		"-i a b -filter_threads plenty":       "whole number",
		"-i a b --limit frame-sid=9":          `did you mean "frame-side"?`,
		"-i a b --limit filters":              "a whole number above zero",
		"-i a b --limit filters=0":            "a whole number above zero",
		"-i a b --limit filters=1.5K":         "a whole number above zero",
		"-i a b --limit filters=1MB":          "may end in K, M or G",
		"-i a b --limit filters=17179869185G": "a whole number above zero",
		"-i a b --allow-filters=":             "names with commas between them",
		"-i a b --allow-protocols file,":      "names with commas between them",
		"-i a b --confine=false":              "it takes no value",
		"--refresh -i a b":                    "is an option for an output",
	} {
		_, err := parseCommand(strings.Fields(line))
		require.ErrorContains(t, err, message, line)
		assert.Equal(t, exitWrongCommand, exitStatus(err), line)
	}
}

func TestScriptsAreTheSameHoweverSaved(t *testing.T) {
	const script = "drawtext=text='Grüße\nzweite Zeile',\nhflip\n"
	windows := strings.ReplaceAll(script, "\n", "\r\n")
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) string {
		text, err := unicode.UTF16(order, mark).NewEncoder().String(windows)
		require.NoError(t, err)
		return text
	}
	read := func(contents string) (string, error) {
		path := filepath.Join(t.TempDir(), "graph.txt")
		writeFile(t, path, contents)
		return readScript(path, graph.Limits{})
	}
	for _, saved := range []string{
		script, windows, "\uFEFF" + windows, strings.ReplaceAll(script, "\n", "\r"),
		utf16(unicode.LittleEndian, unicode.UseBOM), utf16(unicode.BigEndian, unicode.UseBOM),
	} {
		text, err := read(saved)
		require.NoError(t, err)
		assert.Equal(t, script, text)
	}
	for _, ambiguous := range []string{"drawtext=text=Gr\xfc\xdfe", utf16(unicode.LittleEndian, unicode.IgnoreBOM)} {
		_, err := read(ambiguous)
		assert.ErrorContains(t, err, "save it as UTF-8")
	}
}

// The words are separated by spaces, and a tab stands for a space inside one.
func FuzzParseCommand(f *testing.F) {
	f.Add("-y -ss 1 -i a -vf hflip -c:v h264 -metadata:s:v k=v --explain=dot -- b")
	f.Add("-h filter=x - -- --=")
	f.Add("-f rawvideo -s hd720 -pix_fmt bgra -r 30000/1001 -ar 44.1k -ac 2 -stream_loop -1 -re -i - -to 1:02.5 -movflags +a -b:a:1 9k b")
	f.Add("--limit buffered-bytes=4GiB --allow-filters a,\tb --device cuda:1 -v repeat+24 -lavfi [0:v]scale=w= --keyframe-interval 2ms b")
	f.Add("-copyts -sseof -1 -itsoffset -2 -display_rotation:v 90 -an -i a -target pal-dvd -force_key_frames 1,chapters-1 -program title=a:st=0 -streamid 0:0x100 b")
	f.Add("bench --size 1x1,hd720 --only key --rounds=2 –sweep")
	f.Fuzz(func(t *testing.T, line string) {
		if strings.Contains(line, "script") || strings.Contains(line, "-/") || strings.Contains(line, "attach") || strings.Contains(line, "\x00") {
			t.Skip("it would read a file, or is no command line")
		}
		words := strings.Split(line, " ")
		for i := range words {
			words[i] = strings.ReplaceAll(words[i], "\t", " ")
		}
		last := len(words) - 1
		for _, candidate := range complete(words[:last], words[last]) {
			assert.True(t, strings.HasPrefix(candidate, words[last]))
		}
		if words[0] == "bench" {
			if request, err := parseBench(words[1:], io.Discard); err == nil {
				assert.NotEmpty(t, request.gpu.Sizes)
			}
			return
		}
		c, err := parseCommand(words)
		if err != nil {
			assert.Equal(t, exitWrongCommand, exitStatus(err))
			assert.True(t, strings.Contains(line, "%") || !strings.Contains(err.Error(), "%!"), "badly formatted: %v", err)
		} else if !c.help && !c.version && c.list == nil {
			assertSensible(t, c.job, words)
		}
	})
}

// assertSensible checks that a job's files are among the words, and that no number has overflowed.
func assertSensible(t *testing.T, job pipeline.Job, words []string) {
	require.NotZero(t, len(job.Outputs)+len(job.Inputs))
	numbers := []int64{int64(job.FilterThreads), job.Limits.BufferedBytes}
	for _, in := range job.Inputs {
		assert.Contains(t, strings.Join(words, " "), in.URL)
		numbers = append(numbers, int64(in.Start), int64(in.Duration), int64(in.FrameRate.Num), int64(in.FrameRate.Den))
	}
	for _, out := range job.Outputs {
		assert.Contains(t, words, out.URL)
		numbers = append(numbers, int64(out.Start), int64(out.Duration), out.MaxBytes)
		for _, s := range out.PerStream {
			numbers = append(numbers, int64(s.Video.KeyframeInterval), s.Frames, int64(s.ID),
				int64(s.Video.Width), int64(s.Video.Height), int64(s.Audio.SampleRate), int64(s.Audio.Channels))
		}
	}
	assert.GreaterOrEqual(t, slices.Min(numbers), int64(0))
}
