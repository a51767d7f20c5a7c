package compose

import (
	"context"
	"errors"
	"image"
	"io"
	"log/slog"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
	"github.com/gofilter/gofilter/internal/testkit/testpicture"
	"github.com/gofilter/gofilter/pipeline"
)

var quiet = slog.New(slog.DiscardHandler)

func TestPicturesStayOnTheGPUFromDecoderToEncoder(t *testing.T) {
	device := testpicture.Device(t, hwctx.Config{Kind: hwctx.CUDA})
	collect := func(packets *[]pipeline.Packet) []pipeline.Output {
		return []pipeline.Output{{Video: pipeline.Video{LowLatency: true}, Audio: pipeline.Audio{Disabled: true}, Packets: func(_ context.Context, p pipeline.Packet) error {
			*packets = append(*packets, p)
			return nil
		}}}
	}
	var sent, made []pipeline.Packet
	require.NoError(t, pipeline.Run(t.Context(), pipeline.Job{
		Inputs: []pipeline.Input{{Format: "lavfi", URL: "testsrc2=s=192x96:r=25:d=0.2"}}, Outputs: collect(&sent), Device: device, Logger: quiet,
	}))
	before := testenv.ReadCounters(t)
	clock := &script{end: 5 * period}
	c, err := Open(t.Context(), Config{Width: 192, Height: 96, FrameRate: frame.Rational{Num: 25, Den: 1}, Outputs: collect(&made), Device: device, Clock: clock, Logger: quiet})
	require.NoError(t, err)
	defer c.Close()
	in := c.AddInput(InputConfig{})
	decoder, err := in.NewDecoder(pipeline.PacketConfig{Codec: "video/H264"})
	require.NoError(t, err)
	require.NoError(t, c.SetScene(Scene{Layers: PictureInPicture(c.Bounds(), Layer{Content: in}, Layer{Content: in, Filter: "hflip"})}, Cut()))
	for n, p := range sent {
		clock.at(time.Duration(n)*period, func() { assert.NoError(t, decoder.PushRTP(t.Context(), p.Data, uint32(n*3600-7200))) })
	}
	require.NoError(t, c.Run(t.Context()))
	used := testenv.ReadCounters(t).Since(before)
	assert.Equal(t, "NVDEC", decoder.Stats().Name)
	assert.Equal(t, []int64{5, 5, 0}, []int64{used.FramesDecoded, used.FramesEncoded, used.BytesDownloaded})
	assert.Equal(t, InputStats{Frames: 5, HasPicture: true}, in.Stats())
	assert.Len(t, made, 5)
}

// watchedClock stands still until it is told that the frame of its time has come out.
type watchedClock struct {
	script
	out chan struct{}
}

