package acceptance

import (
	"context"
	"hash/crc32"
	"image"
	"io"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/compose"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testpicture"
	"github.com/gofilter/gofilter/pipeline"
)

// steps is a clock that calls a function before each frame.
type steps struct {
	now    atomic.Int64
	number int
	before func(number int) error
}

func (s *steps) Now() time.Time { return time.Unix(0, s.now.Load()) }

func (s *steps) SleepUntil(_ context.Context, t time.Time) error {
	s.now.Store(t.UnixNano())
	s.number++
	return s.before(s.number - 1)
}

func composeOn(t *testing.T, kind hwctx.Kind) (sums []uint32) {
	t.Helper()
	const frames, length = 12, 100 * time.Millisecond
	clock := &steps{}
	c, err := compose.Open(t.Context(), compose.Config{
		Width: 320, Height: 180, NoAudio: true, Clock: clock, Device: testpicture.Device(t, hwctx.Config{Kind: kind}),
		Outputs: []pipeline.Output{{Video: pipeline.Video{Pixel: frame.YUV420P}, Frames: func(_ context.Context, f *frame.Frame) error {
			sums = append(sums, crc32.ChecksumIEEE(slices.Concat(testpicture.Planes(f)...)))
			return nil
		}}},
	})
	require.NoError(t, err)
	defer c.Close()
	camera, logo := c.AddInput(compose.InputConfig{}), c.AddInput(compose.InputConfig{})
	pixels := map[*compose.Input]frame.PixelFormat{camera: frame.YUV420P, logo: frame.YUVA420P}
	layers := []compose.Layer{{Content: camera}, {Content: camera, Filter: "hflip", Opacity: new(0.7)}, {Content: logo, Fit: compose.Cover}}
	scenes := map[int]func() error{
		0: func() error {
			return c.SetScene(compose.Scene{Layers: compose.Grid(c.Bounds(), 6, layers...)}, compose.Cut())
		},
		2: func() error {
			return c.SetScene(compose.Scene{Layers: compose.PictureInPicture(c.Bounds(), layers...)}, compose.Move(length))
		},
		7: func() error {
			return c.SetScene(compose.Scene{Layers: compose.Grid(image.Rect(-50, -30, 350, 200), 0, layers...)}, compose.Fade(length))
		},
		frames: func() error { return io.EOF },
	}
	clock.before = func(number int) error {
		for in, pixel := range pixels {
			assert.NoError(t, in.Push(t.Context(), testpicture.Noise(t, frame.Format{Width: 200, Height: 120, Pixel: pixel}, uint64(number))))
		}
		if change := scenes[number]; change != nil {
			return change()
		}
		return nil
	}
	require.NoError(t, c.Run(t.Context()))
	require.Len(t, slices.Compact(slices.Clone(sums)), frames)
	return sums
}

func TestAProgrammeHasTheSameBytesAsOnTheCPU(t *testing.T) {
	assert.Equal(t, composeOn(t, hwctx.CPU), composeOn(t, hwctx.CUDA))
}
