package jobs

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// makeFilm returns a file with video, mono and then stereo sound, subtitles, chapters and tags.
func makeFilm(t *testing.T) string {
	t.Helper()
	subtitles, metadata := filepath.Join(t.TempDir(), "text.srt"), filepath.Join(t.TempDir(), "film.ffmeta")
	require.NoError(t, os.WriteFile(subtitles, []byte("1\n00:00:01,000 --> 00:00:01,500\nHello\n"), 0o644))
	require.NoError(t, os.WriteFile(metadata, []byte(";FFMETADATA1\ntitle=Film\ncomment=old\n"+
		"[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=10\ntitle=One\n[CHAPTER]\nTIMEBASE=1/10\nSTART=10\nEND=20\ntitle=Two\n"), 0o644))
	return testmedia.Make(t, "film.mkv", "-f lavfi -i %s -f lavfi -i %s -i %s -i %s -map 0 -map 1 -map 1 -map 2 -map_metadata 3 "+
		"-g 15 -c:a:0 flac -c:a:1 pcm_s16le -ac:a:1 2 -c:s srt -disposition:a:0 0 -metadata:s:a:1 language=fin",
		testVideo, testAudio, subtitles, metadata)
}

func TestChoosingStreams(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	film := Input{URL: makeFilm(t)}
	copied := func(streams ...string) Output {
		return Output{URL: "out.mkv", Streams: streams, Video: Video{Codec: Copy}, Audio: Audio{Codec: Copy}}
	}
	for _, c := range []struct {
		out    Output
		codecs string
	}{
		{copied(), "h264 pcm_s16le ass"},
		{copied("0"), "h264 flac pcm_s16le ass"},
		{copied("0:a:0", "0:0", "0:d?"), "flac h264"},
		{copied("0", "-0:a:1", "-0:s"), "h264 flac"},
		{copied("0:m:language:fin"), "pcm_s16le"},
		{Output{URL: "out.mkv", Streams: []string{"0"}, Audio: Audio{Disabled: true}, NoSubtitles: true}, "h264"},
		{Output{URL: "out.mp4", NoChapters: true}, "h264 aac"},
		{Output{URL: "out.mp3"}, "mp3"},
		{Output{URL: "out.gif"}, "gif"},
	} {
		assert.Equal(t, c.codecs, strings.Join(f.probe(f.convert(film, c.out)).Codecs(), " "), "%+v", c.out)
	}
	assert.NotContains(t, f.log.String(), "WARN")

	lossy := f.convert(film, Output{URL: "out.mp4", Streams: []string{"0:v", "0:s?"}, NoChapters: true})
	assert.Equal(t, []string{"h264"}, f.probe(lossy).Codecs())
	assert.Contains(t, f.log.String(), "stream 0:3 (subtitle, subrip) is left out")
	assert.Contains(t, f.log.String(), `is discarded; add \"0:a\" to the Streams`)
}

func TestAStreamThatWasNamedIsWrittenOrTheJobIsRefused(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	film := Input{URL: makeFilm(t)}
	song := testmedia.Make(t, "song.mp3", "-f lavfi -i %s -f lavfi -i color=size=16x16:duration=0.04 -map 0 -map 1 -c:v png", testAudio)
	for _, c := range []struct {
		in    Input
		out   Output
		named string
	}{
		{film, Output{URL: "out.mp4"}, "0:s"},
		{film, Output{URL: "out.mp4"}, "0:3"},
		{film, Output{URL: "out.webm", PerStream: []StreamSettings{{Specifier: "s", Codec: Copy}}}, "0:s:0"},
		{film, Output{Packets: func(context.Context, Packet) error { return nil }}, "0:s"},
		{Input{URL: song, Realtime: true}, Output{URL: "out.m4a"}, "0:v"},
	} {
		open := func(streams ...string) error {
			f.log.Reset()
			c.out.Streams = streams
			p, err := Open(f.ctx, f.complete(Job{Inputs: []Input{c.in}, Outputs: []Output{c.out}}))
			if err == nil {
				p.Close()
			}
			return err
		}
		err := open("0:a:0", c.named)
		assert.ErrorIs(t, err, ErrInvalidJob, "%+v", c)
		assert.ErrorContains(t, err, `"`+c.named+`?" in Streams would go on without it`)
		assert.Empty(t, names(t, f.folder))
		for _, lenient := range []string{c.named + "?", "0"} {
			assert.NoError(t, open("0:a:0", lenient), "%+v", c)
			assert.Contains(t, f.log.String(), "is left out, because", "%+v", c)
		}
	}
}

