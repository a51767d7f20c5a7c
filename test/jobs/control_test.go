package jobs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// boxInCorner covers the corner with black until the overlay is moved.
const boxInCorner = "split[main][box];[box]crop=8:8,lutrgb=0:0:0[black];[main][black]overlay=0:0"

func TestOptionsChangeBetweenFrames(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	w, source := f.newWatcher(), newVideoSource(Wait)
	p := f.open(pushedJob(w.output(boxInCorner), source))
	require.NoError(t, p.SetOptions("overlay", graph.Set("x", 20)), "before Run")
	wait := f.launch(p)
	for _, corner := range []byte{100, 0} {
		require.NoError(t, source.PushBytes(f.ctx, grey(100), nil))
		assert.InDelta(t, corner, w.next().corner, 2)
		require.NoError(t, p.SetOptions("overlay", graph.Set("x", 0)))
	}
	assert.ErrorIs(t, p.SetOptions("overlya"), graph.ErrNoSuchFilter)
	assert.ErrorIs(t, p.SetOptions("overlay", graph.Set("z", 1)), graph.ErrNoSuchOption)
	source.Close()
	require.NoError(t, wait())
	assert.ErrorIs(t, p.SetOptions("overlay", graph.Set("x", 1)), ErrClosed)
	assert.ErrorIs(t, p.Run(f.ctx), ErrClosed)
}

func TestStatsCountForEachInputAndFilter(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	source := newVideoSource(Wait)
	p, wait := f.start(pushedJob(f.newWatcher().output("framestep=2,hflip"), source))
	for range 6 {
		require.NoError(t, source.PushBytes(f.ctx, grey(0), nil))
	}
	source.Close()
	require.NoError(t, wait())
	p.Close()

	stats, byName := p.Stats(), map[string]graph.FilterStats{}
	for _, filter := range stats.Filters {
		byName[filter.Name] = filter
	}
	assert.Equal(t, []InputStats{{Frames: 6}}, stats.Inputs)
	assert.Equal(t, []int64{3, 3, 3, 3}, []int64{stats.Frames, byName["framestep"].Frames, byName["framestep"].Dropped, byName["hflip"].Frames})
	assert.Positive(t, byName["hflip"].Time)
}

func TestEachJobGetsLibavsMessagesForItself(t *testing.T) {
	damaged, sound := newFixture(t, hwctx.CPU), newFixture(t, hwctx.CPU)
	data := testmedia.FFmpeg(t, "-f lavfi -i %s -c:v libx264 -g 10 -bsf:v noise=400 -f matroska -", testVideo)
	require.NoError(t, os.WriteFile(damaged.path("in.mkv"), data, 0o644))
	var jobs sync.WaitGroup
	for f, in := range map[*fixture]Input{damaged: {URL: damaged.path("in.mkv"), Options: Options{"threads": "3"}}, sound: lavfi(testVideo)} {
		job := f.complete(Job{Inputs: []Input{in}, Outputs: []Output{rawOutput()}})
		jobs.Go(func() { assert.NoError(t, Run(f.ctx, job)) })
	}
	jobs.Wait()
	assert.Contains(t, damaged.log.String(), "source=h264")
	assert.NotContains(t, sound.log.String(), "source=")
}

func TestCloseEndsARunAndItsPushes(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	source, entered := newVideoSource(Wait), make(chan struct{})
	blocked := Output{Frames: func(ctx context.Context, _ *frame.Frame) error {
		close(entered)
		<-ctx.Done()
		return ctx.Err()
	}}
	p, wait := f.start(pushedJob(blocked, source))
	refusal := make(chan error)
	go func() {
		var err error
		for err == nil {
			err = source.PushBytes(f.ctx, grey(0), nil)
		}
		refusal <- err
	}()
	<-entered
	p.Close()
	assert.ErrorIs(t, wait(), ErrClosed)
	assert.ErrorIs(t, <-refusal, ErrClosed)
}

func TestTheCauseOfCancellingComesBack(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	cause, source := errors.New("the viewer left"), newVideoSource(Wait)
	p := f.open(pushedJob(rawOutput(), source))
	ctx, cancel := context.WithTimeoutCause(f.ctx, 10*time.Millisecond, cause)
	defer cancel()
	assert.ErrorIs(t, p.Run(ctx), cause)
	assert.ErrorIs(t, source.PushBytes(f.ctx, grey(0), nil), cause)
	assert.Empty(t, names(t, f.folder))
}

func TestStopEndsAFilesSoundWithItsPictures(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	w := f.newWatcher()
	p, wait := f.start(Job{Inputs: []Input{lavfi("testsrc2=size=64x36"), lavfi("sine")}, Outputs: []Output{w.output("realtime")}})
	for range 3 {
		w.next()
	}
	p.Stop()
	require.NoError(t, wait())
	assert.InDelta(t, float64(p.Stats().Frames)/25, time.Duration(w.soundTime.Load()).Seconds(), 0.05)
}

func TestAPipeIsPlayedOnceOrRefusedAtOnce(t *testing.T) {
	for repeat, want := range map[int]error{Forever: nil, 1: ErrInvalidJob} {
		f := newFixture(t, hwctx.CPU)
		read, write, err := os.Pipe()
		require.NoError(t, err)
		_, err = write.Write(grey(1))
		require.NoError(t, errors.Join(err, write.Close()))
		w, format := f.newWatcher(), Options{"video_size": "64x36", "pixel_format": "bgra"}
		err = f.try(Input{URL: fmt.Sprintf("pipe:%d", read.Fd()), Format: "rawvideo", Options: format, Repeat: repeat}, w.output(""))
		assert.ErrorIs(t, err, want)
		assert.Equal(t, want == nil, len(w.times()) == 1)
		assert.NoError(t, read.Close(), "the descriptor stays the application's")
	}
}
