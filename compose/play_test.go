package compose

import (
	"context"
	"errors"
	"image"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
	"github.com/gofilter/gofilter/pipeline"
)

// pacedClock lets a recording that is being played keep ahead of the programme, however slow the machine is.
type pacedClock struct {
	*script
	in     *Input
	ended  atomic.Bool
	length time.Duration
}

func (c *pacedClock) SleepUntil(ctx context.Context, t time.Time) error {
	for began := time.Now(); ctx.Err() == nil && !c.ended.Load() && c.time() > block; time.Sleep(ms) {
		if time.Since(began) > time.Minute {
			return errors.New("a stream of the recording has stalled")
		}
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

// play runs the programme for as long as a file plays. Up to length, the clock waits for both of its streams.
func (s *studio) play(in *Input, path string, length time.Duration) {
	clock := &pacedClock{script: &s.script, in: in, length: length}
	s.config.Clock = clock
	played := make(chan error)
	go func() {
		err := in.Play(s.t.Context(), pipeline.Input{URL: path})
		clock.ended.Store(true)
		played <- err
	}()
	s.runFor(time.Hour)
	require.NoError(s.t, <-played)
}

func TestPlayShowsEveryFrameOfAClipInStepWithItsSound(t *testing.T) {
	clip := testmedia.Make(t, "clip.mov", "-f lavfi -i %s -f lavfi -i %s -c:v libx264 -qp 0 -c:a pcm_s16le",
		"color=s=32x18:r=25:d=2,geq=lum=100+N:cb=128:cr=128", "aevalsrc=0.5*gte(t\\,1):s=44100:d=2")
	s := newStudio(t, hwctx.CPU, Config{})
	in := s.AddInput(InputConfig{})
	s.show(Cut(), Layer{Content: in})
	s.play(in, clip, 1990*ms)
	start := s.requireCount(50)
	onset := time.Duration(slices.IndexFunc(s.sound, func(sample float32) bool { return sample > 0.25 })) * time.Second / 48000
	assert.InDelta(t, time.Duration(start+25)*period, onset, float64(period/2+ms))
	assert.Zero(t, in.Stats().LateSound)
}

func TestPlayKeepsTheSoundOfSlidesWhole(t *testing.T) {
	for name, timing := range map[string]string{"long frames": "r=0.25", "a gap": "r=25,select=not(between(t\\,0.5\\,4))"} {
		t.Run(name, func(t *testing.T) {
			clip := testmedia.Make(t, "slides.mkv", "-f lavfi -i %s -f lavfi -i aevalsrc=0.5:d=8 -fps_mode passthrough -c:v ffv1 -c:a pcm_s16le", "color=white:s=32x18:d=8:"+timing)
			s := newStudio(t, hwctx.CPU, Config{Width: 32, Height: 18})
			in := s.AddInput(InputConfig{})
			s.show(Cut(), Layer{Content: in})
			s.play(in, clip, 7900*ms)
			start := slices.IndexFunc(s.sound, func(sample float32) bool { return sample > 0.25 })
			assert.Greater(t, slices.Min(s.sound[start:start+7900*48]), float32(0.25))
			lumas := s.lumas(0, 0)
			assert.Equal(t, []int{whiteLuma}, slices.Compact(lumas[slices.Index(lumas, whiteLuma):][:190]))
		})
	}
}

func TestPlayKeepsPicturesInTimeBesideLongFramesOfSound(t *testing.T) {
	clip := testmedia.Make(t, "clip.mkv", "-f lavfi -i %s -f lavfi -i aevalsrc=0.5:s=8000:d=3 -c:v ffv1 -c:a flac -frame_size 8000",
		"color=s=32x18:r=25:d=3,geq=lum=100+N:cb=128:cr=128")
	s := newStudio(t, hwctx.CPU, Config{Width: 32, Height: 18})
	in := s.AddInput(InputConfig{})
	s.show(Cut(), Layer{Content: in})
	s.play(in, clip, 2990*ms)
	s.requireCount(75)
}

func TestPlayShowsEveryFrameOfALivePlaylistThoughItComesBySegments(t *testing.T) {
	folder := t.TempDir()
	testmedia.FFmpeg(t, "-f lavfi -i %s -f lavfi -i aevalsrc=0.5:d=3 -c:v libx264 -qp 0 -g 25 -hls_time 1 -hls_flags omit_endlist %s",
		"color=s=32x18:r=25:d=3,geq=lum=100+N:cb=128:cr=128", filepath.Join(folder, "live.m3u8"))
	var loads atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, err := os.ReadFile(filepath.Join(folder, filepath.Base(r.URL.Path)))
		assert.NoError(t, err)
		if r.URL.Path == "/live.m3u8" && loads.Add(1) > 1 {
			data = append(data, "#EXT-X-ENDLIST\n"...)
		}
		_, _ = w.Write(data)
	}))
	defer server.Close()
	s := newStudio(t, hwctx.CPU, Config{Width: 32, Height: 18})
	in := s.AddInput(InputConfig{})
	s.show(Cut(), Layer{Content: in})
	s.play(in, server.URL+"/live.m3u8", 3*time.Second)
	s.requireCount(75)
}

// requireCount is for pictures whose luma counts from 100, and returns the number of the first.
func (s *studio) requireCount(frames int) (start int) {
	s.t.Helper()
	lumas := s.lumas(s.config.Width/2, s.config.Height/2)
	start = slices.Index(lumas, 100)
	for n := range frames {
		require.Equal(s.t, 100+n, lumas[start+n])
	}
	return start
}

func TestPlayTakesOddFilesOnTheGPU(t *testing.T) {
	small, large := "-f lavfi -i color=white:s=32x18:r=25:d=0.12", "-f lavfi -i color=white:s=36x64:r=25:d=0.12"
	resized := filepath.Join(t.TempDir(), "resized.h264")
	require.NoError(t, os.WriteFile(resized, slices.Concat(testmedia.FFmpeg(t, small+" -f h264 -"), testmedia.FFmpeg(t, large+" -f h264 -")), 0o600))
	for path, want := range map[string]image.Rectangle{
		testmedia.Make(t, "palette.gif", small):                                 image.Rect(0, 0, 160, 90),
		testmedia.Make(t, "alpha.png", small+",format=rgba -frames:v 1"):        image.Rect(0, 0, 160, 90),
		testmedia.Make(t, "fields.mpg", small+" -flags +ildct -c:v mpeg2video"): image.Rect(0, 0, 160, 90),
		resized: image.Rect(54, 0, 104, 90),
	} {
		t.Run(filepath.Base(path), func(t *testing.T) {
			s := newStudio(t, hwctx.CUDA, Config{})
			in := s.AddInput(InputConfig{Hold: Forever})
			s.show(Cut(), Layer{Content: in})
			s.play(in, path, 0)
			assert.Equal(t, want, s.pictures[len(s.pictures)-1].bounds())
			assert.NotContains(t, s.log.String(), "not shown")
		})
	}
}