func TestAnInputThatNothingUsesGetsAWarning(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	inputs := []Input{lavfi(testVideo), lavfi("color=size=16x16:duration=1")}
	f.run(Job{Inputs: inputs, Outputs: []Output{rawOutput()}})
	assert.Regexp(t, `WARN.*no stream of color=size=16x16:duration=1 is used; ..1.. in Streams asks`, f.log.String())
	assert.Equal(t, 1, strings.Count(f.log.String(), "WARN"))

	f.log.Reset()
	f.run(Job{Inputs: inputs, Graphs: []string{"overlay"}, Outputs: []Output{rawOutput()}})
	assert.NotContains(t, f.log.String(), "WARN")
}

func TestTagsAndChaptersAreKept(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	film := makeFilm(t)
	file := f.probe(f.convert(Input{URL: film, Start: 500 * time.Millisecond}, Output{
		URL: "out.mp4", Duration: time.Second, Metadata: map[string]string{"artist": "Ünï = x", "comment": ""},
		StreamMetadata: map[string]map[string]string{"v:0": {"language": "swe"}},
	}))
	assert.Equal(t, []string{"Film", "Ünï = x", ""}, []string{file.Format.Tags["title"], file.Format.Tags["artist"], file.Format.Tags["comment"]})
	assert.Equal(t, []string{"swe", "fin"}, []string{file.First("video").Tags["language"], file.First("audio").Tags["language"]})
	require.Len(t, file.Chapters, 2)
	second := file.Chapters[1]
	assert.Equal(t, []any{0.5, 1.0, "Two"}, []any{second.Start, second.End, second.Tags["title"]})

	bare := f.probe(f.convert(Input{URL: film}, Output{URL: "bare.mp4", NoInputMetadata: true, NoChapters: true}))
	assert.Empty(t, bare.Chapters)
	assert.NotContains(t, bare.Format.Tags, "title")
}

func TestCopyingGivesFFmpegsPackets(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	packets := func(path string) string {
		return string(testmedia.FFmpeg(t, "-i %s -c copy -map 0 -f framecrc -", path))
	}
	clip := makeClip(t)
	for _, c := range []struct {
		in           Input
		out          Output
		before, rest string
	}{
		{Input{}, Output{URL: "out.mp4"}, "", ""},
		{Input{}, Output{URL: "out.mkv"}, "", ""},
		{Input{}, Output{URL: "out.ts"}, "", ""},
		{Input{Start: 700 * time.Millisecond}, Output{URL: "out.mp4", Duration: time.Second}, "-ss 0.7", "-t 1"},
		{Input{}, Output{URL: "out.mp4", Start: 700 * time.Millisecond}, "", "-ss 0.7"},
	} {
		c.in.URL, c.out.Video.Codec, c.out.Audio.Codec = clip, Copy, Copy
		want := testmedia.Make(t, c.out.URL, c.before+" -i %s -c copy "+c.rest, clip)
		assert.Equal(t, packets(want), packets(f.convert(c.in, c.out)), "%+v", c)
	}
}

func TestSeveralOutputsShareOneDecoder(t *testing.T) {
	f := newFixture(t, hwctx.CUDA)
	p, err := Open(f.ctx, f.complete(Job{
		Inputs: []Input{{URL: makeClip(t)}},
		Graphs: []string{"[0:v]split[a][b];[a]hflip[flipped];[b]thumbnail=60[poster]", "[0:a]volume=0.5[quiet]"},
		Outputs: []Output{
			{URL: "flipped.mp4", Streams: []string{"[flipped]", "[quiet]"}, Options: Options{"b:a": "32k", "movflags": "+faststart"}},
			{URL: "poster.jpg", Streams: []string{"[poster]"}, Options: Options{"q:v": "2"}},
			{URL: "small.mp4", Video: Video{Width: 96, Height: 54, Frames: 10}, Audio: Audio{SampleRate: 8000, Channels: 2}},
			{URL: "frame%02d.png", Video: Video{Filter: "fps=2"}},
		},
	}))
	require.NoError(t, err)
	defer p.Close()
	require.NoError(t, p.Run(f.ctx))

	assert.Len(t, p.Plan().Decoders, 2)
	assert.Equal(t, 60, f.probe(f.path("flipped.mp4")).First("video").Frames)
	poster := f.probe(f.path("poster.jpg")).First("video")
	assert.Equal(t, []any{1, "yuvj420p"}, []any{poster.Frames, poster.Pixel})
	small := f.probe(f.path("small.mp4"))
	video, audio := small.First("video"), small.First("audio")
	assert.Equal(t, []int{96, 54, 10, 8000, 2}, []int{video.Width, video.Height, video.Frames, audio.SampleRate, audio.Channels})
	assert.Equal(t, 4, f.probe(f.path("frame%02d.png")).First("video").Frames)
	assert.Contains(t, f.log.String(), "small.mp4 with libx264, because h264_nvenc does not open")
}

