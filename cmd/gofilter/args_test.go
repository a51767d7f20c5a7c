package main

import (
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/pipeline"
)

func mustParse(t *testing.T, line string) *command {
	t.Helper()
	c, err := parseCommand(strings.Fields(line))
	require.NoError(t, err)
	return c
}

func TestOptionsBelongToTheFileAfterThem(t *testing.T) {
	c := mustParse(t, "-f rawvideo -s hd720 -pix_fmt bgra -r 30000/1001 -ss 1:02.5 -to 65 -i - --device=cuda:1 "+
		"-loop 1 -framerate 30 -i b.png -c copy -vcodec hevc -map 0 -map -0:a -b:a 96k -t 200ms a.mkv -y "+
		"--vf scale=-2:720 -s 640x360 -ar 44.1k -loop 0 -metadata title=a=b -metadata:s:a:0 language=fin -v warning -- -b.gif")

	assert.Equal(t, hwctx.Config{Kind: hwctx.CUDA, Index: 1}, c.device)
	assert.Equal(t, slog.LevelWarn, c.level)
	assert.Equal(t, []pipeline.Input{
		{
			URL: "-", Format: "rawvideo", Options: pipeline.Options{"video_size": "hd720", "pixel_format": "bgra"},
			FrameRate: frame.Rational{Num: 30000, Den: 1001}, Start: 62500 * time.Millisecond, Duration: 2500 * time.Millisecond,
		},
		{URL: "b.png", Loop: true, Options: pipeline.Options{"framerate": "30"}},
	}, c.job.Inputs)
	assert.Equal(t, []pipeline.Output{
		{
			URL: "a.mkv", Overwrite: true, Options: pipeline.Options{"b:a": "96k"}, Streams: []string{"0", "-0:a"},
			Video: pipeline.Video{Codec: "hevc"}, Audio: pipeline.Audio{Codec: "copy"}, Duration: 200 * time.Millisecond,
			Metadata: map[string]string{}, StreamMetadata: map[string]map[string]string{},
		},
		{
			URL: "-b.gif", Overwrite: true, Options: pipeline.Options{"loop": "0"},
			Video: pipeline.Video{Filter: "scale=-2:720", Width: 640, Height: 360}, Audio: pipeline.Audio{SampleRate: 44100},
			Metadata: map[string]string{"title": "a=b"}, StreamMetadata: map[string]map[string]string{"a:0": {"language": "fin"}},
		},
	}, c.job.Outputs)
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
		"-i a":                           "no output is named",
		"doctr":                          `did you mean "doctor"?`,
		"-i a b -an":                     "no file follows -an",
		"-i a -vf":                       "-vf needs a value",
		"-vf hflip -i a b":               "-vf is an option for an output",
		"-i a -re b":                     "-re is an option for an input",
		"-i a -vf hflip -vf vflip b":     "join the two with a comma",
		"-i a -filter_complx x b":        `did you mean "filter_complex"?`,
		"-i a -aspect 4:3 b":             "FFmpeg's -aspect is not supported; use the setdar filter",
		"-i a -bsf:v null b":             "FFmpeg's -bsf:v is not supported",
		"-i a -copyts b":                 "FFmpeg's -copyts is not supported",
		"-i a -c:a:1 copy b":             "-c:a:1 is not supported",
		"-i a -c:s mov_text b":           "-c:s mov_text: it is not supported",
		"-hwaccel vaapi -i a b":          "-hwaccel vaapi: it is not supported",
		"-i a -t soon b":                 "-t soon: it is not a time",
		"-i a -t 1,5 b":                  "-t 1,5: it is not a time",
		"-i a -ss -1 b":                  "-ss -1: it is not a time",
		"-i a -ss 5 -to 2 b":             "must come after -ss",
		"-i a -t 1 -to 2 b":              "cannot both be given",
		"-i a -r 0 b":                    "not a frame rate",
		"-i a -s big b":                  "not a size",
		"-i a -pix_fmt nope b":           "unknown pixel format",
		"-i a -frames:v 0 b":             "1 or more",
		"-i a -metadata title b":         "KEY=VALUE",
		"-i a b --device cpu:1":          "the choices are auto, cpu, cuda and cuda:N",
		"-i a b --explain=yaml":          "the choices are dot, json, text",
		"-i a b -y -n":                   "cannot both be given",
		"-i a –vf hflip b":               "typographic dash; type -vf",
		"-i a -map_metadata 1 b":         "-map_metadata 1: it is not supported",
		"-i a -metadata:s:v rotate=90 b": "is not supported",
		"-nostdin doctor":                "a subcommand comes first",
		"-i a -fps_mode drop b":          "-fps_mode drop: it is not supported",
		"-metadata:s:a:0 k=v -i a b":     "is an option for an output",
		"-stream_loop -2 -i a b":         "-1 or more",
		"-i a b -filter_threads plenty":  "whole number",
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
		return readScript(path)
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

func FuzzParseCommand(f *testing.F) {
	f.Add("-y -ss 1 -i a -vf hflip -c:v h264 -metadata:s:v k=v --explain=dot -- b")
	f.Add("-h filter=x - -- --=")
	f.Fuzz(func(t *testing.T, line string) {
		if strings.Contains(line, "script") || strings.Contains(line, "-/") {
			t.Skip("it would read a file")
		}
		c, err := parseCommand(strings.Split(line, " "))
		if err != nil {
			assert.Equal(t, exitWrongCommand, exitStatus(err))
		} else if !c.help && !c.version {
			assert.NotEmpty(t, c.job.Outputs)
		}
	})
}
