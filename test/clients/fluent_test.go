package clients

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

type fluentEvents struct {
	CodecData struct {
		Format, Duration, Video, Audio string
		VideoDetails                   []string `json:"video_details"`
		AudioDetails                   []string `json:"audio_details"`
	}
	Progress []struct {
		Frames, TargetSize   int
		Timemark             string
		Percent, CurrentKbps float64
	}
	Error string
}

func fluent(t *testing.T, job, input string) (l link, events fluentEvents) {
	t.Helper()
	l = newLink(t)
	l.run(t, "node", testdata("fluent.js"), job, input).decode(t, &events)
	return l, events
}

func TestFluentFFmpegReadsTheCapabilities(t *testing.T) {
	testenv.Long(t)
	type entry struct {
		Type, Input, Output                                    string
		CanMux, CanDemux, CanEncode, CanDecode, MultipleInputs bool
	}
	var all struct{ Formats, Codecs, Encoders, Filters map[string]entry }
	newLink(t).run(t, "node", testdata("fluent.js"), "capabilities").decode(t, &all)

	assert.Equal(t, entry{CanMux: true, CanDemux: true}, all.Formats["mp4"])
	assert.Equal(t, entry{CanMux: true}, all.Formats["null"])
	assert.Equal(t, entry{Type: "video", CanEncode: true, CanDecode: true}, all.Codecs["h264"])
	assert.True(t, all.Codecs["libx264"].CanEncode)
	assert.Equal(t, entry{Type: "video"}, all.Encoders["libx264"])
	assert.Equal(t, entry{Type: "audio"}, all.Encoders["aac"])
	assert.Equal(t, entry{Type: "subtitle"}, all.Encoders["mov_text"])
	assert.Equal(t, entry{Input: "video", Output: "video"}, all.Filters["scale"])
	assert.Equal(t, entry{Input: "video", Output: "video", MultipleInputs: true}, all.Filters["overlay"])
	assert.Equal(t, entry{Input: "none", Output: "audio"}, all.Filters["sine"])
}

func TestFluentFFmpegTranscodesWithEvents(t *testing.T) {
	testenv.Long(t)
	l, events := fluent(t, "transcode", clip(t))
	require.Empty(t, events.Error)

	assert.Equal(t, "h264 160x90, 100 frames", videoOf(t, l.file("out.mp4")))
	audio := testmedia.Probe(t, l.file("out.mp4")).First("audio")
	assert.Equal(t, []int{2, 22050}, []int{audio.Channels, audio.SampleRate})
	assert.InEpsilon(t, 4*48000/8, len(testmedia.FFmpeg(t, "-i %s -map 0:a -c copy -f data -", l.file("out.mp4"))), 0.2)
	written, err := os.ReadFile(l.file("out.mp4"))
	require.NoError(t, err)
	assert.Regexp(t, ` bitrate=200 `, string(written), "the settings that x264 notes in its stream")

	input := events.CodecData
	assert.Equal(t, "mov,mp4,m4a,3gp,3g2,mj2", input.Format)
	assert.Equal(t, "00:00:04.00", input.Duration)
	assert.Regexp(t, `^h264 `, input.Video)
	assert.Contains(t, input.VideoDetails, "25 fps")
	assert.Regexp(t, `^aac `, input.Audio)
	assert.Contains(t, input.AudioDetails, "44100 Hz")

	require.Greater(t, len(events.Progress), 2)
	var percents []float64
	for _, progress := range events.Progress {
		assert.NotEmpty(t, progress.Timemark, "a line that is not progress was taken for it")
		percents = append(percents, progress.Percent)
	}
	last := events.Progress[len(events.Progress)-1]
	assert.Less(t, percents[0], 75.0)
	assert.InDelta(t, 100, last.Percent, 5)
	assert.Regexp(t, `^00:00:0(3\.[89]|4\.[01])\d$`, last.Timemark)
	assert.Equal(t, 100, last.Frames)
	assert.InDelta(t, len(written)/1024, last.TargetSize, 2)
	assert.Positive(t, last.CurrentKbps)
}

func TestFluentFFmpegTakesScreenshots(t *testing.T) {
	testenv.Long(t)
	l, events := fluent(t, "screenshots", clip(t))
	require.Empty(t, events.Error)

	for name, color := range map[string][]byte{"shot-1.png": red, "shot-2.png": green, "shot-3.png": blue} {
		assert.Equal(t, "png 160x90, 1 frames", videoOf(t, l.file(name)))
		assertColor(t, color, corner(t, l.file(name), 0))
	}
}

func TestFluentFFmpegWritesToAStream(t *testing.T) {
	testenv.Long(t)
	l, events := fluent(t, "stream", clip(t))
	require.Empty(t, events.Error)

	assert.Equal(t, []string{"h264", "aac"}, testmedia.Probe(t, l.file("out.mp4")).Codecs())
	assert.Equal(t, "h264 320x180, 100 frames", videoOf(t, l.file("out.mp4")))
}

func TestFluentFFmpegReportsAMissingInput(t *testing.T) {
	testenv.Long(t)
	l, events := fluent(t, "convert", "missing.mp4")

	assert.Regexp(t, `(?is)^ffmpeg exited with code \d+: .*missing\.mp4.*no such file`, events.Error)
	assert.NoFileExists(t, l.file("out.mp4"))
}
