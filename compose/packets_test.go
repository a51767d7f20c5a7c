package compose

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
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

func TestOutputsInOtherFormatsAreTheSameOnBothDevices(t *testing.T) {
	var pictures [][]byte
	for _, kind := range []hwctx.Kind{hwctx.CPU, hwctx.CUDA} {
		s := newStudio(t, kind, Config{Outputs: []pipeline.Output{{
			Video: pipeline.Video{Pixel: frame.RGBA}, Audio: pipeline.Audio{Disabled: true},
			Frames: func(_ context.Context, f *frame.Frame) error {
				pictures = append(pictures, testpicture.Planes(f)[0])
				return nil
			},
		}}})
		in := s.AddInput(InputConfig{})
		s.show(Cut(), Layer{Content: in})
		s.push(in, testpicture.Noise(t, frame.Format{Width: 64, Height: 36, Pixel: frame.YUV420P}, 1).Ref(), 0)
		s.runFor(period)
		s.Close()
	}
	assert.True(t, bytes.Equal(pictures[0], pictures[1]))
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
