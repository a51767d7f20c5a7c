package jobs

import (
	"bytes"
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// packetLog keeps what an Output gives.
type packetLog struct {
	mu      sync.Mutex
	packets []Packet
}

func (l *packetLog) add(_ context.Context, p Packet) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.packets = append(l.packets, p)
	return nil
}

func (l *packetLog) of(media frame.MediaType) []Packet {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(l.packets), func(p Packet) bool { return p.Stream.Format.Media != media })
}

func (l *packetLog) keyTimes() (times []time.Duration) {
	for _, p := range l.of(frame.Video) {
		if p.Key {
			times = append(times, p.PTS)
		}
	}
	return times
}

// packetsOf runs a job with one output, and returns what that gave.
func (f *fixture) packetsOf(out Output, inputs ...Input) *packetLog {
	f.t.Helper()
	log := &packetLog{}
	out.Packets = log.add
	f.run(Job{Inputs: inputs, Outputs: []Output{out}})
	return log
}

// bareStream writes packets one after the other, with nothing else.
func (f *fixture) bareStream(packets []Packet) string {
	f.t.Helper()
	var stream []byte
	for _, p := range packets {
		stream = append(stream, p.Data...)
	}
	path := f.path("bare." + packets[0].Stream.Codec)
	require.NoError(f.t, os.WriteFile(path, stream, 0o644))
	return path
}

func TestPacketsDecodeFromAnyKeyframeWithNothingElse(t *testing.T) {
	clip := makeClip(t)
	for _, c := range []struct {
		kind        hwctx.Kind
		codec, want string
	}{{hwctx.CPU, "", "h264"}, {hwctx.CPU, "hevc", "hevc"}, {hwctx.CPU, Copy, "h264"}, {hwctx.CUDA, "", "h264"}, {hwctx.CUDA, "hevc", "hevc"}} {
		f := newFixture(t, c.kind)
		video := Video{Codec: c.codec}
		if c.codec != Copy {
			video.KeyframeInterval, video.LowLatency = time.Second/2, true
		}
		log := f.packetsOf(Output{Video: video}, Input{URL: clip})

		pictures, stream := log.of(frame.Video), log.of(frame.Video)[0].Stream
		require.Len(t, pictures, 60)
		assert.Equal(t, []time.Duration{0, time.Second / 2, time.Second, 3 * time.Second / 2}, log.keyTimes(), c)
		assert.Equal(t, []any{0, c.want, 192, 108, rate(30)}, []any{stream.Index, stream.Codec, stream.Format.Width, stream.Format.Height, stream.FrameRate})
		assert.True(t, bytes.HasPrefix(stream.Header, []byte{0, 0, 0, 1}), "the header is in Annex B form")
		assert.True(t, slices.IsSortedFunc(pictures, func(a, b Packet) int { return int(a.DTS - b.DTS) }))
		assert.InDelta(t, time.Second/30, pictures[7].Duration, 1)
		assert.Equal(t, 30, f.probe(f.bareStream(pictures[30:])).First("video").Frames, c)

		sound := log.of(frame.Audio)
		assert.Equal(t, []any{1, "aac", 48000}, []any{sound[0].Stream.Index, sound[0].Stream.Codec, sound[0].Stream.Format.SampleRate})
		assert.InDelta(t, 2, sound[len(sound)-1].PTS.Seconds(), 0.03)
	}
}

func TestOneEncodeServesAFileAndTheApplication(t *testing.T) {
	for _, name := range []string{"out.mp4", "out.ts", "out.h264", "out.mkv"} {
		f := newFixture(t, hwctx.CPU)
		log := f.packetsOf(Output{URL: name, Video: Video{Codec: "h264"}, Options: Options{"preset": "veryfast"}}, lavfi(testVideo))
		assert.Equal(t, testmedia.Pixels(t, f.bareStream(log.packets), ""), testmedia.Pixels(t, f.path(name), ""), name)
	}
}

func TestSilentSourcesDoNotHoldBackPackets(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	pictures, other := NewSource(SourceConfig{Format: smallBGRA}), NewSource(SourceConfig{Format: smallBGRA})
	sound, log := NewSource(SourceConfig{Format: monoSound}), &packetLog{}
	p, wait := f.start(Job{
		Inputs:  []Input{{Source: pictures}, {Source: other}, {Source: sound}},
		Outputs: []Output{{Packets: log.add, Streams: []string{"0", "1", "2"}, Video: Video{LowLatency: true}}},
	})
	f.pushAt(pictures, 0, 10)
	f.await(func() bool { return len(log.of(frame.Video)) == 1 }, "the packet of the first Source")
	f.pushAt(other, 0, 20)
	f.await(func() bool { return len(log.of(frame.Video)) == 2 }, "the packet of the second")
	p.Stop()
	require.NoError(t, wait())
}

