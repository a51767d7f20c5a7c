package jobs

import (
	"context"
	"io/fs"
	"os"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func names(t *testing.T, folder string) []string {
	t.Helper()
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// interrupted opens an endless job, and runs it until interrupt has had its effect.
func interrupted(f *fixture, in Input, interrupt func(*Pipeline, context.CancelFunc)) error {
	p, err := Open(f.ctx, f.complete(Job{Inputs: []Input{in, lavfi("sine")}, Outputs: []Output{{URL: "out.mp4"}}}))
	require.NoError(f.t, err)
	defer p.Close()
	ctx, cancel := context.WithCancel(f.ctx)
	defer cancel()
	done := make(chan error)
	go func() { done <- p.Run(ctx) }()
	assert.Eventually(f.t, func() bool { return p.Stats().Frames >= 5 }, time.Minute, time.Millisecond)
	interrupt(p, cancel)
	return <-done
}

func cancelRun(_ *Pipeline, cancel context.CancelFunc) { cancel() }

func TestCancellingLeavesNothingBehind(t *testing.T) {
	for _, kind := range []hwctx.Kind{hwctx.CPU, hwctx.CUDA} {
		f := newFixture(t, kind)
		require.NoError(t, os.WriteFile(f.path("out.mp4"), []byte("earlier"), 0o644))
		in := Input{URL: makeClip(t), Repeat: Forever}
		require.ErrorIs(t, interrupted(f, in, cancelRun), context.Canceled) // libraries start what they keep
		before := testenv.NoteHoldings()

		require.ErrorIs(t, interrupted(f, in, cancelRun), context.Canceled)

		assert.Equal(t, []string{"out.mp4"}, names(t, f.folder))
		assertFileHolds(t, []byte("earlier"), f.path("out.mp4"))
		before.AssertNoneAdded(t)
	}
}

func TestStoppingFinishesTheFile(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	require.NoError(t, interrupted(f, lavfi("testsrc2=size=192x108"), func(p *Pipeline, _ context.CancelFunc) { p.Stop() }))
	assert.GreaterOrEqual(t, f.probe(f.path("out.mp4")).First("video").Frames, 5)
}

func TestCancellingEndsABlockedRead(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	fifo := f.path("fifo")
	require.NoError(t, syscall.Mkfifo(fifo, 0o600))
	in := Input{URL: fifo, Format: "rawvideo", Options: Options{"video_size": "16x16"}}

	ctx, cancel := context.WithTimeout(f.ctx, 100*time.Millisecond)
	defer cancel()
	assert.ErrorIs(t, Run(ctx, f.complete(Job{Inputs: []Input{in}, Outputs: []Output{{URL: "out.mp4"}}})), context.DeadlineExceeded)

	silent, err := os.OpenFile(fifo, os.O_RDWR, 0)
	require.NoError(t, err)
	defer silent.Close()
	_, err = silent.Write(make([]byte, 100*16*16*3/2))
	require.NoError(t, err)
	assert.ErrorIs(t, interrupted(f, in, cancelRun), context.Canceled)
}

func TestJobsShareADevice(t *testing.T) {
	testenv.RequireSimulator(t)
	before := testenv.ReadCounters(t)
	t.Cleanup(func() {
		used := testenv.ReadCounters(t).Since(before)
		assert.Equal(t, []int64{180, 180, 0, 0}, []int64{used.FramesDecoded, used.FramesEncoded, used.LiveAllocations, used.LiveHandles})
	})
	f := newFixture(t, hwctx.CUDA)
	clip := testmedia.Make(t, "clip.mp4", "-f lavfi -i %s -pix_fmt yuv420p -c:v h264_nvenc", testVideo)
	var jobs sync.WaitGroup
	logger := f.complete(Job{}).Logger
	for _, name := range []string{"a.mp4", "b.mp4", "c.mp4"} {
		job := Job{Inputs: []Input{{URL: clip}}, Outputs: []Output{{URL: f.path(name)}}, Device: f.device, Logger: logger}
		jobs.Go(func() { assert.NoError(t, Run(f.ctx, job)) })
	}
	jobs.Wait()
	assert.Equal(t, testmedia.Pixels(t, clip, ""), testmedia.Pixels(t, f.path("c.mp4"), ""))
}

func TestErrorsCanBeToldApart(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	run := func(in Input, out Output) error {
		return Run(f.ctx, Job{Inputs: []Input{in}, Outputs: []Output{out}, Device: f.device})
	}
	assert.ErrorIs(t, run(Input{URL: f.path("missing.mp4")}, Output{URL: f.path("out.mp4")}), fs.ErrNotExist)
	assert.ErrorIs(t, run(lavfi(testVideo), Output{URL: f.path("out.mp4"), Options: Options{"nope": "1"}}), ErrInvalidJob)
	assert.ErrorIs(t, run(lavfi(testVideo), Output{URL: f.path("out.mp4"), Duration: -1}), ErrInvalidJob)
	require.NoError(t, os.WriteFile(f.path("out.mp4"), nil, 0o644))
	assert.ErrorIs(t, run(lavfi(testVideo), Output{URL: f.path("out.mp4")}), fs.ErrExist)
}

func TestReplacingAFileKeepsItsLinkAndPermissions(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	require.NoError(t, os.WriteFile(f.path("real.mp4"), []byte("earlier"), 0o600))
	require.NoError(t, os.Symlink("real.mp4", f.path("link.mp4")))

	f.convert(lavfi(testVideo), Output{URL: "link.mp4"})

	assert.Equal(t, []string{"link.mp4", "real.mp4"}, names(t, f.folder))
	assert.Equal(t, 60, f.probe(f.path("real.mp4")).First("video").Frames)
	info, err := os.Stat(f.path("real.mp4"))
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o600), info.Mode())
}

func TestADamagedFileGivesWhatCanBeDecoded(t *testing.T) {
	f := newFixture(t, hwctx.CUDA)
	data := testmedia.FFmpeg(t, "-f lavfi -i %s -c:v libx264 -g 10 -bsf:v noise=400 -f matroska -", testVideo)
	require.NoError(t, os.WriteFile(f.path("damaged.mkv"), data, 0o644))

	out := f.convert(Input{URL: f.path("damaged.mkv")}, Output{URL: "out.mp4"})

	assert.Equal(t, f.probe(f.path("damaged.mkv")).First("video").Frames, f.probe(out).First("video").Frames)
	assert.Contains(t, f.log.String(), "had errors in decoding")
}

func TestAbandonedEncodersClose(t *testing.T) {
	t.Setenv("SVT_LOG", "1")
	f := newFixture(t, hwctx.CPU)
	for _, codec := range []string{"av1", "hevc", "vp9"} {
		job := f.complete(Job{Inputs: []Input{lavfi("testsrc2=size=192x108")}, Outputs: []Output{{URL: "out.mkv", Video: Video{Codec: codec}}}})
		unused, err := Open(f.ctx, job)
		require.NoError(t, err)
		unused.Close()

		ctx, cancel := context.WithTimeout(f.ctx, 200*time.Millisecond)
		assert.ErrorIs(t, Run(ctx, job), context.DeadlineExceeded)
		cancel()
	}
	assert.Empty(t, names(t, f.folder))
}
