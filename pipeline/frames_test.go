package pipeline

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
)

func TestAPictureHoldsUpTheSoundUnlessCallsAreConcurrent(t *testing.T) {
	for concurrent, patience := range map[bool]time.Duration{false: 100 * time.Millisecond, true: time.Minute} {
		// Each stream has one frame, whose call waits to meet the other's.
		meeting, met := make(chan struct{}), false
		meet := func(context.Context, *frame.Frame) error {
			select {
			case meeting <- struct{}{}:
			case <-meeting:
				met = true
			case <-time.After(patience):
			}
			return nil
		}
		require.NoError(t, Run(t.Context(), Job{
			Graphs:  []string{"color=s=32x18:r=25:d=0.04", "sine=d=0.01"},
			Outputs: []Output{{Frames: meet, Concurrent: concurrent}}, DeviceConfig: hwctx.Config{Kind: hwctx.CPU},
		}))
		assert.Equal(t, concurrent, met)
	}
}

func TestConcurrentPicturesThatAreAheadLeaveTheWayFreeForLateSound(t *testing.T) {
	formats := []frame.Format{
		{Width: 2, Height: 2, Pixel: frame.BGRA},
		{Media: frame.Audio, SampleRate: 8000, Sample: "s16", Channels: "mono"},
	}
	video, audio := NewSource(SourceConfig{Format: formats[0], Queue: 4}), NewSource(SourceConfig{Format: formats[1]})
	heard, hear := context.WithCancel(t.Context())
	defer hear()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	pictures := 0
	play := func(ctx context.Context, f *frame.Frame) error {
		if f.Format().Media == frame.Audio {
			hear()
			return nil
		}
		if pictures++; pictures != 2 {
			return nil
		}
		time.Sleep(50 * time.Millisecond) // for the job to get as far as it can
		assert.NoError(t, audio.PushBytes(ctx, make([]byte, 1600), nil))
		audio.Close()
		select {
		case <-heard.Done():
		case <-ctx.Done():
		}
		return nil
	}
	for range 4 {
		require.NoError(t, video.PushBytes(ctx, make([]byte, 16), nil))
	}
	video.Close()
	require.NoError(t, Run(ctx, Job{
		Inputs:  []Input{{Source: video}, {Source: audio}},
		Outputs: []Output{{Frames: play, Concurrent: true}}, DeviceConfig: hwctx.Config{Kind: hwctx.CPU},
	}))
	assert.Equal(t, 4, pictures)
}