// The raw video is several times what an input reads ahead.
func TestStreamsNeededFarApartDoNotDeadlock(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	const video = "color=size=640x360:rate=30:duration=4"
	long := testmedia.Make(t, "long.nut", "-f lavfi -i %s -f lavfi -i sine=duration=4 -c:v rawvideo -c:a pcm_s16le", video)
	short := testmedia.Make(t, "short.nut", "-f lavfi -i %s -f lavfi -i sine=duration=0.1 -c:v rawvideo -c:a pcm_s16le", video)
	for name, c := range map[string]struct {
		clip, graph string
		frames      int
	}{
		"audio ends early":              {short, "", 120},
		"audio ends early in one graph": {short, "[0:v]scale=64:36;[0:a]anull", 120},
		"video ends early":              {long, "[0:v]trim=end_frame=3;[0:a]anull", 3},
		"audio is read first":           {long, "[0:v]null;[0:a]areverse", 120},
		"video waits for all audio":     {long, "[0:a]showwavespic=size=64x36[wave];[0:v][wave]overlay", 120},
	} {
		job := Job{Inputs: []Input{{URL: c.clip}}, Outputs: []Output{{URL: "out.nut"}}}
		if c.graph != "" {
			job.Graphs = []string{c.graph}
		}
		assert.Equal(t, c.frames, f.probe(f.run(job)).First("video").Frames, name)
	}
}

func TestAnEndedStreamDoesNotMakeTheInputBuffer(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	clip := testmedia.Make(t, "short.nut", "-f lavfi -i color=size=640x360:duration=8 -f lavfi -i sine=duration=0.1 -c:v rawvideo")
	const readAheadBytes, pictureBytes = 12 << 20, 640 * 360 * 3 / 2
	var p *Pipeline
	peak := 0
	p = f.open(Job{Inputs: []Input{{URL: clip}}, Outputs: []Output{{URL: "out.nut", Packets: func(context.Context, Packet) error {
		peak = max(peak, p.Stats().Inputs[0].Queued)
		return nil
	}}}})

	require.NoError(t, p.Run(f.ctx))
	assert.Positive(t, peak)
	assert.Less(t, peak*pictureBytes, 2*readAheadBytes)
}

func TestPixelFormatsOfEncoders(t *testing.T) {
	for _, kind := range []hwctx.Kind{hwctx.CPU, hwctx.CUDA} {
		f := newFixture(t, kind)
		for _, c := range []struct {
			source string
			video  Video
			want   string
		}{
			{"rgb24", Video{}, "yuv420p"},
			{"yuv444p", Video{}, "yuv420p"},
			{"gray", Video{}, "yuv420p"},
			{"yuv422p10le", Video{Codec: "hevc"}, "yuv420p10le"},
			{"yuv420p10le", Video{}, "yuv420p"},
			{"yuv420p", Video{Pixel: frame.YUV444P}, "yuv444p"},
			{"yuv420p", Video{Pixel: frame.YUV422P}, "yuv422p"},
			{"yuv420p", Video{Pixel: "yuvj420p"}, "yuvj420p"},
			{"rgb24", Video{Codec: "hevc", Pixel: frame.P010}, "yuv420p10le"},
			{"rgb24", Video{Codec: "hevc", Pixel: frame.YUV444P10}, "yuv444p10le"},
			{"rgb24", Video{Filter: "format=yuv444p"}, "yuv444p"},
			{"rgb24", Video{Filter: "format=rgba"}, "yuv420p"},
		} {
			c.video.Frames = 1
			out := f.convert(lavfi(testVideo+",format="+c.source), Output{URL: "out.mp4", Video: c.video})
			assert.Equal(t, c.want, f.probe(out).First("video").Pixel, "%v %+v", kind, c)
		}
	}
}

func TestAudioIsFittedToTheContainer(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	for name, want := range map[string][]int{"out.webm": {48000, 6}, "out.flv": {44100, 2}, "out.mxf": {48000, 6}} {
		job := Job{
			Inputs:  []Input{lavfi(testVideo), lavfi("anullsrc=channel_layout=5.1(side):sample_rate=96000")},
			Outputs: []Output{{URL: name, Duration: 200 * time.Millisecond}},
		}
		audio := f.probe(f.run(job)).First("audio")
		assert.Equal(t, want, []int{audio.SampleRate, audio.Channels}, name)
	}
}
