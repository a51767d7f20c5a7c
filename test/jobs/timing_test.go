package jobs

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

const frameBytes = 192 * 108 * 3 / 2

func rate(n int) frame.Rational { return frame.Rational{Num: n, Den: 1} }

func assertFileHolds(t *testing.T, want []byte, path string) {
	t.Helper()
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, len(want), len(got)) //nolint:testifylint // Len would print every byte
	assert.True(t, bytes.Equal(want, got), "the contents differ")
}

func TestSeekingIsExact(t *testing.T) {
	const start, duration = 700 * time.Millisecond, 500 * time.Millisecond
	f := newFixture(t, hwctx.CPU)
	for _, name := range []string{"clip.mp4", "clip.mkv", "clip.ts", "clip.h264"} {
		clip := testmedia.Make(t, name, "-f lavfi -i %s -c:v libx264 -g 15", testVideo)
		want := testmedia.Pixels(t, clip, "")[21*frameBytes : 36*frameBytes]
		assertFileHolds(t, want, f.convert(Input{URL: clip, Start: start, Duration: duration}, Output{URL: "in.yuv"}))
		assertFileHolds(t, want, f.convert(Input{URL: clip}, Output{URL: "out.yuv", Start: start, Duration: duration}))
		assertTimes(t, evenly(15, 30), f.convert(Input{URL: clip, Start: start, Duration: duration}, Output{URL: "out.mp4"}))
	}

	sound := testmedia.Make(t, "sound.flac", "-f lavfi -i %s", testAudio)
	want := testmedia.FFmpeg(t, "-i %s -f s16le -", sound)[2*33600 : 2*57600]
	assertFileHolds(t, want, f.convert(Input{URL: sound, Start: start, Duration: duration}, Output{URL: "in.sw"}))
	assertFileHolds(t, want, f.convert(Input{URL: sound}, Output{URL: "out.sw", Start: start, Duration: duration}))
}

func TestEveryEncoderKeepsTheSpacingOfFrames(t *testing.T) {
	want := []float64{0, 1. / 30, 2. / 30, 20. / 30, 21. / 30, 45. / 30, 59. / 30}
	const pick = `select='lt(n,3)+between(n,20,21)+eq(n,45)+eq(n,59)'`
	for _, c := range []struct{ codec, file string }{
		{"libx264", "out.mp4"}, {"libx265", "out.mp4"}, {"h264_nvenc", "out.mp4"}, {"mpeg4", "out.mov"},
		{"libvpx-vp9", "out.webm"}, {"ffv1", "out.mkv"},
	} {
		t.Run(c.codec, func(t *testing.T) {
			f := newFixture(t, hwctx.CUDA)
			out := f.convert(lavfi(testVideo), Output{URL: c.file, Video: Video{Codec: c.codec, Filter: pick}})
			assertTimes(t, want, out)
		})
	}
}

func TestSpeedingUpKeepsEveryFrameAndTheNewLength(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	times := testmedia.Times(t, f.convert(lavfi(testVideo), Output{URL: "out.mp4", Video: Video{Filter: "setpts=PTS/4"}}))
	assert.Len(t, times, 60)
	assert.InDelta(t, 0.5, slices.Max(times), 0.04)
}

func TestAFrameRateGivesFFmpegsFrames(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	clip := testmedia.Make(t, "clip.mp4", "-f lavfi -i %s", testVideo)
	// FFmpeg 5.1 rounds the length of a frame unless it is filtered, and caps it if it is.
	for n, unrounded := range map[int]string{10: "-vf null", 24: "-vf null", 30: "", 60: ""} {
		want := testmedia.FFmpeg(t, fmt.Sprintf("-i %%s %s -r %d -fps_mode cfr -f rawvideo -", unrounded, n), clip)
		out := f.convert(Input{URL: clip}, Output{URL: "out.nut", Video: Video{Codec: "rawvideo", FrameRate: rate(n)}})
		assertTimes(t, evenly(len(want)/frameBytes, float64(n)), out)
		assert.True(t, bytes.Equal(want, testmedia.Pixels(t, out, "")), "at %d fps", n)
	}
}

func TestTimingModes(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	const gap = `select='not(between(n,10,49))'`
	constant := f.convert(lavfi(testVideo), Output{URL: "cfr.mp4", Video: Video{Filter: gap, Timing: ConstantTiming}})
	assertTimes(t, evenly(60, 30), constant)
	variable := f.convert(lavfi(testVideo), Output{URL: "vfr.mp4", Video: Video{Filter: gap, Timing: VariableTiming, FrameRate: rate(60)}})
	assertTimes(t, slices.Delete(evenly(60, 30), 10, 50), variable)
}

func TestAnInputRateReplacesTimestamps(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	assertTimes(t, evenly(60, 10), f.convert(Input{URL: makeClip(t), FrameRate: rate(10)}, Output{URL: "out.mp4"}))
}

func TestJoinedTransportStreamsPlayOn(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	part := testmedia.FFmpeg(t, "-f lavfi -i %s -c:v libx264 -f mpegts -", testVideo)
	require.NoError(t, os.WriteFile(f.path("joined.ts"), slices.Concat(part, part), 0o644))
	assertTimes(t, evenly(120, 30), f.convert(Input{URL: f.path("joined.ts")}, Output{URL: "out.mp4"}))
}