func TestFramesComeOutInTheFormatAskedFor(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	var pixels, samples []byte
	var times []float64
	take := func(_ context.Context, got *frame.Frame) error {
		if got.Format().Media == frame.Audio {
			assert.Equal(t, "8000 Hz stereo s16", got.Format().String())
			samples = append(samples, make([]byte, got.Samples())...)
			return nil
		}
		at, _ := got.Time()
		times = append(times, at.Seconds())
		for y := range got.Format().Height {
			pixels = append(pixels, got.Plane(0).Row(y)...)
		}
		return nil
	}
	video := Video{Filter: "hflip", Pixel: frame.BGRA, Width: 96, Height: 54}
	f.run(Job{Inputs: []Input{lavfi(testVideo), lavfi(testAudio)}, Outputs: []Output{
		{Frames: take, Video: video, Audio: Audio{SampleRate: 8000, Channels: 2, Sample: "s16"}},
	}})

	video.Codec = "rawvideo"
	assert.Equal(t, testmedia.Pixels(t, f.convert(lavfi(testVideo), Output{URL: "out.nut", Video: video}), ""), pixels)
	assert.InDeltaSlice(t, evenly(60, 30), times, 1e-6)
	assert.Len(t, samples, 2*8000)
}

func TestFramesCanStayOnTheGPU(t *testing.T) {
	f := newFixture(t, hwctx.CUDA)
	var formats []string
	f.convert(lavfi(testVideo), Output{
		Video: Video{Pixel: frame.NV12, Memory: frame.CUDA, Frames: 2},
		Frames: func(_ context.Context, got *frame.Frame) error {
			formats = append(formats, string(got.Format().Pixel)+" "+got.Format().Memory.String())
			return nil
		},
	})
	assert.Equal(t, []string{"nv12 cuda", "nv12 cuda"}, formats)
}

func TestACallbackEndsTheJobWithItsErrorAndIsEndedByItsContext(t *testing.T) {
	mine := errors.New("the application's own")
	for name, with := range map[string]func(func(context.Context) error) Output{
		"Packets": func(call func(context.Context) error) Output {
			return Output{Packets: func(ctx context.Context, _ Packet) error { return call(ctx) }}
		},
		"Frames": func(call func(context.Context) error) Output {
			return Output{Frames: func(ctx context.Context, _ *frame.Frame) error { return call(ctx) }}
		},
	} {
		f := newFixture(t, hwctx.CPU)
		run := func(ctx context.Context, call func(context.Context) error) error {
			return Run(ctx, f.complete(Job{Inputs: []Input{lavfi("testsrc2=size=64x36"), lavfi("sine")}, Outputs: []Output{with(call)}}))
		}
		calls := 0
		assert.ErrorIs(t, run(f.ctx, func(context.Context) error { calls++; return mine }), mine, name)
		assert.Equal(t, 1, calls, name)

		ctx, cancel := context.WithCancel(f.ctx)
		assert.ErrorIs(t, run(ctx, func(ctx context.Context) error { cancel(); <-ctx.Done(); return ctx.Err() }), context.Canceled, name)
	}
}

func TestOutputsThatContradictThemselvesAreRefused(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	packets, frames := (&packetLog{}).add, func(context.Context, *frame.Frame) error { return nil }
	for want, out := range map[string]Output{
		"neither Packets nor Frames":                   {},
		"a Format needs a URL":                         {Packets: packets, Format: "flv"},
		"takes the place of a URL":                     {Frames: frames, URL: "out.mp4"},
		"takes the place of the encoders":              {Frames: frames, Video: Video{Codec: Copy}},
		"Video.Memory is for":                          {Packets: packets, Video: Video{Memory: frame.CUDA}},
		"wanted in CUDA memory":                        {Frames: frames, Video: Video{Memory: frame.CUDA}},
		"25 is not a bit rate":                         {Packets: packets, Video: Video{BitRate: 25}},
		`"qp" fixes the quantiser`:                     {Packets: packets, Video: Video{BitRate: 1e6}, Options: Options{"qp": "20"}},
		"keyframes cannot be -1s apart":                {Packets: packets, Video: Video{KeyframeInterval: -time.Second}},
		"LowLatency rules out bf=2":                    {Packets: packets, Video: Video{LowLatency: true}, Options: Options{"bf": "2"}},
		"rules out rc-lookahead=9":                     {Packets: packets, Video: Video{LowLatency: true}, Options: Options{"x264-params": "ref=1:rc_lookahead=9"}},
		`nothing takes the option "movflags": not lib`: {Packets: packets, Options: Options{"movflags": "faststart"}},
		"neither a file nor an encoder":                {Frames: frames, Options: Options{"crf": "20"}},
		`"s17" is not a sample format`:                 {Frames: frames, Audio: Audio{Sample: "s17"}},
		"aac does not take s16 samples":                {Packets: packets, Audio: Audio{Sample: "s16"}},
	} {
		err := Run(f.ctx, f.complete(Job{Inputs: []Input{lavfi(testVideo), lavfi(testAudio)}, Outputs: []Output{out}}))
		assert.ErrorIs(t, err, ErrInvalidJob, want)
		assert.ErrorContains(t, err, want)
	}
}
