package jobs

import (
	"context"
	"image"
	"image/color"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
)

// sighting is what a watcher notes of a picture in BGRA.
type sighting struct {
	at time.Duration
	// corner and centre are levels of blue.
	corner, centre byte
}

// watcher is an Output that reports each picture.
type watcher struct {
	f         *fixture
	pictures  chan sighting
	soundTime atomic.Int64
}

func (f *fixture) newWatcher() *watcher { return &watcher{f: f, pictures: make(chan sighting, 1000)} }

func (w *watcher) output(filter string) Output {
	return Output{Video: Video{Pixel: frame.BGRA, Filter: filter}, Frames: func(_ context.Context, f *frame.Frame) error {
		at, _ := f.Time()
		if format := f.Format(); format.Media == frame.Audio {
			w.soundTime.Store(int64(endOf(f)))
		} else {
			w.pictures <- sighting{at, f.Plane(0).Row(0)[0], f.Plane(0).Row(format.Height / 2)[format.Width/2*4]}
		}
		return nil
	}}
}

func (w *watcher) receive() (seen sighting, came bool) {
	select {
	case seen = <-w.pictures:
		return seen, true
	case <-w.f.ctx.Done():
		return seen, false
	}
}

func (w *watcher) next() sighting {
	w.f.t.Helper()
	seen, came := w.receive()
	require.True(w.f.t, came, "no picture came")
	return seen
}

func (w *watcher) times() (times []time.Duration) {
	for len(w.pictures) > 0 {
		times = append(times, (<-w.pictures).at.Round(time.Millisecond))
	}
	return times
}

func pushedJob(out Output, sources ...*Source) Job {
	job := Job{Outputs: []Output{out}}
	for _, source := range sources {
		job.Inputs = append(job.Inputs, Input{Source: source})
	}
	return job
}

func newVideoSource(policy DropPolicy) *Source {
	return NewSource(SourceConfig{Format: smallBGRA, FrameRate: tenFPS, WhenFull: policy})
}

func TestASilentSourceDoesNotHoldBackAnother(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	w, video, audio := f.newWatcher(), newVideoSource(Wait), NewSource(SourceConfig{Format: monoSound, Queue: 1})
	p, wait := f.start(pushedJob(w.output(""), video, audio))
	for range 30 {
		require.NoError(t, audio.PushBytes(f.ctx, tenthOfSound, nil))
	}
	f.await(func() bool { return time.Duration(w.soundTime.Load()) == 3*time.Second }, "the sound, with no picture")
	for second := range time.Duration(10) {
		f.pushAt(video, second*time.Second, 1)
		assert.Equal(t, second*time.Second, w.next().at)
	}
	p.Stop()
	require.NoError(t, wait())
}