func TestRepeating(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	clip := testmedia.Make(t, "clip.mp4", "-f lavfi -i %s", testVideo)
	assertTimes(t, evenly(180, 30), f.convert(Input{URL: clip, Repeat: 2}, Output{URL: "thrice.mp4"}))
	assertTimes(t, evenly(150, 30), f.convert(Input{URL: clip, Repeat: Forever}, Output{URL: "cut.mp4", Duration: 5 * time.Second}))
	assertTimes(t, evenly(120, 30), f.convert(Input{URL: clip, Repeat: 1}, Output{URL: "copy.mp4", Video: Video{Codec: Copy}}))
	for _, name := range []string{"clip.ts", "clip.h264", "clip.mkv", "clip.gif"} {
		clip := testmedia.Make(t, name, "-f lavfi -i %s", testVideo)
		assert.Equal(t, 120, f.probe(f.convert(Input{URL: clip, Repeat: 1}, Output{URL: "out.mp4"})).First("video").Frames, name)
	}

	sounding := testmedia.Make(t, "sound.mp4", "-f lavfi -i %s -f lavfi -i %s -t 0.2", testVideo, testAudio)
	file := f.probe(f.convert(Input{URL: sounding, Repeat: 19}, Output{URL: "out.mov", Audio: Audio{Codec: "pcm_s16le"}}))
	assert.InDelta(t, 4, file.First("video").Duration, 0.001)
	assert.InDelta(t, 4, file.First("audio").Duration, 0.001)
}

func TestSeekingFindsTheKeyFrameWithNoIndex(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	for _, name := range []string{"clip.ts", "clip.mpg"} {
		clip := testmedia.Make(t, name, "-f lavfi -i testsrc2=size=192x108:rate=25:duration=12 -c:v libx264 -preset superfast -crf 5 -g 100")
		all := testmedia.Pixels(t, clip, "")
		for _, second := range []int{1, 4, 7, 11} {
			out := f.convert(Input{URL: clip, Start: time.Duration(second) * time.Second}, Output{URL: "out.yuv", Video: Video{Frames: 1}})
			assertFileHolds(t, all[25*second*frameBytes:][:frameBytes], out)
		}
	}
}

func TestABareStreamStatesItsRate(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	out := f.convert(lavfi(testVideo), Output{URL: "out.h264"})
	assertTimes(t, evenly(60, 30), f.convert(Input{URL: out}, Output{URL: "out.mp4"}))
}

func TestLoopedPictures(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	picture := testmedia.Make(t, "picture.png", "-f lavfi -i %s -frames:v 1", testVideo)
	looped := Input{URL: picture, Loop: true}
	limited := Input{URL: picture, Loop: true, Duration: time.Second}

	assertTimes(t, evenly(25, 25), f.convert(limited, Output{URL: "out.mp4"}))
	assertTimes(t, evenly(25, 25), f.convert(looped, Output{URL: "out.mp4", Duration: time.Second}))
	assertTimes(t, evenly(25, 25), f.convert(Input{URL: picture, Repeat: Forever}, Output{URL: "out.mp4", Duration: time.Second}))
	for _, background := range []Input{{URL: picture}, looped, limited} {
		out := f.run(Job{Inputs: []Input{background, lavfi(testVideo)}, Graphs: []string{"overlay"}, Outputs: []Output{{URL: "out.mp4"}}})
		assertTimes(t, evenly(60, 30), out)
	}
	withSound := f.run(Job{Inputs: []Input{looped, lavfi(testAudio)}, Outputs: []Output{{URL: "out.mp4", Shortest: true}}})
	assertTimes(t, evenly(50, 25), withSound)
}

func TestLimitsEndEveryStream(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	endless := []Input{lavfi("testsrc2=size=192x108:rate=30"), lavfi("sine")}
	for name, job := range map[string]Job{
		"frames":   {Inputs: endless, Outputs: []Output{{URL: "out.mov", Video: Video{Frames: 60}}}},
		"duration": {Inputs: endless, Outputs: []Output{{URL: "out.mov", Duration: 2 * time.Second}}},
		"video":    {Inputs: []Input{lavfi(testVideo), endless[1]}, Outputs: []Output{{URL: "out.mov", Shortest: true}}},
		"graph":    {Graphs: []string{endless[0].URL + ";" + testAudio}, Outputs: []Output{{URL: "out.mov", Shortest: true}}},
		"audio":    {Inputs: []Input{endless[0], lavfi(testAudio)}, Outputs: []Output{{URL: "out.mov", Shortest: true}}},
	} {
		file := f.probe(f.run(job))
		assert.Equal(t, 60, file.First("video").Frames, name)
		assert.InDelta(t, 2, file.First("audio").Duration, 1./30, name)
	}
}

func TestAudioThatStartsLateStaysLate(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	clip := testmedia.Make(t, "late.mkv", "-f lavfi -i %s -itsoffset 0.5 -f lavfi -i %s -c:a flac -output_ts_offset 7", testVideo, testAudio)
	file := f.probe(f.convert(Input{URL: clip}, Output{URL: "out.mkv", Audio: Audio{Codec: "flac"}}))
	assert.InDelta(t, 0, file.First("video").Start, 0.001)
	assert.InDelta(t, 0.5, file.First("audio").Start, 0.001)
}
