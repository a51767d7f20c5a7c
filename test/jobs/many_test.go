package jobs

import (
	"context"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

// studio keys a grey square over a background, and gives both the pictures and their H.264.
type studio struct {
	*Pipeline
	camera, background *Source
	watcher            *watcher
	packets, keys      int
}

var studioFormat = frame.Format{Width: 192, Height: 108, Pixel: frame.BGRA}

func (f *fixture) openStudio() *studio {
	s := &studio{
		camera: newVideoSource(Wait), background: NewSource(SourceConfig{Format: studioFormat, Still: true}), watcher: f.newWatcher(),
	}
	shown, sent := s.watcher.output(""), Output{Streams: []string{"[sent]"}, Video: Video{LowLatency: true, BitRate: 500_000}}
	shown.Streams = []string{"[shown]"}
	sent.Packets = func(_ context.Context, packet Packet) error {
		if s.packets++; packet.Key {
			s.keys++
		}
		return nil
	}
	s.Pipeline = f.open(Job{
		Inputs:  []Input{{Source: s.camera}, {Source: s.background}},
		Graphs:  []string{"[0:v]chromakey=lime,hue[subject];[1:v][subject]overlay=64:36,split[shown][sent]"},
		Outputs: []Output{shown, sent},
	})
	return s
}

func (s *studio) swapBackground(ctx context.Context, level byte) error {
	return s.background.PushBytes(ctx, slices.Repeat([]byte{level, level, level, 255}, studioFormat.Width*studioFormat.Height), nil)
}

// meddle makes every kind of change that leaves the centre and the corner of the picture alone.
func (s *studio) meddle(t *testing.T, round int) {
	assert.NoError(t, s.SetOptions("chromakey", graph.Set("similarity", 0.01+0.01*float64(round%5))))
	assert.NoError(t, s.SetOptions("overlay", graph.Set("x", 60+round%8)))
	assert.NoError(t, s.SetOptions("hue", graph.Set("h", round)))
	assert.NoError(t, s.SetBitRate(1, 400_000+int64(round)*1000))
	s.ForceKeyframe()
	assert.Len(t, s.Stats().Inputs, 2)
}

func TestEightPipelinesShareADeviceWhileTheyAreChanged(t *testing.T) {
	frames := 12
	if testenv.IsLong() {
		frames = 100
	}
	for _, kind := range []hwctx.Kind{hwctx.CPU, hwctx.CUDA} {
		f := newFixture(t, kind)
		var all sync.WaitGroup
		for index := range byte(8) {
			s := f.openStudio()
			wait := f.launch(s.Pipeline)
			all.Go(func() {
				for round := range frames {
					subject, scene := 20*index+30, byte(200-round)
					assert.NoError(t, s.swapBackground(f.ctx, scene))
					var meddler sync.WaitGroup
					meddler.Go(func() { s.meddle(t, round) })
					assert.NoError(t, s.camera.PushBytes(f.ctx, grey(subject), nil))
					meddler.Wait()
					if seen, came := s.watcher.receive(); assert.True(t, came) {
						assert.InDeltaSlice(t, []byte{subject, scene}, []byte{seen.centre, seen.corner}, 2, "pipeline %d, frame %d", index, round)
					}
				}
				s.camera.Close()
				assert.NoError(t, wait())
				assert.GreaterOrEqual(t, s.packets, frames)
				assert.GreaterOrEqual(t, s.keys, frames/3)
			})
		}
		all.Wait()
	}
}

func TestEveryMethodMayRaceWithClose(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	for round := range 12 {
		s := f.openStudio()
		require.NoError(t, s.swapBackground(f.ctx, 1))
		var all sync.WaitGroup
		untilClosed := func(call func() error) {
			all.Go(func() {
				for range 5 {
					if err := call(); err != nil {
						assert.ErrorIs(t, err, ErrClosed)
					}
				}
			})
		}
		untilClosed(func() error { return s.Run(f.ctx) })
		untilClosed(func() error { return s.camera.PushBytes(f.ctx, grey(0), nil) })
		untilClosed(func() error { return s.swapBackground(f.ctx, 2) })
		untilClosed(func() error { return s.SetOptions("hue", graph.Set("h", round)) })
		all.Go(func() { assert.NotEmpty(t, s.Plan().String(), s.Stats()) })
		all.Go(s.ForceKeyframe)
		for range round % 4 {
			s.watcher.next()
		}
		if round%3 == 0 {
			all.Go(s.Stop)
		}
		all.Go(s.Close)
		s.Close()
		all.Wait()
	}
}
