package cli

import (
	"encoding/json"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/pipeline"
)

func TestDoctor(t *testing.T) {
	testenv.RequireSimulator(t)
	for name, c := range map[string]struct {
		env      []string
		findings []string
	}{
		"a card":    {testenv.Env(), []string{"GPU 0: Simulated", `h264_nvenc +works`, `hevc_nvenc +works`}},
		"no NVENC":  {testenv.Env(testenv.NoNVENC), []string{"Filters run on: CUDA", `h264_nvenc .* has no NVENC engine`}},
		"no driver": {testenv.EnvWithoutDriver(), []string{"GPU: none.*install NVIDIA's driver", `h264_nvenc +needs a GPU`}},
	} {
		report := gofilter(t, "doctor").with(c.env).succeeds().stdout.String()
		for _, finding := range append(c.findings, `libavcodec \d+\.`, `SIMD: \w+`, `libx264 +works`,
			`OpenCL 0: .*\n  works. To run the filters on it: --device opencl:0`) {
			assert.Regexp(t, finding, report, name)
		}
	}
}

func TestHelp(t *testing.T) {
	for command, pattern := range map[string]string{
		"-h":                   `-stream_loop N +Play N more`,
		"doctor --help":        `--device DEVICE +Use auto`,
		"help completion":      `completion SHELL +print`,
		"help bench":           `bench \(libavfilter\)`,
		"bench -h":             `--rounds N`,
		"-version":             `^gofilter .*\nFFmpeg `,
		"filters":              `(?s)band_hash .* unsharp .* ass .* lavfi\.chromakey .* hqdn3d `,
		"help chromakey":       `(?s)similarity .* keyspace .*lavfi\.chromakey`,
		"help pad_vaapi":       `(?s)^pad_vaapi runs as pad, .* color .*lavfi\.pad`,
		"help lavfi.chromakey": `chromakey \(libavfilter\)`,
		"-h filter=yadif":      `mode .*send_field`,
	} {
		assert.Regexp(t, pattern, gofilter(t, command).succeeds().stdout.String())
	}
	typo := gofilter(t, "help overlya")
	assert.Equal(t, exitWrongCommand, typo.status())
	assert.Contains(t, typo.stderr.String(), `did you mean "overlay"?`)
}

func TestExplainWritesNothing(t *testing.T) {
	clip := makeClip(t)
	explain := func(flag string) string {
		run := gofilter(t, flag+" --device cpu -i %s -vf band_hash=stats_file=stats.txt -c:a copy out.mp4", clip).succeeds()
		assert.Empty(t, readFolder(t, run.Dir))
		return run.stdout.String()
	}

	assert.Regexp(t, `(?s)decode stream 0 .*band_hash.*out.mp4: libx264, because the device is the CPU.*: copy`, explain("--explain"))
	assert.Regexp(t, `(?s)^digraph .*band_hash`, explain("--explain=dot"))
	var plan struct {
		Decoders, Encoders []pipeline.Coder
		Graphs             []json.RawMessage
	}
	require.NoError(t, json.Unmarshal([]byte(explain("--explain=json")), &plan))
	assert.Equal(t, []pipeline.Coder{{File: clip, Name: "h264"}}, plan.Decoders)
	assert.Len(t, plan.Graphs, 1)
	assert.Equal(t, pipeline.Coder{File: "out.mp4", Stream: 1, Name: "copy"}, plan.Encoders[1])
}

func TestMessagesAndProgress(t *testing.T) {
	job := "-f lavfi -i " + testVideo + " -f lavfi -i " + testAudio + " -af volumedetect out.mp4"
	quiet := gofilter(t, "-v error -progress - "+job).succeeds()
	assert.Empty(t, quiet.stderr.String())
	assert.Regexp(t, `(?s)frame=30\n.*out_time=00:00:01.000000\ndrop_frames=0\n.*progress=end\n$`, quiet.stdout.String())

	messages := gofilter(t, "--device cpu "+job).succeeds().stderr.String()
	assert.Contains(t, messages, "max_volume: -18.1 dB", "what a filter prints")
	assert.Contains(t, messages, "done: 30 frames, 1.00 s")
	assert.NotContains(t, messages, "[libx264]")

	verbose := gofilter(t, "--device cpu -v verbose -f lavfi -i %s -vf hflip -f null -", testVideo).succeeds().stderr.String()
	assert.Regexp(t, `time in each step:\n(.*\n)* +\d\.\d{3} s +30 frames  hflip\n`, verbose)
}

func TestTheBarShowsSpeedAndTimeLeft(t *testing.T) {
	now := moment{Stats: pipeline.Stats{Frames: 750, Time: 30 * time.Second, Length: 2 * time.Minute}, elapsed: 10 * time.Second}
	assert.Equal(t, "[#####               ]  25%  00:00:30  frame 750  3.0x  00:00:30 left", now.bar())
	now.Length = 0
	assert.Equal(t, "00:00:30  frame 750  3.0x", now.bar())
	now.Dropped = 7
	assert.Equal(t, "00:00:30  frame 750  3.0x  7 dropped", now.bar())
}

func TestMessagesGoAboveTheBar(t *testing.T) {
	var screen strings.Builder
	console := newConsole(&screen, slog.LevelInfo, false)
	console.setStatus("bar")
	slog.New(logHandler{console: console}).Warn("careful")
	console.setStatus("")
	assert.Equal(t, "bar"+eraseLine+"gofilter: warning: careful\nbar"+eraseLine, screen.String())
}

func TestNamesCannotCommandTheTerminal(t *testing.T) {
	const name, shown = "é\x1b]0;title\a\u009b2J\r.nut", "é\uFFFD]0;title\uFFFD\uFFFD2J\uFFFD.nut"
	noted := gofilter(t, "--device cpu -f lavfi -i %s %s", testVideo, name).succeeds()
	assert.Contains(t, noted.stderr.String(), "encoding "+shown)
	failed := gofilter(t, "--device cpu -i %s out.mp4", name)
	assert.Equal(t, exitFailure, failed.status())
	assert.Contains(t, failed.stderr.String(), "cannot read "+shown)
}

func TestARepeatedWarningIsPrintedOnceAndCounted(t *testing.T) {
	var screen strings.Builder
	console := newConsole(&screen, slog.LevelInfo, false)
	for _, text := range []string{"again", "once", "again", "again"} {
		slog.New(logHandler{console: console}).Warn(text)
	}
	console.countRepeats()
	assert.Equal(t, "gofilter: warning: again\ngofilter: warning: once\ngofilter: warning, 3 times in all: again\n", screen.String())
}