func processTime(t *testing.T) time.Duration {
	var usage syscall.Rusage
	require.NoError(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func TestWaitingForASourceCostsNothing(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	w, video, audio := f.newWatcher(), newVideoSource(Wait), NewSource(SourceConfig{Format: monoSound})
	audio.Close()
	p, wait := f.start(pushedJob(w.output(""), video, audio))
	f.pushAt(video, 0, 1)
	w.next()
	before := processTime(t)
	time.Sleep(400 * time.Millisecond)
	assert.Less(t, processTime(t)-before, 40*time.Millisecond)
	p.Stop()
	require.NoError(t, wait())
}

func TestABackgroundIsSwappedBetweenFrames(t *testing.T) {
	for _, kind := range []hwctx.Kind{hwctx.CPU, hwctx.CUDA} {
		for _, overlay := range []string{"overlay", "lavfi.overlay"} {
			f := newFixture(t, kind)
			w, camera, background := f.newWatcher(), newVideoSource(DropOldest), NewSource(SourceConfig{Format: smallBGRA, Still: true})
			job := pushedJob(w.output(""), camera, background)
			job.Graphs = []string{"[0:v]crop=16:16[subject];[1:v]hflip[scene];[scene][subject]" + overlay + "=24:10"}
			_, wait := f.start(job)
			for step, level := range []byte{50, 50, 150, 150, 200, 200} {
				if step%2 == 0 {
					f.pushImage(background, image.Pt(64, 36).Mul(step/2+1), color.Gray{Y: level})
				}
				if step == 4 {
					background.Close()
				}
				at := time.Duration(step) * 100 * time.Millisecond
				f.pushAt(camera, at, 10*byte(step))
				seen := w.next()
				assert.Equal(t, at, seen.at, overlay)
				assert.InDeltaSlice(t, []byte{level, 10 * byte(step)}, []byte{seen.corner, seen.centre}, 2, "%s, frame %d", overlay, step)
			}
			camera.Close()
			require.NoError(t, wait())
			assert.Empty(t, w.times())
		}
	}
}

func TestALiveSecondInputThatStallsRepeatsItsLastFrame(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	w, screen, camera := f.newWatcher(), newVideoSource(DropOldest), newVideoSource(DropOldest)
	job := pushedJob(w.output(""), screen, camera)
	job.Graphs = []string{"[1:v]crop=16:16[inset];[0:v][inset]overlay=24:10"}
	p, wait := f.start(job)
	for second, level := range []byte{100, 100, 100, 200, 200} {
		if second%3 == 0 {
			f.pushAt(camera, time.Duration(second)*time.Second, level)
		}
		f.pushAt(screen, time.Duration(second)*time.Second, 0)
		assert.InDelta(t, level, w.next().centre, 2, "second %d", second)
	}
	p.Stop()
	require.NoError(t, wait())
}

func TestASourceThatIsNoLongerWantedRefusesAndReleases(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	w, video, audio := f.newWatcher(), newVideoSource(Wait), NewSource(SourceConfig{Format: monoSound})
	_, wait := f.start(pushedJob(w.output("trim=end_frame=2"), video, audio))
	var held atomic.Int32
	var err error
	for err == nil {
		held.Add(1)
		err = video.PushBytes(f.ctx, grey(0), func() { held.Add(-1) })
	}
	require.ErrorIs(t, err, ErrClosed)
	f.await(func() bool { return held.Load() == 0 }, "the buffers come back while the job goes on")
	require.NoError(t, audio.PushBytes(f.ctx, tenthOfSound, nil))
	audio.Close()
	require.NoError(t, wait())
	assert.Len(t, w.times(), 2)
}

func TestASourceThatWaitsForAnotherIsExplained(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	w, main, inset := f.newWatcher(), newVideoSource(Wait), newVideoSource(Wait)
	job := pushedJob(w.output(""), main, inset)
	job.Graphs = []string{"[0:v][1:v]overlay"}
	_, wait := f.start(job)
	for range 3 {
		require.NoError(t, main.PushBytes(f.ctx, grey(0), nil))
	}
	f.await(func() bool { return f.log.holds("the Source of input 0 is full while") }, "the warning")
	require.NoError(t, inset.PushBytes(f.ctx, grey(0), nil))
	main.Close()
	inset.Close()
	require.NoError(t, wait())
	assert.Len(t, w.times(), 3)
}

func TestStopKeepsEveryFrameThatWasPushed(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	w, source := f.newWatcher(), NewSource(SourceConfig{Format: smallBGRA, Queue: 5})
	p := f.open(pushedJob(w.output("tmix=3"), source))
	for range 5 {
		require.NoError(t, source.PushBytes(f.ctx, grey(0), nil))
	}
	p.Stop()
	assert.ErrorIs(t, source.PushBytes(f.ctx, grey(0), nil), ErrClosed)
	require.NoError(t, p.Run(f.ctx))
	assert.Len(t, w.times(), 5)
}

// A capture library's buffer may be mapped memory, with nothing behind it, and at any alignment.
func TestNothingReadsPastAPushedBuffer(t *testing.T) {
	const page = 4096
	mapped, err := syscall.Mmap(-1, 0, 9*page, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	require.NoError(t, err)
	defer syscall.Munmap(mapped) //nolint:errcheck // the test is over
	require.NoError(t, syscall.Mprotect(mapped[:8*page], syscall.PROT_READ))
	require.NoError(t, syscall.Mprotect(mapped[8*page:], syscall.PROT_NONE))
	f := newFixture(t, hwctx.CPU)
	for pixel, size := range map[frame.PixelFormat]int{frame.BGRA: 70 * 38 * 4, frame.YUV420P: 70 * 38 * 3 / 2, "bgr24": 70 * 38 * 3} {
		for _, video := range []Video{
			{Codec: "h264"}, {Codec: "mpeg4"}, {Codec: "png"}, {Codec: "mjpeg"}, {Filter: "band_hash,scale=50:20"}, {Filter: "lavfi.scale=50:20"},
			{Filter: "vflip,negate"}, {Filter: "crop=66:36:4:2,gblur"}, {Filter: "yadif"}, {Filter: "tblend=average"}, {Filter: "chromakey"},
		} {
			source := NewSource(SourceConfig{Format: frame.Format{Width: 70, Height: 38, Pixel: pixel}, Queue: 3})
			for _, end := range []int{8 * page, 8*page - 1, 8*page - 101} {
				require.NoError(t, source.PushBytes(f.ctx, mapped[end-size:end:end], nil))
			}
			source.Close()
			if video.Codec == "" {
				video.Codec = "rawvideo"
			}
			p := f.open(pushedJob(Output{URL: "out.nut", Video: video}, source))
			require.NoError(t, p.Run(f.ctx), "%v %+v", pixel, video)
			assert.GreaterOrEqual(t, p.Stats().Frames, int64(2))
			p.Close()
		}
	}
	assert.NotContains(t, f.log.String(), "aligned")
}
