package jobs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
	"github.com/gofilter/gofilter/pipeline"
)

var errOfApplication = errors.New("the application's own failure")

func contentsOf(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

// pipeOf returns a file that has a Seek, which fails.
func pipeOf(t *testing.T, data []byte) *os.File {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() { _ = reader.Close() })
	go func() {
		_, _ = writer.Write(data)
		_ = writer.Close()
	}()
	return reader
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(into []byte) (int, error) { return f(into) }

// largeClip is an MP4 with its index at the end, and far larger than any buffer on the way.
func largeClip(t *testing.T) string {
	return testmedia.Make(t, "large.mp4", "-f lavfi -i %s -c:v libx264 -preset ultrafast -g 15 -qp 0", testVideo)
}

func TestAReaderThatSeeksIsLikeAFile(t *testing.T) {
	f, clip := newFixture(t, hwctx.CPU), largeClip(t)
	whole, prefix := testmedia.Pixels(t, clip, ""), "what the application has read"
	reader := strings.NewReader(prefix + string(contentsOf(t, clip)))
	_, _ = reader.Seek(int64(len(prefix)), io.SeekStart)

	// Each job leaves it ready for the next.
	assertFileHolds(t, whole, f.convert(Input{Reader: reader}, Output{URL: "whole.yuv"}))
	assertFileHolds(t, whole[21*frameBytes:], f.convert(Input{Reader: reader, Start: 700 * time.Millisecond}, Output{URL: "cut.yuv"}))
	assertFileHolds(t, bytes.Repeat(whole, 2), f.convert(Input{Reader: reader, Repeat: 1}, Output{URL: "twice.yuv"}))
	assert.NotContains(t, f.log.String(), "WARN")

	file, err := os.Open(f.convert(Input{Reader: reader}, Output{URL: "own.mp4", Video: Video{Codec: Copy}}))
	require.NoError(t, err)
	defer file.Close()
	assert.ErrorContains(t, f.try(Input{Reader: file}, Output{URL: "own.mp4"}), "it is also an input")
}

func TestAReaderThatCannotSeekIsLikeAPipe(t *testing.T) {
	f, clip := newFixture(t, hwctx.CPU), largeClip(t)
	whole, front := testmedia.Pixels(t, clip, ""), contentsOf(t, testmedia.Make(t, "front.mp4", "-i %s -c copy -movflags +faststart", clip))
	for _, reader := range []io.Reader{pipeOf(t, front), iotest.DataErrReader(bytes.NewReader(front))} {
		assertFileHolds(t, whole[21*frameBytes:], f.convert(Input{Reader: reader, Start: 700 * time.Millisecond}, Output{URL: "cut.yuv"}))
	}
	assert.ErrorContains(t, f.try(Input{Reader: pipeOf(t, front), Repeat: 1}, Output{URL: "out.yuv"}), "it cannot seek, so it cannot be repeated")

	err := f.try(Input{Reader: pipeOf(t, contentsOf(t, clip))}, Output{URL: "out.yuv"})
	assert.ErrorIs(t, err, pipeline.ErrNeedsSeeking)
	assert.ErrorContains(t, err, "cannot read the Reader of input 0: it is an MP4 with its index at the end, which needs seeking; give a Reader that can seek")
	assert.ErrorContains(t, f.try(Input{URL: fmt.Sprint("pipe:", pipeOf(t, contentsOf(t, clip)).Fd())}, Output{URL: "out.yuv"}), "needs seeking; name the file")
}

func TestTheFailureOfAReaderIsTheJobs(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	data := contentsOf(t, testmedia.Make(t, "clip.mkv", "-i %s -c copy", largeClip(t)))
	run := func(reader io.Reader) error {
		return Run(f.ctx, f.complete(Job{Inputs: []Input{{Reader: reader}}, Outputs: []Output{{URL: "out.mkv", Video: Video{Codec: Copy}}}, FailOnDamage: true}))
	}
	for _, size := range []int{0, 100, 3000, len(data) / 2} {
		for _, failure := range []error{errOfApplication, io.ErrUnexpectedEOF, fmt.Errorf("wrapped: %w", io.EOF)} {
			err := run(io.MultiReader(bytes.NewReader(data[:size]), iotest.ErrReader(failure)))
			assert.ErrorIs(t, err, failure, size)
			assert.ErrorContains(t, err, "cannot read the Reader of input 0: "+failure.Error(), size)
			assert.NotErrorIs(t, err, io.EOF)
		}
		seeker := bytes.NewReader(data)
		assert.ErrorIs(t, run(struct {
			io.Reader
			io.Seeker
		}{io.MultiReader(io.LimitReader(seeker, int64(size)), iotest.ErrReader(errOfApplication)), seeker}), errOfApplication, size)
	}
	assert.Greater(t, f.probe(f.path("out.mkv")).First("video").Frames, 20, "what a stream brought before it failed is kept")

	panicked, found := errors.AsType[*graph.PanicError](run(readerFunc(func([]byte) (int, error) { panic("boom") })))
	require.True(t, found)
	assert.Equal(t, "boom", panicked.Value)
	assert.ErrorIs(t, run(readerFunc(func([]byte) (int, error) { return 0, nil })), io.ErrNoProgress)
	assert.ErrorContains(t, run(readerFunc(func([]byte) (int, error) { return -1, nil })), "its Read has returned -1")
}

func TestAJobEndsWhileItsReaderBlocks(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	data := contentsOf(t, testmedia.Make(t, "clip.mkv", "-i %s -c copy", largeClip(t)))
	holdings, unblock := testenv.NoteHoldings(), make(chan struct{})
	blocking := func(size int, blocked func()) Job {
		rest := readerFunc(func(into []byte) (int, error) {
			blocked()
			<-unblock
			return copy(into, data), nil // into memory that must still be there
		})
		return f.complete(Job{Inputs: []Input{{Reader: io.MultiReader(bytes.NewReader(data[:size]), rest)}}, Outputs: []Output{{URL: "out.yuv"}}})
	}
	ctx, cancel := context.WithCancel(f.ctx)
	assert.ErrorIs(t, Run(ctx, blocking(10, cancel)), context.Canceled)

	for want, end := range map[error]func(*Pipeline){ErrClosed: (*Pipeline).Close, nil: (*Pipeline).Stop} {
		isBlocked := make(chan struct{})
		p, err := Open(f.ctx, blocking(len(data)-5000, func() { close(isBlocked) }))
		require.NoError(t, err)
		go func() {
			for <-isBlocked; p.Stats().Frames == 0; {
				time.Sleep(time.Millisecond)
			}
			end(p)
		}()
		assert.ErrorIs(t, p.Run(f.ctx), want)
		p.Close()
	}
	job := blocking(0, func() {})
	job.Inputs[0].Timeout = 20 * time.Millisecond
	assert.ErrorIs(t, Run(f.ctx, job), os.ErrDeadlineExceeded)

	close(unblock)
	holdings.AssertNoneAdded(t)
}

func TestAListInAReaderOpensNothingUnasked(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	testmedia.FFmpeg(t, "-f lavfi -i %s -c:v mpeg2video %s", testVideo, f.path("private.ts"))
	testmedia.FFmpeg(t, "-f lavfi -i %s -preset ultrafast %s", testVideo, f.path("private.mpd"))
	t.Chdir(f.folder)
	for format, list := range map[string]string{
		"concat": "ffconcat version 1.0\nfile private.ts\n",
		"dash":   strings.NewReplacer(`"init-`, `"`+f.path("init-"), `"chunk-`, `"`+f.path("chunk-")).Replace(string(contentsOf(t, "private.mpd"))),
		"hls":    "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n" + f.path("private.ts") + "\n#EXT-X-ENDLIST\n",
	} {
		in, out := Input{Reader: strings.NewReader(list), Format: format}, Output{URL: "out.ts", Video: Video{Codec: Copy}}
		assert.ErrorContains(t, f.try(in, out), `a Reader opens only by the protocols that the option "protocol_whitelist" lists`, format)
		_, err := pipeline.Probe(f.ctx, Input{Reader: in.Reader})
		assert.Error(t, err, format)
		confined := f.complete(Job{Inputs: []Input{in}, Outputs: []Output{out}, Confinement: &graph.Confinement{Protocols: []string{"file"}}})
		assert.ErrorIs(t, Run(f.ctx, confined), graph.ErrConfined, format)

		in.Options = Options{"protocol_whitelist": "file"}
		assert.Equal(t, 60, f.probe(f.convert(in, out)).First("video").Frames, format)
	}
	f.run(Job{Inputs: []Input{{Reader: bytes.NewReader(contentsOf(t, "private.ts"))}}, Outputs: []Output{{URL: "out.yuv"}}, Confinement: &graph.Confinement{}})
	for _, in := range []Input{{URL: "private.ts"}, {Format: "lavfi"}, {Format: "image2"}} {
		in.Reader = strings.NewReader("color")
		assert.ErrorIs(t, f.try(in, Output{URL: "out.yuv"}), ErrInvalidJob, in.Format)
	}
}