func (c *watchedClock) SleepUntil(ctx context.Context, t time.Time) error {
	if t.Equal(scriptEpoch) {
		return nil
	}
	select {
	case <-c.out:
		return io.EOF
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func TestTheFirstPacketInGivesTheFirstPacketOut(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	first := testmedia.FFmpeg(t, "-f lavfi -i color=white:s=64x36 -frames:v 1 -tune zerolatency -f h264 -")
	clock := &watchedClock{out: make(chan struct{}, 100)}
	var made []byte
	c, err := Open(ctx, Config{Width: 64, Height: 36, Device: testpicture.Device(t, hwctx.Config{Kind: hwctx.CPU}), Clock: clock, Logger: quiet, Outputs: []pipeline.Output{{
		Video: pipeline.Video{LowLatency: true}, Audio: pipeline.Audio{Codec: "libopus"},
		Packets: func(_ context.Context, p pipeline.Packet) error {
			if p.Stream.Codec == "h264" {
				made = p.Data
				clock.out <- struct{}{}
			}
			return nil
		},
	}}})
	require.NoError(t, err)
	defer c.Close()
	in := c.AddInput(InputConfig{})
	require.NoError(t, c.SetScene(Scene{Layers: []Layer{{Content: in}}}, Cut()))
	decoder, err := in.NewDecoder(pipeline.PacketConfig{Codec: "h264"})
	require.NoError(t, err)
	require.NoError(t, decoder.Push(ctx, pipeline.Packet{Data: first}))
	require.NoError(t, c.Run(ctx))

	check, err := pipeline.NewDecoder(pipeline.DecoderConfig{PacketConfig: pipeline.PacketConfig{Codec: "h264"}, Frames: func(_ context.Context, f *frame.Frame) error {
		assert.InDelta(t, whiteLuma, f.Plane(0).Row(18)[32], 2)
		return nil
	}})
	require.NoError(t, err)
	require.NoError(t, errors.Join(check.Push(ctx, pipeline.Packet{Data: made}), check.Close(ctx)))
	assert.EqualValues(t, 1, check.Stats().Frames)
}

// pacedClock lets a recording that is being played keep ahead of the programme, however slow the machine is.
type pacedClock struct {
	*script
	in     *Input
	ended  atomic.Bool
	length time.Duration
}

func (c *pacedClock) SleepUntil(ctx context.Context, t time.Time) error {
	for ; ctx.Err() == nil && !c.ended.Load() && c.time() > block; time.Sleep(ms) {
		c.in.mu.Lock()
		r := c.in.recorded
		isAhead := r != nil && r.started && min(r.reached[0], r.reached[1]) >= min(c.time()+2*period-r.offset, c.length)
		c.in.mu.Unlock()
		if isAhead {
			break
		}
	}
	if c.ended.Load() {
		return io.EOF
	}
	return c.script.SleepUntil(ctx, t)
}

func TestPlayShowsEveryFrameOfAClipInStepWithItsSound(t *testing.T) {
	clip := testmedia.Make(t, "clip.mov", "-f lavfi -i %s -f lavfi -i %s -c:v libx264 -qp 0 -c:a pcm_s16le",
		"color=s=32x18:r=25:d=2,geq=lum=100+N:cb=128:cr=128", "aevalsrc=0.5*gte(t\\,1):s=44100:d=2")
	s := newStudio(t, hwctx.CPU, Config{})
	in := s.AddInput(InputConfig{})
	clock := &pacedClock{script: &s.script, in: in, length: 1990 * ms}
	s.config.Clock = clock
	s.show(Cut(), Layer{Content: in})
	played := make(chan error)
	go func() {
		err := in.Play(t.Context(), pipeline.Input{URL: clip})
		clock.ended.Store(true)
		played <- err
	}()
	s.runFor(time.Hour)
	require.NoError(t, <-played)
	lumas := s.lumas(80, 45)
	start := slices.Index(lumas, 100)
	for n := range 50 {
		require.Equal(t, 100+n, lumas[start+n])
	}
	onset := time.Duration(slices.IndexFunc(s.sound, func(sample float32) bool { return sample > 0.25 })) * time.Second / 48000
	assert.InDelta(t, time.Duration(start+25)*period, onset, float64(period/2+ms))
	assert.Zero(t, in.Stats().LateSound)
}

func TestAProgrammeOnTheSystemsClock(t *testing.T) {
	device := testpicture.Device(t, hwctx.Config{Kind: hwctx.CPU})
	defer testenv.NoteHoldings().AssertNoneAdded(t)
	path := filepath.Join(t.TempDir(), "show.mkv")
	c, err := Open(t.Context(), Config{Width: 64, Height: 36, Device: device, Logger: quiet, Outputs: []pipeline.Output{{URL: path, Duration: 400 * ms}}})
	require.NoError(t, err)
	defer c.Close()
	in := c.AddInput(InputConfig{})
	played := make(chan error)
	go func() { played <- in.Play(t.Context(), pipeline.Input{Format: "lavfi", URL: "testsrc2=s=32x18"}) }()
	require.NoError(t, c.SetScene(Scene{Layers: []Layer{{Content: in, Rect: image.Rect(0, 0, 32, 18)}}}, Fade(time.Second)))
	began := time.Now()
	require.NoError(t, c.Run(t.Context()))
	assert.GreaterOrEqual(t, time.Since(began), 380*ms)
	assert.Len(t, testmedia.Probe(t, path).Streams, 2)
	require.ErrorIs(t, <-played, pipeline.ErrClosed)
	require.ErrorIs(t, c.Run(t.Context()), pipeline.ErrClosed)
	require.ErrorIs(t, c.SetScene(Scene{}, Cut()), pipeline.ErrClosed)
	late := level(0)
	defer late.Release()
	require.ErrorIs(t, c.AddInput(InputConfig{}).Push(t.Context(), late), pipeline.ErrClosed)
	c.Close()
}

func TestAProgrammeThatFallsBehindSkipsPicturesButNoSound(t *testing.T) {
	s := newStudio(t, hwctx.CPU, Config{})
	s.at(2*period-ms, func() { s.pass(time.Second) })
	s.runFor(time.Second + 2*period)
	var numbers []int64
	for _, p := range s.pictures {
		numbers = append(numbers, p.number)
	}
	assert.Equal(t, []int64{0, 1, 25, 26}, numbers)
	assert.EqualValues(t, 23, s.Stats().Skipped)
	assert.Len(t, s.sound, 48*1060)
}

func TestWrongConfigs(t *testing.T) {
	for _, config := range []Config{{Width: 63, Height: 36}, {Width: 64}, {FrameRate: frame.Rational{Num: 30}}, {SampleRate: 11025}, {Channels: "both"}} {
		_, err := Open(t.Context(), config)
		require.ErrorIs(t, err, pipeline.ErrInvalidJob, "%+v", config)
	}
}

func TestAProgrammeWithNoOutputCanBeRecordedLater(t *testing.T) {
	path := filepath.Join(t.TempDir(), "part.mkv")
	clock := &script{end: time.Second}
	c, err := Open(t.Context(), Config{Width: 64, Height: 36, Device: testpicture.Device(t, hwctx.Config{Kind: hwctx.CPU}), Clock: clock, Logger: quiet})
	require.NoError(t, err)
	defer c.Close()
	require.NoError(t, c.SetScene(Scene{Background: white}, Cut()))
	clock.at(300*ms, func() {
		_, err := c.Pipeline().AddOutput(t.Context(), pipeline.Output{URL: path, Duration: 500 * ms, Video: pipeline.Video{Codec: "ffv1"}, Audio: pipeline.Audio{Codec: "flac"}})
		assert.NoError(t, err)
	})
	require.NoError(t, c.Run(t.Context()))
	assert.EqualValues(t, 30, c.Stats().Frames)
	assert.Equal(t, []string{"ffv1", "flac"}, testmedia.Probe(t, path).Codecs())
	assert.Len(t, testmedia.Times(t, path), 15)
	assert.EqualValues(t, whiteLuma, testmedia.Pixels(t, path, "")[0])
}
