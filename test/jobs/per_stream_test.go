package jobs

import (
	"image"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func TestPerStreamOverrulesOnlyWhatItSets(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	streams := f.probe(f.convert(Input{URL: makeClip(t)}, Output{
		URL: "out.mkv", Streams: []string{"0:v", "0:v", "0:v", "0:a"}, MaxBytes: 1 << 30,
		Video: Video{Codec: "ffv1", Width: 64, Height: 36, Pixel: frame.YUV444P}, Audio: Audio{Codec: "flac"},
		PerStream: []StreamSettings{
			{Specifier: "v:1", Video: Video{Width: 32, Height: 18}},
			{Specifier: "2", Codec: Copy, BitstreamFilters: "h264_metadata=level=5"},
			{Specifier: "a", Audio: Audio{Layout: "stereo"}, Video: Video{Codec: "mpeg4"}},
		},
	})).Streams
	var got [][]any
	for _, s := range streams {
		got = append(got, []any{s.Codec, s.Width, s.Pixel, s.Channels})
	}
	assert.Equal(t, [][]any{{"ffv1", 64, "yuv444p", 0}, {"ffv1", 32, "yuv444p", 0}, {"h264", 192, "yuv420p", 0}, {"flac", 0, "", 2}}, got)
}

// The fixture finds any cue, picture or packet that is left behind.
func TestSubtitlesAreDrawnCopiedAndConvertedAtOnce(t *testing.T) {
	for _, kind := range []hwctx.Kind{hwctx.CPU, hwctx.CUDA} {
		f := newFixture(t, kind)
		var bars []testmedia.Bar
		for i := range 8 {
			bars = append(bars, testmedia.Bar{At: time.Duration(i) * 250 * time.Millisecond, Area: image.Rect(0, 8*i, 32, 8*i+8)})
		}
		require.NoError(t, os.WriteFile(f.path("bars.sup"), testmedia.BluRaySubtitles(image.Pt(192, 108), bars...), 0o600))
		film := testmedia.Make(t, "film.mkv", "-i %s -i %s -map 0:v -map 1 -c copy", makeClip(t), f.path("bars.sup"))
		path := f.run(Job{Inputs: []Input{{URL: film}}, Graphs: []string{"[0:v][0:s]overlay"}, Outputs: []Output{{
			URL: "out.mkv", Streams: []string{"0:s", "0:s"}, Duration: 900 * time.Millisecond,
			PerStream: []StreamSettings{{Specifier: "v", Codec: "ffv1"}, {Specifier: "s:1", Codec: "dvdsub"}},
		}}})
		file := f.probe(path)
		assert.Equal(t, []string{"ffv1", "hdmv_pgs_subtitle", "dvd_subtitle"}, file.Codecs())
		assert.Equal(t, []int{27, 4, 4}, []int{file.Streams[0].Frames, file.Streams[1].Frames, file.Streams[2].Frames})
	}
}

// Waiting for the next subtitle would buffer the whole film.
func TestAGraphDoesNotWaitForTheNextSubtitle(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	bars := testmedia.BluRaySubtitles(image.Pt(640, 360), testmedia.Bar{Area: image.Rect(0, 0, 8, 8)}, testmedia.Bar{At: 9 * time.Second})
	require.NoError(t, os.WriteFile(f.path("bars.sup"), bars, 0o600))
	film := testmedia.Make(t, "film.mkv", "-f lavfi -i color=s=640x360:d=10 -i %s -c:v rawvideo -c:s copy", f.path("bars.sup"))
	job := Job{Inputs: []Input{{URL: film}}, Graphs: []string{"[0:v][0:s]overlay,scale=32:18"}, Outputs: []Output{{URL: "out.y4m"}}}
	job.Limits.BufferedBytes = 24 << 20
	assert.Equal(t, 250, f.probe(f.run(job)).Streams[0].Frames)
}

func TestWrongStreamSettingsAreRefused(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	for message, settings := range map[string]StreamSettings{
		"not a stream specifier":     {Specifier: "x", Codec: Copy},
		"cannot disable a stream":    {Video: Video{Disabled: true}},
		"there is no pass 4":         {Video: Video{Pass: 4}},
		"not a channel layout":       {Audio: Audio{Layout: "loud"}},
		"does not have 3 channels":   {Audio: Audio{Layout: "stereo", Channels: 3}},
		"not a time base":            {TimeBase: frame.Rational{Num: 1}},
		"be both changed and copied": {Codec: Copy, Video: Video{BitRate: 1e6}},
	} {
		err := Run(f.ctx, f.complete(Job{Inputs: []Input{lavfi(testVideo)}, Outputs: []Output{{URL: "out.nut", PerStream: []StreamSettings{settings}}}}))
		require.ErrorIs(t, err, ErrInvalidJob, message)
		assert.ErrorContains(t, err, message)
	}
}
